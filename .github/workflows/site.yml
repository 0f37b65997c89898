# Needs Settings → Pages → Source to be "GitHub Actions".
name: Site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

# One deployment at a time, and none is stopped half-way.
concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  # This job runs the lessons and their dependencies, so it may only read.
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
          cache: pip
      - name: Install the course and the site's tools, as pinned
        run: |
          grep '==' requirements-dev.txt > "$RUNNER_TEMP/pins.txt"
          python -m pip install -r requirements.txt -c "$RUNNER_TEMP/pins.txt" -e ".[site]"
      - run: python tools/build_site.py site
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4

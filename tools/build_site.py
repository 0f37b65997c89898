"""Build the lessons and the manual as a static site, with no network.

The pages show the stored outputs. Each lesson is also run, to draw every state of its figures.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

TOOLS = Path(__file__).resolve().parent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=TOOLS.parent / "site")
    folder = parser.parse_args().folder
    if not all(map(find_spec, ["myst_nb", "furo", "sphinx-mathjax-offline", "anywidget"])):
        parser.error('the site tools are missing; add them with: pip install -e ".[site]"')
    print("Running the lessons and drawing their pictures. This takes a few minutes.", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        pages = Path(scratch, "pages")
        options = ["-q", "-W", "--keep-going", "-c", TOOLS / "site", "-d", Path(scratch, "trees")]
        if subprocess.call(
            [sys.executable, "-m", "sphinx", *map(str, options), TOOLS.parent, pages]
        ):
            return 1
        # The front page keeps its own name too, since other pages link to README.md.
        shutil.copy(pages / "README.html", pages / "index.html")
        shutil.copytree(pages, folder, dirs_exist_ok=True)
    print(f"Open {folder / 'index.html'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

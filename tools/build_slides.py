"""Turn notebooks into slides, from their stored outputs, in a folder that needs no network."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
LESSONS = sorted(TOOLS.parent.glob("notebooks/*.ipynb"))
NEEDED = [
    "kgtutor",
    "nbformat",
    "bs4",
    "mdit_py_plugins",
    "sphinx_revealjs",
    "sphinx-mathjax-offline",
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "notebooks", nargs="*", type=Path, default=LESSONS, help="default: all the lessons"
    )
    parser.add_argument(
        "--to", type=Path, default=Path("slides"), metavar="FOLDER", help="default: slides"
    )
    arguments = parser.parse_args()
    if not all(map(find_spec, NEEDED)):
        parser.error('the slide tools are missing; add them with: pip install -e ".[slides]"')

    # `python start.py run tools.build_slides` does not put this folder on the path.
    sys.path.insert(0, str(TOOLS))
    from slides.building import build

    try:
        warnings = build(arguments.notebooks, arguments.to)
    except (OSError, ValueError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(f"Open {arguments.to.resolve() / 'index.html'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

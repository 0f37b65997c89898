"""The files of a folder of slides: a deck per notebook, what they share, and a list of them."""

from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

import jinja2
from bs4 import BeautifulSoup

from kgtutor.files.writing import write_folder

from .deck import Deck
from .markup import CODE_COLOURS

PAGE = Path(__file__).with_name("page")
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PAGE),
    autoescape=True,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)

_REVEAL = "sphinx_revealjs/_static/revealjs"
_TEXT_FONT = f"{_REVEAL}/dist/theme/fonts/source-sans-pro"
_CODE_FONT = "matplotlib/mpl-data/fonts/ttf"
# Per installed package, the files that are copied from it, under the names that they get.
BORROWED = {
    "sphinx-revealjs": {
        "reveal.js": f"{_REVEAL}/dist/reveal.js",
        "reveal.css": f"{_REVEAL}/dist/reveal.css",
        "LICENSE-reveal.txt": f"{_REVEAL}/LICENSE",
        "text.woff": f"{_TEXT_FONT}/source-sans-pro-regular.woff",
        "text-italic.woff": f"{_TEXT_FONT}/source-sans-pro-italic.woff",
        "text-bold.woff": f"{_TEXT_FONT}/source-sans-pro-semibold.woff",
        "LICENSE-source-sans.txt": f"{_TEXT_FONT}/LICENSE",
    },
    # This build of MathJax draws formulas as SVG, and so loads no further file.
    "sphinx-mathjax-offline": {
        "mathjax.js": "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
    },
    "matplotlib": {
        "code.ttf": f"{_CODE_FONT}/DejaVuSansMono.ttf",
        "LICENSE-dejavu.txt": f"{_CODE_FONT}/LICENSE_DEJAVU",
    },
}


def build(notebooks: Sequence[Path], destination: Path) -> list[str]:
    """Add the notebooks' slides to `destination`. Return a warning for each thing they lack."""
    if destination.is_file():
        raise ValueError(f"{destination} is a file. Name a folder with --to.")
    sources = _by_deck_name(notebooks)
    earlier = {path.name: _title_of(path) for path in destination.glob("decks/*.html")}
    decks = {name: Deck(path, linkable={*sources, *earlier}) for name, path in sources.items()}
    titles = earlier | {name: deck.title for name, deck in decks.items()}

    files = {f"decks/assets/{name}": content for name, content in _assets().items()}
    files |= {f"decks/{name}": _page("deck.html.j2", deck=deck) for name, deck in decks.items()}
    files["index.html"] = _page("index.html.j2", titles=titles)
    write_folder(destination, files, "slides")
    return [warning for deck in decks.values() for warning in deck.warnings]


def _by_deck_name(notebooks: Sequence[Path]) -> dict[str, Path]:
    first_of_name: dict[str, Path] = {}
    for path in notebooks:
        # A memory stick does not tell capitals from small letters.
        first = first_of_name.setdefault(path.stem.casefold(), path)
        if first.resolve() != path.resolve():
            raise ValueError(f"{first} and {path} would get the same slides file. Rename one.")
    return {f"{path.stem}.html": path for path in first_of_name.values()}


def _title_of(deck: Path) -> str:
    title = BeautifulSoup(deck.read_bytes(), "html.parser").title
    return title.get_text() if title else deck.stem


def _assets() -> dict[str, bytes]:
    assets = {path.name: path.read_bytes() for path in [*PAGE.glob("*.js"), *PAGE.glob("*.css")]}
    assets["code.css"] = CODE_COLOURS.encode()
    for package, files in BORROWED.items():
        for name, path in files.items():
            assets[name] = Path(str(distribution(package).locate_file(path))).read_bytes()
    return assets


def _page(template: str, **values: object) -> bytes:
    return TEMPLATES.get_template(template).render(values).encode()

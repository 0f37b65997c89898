"""One notebook's blocks, made to stand alone: with no script, no network and no other file."""

import mimetypes
from base64 import b64encode
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import nbformat
from bs4 import BeautifulSoup, Tag

from kgtutor.teaching.course import checks_prose

from . import markup
from .blocks import Block, blocks_of, parse

_LIVE_PARTS = "script, iframe, object, embed, video, audio"


class Deck:
    """`linkable` names the decks that will lie beside this one."""

    def __init__(self, path: Path, linkable: Collection[str]) -> None:
        self.blocks: list[Block] = []
        self.styles: list[str] = []
        self.warnings: list[str] = []
        self._path, self._linkable = path, linkable

        notebook = _read(path)
        language = notebook.metadata.get("language_info", {}).get("name", "python")
        for number, cell in enumerate(notebook.cells, 1):
            if _is_for_the_class(cell):
                self._add(cell, language, place=f"{path}, cell {number}")
        if not self.blocks:
            raise ValueError(f"{path} has nothing to show.")
        code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        if code_cells and not any(cell.outputs or cell.execution_count for cell in code_cells):
            self.warnings.append(f"{path} has no outputs. Run it and save it, then build again.")

    @property
    def title(self) -> str:
        headings = [block.html for block in self.blocks if block.kind == "heading"]
        return parse(headings[0]).get_text().strip() if headings else self._path.stem

    def _add(self, cell: Any, language: str, place: str) -> None:
        for block in blocks_of(cell, language):
            page = parse(block.html)
            self._keep_still_parts(page, place)
            for picture in page.select("img"):
                self._embed(picture, cell, place)
            for link in page.select("a[href]"):
                self._redirect(link)
            block.html = str(page).strip()
            if block.html:
                self.blocks.append(block)

    def _keep_still_parts(self, page: BeautifulSoup, place: str) -> None:
        if live_parts := page.select(_LIVE_PARTS):
            self.warnings.append(f"{place}: its <{live_parts[0].name}> is left out.")
            page.append(parse(markup.NEEDS_JUPYTER))
        for part in [*live_parts, *page.select("link, meta, base")]:
            part.extract()
        # An output's style must reach all the slides that the output is spread over.
        for style in page.select("style"):
            if (rules := style.extract().get_text()) not in self.styles:
                self.styles.append(rules)
        for section in page.select("section"):  # reveal.js would take it for a slide.
            section.name = "div"
        for fold in page.select("details"):  # No key would unfold it.
            fold["open"] = ""

    def _embed(self, picture: Tag, cell: Any, place: str) -> None:
        address = str(picture.get("src", ""))
        if address.startswith("data:"):
            return
        name = unquote(address)
        attached = cell.get("attachments", {}).get(name.removeprefix("attachment:"))
        media_type = mimetypes.guess_type(name)[0] or ""
        file = self._path.parent / name
        if attached:
            picture["src"] = markup.embedded(*next(iter(attached.items())))
        elif not urlsplit(address).netloc and media_type.startswith("image/") and file.is_file():
            picture["src"] = markup.embedded(media_type, b64encode(file.read_bytes()).decode())
        else:
            self.warnings.append(f"{place}: {address} is not a picture on this computer.")
            picture.replace_with(parse(markup.note(f"No picture: {picture.get('alt') or name}")))

    def _redirect(self, link: Tag) -> None:
        """Lead a link to a notebook to its slides. Other files do not travel with the folder."""
        address = urlsplit(str(link["href"]))
        target = Path(unquote(address.path))
        deck = f"{target.stem}.html"
        if address.scheme in ("http", "https", "mailto"):
            link["target"] = "_blank"
        elif target.suffix == ".ipynb" and deck in self._linkable:
            link["href"] = quote(deck)
        else:
            link.unwrap()


def _read(path: Path) -> Any:
    if not path.is_file():
        raise ValueError(f"There is no notebook {path}.")
    try:
        notebook = nbformat.convert(nbformat.reader.reads(path.read_text("utf-8-sig")), 4)
        nbformat.validate(notebook, relax_add_props=True)
    except (ValueError, AttributeError, LookupError, TypeError, nbformat.ValidationError) as error:
        reason = str(error).partition("\n")[0]
        raise ValueError(f"{path} is not a notebook that can be read: {reason}") from None
    return notebook


def _is_for_the_class(cell: Any) -> bool:
    slide_type = cell.metadata.get("slideshow", {}).get("slide_type")
    return not checks_prose(cell) and slide_type not in ("skip", "notes")

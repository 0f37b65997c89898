"""A cell as blocks: the paragraphs, listings, tables and pictures that slides are filled with."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

from bs4 import BeautifulSoup, Tag

from . import markup

HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_PICTURE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/svg+xml"]
_WIDGET = "application/vnd.jupyter.widget-view+json"


@dataclass
class Block:
    """`kind` is a class in slides.css. A step is what one press of a key brings into view."""

    kind: str
    html: str
    starts_slide: bool = False
    starts_step: bool = False
    stays_with_next: bool = False


def blocks_of(cell: Any, language: str) -> list[Block]:
    if not cell.source.strip():
        return []
    if cell.cell_type == "markdown":
        blocks = list(_prose(cell.source))
        # Of several paragraphs, the last mostly introduces the next cell, unless it has a label.
        if [block.kind for block in blocks[-2:]] == ["prose", "prose"]:
            last = blocks[-1]
            is_labelled = last.html.startswith("<p><strong>")
            last.stays_with_next |= last.html.startswith("<p>") and not is_labelled
    elif cell.cell_type == "code":
        blocks = _code_and_outputs(cell, language)
    else:
        blocks = [Block("output", markup.printed(cell.source))]
    if blocks:
        blocks[0].starts_step = True
    return blocks


def parse(html: str) -> BeautifulSoup:
    # The line feed stops Beautiful Soup from warning that a short text looks like a file's name.
    return BeautifulSoup(html + "\n", "html.parser")


def _prose(source: str) -> Iterator[Block]:
    for part in parse(markup.markdown(source)).children:
        if not isinstance(part, Tag):
            if text := part.get_text().strip():
                yield Block("prose", escape(text))
        elif part.name in HEADINGS:
            yield Block("heading", str(part), starts_slide=True)
        else:
            has_heading = part.find(HEADINGS) is not None
            yield Block("prose", str(part), has_heading, stays_with_next=_leads_in(part))


def _leads_in(part: Tag) -> bool:
    """Whether it announces what follows: it ends in a colon, or is all in bold."""
    text = part.get_text().strip()
    return text.endswith(":") or (part.strong is not None and part.strong.get_text() == text)


def _code_and_outputs(cell: Any, language: str) -> list[Block]:
    outputs = [block for output in cell.outputs for block in _output(output)]
    only_asks = cell.source.startswith("ask(") and len(cell.source.strip().splitlines()) == 1
    if only_asks and outputs and outputs[0].kind == "question":
        return outputs
    source = Block("source", markup.code(cell.source, language), stays_with_next=bool(outputs))
    return [source, *outputs]


def _output(output: Any) -> list[Block]:
    if output.output_type == "stream":
        return [Block("output", markup.printed(output.text))] if output.text.strip() else []
    if output.output_type == "error":
        return [Block("output", markup.printed(f"{output.ename}: {output.evalue}"))]

    data = output.data
    page = parse(data.get("text/html", ""))
    if not data or page.select_one(".kgtutor-spare"):  # A spare repeats the output before it.
        return []
    if card := page.select_one(".kgtutor-question"):
        return _question(card)
    for media_type in _PICTURE_TYPES:
        if media_type in data:
            return _picture(output, media_type)
    if "text/html" in data:
        return [Block("output", data["text/html"])]
    if source := data.get("text/markdown") or data.get("text/latex"):
        return list(_prose(source))
    if "text/plain" in data and _WIDGET not in data:
        return [Block("output", markup.printed(data["text/plain"]))]
    return [Block("output", markup.NEEDS_JUPYTER)]


def _picture(output: Any, media_type: str) -> list[Block]:
    alt = output.metadata.get(media_type, {}).get("alt", "")
    address = markup.embedded(media_type, output.data[media_type])
    picture = Block("picture", f'<img src="{escape(address)}" alt="{escape(alt)}">')
    # `show` stores a picture's alt text as its plain text. `explore` stores its caption there.
    caption = output.data.get("text/plain", alt)
    if not alt or caption == alt:
        return [picture]
    picture.stays_with_next = True
    remark = markup.note("A still picture. Its controls work in Jupyter.")
    return [picture, Block("caption", f"<p>{escape(caption)}</p>{remark}")]


def _question(card: Tag) -> list[Block]:
    """The question with its options, and then on a slide of its own, the answer.

    The options are read from the answer, since a card that was saved after a click has only that.
    """
    prompt = str(card.p)
    options, reasons = "", ""
    for row in card.select(".kgtutor-reasons > li"):
        option, reason = row.select("strong")[0], row.decode_contents().partition("<br/>")[2]
        is_right = "kgtutor-right" in row.get_attribute_list("class")
        mark, style = ("✓", "right") if is_right else ("✗", "wrong")
        options += f"<li>{option.decode_contents()}</li>"
        verdict = f'<b class="mark">{mark}</b> {option}'
        reasons += f'<li class="{style}">{verdict}<div class="reason">{reason}</div></li>'
    # A prediction is about what stands above it. Other questions stand alone.
    stands_alone = not card.get_text().startswith("Predict")
    return [
        Block("question", f"{prompt}<ol>{options}</ol>", stands_alone, starts_step=True),
        Block("answer", f"{prompt}<ol>{reasons}</ol>", starts_slide=True),
    ]

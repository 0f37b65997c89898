"""Filling in the templates. Text stays text, unless it is marked as HTML."""

import re
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape
from sphinx.highlighting import PygmentsBridge

from kgtutor.teaching.live import NO_MATHS


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(no_maths=NO_MATHS, **values)


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`(.+?)`", r"<code>\1</code>", str(escape(text))))


def _highlighted(code: str, language: str) -> Markup:
    return Markup(PygmentsBridge().highlight_block(code, language))


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(with_code=_with_code, highlighted=_highlighted)

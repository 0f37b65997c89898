"""Markdown, code and printed text as HTML."""

import re
from base64 import b64encode
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

_FORMATTER = HtmlFormatter(nowrap=True, style="xcode")
CODE_COLOURS = "\n".join(_FORMATTER.get_token_style_defs(".code"))
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def markdown(source: str) -> str:
    return _MARKDOWN.render(source)


def code(source: str, language: str) -> str:
    try:
        lexer = get_lexer_by_name(language, tabsize=4)
    except ClassNotFound:
        lexer = get_lexer_by_name("text", tabsize=4)
    return _lines(highlight(source.rstrip(), lexer, _FORMATTER).rstrip("\n").split("\n"), "code")


def printed(text: str) -> str:
    plain = _TERMINAL_CODES.sub("", text).strip("\r\n").expandtabs()
    # A progress bar returns to the start of its line, and writes over it.
    lines = [line.rstrip().rpartition("\r")[2] for line in plain.split("\n")]
    return _lines([escape(line) for line in lines], "printed")


def note(text: str) -> str:
    """A remark that is ours, and not the notebook's."""
    return f'<span class="remark">{escape(text)}</span>'


NEEDS_JUPYTER = note("This part shows only in Jupyter.")


def embedded(media_type: str, stored: str) -> str:
    """A picture's address that holds the picture. Notebooks store SVG as text, others in Base64."""
    is_text = stored.lstrip().startswith("<")
    encoded = b64encode(stored.encode()).decode() if is_text else "".join(stored.split())
    return f"data:{media_type};base64,{encoded}"


def _lines(lines: list[str], kind: str) -> str:
    """An element per line, so that a slide can end between lines, and a long one wraps indented."""
    elements = []
    for line in lines:
        text = re.sub(r"<[^>]*>", "", line)
        indent = len(text) - len(text.lstrip(" "))
        elements.append(f'<span class="row" style="--indent: {indent}">{line}\n</span>')
    return f'<pre class="{kind}">{"".join(elements)}</pre>'


def _render_code(_renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    return code(tokens[index].content, tokens[index].info.strip())


def _render_formula(_renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    kind = "formula" if tokens[index].type == "math_inline" else "formula displayed"
    return f'<span class="{kind}">{escape(tokens[index].content)}</span>'


_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# Without `allow_digits`, "$5 or $10" stays two prices.
_MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
_MARKDOWN.use(amsmath_plugin)
for _rule in ("fence", "code_block"):
    _MARKDOWN.add_render_rule(_rule, _render_code)
for _rule in ("math_inline", "math_inline_double", "math_block", "amsmath"):
    _MARKDOWN.add_render_rule(_rule, _render_formula)

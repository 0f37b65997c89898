"""How a table's cells are spelt: rounded, joined with their intervals, and safe in each format."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from kgtutor.files.writing import spreadsheet_safe

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "†": r"$^\dagger$",
    # After a row's closing \\, these would be read as its options.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


@dataclass(frozen=True)
class Style:
    """`safe` escapes text, and `bold` marks the best. The rest are as in pandas' `to_latex`."""

    safe: Callable[[str], str] = str
    bold: str = "{} (best)"
    formatters: Mapping[Any, Any] = field(default_factory=dict)
    float_format: Any = None
    na_rep: str = ""
    decimal: str = "."

    def cell(self, column: Any, meaning: Any, figures: list[Any], verdict: Any) -> str:
        """`figures` are a value, the low and high ends of its interval, and its sd."""
        value, low, high, sd = (self._spelt(figure, column, meaning) for figure in figures)
        text = value or self.na_rep
        if low:
            text += f" {self.safe('[')}{low}, {high}{self.safe(']')}"
        if sd:
            text += f" {self.safe('±')} {sd}"
        if verdict == "close":
            text += self.safe("†")
        return self.bold.format(text) if verdict == "best" else text

    def _spelt(self, value: Any, column: Any, meaning: Any) -> str:
        text = cell_text(value, meaning)
        is_float = isinstance(value, float | np.floating)
        if not text:
            return ""
        if column in self.formatters:
            return _formatted(value, self.formatters[column])
        if is_float and self.float_format:
            return _formatted(value, self.float_format).replace(".", self.decimal)
        if pd.api.types.is_number(value) and self.decimal != ".":
            text = text.replace(",", "").replace(".", self.decimal)
        return self.safe(text)


def _formatted(value: Any, form: Any) -> str:
    """`form` is a function, or text such as "{:.2f}" or "%.2f"."""
    if callable(form):
        return str(form(value))
    return form.format(value) if "{" in form else form % value


def cell_text(value: Any, meaning: Any = None) -> str:
    """A value as tables show it. `meaning` is its metric or column, which sets the rounding."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if not isinstance(value, float | np.floating):
        return "" if value is None or value is pd.NA else str(value)
    if np.isnan(value):
        return ""
    if meaning in ("p", "adjusted p") and value < 0.001:
        return "<0.001"
    if meaning == "rank":
        return f"{value:,.1f}".removesuffix(".0")
    return f"{value:z,.1f}" if meaning == "MR" else f"{value:z,.3f}"


def markdown_safe(text: str) -> str:
    # Dots and colons matter only where they would start an automatic link.
    return re.sub(r"[\\`*_\[\]<>|$&~#]|:(?=//)|(?<=www)\.", r"\\\g<0>", " ".join(text.split()))


def latex_safe(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))


def excel_safe(text: str) -> str:
    """A workbook cannot hold control characters, but Excel reads _x000B_ as one."""
    return re.sub("[\0-\b\v\f\x0e-\x1f]", lambda c: f"_x{ord(c[0]):04X}_", spreadsheet_safe(text))

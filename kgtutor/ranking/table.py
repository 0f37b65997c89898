"""`Table`: a DataFrame that shows its figures rounded, with the protocol beneath them."""

import re
import shutil
import textwrap
from collections.abc import Callable, Sequence
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kgtutor.files.writing import replacing, spreadsheet_safe

# Column "X" is shown together with "X low" and "X high", or with "X sd" and "X verdict".
_COMPANIONS = ("low", "high", "sd", "verdict")
_MOST_ROWS_SHOWN = 60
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


class Table(pd.DataFrame):
    """An ordinary DataFrame of unrounded numbers, whose `notes` are shown wherever it is.

    Its exporters take pandas' arguments. They keep labels as text, and an old file whole.
    """

    @property
    def _constructor(self) -> type["Table"]:
        return Table

    @property
    def notes(self) -> list[str]:
        return list(self.attrs.get("notes", []))

    def with_notes(self, notes: Sequence[str], protocol: object = None) -> "Table":
        """A copy with further notes. `protocol` is for where notes do not fit: plots and CSV."""
        table = self.copy()
        table.attrs["notes"] = [*self.notes, *notes]
        if protocol is not None:
            table.attrs["protocol"] = str(protocol)
        return table

    def as_text(self, safe: Callable[[str], str] = str, bold: str = "{} (best)") -> pd.DataFrame:
        """The cells as shown, made `safe` for some format, in which `bold` marks the best."""
        folded = {_companion(name, part) for name in self for part in _COMPANIONS}
        shown = [position for position, name in enumerate(self) if name not in folded]
        cells = {position: self._column_text(position, safe, bold) for position in shown}
        text = pd.DataFrame(cells, self.index, dtype=object).set_axis(self.columns[shown], axis=1)
        return _relabelled(text, safe)

    def to_markdown(self, buf: Any = None, *, index: bool = True, **options: Any) -> str | None:
        if "floatfmt" in options:
            text = _relabelled(pd.DataFrame(self).map(_if_text(_markdown)), _markdown)
        else:
            text, options = self.as_text(_markdown, "**{}**"), {"disable_numparse": True, **options}
        if text.columns.nlevels > 1:  # Markdown has one row of headings.
            text.columns = [" ".join(map(str, name)) for name in text.columns]
        if index:
            names = [name or "" for name in text.index.names]
            text = text.reset_index(names=names, allow_duplicates=True)
        mode = options.pop("mode", "w")
        page = "\n\n".join([text.to_markdown(index=False, **options), *map(_markdown, self.notes)])
        return _deliver(page + "\n", buf, mode)

    def to_latex(self, buf: Any = None, **options: Any) -> str | None:
        safe = _latex if options.pop("escape", True) else str
        table = self.filter(options.pop("columns", self.columns))
        if options.keys() & {"float_format", "formatters"}:
            text = _relabelled(pd.DataFrame(table).map(_if_text(safe)), safe)
        else:
            text = table.as_text(safe, r"\textbf{{{}}}")
        labels = text.index.nlevels if options.get("index", True) else 0
        alignment = "l" * labels + "r" * text.shape[1]
        usual = {"column_format": alignment, "multirow": False, "multicolumn_format": "c"}
        notes = [_latex(note) for note in self.notes]
        if self.attrs.get("notes as caption") and "caption" not in options:
            usual["caption"], notes = " ".join(notes), []
        page = text.to_latex(escape=False, **(usual | options))
        small_print = "".join(f"\\par{{\\footnotesize {note}}}\n" for note in notes)
        body, end, _ = page.partition("\\end{table}\n")
        return _deliver(body + small_print + end, buf, "w")

    def to_csv(self, path_or_buf: Any = None, **options: Any) -> str | None:
        return _export(self._for_spreadsheets(spreadsheet_safe).to_csv, path_or_buf, options)

    def to_excel(self, excel_writer: Any, **options: Any) -> None:
        _export(self._for_spreadsheets(_excel).to_excel, excel_writer, options)

    def _for_spreadsheets(self, safe: Callable[[str], str]) -> pd.DataFrame:
        plain = pd.DataFrame(self, copy=True)
        if "protocol" in self.attrs:
            plain["protocol"] = self.attrs["protocol"]
        return _relabelled(plain.map(_if_text(safe)), safe)

    def _column_text(self, position: int, safe: Callable[[str], str], bold: str) -> list[str]:
        name = self.columns[position]
        meanings: Any = [name[-1] if isinstance(name, tuple) else name] * len(self)
        if self.index.names[-1] == "metric" and name not in ("p", "adjusted p"):
            meanings = self.index.get_level_values(-1)
        gaps = [None] * len(self)
        companions = [self.get(_companion(name, part), gaps) for part in _COMPANIONS]
        cells = []
        for meaning, *values in zip(meanings, self.iloc[:, position], *companions, strict=True):
            text, low, high, sd, verdict = (cell_text(value, meaning) for value in values)
            text += f" [{low}, {high}]" if low else ""
            text += f" ± {sd}" if sd else ""
            text += "†" if verdict == "close" else ""
            cells.append(bold.format(safe(text)) if verdict == "best" else safe(text))
        return cells

    def __repr__(self) -> str:
        with pd.option_context("display.unicode.east_asian_width", True):
            text = self.as_text().to_string(max_rows=_MOST_ROWS_SHOWN, show_dimensions="truncate")
        notes = (textwrap.fill(note, 100) for note in self.notes)
        return "\n".join([*map(str.rstrip, text.splitlines()), *notes])

    def _repr_html_(self) -> str:
        text = self.as_text(escape, "<strong>{}</strong>")
        table = text.to_html(
            max_rows=_MOST_ROWS_SHOWN, show_dimensions="truncate", border=0, escape=False
        )
        notes = "<br>".join(map(escape, self.notes))
        # The classes stop MathJax from reading a label's dollar signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><div style="white-space: nowrap; '
            f'overflow-x: auto">{table}</div><p><small>{notes}</small></p></div>'
        )


def cell_text(value: Any, meaning: Any = None) -> str:
    """A value as tables show it. `meaning` is its metric or column, which sets the rounding."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if not isinstance(value, float | np.floating):
        return "" if value is None else str(value)
    if np.isnan(value):
        return ""
    if meaning in ("p", "adjusted p") and value < 0.001:
        return "<0.001"
    if meaning == "rank":
        return f"{value:,.1f}".removesuffix(".0")
    return f"{value:z,.1f}" if meaning == "MR" else f"{value:z,.3f}"


def _companion(name: Any, part: str) -> Any:
    return (*name[:-1], f"{name[-1]} {part}") if isinstance(name, tuple) else f"{name} {part}"


def _if_text(safe: Callable[[str], str]) -> Callable[[Any], Any]:
    return lambda value: (
        value if pd.api.types.is_number(value) or value is None else safe(str(value))
    )


def _relabelled(frame: pd.DataFrame, safe: Callable[[str], str]) -> pd.DataFrame:
    change = _if_text(safe)
    return frame.rename(index=change, columns=change).rename_axis(index=change, columns=change)


def _markdown(text: str) -> str:
    # Dots and colons matter only where they would start an automatic link.
    return re.sub(r"[\\`*_\[\]<>|$&~#]|:(?=//)|(?<=www)\.", r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))


def _excel(text: str) -> str:
    """A workbook cannot hold control characters, but Excel reads _x000B_ as one."""
    return re.sub("[\0-\b\v\f\x0e-\x1f]", lambda c: f"_x{ord(c[0]):04X}_", spreadsheet_safe(text))


def _export(write: Callable[..., Any], target: Any, options: dict[str, Any]) -> Any:
    """Let one of pandas' writers fill a draft, if `target` is a file that it would replace."""
    if not isinstance(target, str | PathLike) or not Path(target).expanduser().is_file():
        return write(target, **options)
    with replacing(target) as draft:
        if "w" not in options.get("mode", "w"):
            shutil.copyfile(Path(target).expanduser(), draft)
        return write(draft, **options)


def _deliver(text: str, buf: Any, mode: str) -> str | None:
    def write(target: Any, mode: str) -> None:
        with Path(target).expanduser().open(mode, encoding="utf-8") as file:
            file.write(text)

    if isinstance(buf, str | PathLike):
        return _export(write, buf, {"mode": mode})
    if buf is None:
        return text
    buf.write(text)
    return None

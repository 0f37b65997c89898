"""`Table`: a DataFrame that shows its figures rounded, with the protocol beneath them."""

import shutil
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from kgtutor.files.writing import replacing, spreadsheet_safe
from kgtutor.ranking.styles import Style, excel_safe, latex_safe, markdown_safe

# Column "X" is shown together with "X low" and "X high", or with "X sd" and "X verdict".
_COMPANIONS = ("low", "high", "sd", "verdict")
_MOST_ROWS_SHOWN = 60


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

    def as_text(self, style: Style = Style()) -> pd.DataFrame:  # noqa: B008
        """The cells as they are shown."""
        folded = {_companion(name, part) for name in self for part in _COMPANIONS}
        shown = [position for position, name in enumerate(self) if name not in folded]
        cells = {position: self._column_text(position, style) for position in shown}
        text = pd.DataFrame(cells, self.index, dtype=object).set_axis(self.columns[shown], axis=1)
        return _relabelled(text, style.safe)

    def to_markdown(
        self, buf: Any = None, *, index: bool = True, mode: str = "w", **options: Any
    ) -> str | None:
        style = Style(markdown_safe, "**{}**", na_rep=options.pop("missingval", ""))
        forms = options.pop("floatfmt", None)
        if isinstance(forms, str):
            style = replace(style, float_format=f"{{:{forms}}}")
        elif forms is not None:  # One for each column, those of the index included.
            own = forms[self.index.nlevels if index else 0 :]
            floats = self.select_dtypes(float).columns
            by_name = {n: f"{{:{form}}}" for n, form in zip(self, own, strict=False) if n in floats}
            style = replace(style, formatters=by_name)
        text = self.as_text(style)
        if text.columns.nlevels > 1:  # Markdown has one row of headings.
            text.columns = [" ".join(map(str, name)) for name in text.columns]
        if index:
            names = [name or "" for name in text.index.names]
            text = text.reset_index(names=names, allow_duplicates=True)
        body = text.to_markdown(index=False, **({"disable_numparse": True} | options))
        return _deliver("\n\n".join([body, *map(markdown_safe, self.notes)]) + "\n", buf, mode)

    def to_latex(
        self, buf: Any = None, *, columns: Any = None, escape: bool = True, **options: Any
    ) -> str | None:
        table = self if columns is None else self[self._with_companions(columns)]
        formatters = options.pop("formatters", None) or {}
        if not isinstance(formatters, Mapping):
            formatters = dict(zip(table, formatters, strict=True))
        spelling = {
            n: options.pop(n) for n in ("float_format", "na_rep", "decimal") if n in options
        }
        safe = latex_safe if escape else str
        text = table.as_text(Style(safe, r"\textbf{{{}}}", formatters, **spelling))

        labels = text.index.nlevels if options.get("index", True) else 0
        alignment = "l" * labels + "r" * text.shape[1]
        usual = {"column_format": alignment, "multirow": False, "multicolumn_format": "c"}
        notes = [latex_safe(note) for note in self.notes]
        if self.attrs.get("notes as caption") and "caption" not in options:
            usual["caption"], notes = " ".join(notes), []
        page = text.to_latex(escape=False, **(usual | options))
        small_print = "".join(f"\\par{{\\footnotesize {note}}}\n" for note in notes)
        body, end, _ = page.partition("\\end{table}\n")
        return _deliver(body + small_print + end, buf, "w")

    def to_csv(self, path_or_buf: Any = None, **options: Any) -> str | None:
        plain, options = self._for_spreadsheets(spreadsheet_safe, options)
        return _export(plain.to_csv, path_or_buf, options)

    def to_excel(self, excel_writer: Any, **options: Any) -> None:
        plain, options = self._for_spreadsheets(excel_safe, options)
        _export(plain.to_excel, excel_writer, options)

    def _for_spreadsheets(
        self, safe: Callable[[str], str], options: dict[str, Any]
    ) -> tuple[pd.DataFrame, dict[str, Any]]:
        """The table with its protocol as a last column, and the writer's options for that."""
        plain = pd.DataFrame(self, copy=True)
        if "protocol" in self.attrs:
            levels = plain.columns.nlevels
            heading = "protocol" if levels == 1 else ("protocol", *[""] * (levels - 1))
            plain[heading] = self.attrs["protocol"]
        header: Any = options.get("header")
        if (columns := options.pop("columns", None)) is not None:
            plain = plain[list(columns)]  # Before the headings are made safe, and so change.
        elif pd.api.types.is_list_like(header) and len(header) == plain.shape[1] - 1:
            options["header"] = [*header, "protocol"] if "protocol" in self.attrs else header
        return _relabelled(plain.map(_if_text(safe)), safe), options

    def _with_companions(self, columns: Sequence[Any]) -> list[Any]:
        companions = [_companion(name, part) for name in columns for part in _COMPANIONS]
        return list(dict.fromkeys([*columns, *(name for name in companions if name in self)]))

    def _column_text(self, position: int, style: Style) -> list[str]:
        name = self.columns[position]
        meanings: Any = [name[-1] if isinstance(name, tuple) else name] * len(self)
        if self.index.names[-1] == "metric" and name not in ("p", "adjusted p"):
            meanings = self.index.get_level_values(-1)
        gaps = [None] * len(self)
        companions = [self.get(_companion(name, part), gaps) for part in _COMPANIONS]
        rows = zip(meanings, self.iloc[:, position], *companions, strict=True)
        return [style.cell(name, meaning, figures, verdict) for meaning, *figures, verdict in rows]

    def __repr__(self) -> str:
        with pd.option_context("display.unicode.east_asian_width", True):
            text = self.as_text().to_string(max_rows=_MOST_ROWS_SHOWN, show_dimensions="truncate")
        notes = (textwrap.fill(note, 100) for note in self.notes)
        return "\n".join([*map(str.rstrip, text.splitlines()), *notes])

    def _repr_html_(self) -> str:
        text = self.as_text(Style(escape, "<strong>{}</strong>"))
        table = text.to_html(
            max_rows=_MOST_ROWS_SHOWN, show_dimensions="truncate", border=0, escape=False
        )
        notes = "<br>".join(map(escape, self.notes))
        # The classes stop MathJax from reading a label's dollar signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><div style="white-space: nowrap; '
            f'overflow-x: auto">{table}</div><p><small>{notes}</small></p></div>'
        )


def _companion(name: Any, part: str) -> Any:
    return (*name[:-1], f"{name[-1]} {part}") if isinstance(name, tuple) else f"{name} {part}"


def _if_text(safe: Callable[[str], str]) -> Callable[[Any], Any]:
    def change(value: Any) -> Any:
        is_missing = pd.isna(value) is True
        return value if is_missing or pd.api.types.is_number(value) else safe(str(value))

    return change


def _relabelled(frame: pd.DataFrame, safe: Callable[[str], str]) -> pd.DataFrame:
    change = _if_text(safe)
    return frame.rename(index=change, columns=change).rename_axis(index=change, columns=change)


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

"""The one table reader: it finds the header, and gives each column its role."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median_high
from typing import Any

import numpy as np
import pandas as pd

from kgtutor.files.cells import Cells, top_rows, wrong_length
from kgtutor.files.columns import Layout, Reading, Roles, as_argument, name_key, pairs_in


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows below a table's header, which is empty if there is none."""

    cells: Cells
    reading: Reading
    rows: pd.DataFrame
    header: list[str]
    roles: Roles

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def __getitem__(self, role: str) -> pd.Series:
        """A categorical column without gaps, whose categories are just the texts that occur."""
        column = self.rows[self.roles.index(role)]
        if column.nunique() < len(column.cat.categories):  # Those of a header, say.
            column = column.cat.remove_unused_categories()
        self.refuse(column == "", f"the {role} is missing")
        return column

    def positions(self, roles: Sequence[str]) -> list[int]:
        return [self.roles.index(role) for role in roles if role in self]

    def texts(self, position: int) -> set[str]:
        return set(self.rows[position].unique().tolist()) - {""}

    def row(self, row: int) -> list[str]:
        return top_rows(self.rows.iloc[[row]])[0]

    def extras(self) -> list[int]:
        """The columns that nobody has accounted for and that vary, row numbers aside."""
        found = [p for p, role in enumerate(self.roles) if role is None and len(self.texts(p)) > 1]
        starts_unnamed = 0 in found and self.header[0] in ("", "Unnamed: 0")
        if starts_unnamed and all(map(str.isdigit, self.texts(0))):
            found.remove(0)
        return found

    def tells_apart(self, position: int, roles: Sequence[str]) -> bool:
        """Whether some rows agree in `roles`, but differ in the column at `position`."""
        keys = self.positions(roles)
        repeats = self.rows.duplicated(keys).sum() if keys else len(self) - 1
        return repeats > self.rows.duplicated([*keys, position]).sum()

    def choices(self, role: str, meanings: Mapping[str, Any]) -> np.ndarray:
        """A column of set words, in any letter case, as what each means."""
        words = self[role].str.lower()
        self.refuse(~words.isin(meanings), f"the {role} must be one of {', '.join(meanings)}")
        return words.map(meanings).to_numpy()

    def error(self, row: int, problem: str) -> ValueError:
        return ValueError(f"{self.cells.place(self.rows.index[row])}: {problem}")

    def refuse(self, wrong: Any, problem: str) -> None:
        """Raise an error at the first row that is `wrong`, if there is one."""
        if wrong.any():
            row = int(wrong.argmax())
            raise self.error(row, f"{problem}: {self.row(row)!r:.200}.")

    def question(self, found: str, readings: Mapping[str, Roles]) -> ValueError:
        """An error that says what was found, and gives the argument for each way to read it."""
        ways = [
            f"{when}, pass {as_argument('columns', roles)}." for when, roles in readings.items()
        ]
        return ValueError(" ".join([f"{self.cells.name}: {found}.", *ways]))

    def how_to_name(self, layout: Layout) -> str:
        """The `columns=` that makes the header, or else the first row, name what is needed."""
        header = self.header or self.row(0)
        known = layout.roles_under(header)
        missing = [role for role in layout.needs[0] if role not in known]
        spare = [
            heading for heading, role in zip(header, known, strict=True) if heading and not role
        ]
        if len(spare) != len(missing):
            spare = ["HEADING"] * len(missing)
        wanted = as_argument("columns", dict(zip(missing, spare, strict=True)))
        return f"Say which heading is which, as in {wanted}."


def sheet_of(cells: Cells, layout: Layout, reading: Reading) -> Sheet:
    listed = layout.listed_roles(reading)
    header, rows = _split_off_header(cells, layout, reading)
    width = median_high([len(row) for row in top_rows(rows)] or [0])
    if header and width == len(header) + 1 and _are_row_numbers(rows[0]):
        header = ["", *header]  # R's write.table leaves the row numbers out of its header.
    width = len(header) or width
    sheet = Sheet(cells, reading, rows, header, layout.roles_under(header, reading.columns))
    if len(sheet) == 0:
        return sheet
    _check_row_lengths(sheet, width)
    if listed:
        sheet = replace(sheet, roles=_listed_roles(sheet, listed, width))
    elif header or reading.columns:
        _check_headings(sheet, layout)
    else:
        return replace(sheet, roles=[None] * width)
    if header:
        named = sheet.positions(layout.roles)
        repeats = np.all([rows[position] == header[position] for position in named], axis=0)
        sheet.refuse(repeats, "this row repeats the header")
    return sheet


def _split_off_header(cells: Cells, layout: Layout, reading: Reading) -> tuple[list[str], Any]:
    if cells.header is not None:
        return cells.header, cells.grid
    top = top_rows(cells.grid)
    named = [layout.count_names(row, reading) for row in top]
    if not any(named):
        return (top[0], cells.grid[1:]) if reading.header and top else ([], cells.grid)
    place = named.index(max(named))
    for line, row in zip(cells.grid.index, top[:place], strict=False):
        is_full = sum(map(bool, row)) >= sum(map(bool, top[place]))
        is_title = len(row) == 1 and not row[0][:1].isdigit()
        if is_full and not is_title:
            raise ValueError(
                f"{cells.place(line)}: {row} looks like data, but the header {top[place]} comes "
                "after it. Move the header up or, if there is no header, pass header=False."
            )
    return top[place], cells.grid[place + 1 :]


def _are_row_numbers(column: pd.Series) -> bool:
    numbers = [str(number) for number in range(len(column) + 1)]
    from_zero, from_one = numbers[:-1], numbers[1:]
    return column.tolist() in (from_zero, from_one)


def _check_row_lengths(sheet: Sheet, width: int) -> None:
    rows = sheet.rows
    wrong = rows[width - 1].isna()
    for position in rows.columns[width:]:
        wrong |= rows[position].notna() & (rows[position] != "")
    if wrong.any():
        row = int(wrong.argmax())
        raise sheet.error(row, wrong_length(sheet.row(row), width))


def _listed_roles(sheet: Sheet, listed: Roles, width: int) -> Roles:
    # Training facts are all true, so their file may lack the column that says so.
    if set(listed[width:]) - {"_", "truth"}:
        raise sheet.error(0, f"{sheet.row(0)} has {width} field(s), but columns names {listed}.")
    for ours, theirs in zip(listed, sheet.roles, strict=False):
        if theirs is not None and ours not in ("_", theirs):
            raise ValueError(f"{sheet.cells.name}: {sheet.header} contradicts columns={listed}.")
    unlisted: Roles = ["_"] * (width - len(listed))
    return listed[:width] + unlisted


def _check_headings(sheet: Sheet, layout: Layout) -> None:
    name, header, chosen = sheet.cells.name, sheet.header, pairs_in(sheet.reading.columns)
    for role, heading in chosen.items():
        if name_key(heading) not in map(name_key, header) and role != "truth":
            raise ValueError(
                f"{name} has no header with {heading!r} and the other columns needed. "
                f"It starts with {header or sheet.row(0)}."
            )
    if not layout.is_complete(sheet.roles):
        raise ValueError(f"{name} has the columns {header}. {sheet.how_to_name(layout)}")
    rivals = {
        role: [heading for heading, own in zip(header, sheet.roles, strict=True) if own == role]
        for role in layout.roles
        if sheet.roles.count(role) > 1
    }
    if rivals:
        role, headings = next(iter(rivals.items()))
        firsts = as_argument("columns", chosen | {r: own[0] for r, own in rivals.items()})
        lasts = as_argument("columns", chosen | {r: own[-1] for r, own in rivals.items()})
        are_alike = len(set(map(name_key, headings))) == 1
        advice = "Rename one." if are_alike else f"Pass {firsts} or {lasts}."
        raise ValueError(f"{name}: each of {headings} could be the {role}. {advice}")

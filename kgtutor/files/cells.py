"""Text, a workbook or rows in memory, as a grid of text. What the cells mean is sheet.py's job.

A grid is a DataFrame whose index holds the line numbers. Its columns are categorical, so later
steps run once per distinct text. A field that its line lacks altogether is NaN.
"""

import csv
import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from statistics import median_high
from typing import Any

import numpy as np
import pandas as pd

from kgtutor.files.columns import Layout, Reading
from kgtutor.files.sources import ARCHIVE_SUFFIXES, File, check_size, local_file, reporting_damage

TOP_ROWS = 50  # How far down a header is looked for.
MAX_COLUMNS = 1_000
MAX_WORKBOOK_BYTES = 1_000_000_000
# What messages call a table that is not in a file.
FRAME, LIST = "the DataFrame", "the list"

_BINARY = (".xls", ".ods", ".parquet", ".pkl", ".pickle", ".pt", ".npy")
_NOT_TABLES = (*ARCHIVE_SUFFIXES, *_BINARY, ".json", ".jsonl", ".xml", ".rdf", ".owl")


@dataclass(frozen=True, eq=False)
class Cells:
    name: str
    grid: pd.DataFrame
    separator: str | None = None  # None unless the cells come from text.
    header: list[str] | None = None  # Only a DataFrame says what its header is.

    def place(self, line: int) -> str:
        return f"{self.name}, {'line' if self.separator else 'row'} {line}"

    def tidied(self) -> "Cells":
        """Without what cannot be seen in a file: outer spaces, and how an accent is encoded."""
        if self.name in (FRAME, LIST):
            return self
        grid = _changed(self.grid, lambda text: unicodedata.normalize("NFC", text.strip()))
        return replace(self, grid=grid)


def read_cells(source: Any, layout: Layout, reading: Reading) -> Cells:
    """The cells of a path, a `File`, a DataFrame or rows, without the empty rows."""
    if isinstance(source, str | os.PathLike):
        source = local_file(source)
    if not isinstance(source, File):
        cells = _memory_cells(source)
    elif source.plain_name.suffix in _NOT_TABLES:
        raise ValueError(f"{source.name} is not read as a table: save it as TSV, CSV or .xlsx.")
    elif source.plain_name.suffix in (".xlsx", ".xlsm"):
        cells = _workbook_cells(source, layout, reading)
    else:
        cells = _text_cells(source, layout, reading)
    if cells.grid.shape[1] == 1 and not isinstance(source, File):
        return cells  # There, an empty row is a missing value.
    return replace(cells, grid=cells.grid[~_is_empty_row(cells.grid)])


def _is_empty_row(grid: pd.DataFrame) -> np.ndarray:
    is_empty = np.ones(len(grid), bool)
    for _, column in grid.items():
        blanks = [text for text in column.cat.categories.tolist() if not text.strip()]
        is_empty &= (column.isin(blanks) | column.isna()).to_numpy()
    return is_empty


def top_rows(grid: pd.DataFrame, count: int = TOP_ROWS) -> list[list[str]]:
    """The first rows as lists, without outer spaces and without the empty cells at their ends."""
    rows = [[as_text(cell).strip() for cell in row] for row in grid.iloc[:count].to_numpy()]
    for row in rows:
        while len(row) > 1 and not row[-1]:
            row.pop()
    return rows


def wrong_length(row: list[str], width: int) -> str:
    advice = "A field is missing, or the row is not part of the table."
    if len(row) > width:
        advice = "If a label holds the separator, put it in double quotes."
    return f"{row!r:.200} has {len(row)} field(s), but the table has {width}. {advice}"


def _memory_cells(source: Any) -> Cells:
    if hasattr(source, "detach"):
        source = source.detach().cpu().numpy()
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise ValueError(f"Give a path, a DataFrame or a list of tuples, not {type(source)}.")
    name = FRAME if isinstance(source, pd.DataFrame) else LIST
    if not isinstance(source, pd.DataFrame | np.ndarray):
        rows = [row.tolist() if hasattr(row, "tolist") else row for row in source]
        source = pd.DataFrame(rows, dtype=object)
    frame = pd.DataFrame(source)
    is_named = not all(isinstance(label, int) for label in frame.columns)
    try:
        return Cells(name, as_grid(frame), header=[*map(as_text, frame)] if is_named else None)
    except TypeError as error:
        raise ValueError(f"{name} must hold one label per cell ({error}).") from None


def as_grid(frame: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for position, (_, column) in enumerate(frame.items()):
        codes, values = pd.factorize(column, use_na_sentinel=False)
        texts = [value if type(value) is str else as_text(value) for value in values.tolist()]
        # Distinct values can share a text, as 7 and 7.0 do.
        text_codes, distinct_texts = pd.factorize(np.array(texts, object))
        columns[position] = pd.Categorical.from_codes(text_codes[codes], distinct_texts)
    return pd.DataFrame(columns, index=pd.RangeIndex(1, len(frame) + 1))


def as_text(value: Any) -> str:
    if not isinstance(value, str) and pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return value.isoformat().removesuffix("T00:00:00") if isinstance(value, date) else str(value)


def _changed(grid: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    grid = grid.copy(deep=False)
    for position, column in grid.items():
        if any(change(text) != text for text in column.cat.categories.tolist()):
            grid[position] = column.map(change, na_action="ignore").astype("category")
    return grid


def _text_cells(file: File, layout: Layout, reading: Reading) -> Cells:
    content = file.text(reading.encoding).encode()
    top = [line[:100_000] for line in islice(_lines(content), TOP_ROWS) if line.strip()]
    separator = _separator(file.name, top, layout, reading)
    dialect = _dialect(separator)
    width = max((len(row) for row in csv.reader(top, **dialect)), default=1)
    if width > MAX_COLUMNS:
        raise ValueError(f"{file.name} has {width:,} columns, but the limit is {MAX_COLUMNS:,}.")
    if width == 1 and (gap := re.search(rb'^""\r?$', content, re.MULTILINE)):
        # That is how CSV writers spell a missing value in a lone column: it is no empty row.
        line = content.count(b"\n", 0, gap.start()) + 1
        raise ValueError(f"{file.name}, line {line}: the value is missing.")
    options = {"dtype": object, "na_filter": False, "skip_blank_lines": False, **dialect}
    try:
        grid = as_grid(pd.read_csv(io.BytesIO(content), names=range(width), **options))
    except pd.errors.ParserError as error:
        _count_fields(file.name, content, dialect, width)  # It names the line.
        raise ValueError(f"{file.name} is not a table ({error}).") from None
    has_quotes = b'"' in content
    # pandas forgives stray quotation marks, and fills short lines up with empty cells.
    if has_quotes or "" in grid[width - 1].cat.categories:
        fields = _count_fields(file.name, content, dialect, width)
        is_absent = np.arange(width) >= fields.to_numpy()[:, None]
        grid = grid.set_axis(fields.index).mask(is_absent)
    if has_quotes and separator == "\t":
        grid = _unquoted(grid)
    return Cells(file.name, grid, separator)


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _dialect(separator: str) -> dict[str, Any]:
    # In tab-separated text, a quotation mark can be part of a label.
    quoting = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
    return {"delimiter": separator, "quoting": quoting, "skipinitialspace": separator != "\t"}


def _separator(name: str, lines: list[str], layout: Layout, reading: Reading) -> str:
    """The one that reveals a header or, without a header, the one that makes a table of `lines`."""
    text = "".join(lines)
    # A lone column is read with semicolons, which leave a decimal comma whole.
    marks = [mark for mark in "\t;,| " if mark in text or mark == ";"]
    names_found, usual_width = {}, {}
    for mark in marks:
        rows = [next(csv.reader([line], **_dialect(mark))) for line in lines] or [[]]
        names_found[mark] = max(layout.count_names(row, reading) for row in rows)
        usual_width[mark] = median_high(len(row) for row in rows)
    if any(names_found.values()):
        return max(marks, key=lambda mark: names_found[mark])
    if usual_width.get("\t", 1) > 1:
        return "\t"
    fewest_columns = max(2, len(layout.needs[0]), len(reading.in_order) - 1)
    fitting = [mark for mark in ";|," if usual_width.get(mark, 1) >= fewest_columns]
    if len(fitting) > 1 and text.count(",") == text.count(", "):
        fitting = [mark for mark in fitting if mark != ","]  # As in "Paris, Texas".
    if len(fitting) > 1:
        raise ValueError(f"{name}: each of {fitting} could be the separator. Add a header.")
    return fitting[0] if fitting else max(marks, key=lambda mark: usual_width[mark])


def _count_fields(name: str, content: bytes, dialect: dict[str, Any], most: int) -> pd.Series:
    """Each row's number of fields, by the line on which it starts."""
    reader = csv.reader(_lines(content), strict=True, **dialect)
    counts, line = {}, 1
    try:
        for row in reader:
            if len(row) > most:
                raise ValueError(f"{name}, line {line}: {wrong_length(row, most)}")
            counts[line], line = len(row), reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{name}, line {line}: a quotation mark is not closed properly, or the file is cut "
            f'short ({error}). In a CSV file, write the label "a as """a".'
        ) from None
    return pd.Series(counts)


def _unquoted(grid: pd.DataFrame) -> pd.DataFrame:
    """Undo the quoting that spreadsheets, R and pandas add to tab-separated text, and no other.

    They quote either every text, or only what holds a comma, a semicolon or a quotation mark.
    """
    texts = {text for position in grid for text in grid[position].cat.categories.tolist()}
    quoted = {text for text in texts if re.fullmatch(r'"([^"]|"")*"', text)}
    only_numbers_are_bare = all(re.fullmatch(r"[-+.:\de ]*", text) for text in texts - quoted)
    if not only_numbers_are_bare:
        quoted = {text for text in quoted if re.search('[,;"]', text[1:-1])}
    return _changed(grid, lambda text: text[1:-1].replace('""', '"') if text in quoted else text)


def _workbook_cells(file: File, layout: Layout, reading: Reading) -> Cells:
    from openpyxl import load_workbook

    content, grids = io.BytesIO(file.read()), {}
    with reporting_damage(file.name):
        unpacked = sum(part.file_size for part in zipfile.ZipFile(content).infolist())
        check_size(file.name, unpacked, MAX_WORKBOOK_BYTES)
        for sheet in load_workbook(content, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs record the wrong ones.
            rows = [[*map(_as_shown, row)] for row in sheet.iter_rows()]
            grids[sheet.title] = as_grid(pd.DataFrame(rows, dtype=object))

    def is_table_row(row: list[str]) -> bool:
        is_wide = sum(map(bool, row)) >= max(2, len(layout.needs[0]))
        return is_wide or layout.count_names(row, reading) > 0 or "".join(row).isdigit()

    titles = [title for title, grid in grids.items() if any(map(is_table_row, top_rows(grid)))]
    if len(titles) > 1:
        raise ValueError(f"{file.name} has tables on several sheets, {titles}. Give each a file.")
    title = (titles or list(grids))[0]
    return Cells(f"{file.name}, sheet {title!r}", grids[title])


def _as_shown(cell: Any) -> str:
    """A workbook cell as text. An error such as #N/A is no value; 7 formatted as 007 is 007."""
    text = "" if cell.data_type == "e" else as_text(cell.value)
    is_padded = text.isdigit() and set(cell.number_format) == {"0"}
    return text.zfill(len(cell.number_format)) if is_padded else text

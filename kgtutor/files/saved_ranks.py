"""Our own versioned CSV file of ranks."""

import csv
import os
import re
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd

from kgtutor.files.cells import Cells, top_rows
from kgtutor.files.columns import Layout, Reading, name_key
from kgtutor.files.ranks import GUESSES, LABELS, RankColumns, counts_in
from kgtutor.files.sheet import Sheet, sheet_of
from kgtutor.files.writing import replacing, spreadsheet_safe

_VERSION_KEY = "kgtutor ranks version"
_COUNTS = ("rank", "tied", "candidates", "unseen")
# By format version. The second adds the columns of short lists, and only they are saved in it.
_LAYOUTS = {
    "1": Layout(_COUNTS, [["rank"]]),
    "2": Layout(_COUNTS + GUESSES, [["rank", *GUESSES]]),
}
_UNSEEN = {"yes": True, "no": False, "unknown": None}
# What a spreadsheet would trim, or turn into a number, truth value or date: 007, TRUE, SEPT2.
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_FRAGILE = re.compile(rf"(?![^\W\d]|[/<])|.*\s\Z|(true|false)\Z|({_MONTHS}).*\d", re.I | re.S)


def is_saved(cells: Cells) -> bool:
    return any(row[0].startswith(f"# {_VERSION_KEY}:") for row in top_rows(cells.grid))


def write_saved(ranks: RankColumns, path: str | os.PathLike[str]) -> None:
    _check_target(path)
    version = "1" if ranks.guesses is None else "2"
    labels = _label_columns(ranks.queries, _LAYOUTS[version])
    table = labels | _count_columns(ranks)
    settings = {_VERSION_KEY: version, "rows": len(ranks.better), **ranks.settings}
    settings["labels"] = " ".join(map(quote, labels))

    # Without the byte-order mark, Excel does not take the file for UTF-8.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        for key, value in settings.items():
            if value is not None:
                writer.writerow([f"# {key}: {quote(str(value), safe=' ')}"])
        writer.writerow(table)
        writer.writerows(zip(*table.values(), strict=True))


def _check_target(path: str | os.PathLike[str]) -> None:
    target = Path(path).expanduser()
    if target.suffix.lower() in (".gz", ".bz2", ".xz", ".zip", ".xlsx", ".xls", ".npy", ".parquet"):
        raise ValueError(f"Ranks are saved as plain CSV, so {path} should end in .csv.")
    if target.is_file() and target.stat().st_size:
        with target.open("rb") as old:
            first_line = old.readline(100)
        if _VERSION_KEY.encode() not in first_line:
            raise FileExistsError(f"{path} is not a file of saved ranks, so it is not replaced.")


def _label_columns(queries: pd.DataFrame | None, layout: Layout) -> dict[str, list[str]]:
    columns = {}
    for name, labels in pd.DataFrame(queries).items():
        if name_key(str(name)) in layout.roles:
            raise ValueError(f"The queries have a column {name!r}, which the file needs itself.")
        codes, distinct = pd.factorize(labels, use_na_sentinel=False)
        texts = [_guarded(str(label)) for label in distinct]
        columns[_guarded(str(name))] = [texts[code] for code in codes.tolist()]
    return columns


def _count_columns(ranks: RankColumns) -> dict[str, list[str]]:
    rank = ranks.better + 1 + (0 if ranks.tied is None else ranks.tied / 2)
    counts = {"rank": rank, "tied": ranks.tied, "candidates": ranks.candidates}
    if ranks.guesses is not None:
        counts.update(zip(GUESSES, ranks.guesses.T, strict=True))
    columns = {
        name: [str(value).removesuffix(".0") for value in values.tolist()]
        for name, values in counts.items()
        if values is not None
    }
    # A word comes last in every row, so that a file cut within its last number is noticed.
    if ranks.unseen is None:
        return columns | {"unseen": ["unknown"] * len(rank)}
    return columns | {"unseen": np.where(ranks.unseen, "yes", "no").tolist()}


def _guarded(label: str) -> str:
    return f"'{label}" if _FRAGILE.match(label) else spreadsheet_safe(label)


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") else text.strip()


def read_saved(cells: Cells) -> RankColumns:
    above_header = list(takewhile(_is_no_header, top_rows(cells.grid)))
    settings = _settings_in(above_header, cells.name)
    if (layout := _LAYOUTS.get(settings.get(_VERSION_KEY, ""))) is None:
        raise ValueError(
            f"{cells.place(1)}: the file has format version {settings.get(_VERSION_KEY)!r}, but "
            f"this kgtutor reads {' and '.join(_LAYOUTS)}. If the file is newer, upgrade kgtutor."
        )
    sheet = sheet_of(replace(cells, grid=cells.grid[len(above_header) :]), layout, Reading())
    if "unseen" not in sheet or settings.get("rows") != str(len(sheet)):
        raise ValueError(
            f"{cells.name} should have {settings.get('rows', 'some')} rows under a header with "
            f"rank and unseen, but has {len(sheet)}. It was cut short or edited."
        )
    queries, unseen = _queries_in(sheet, layout, settings), _unseen_in(sheet)
    return replace(counts_in(sheet), queries=queries, unseen=unseen, settings=settings)


def _is_no_header(row: list[str]) -> bool:
    return _LAYOUTS["1"].count_names(row, Reading()) == 0


def _settings_in(rows: list[list[str]], file_name: str) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for row in rows:
        key, _, value = row[0].removeprefix("# ").partition(":")
        settings[key] = unquote(value.strip())
    for key in settings.keys() & {"negatives", "sampling_seed"}:
        if not settings[key].isdecimal():
            raise ValueError(f"{file_name}: {key} is {settings[key]!r}, not a whole number.")
        settings[key] = int(settings[key])
    return settings


def _queries_in(sheet: Sheet, layout: Layout, settings: dict[str, Any]) -> pd.DataFrame | None:
    """The columns that were saved as labels. Any other was added later."""
    header = sheet.header
    if "rank" not in header:  # Someone has restyled the headings.
        header = [heading.lower() for heading in header]
    if "labels" in settings:
        wanted = [unquote(name) for name in settings["labels"].split()]
    else:  # A file that lists no labels has them before the rank.
        wanted = [*header[: sheet.roles.index("rank")], *LABELS]
    queries = {
        _unguarded(name): sheet.rows[header.index(name)].map(_unguarded).to_numpy(object)
        for name in wanted
        if name in header and name not in layout.roles
    }
    return pd.DataFrame(queries) if queries else None


def _unseen_in(sheet: Sheet) -> np.ndarray | None:
    unseen = sheet.choices("unseen", _UNSEEN)
    is_known = pd.notna(unseen)
    sheet.refuse(is_known != is_known[0], "unseen is known for only some rows")
    return unseen.astype(bool) if is_known[0] else None

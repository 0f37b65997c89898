"""Other people's tables of ranks."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from kgtutor.files.columns import Layout, Roles, as_argument, name_key, pairs_in, role_of
from kgtutor.files.facts import SPLIT_WORDS, TRIPLE, fact_roles
from kgtutor.files.sheet import Sheet
from kgtutor.files.values import read_numbers, time_texts

# What can say which query a row is.
LABELS = (*TRIPLE, "side", "time", "query")

# The counts that ranks from short lists have, as `Ranks.guesses` explains them.
GUESSES = ("guesses", "listed", "strays")

_SIDES = ("tail", "head")
_TOTALS = ("total", "sum", "mean", "average")
_HEADINGS = {
    "query": "query|queryid|qid",
    "side": "side|direction",
    "rank": "(filtered)?ranks?|rankfiltered",
    "head_rank": "head(filtered)?rank|rankhead",
    "tail_rank": "tail(filtered)?rank|ranktail",
    "candidates": "(n|num)?candidates",
}
_NUMBER = re.compile(r"[-+.\d]|inf", re.IGNORECASE)
_RESULT_HEADING = re.compile(
    "(model|method|system|run|seed|epoch|step|iteration|checkpoint|fold|dataset|setting)(name|id)?"
)


def _recognise(keys: list[str]) -> Roles:
    headings = _HEADINGS
    if {"tied", "protocol"} <= set(keys):  # Together, these two mark a table from `to_frame`.
        headings = headings | {"tied": "tied", "protocol": "protocol"}
    if set(GUESSES) <= set(keys):
        headings = headings | {name: name for name in GUESSES}
    pairs = zip(keys, fact_roles(keys), strict=True)
    return [role_of(key, headings) or fact_role for key, fact_role in pairs]


RANKS = Layout(
    [*TRIPLE, "time", *_HEADINGS, "tied", "protocol", *GUESSES],
    [["rank"], ["head_rank"], ["tail_rank"]],
    _recognise,
)


@dataclass(frozen=True, eq=False)
class RankColumns:
    """What a file says about each query; None if it does not. `settings` describe them all."""

    better: np.ndarray
    tied: np.ndarray | None
    candidates: np.ndarray | None
    queries: pd.DataFrame | None = None
    unseen: np.ndarray | None = None
    guesses: np.ndarray | None = None
    settings: dict[str, Any] = field(default_factory=dict)


def plain_ranks(sheet: Sheet, where: Any) -> RankColumns:
    """The ranks in the rows that `where` picks. With a rank per side, the tails' come first."""
    if len(sheet) == 0:
        raise ValueError(f"{sheet.cells.name} holds no ranks.")
    if not sheet.header:
        sheet = _without_header(sheet)
    sheet = _picked_rows(sheet, where)
    _check_one_result(sheet, pairs_in(where))
    _check_other_ranks(sheet)
    if "head" not in sheet and any(name_key(cell) in _TOTALS for cell in sheet.row(-1)):
        raise sheet.error(-1, "this looks like a total, not a query. Remove it.")
    labels = {role: sheet[role].to_numpy(object) for role in LABELS if role in sheet}
    if "time" in sheet:
        labels["time"] = time_texts(sheet)
    if "side" in sheet:
        labels["side"] = sheet.choices("side", {side: side for side in _SIDES})
    queries, settings = pd.DataFrame(labels, range(len(sheet))), {}
    if "protocol" in sheet:
        settings["protocol"] = sheet["protocol"].iloc[0]
        sheet.refuse(sheet["protocol"] != settings["protocol"], "another protocol starts here")
        queries = queries.map(lambda label: label.removeprefix("'"))  # `Table.to_csv` adds it.
    if "rank" in sheet:
        return replace(counts_in(sheet), queries=queries if labels else None, settings=settings)
    return _side_after_side(sheet, queries)


def _side_after_side(sheet: Sheet, queries: pd.DataFrame) -> RankColumns:
    """The ranks of a table with a column per side."""
    sides = [side for side in _SIDES if f"{side}_rank" in sheet]
    queries = pd.concat([queries.assign(side=side) for side in sides], ignore_index=True)
    better = np.concatenate([counts_in(sheet, f"{side}_rank").better for side in sides])
    candidates = whole_numbers(sheet, "candidates", 1)
    if candidates is not None:
        candidates = np.tile(candidates, len(sides))
    return RankColumns(better, None, candidates, queries.filter(LABELS))


def counts_in(sheet: Sheet, role: str = "rank") -> RankColumns:
    """The numbers of a table. Beside "tied", a rank is the average among the ties."""
    advice = (
        "Ranks start at 1: add 1 to positions counted from 0, and invert reciprocal ranks. "
        "For a query with no correct answer, write inf."
    )
    ranks = worst = read_numbers(sheet, role, 1, advice)
    better, tied = ranks - 1, whole_numbers(sheet, "tied", 0)
    if tied is not None:
        better, worst = better - tied / 2, ranks + tied / 2
        sheet.refuse((better < 0) | (better != np.floor(better)), "rank and tied do not agree")
        better = better.astype(np.int64) if np.isfinite(better).all() else better
    candidates = whole_numbers(sheet, "candidates", 1)
    if all(role in sheet for role in GUESSES):  # Strays take places, so a rank may be any size.
        guesses = np.array([whole_numbers(sheet, role, 0) for role in GUESSES]).T
        return RankColumns(better, tied, candidates, guesses=guesses)
    if candidates is not None:
        sheet.refuse(np.isfinite(worst) & (worst > candidates), "the rank exceeds the candidates")
    return RankColumns(better, tied, candidates)


def whole_numbers(sheet: Sheet, role: str, lowest: int) -> np.ndarray | None:
    if role not in sheet:
        return None
    values = read_numbers(sheet, role, lowest)
    sheet.refuse((values != np.floor(values)) | (values > 2**53), f"{role} is not a whole number")
    return values.astype(np.int64)


def _without_header(sheet: Sheet) -> Sheet:
    row, listed = sheet.row(0), sheet.reading.in_order
    if not listed and not any(map(_NUMBER.match, row)):
        problem = f"{row!r:.200} holds no rank, and is no known header."
        raise sheet.error(0, f"{problem} {sheet.how_to_name(RANKS)}")
    is_digits_and_comma = sheet.cells.separator == "," and len(row) == 2 and "".join(row).isdigit()
    if is_digits_and_comma and len(listed) < 2:
        problem = f"{row} could be one number with a comma, or two numbers."
        raise sheet.error(0, f'{problem} Put "rank" above one, or give columns="rank,_" for two.')
    if not listed and len(row) > 1:
        raise sheet.error(
            0,
            f"no header says which fields of {row!r:.200} are ranks. Name all {len(row)} in order "
            "with columns=, from head, relation, tail, side, rank, head_rank, tail_rank and _.",
        )
    return sheet if listed else replace(sheet, roles=["rank"])


def _picked_rows(sheet: Sheet, where: Any) -> Sheet:
    keys, picks = [*map(name_key, sheet.header)], pairs_in(where)
    if where and not (picks and set(map(name_key, picks)) <= set(keys)):
        raise ValueError(f"where is {where!r}, but must give values for some of {sheet.header}.")
    for heading, value in picks.items():
        position = keys.index(name_key(heading))
        if value not in (values := sorted(sheet.texts(position))):
            raise ValueError(f"where asks for {value!r}, but {heading} is {values[:10]}.")
        sheet = replace(sheet, rows=sheet.rows[sheet.rows[position] == value])
    return sheet


def _check_one_result(sheet: Sheet, picks: dict[str, str]) -> None:
    """Ask about a column that could tell several results apart."""
    names_queries = "query" in sheet or all(role in sheet for role in TRIPLE)
    for position in sheet.extras():
        heading, values = sheet.header[position], sorted(sheet.texts(position))
        # Where rows do not name their queries, only a word that recurs shows a group.
        is_group = len(values) < len(sheet) and not all(map(_NUMBER.match, values))
        repeats_queries = (names_queries or is_group) and sheet.tells_apart(position, LABELS)
        are_splits = all(value.lower() in SPLIT_WORDS for value in values)
        if _RESULT_HEADING.fullmatch(name_key(heading)) or are_splits or repeats_queries:
            choices = " or ".join(as_argument("where", picks | {heading: v}) for v in values[:5])
            found = f"the column {heading!r} could tell several results apart. Pass {choices}"
            raise sheet.question(found, {"If all rows are one result": sheet.roles})


def _check_other_ranks(sheet: Sheet) -> None:
    """Ask about a column that could be the rank as well, or that counts ties."""
    is_by_side = "head_rank" in sheet or "tail_rank" in sheet
    for position, heading in enumerate(sheet.header):
        key, role = name_key(heading), sheet.roles[position]
        without = [*sheet.roles[:position], "_", *sheet.roles[position + 1 :]]
        if is_by_side and role in ("rank", "side", "tied"):
            raise sheet.question(
                f"{heading!r} stands beside a rank per side", {"To drop it": without}
            )
        if role is None and (key == "tied" or ("rank" in key and "recip" not in key)):
            meant = role_of(key, {"tied": "tied", "tail_rank": ".*tail.*", "head_rank": ".*head.*"})
            meant = meant or "rank"
            using = ["_" if own == meant else own for own in sheet.roles]
            using[position] = meant
            when = "If each rank is the average among its ties" if key == "tied" else "To use it"
            found = f"the column {heading!r} could change the ranks"
            raise sheet.question(found, {when: using, "To ignore it": without})

"""Which queries belong together, going by tables of their labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from kgtutor.formulas.rows import row_ids

_FACT = {"head", "relation", "tail"}
_QUERY = {*_FACT, "side", "time"}


@dataclass(frozen=True)
class Pairing:
    """For each name, the positions of the queries that all share; and what a reader should know."""

    rows: dict[str, np.ndarray]
    notes: list[str]
    left_out: pd.DataFrame


def names_facts(queries: pd.DataFrame | None) -> bool:
    return queries is not None and _FACT.issubset(queries)


def identity(queries: pd.DataFrame) -> list[str]:
    """The columns that say which query a row is. Beside a whole fact, no other is needed."""
    return [name for name in queries if name in _QUERY or not names_facts(queries)]


def units_of(queries: pd.DataFrame) -> np.ndarray:
    """An id per query. A fact's head and tail query share one: they are not independent."""
    labels = {name: pd.factorize(queries[name])[0] for name in identity(queries)}
    fact = [codes for name, codes in labels.items() if name != "side"]
    if not names_facts(queries) and _QUERY.issuperset(labels):
        # The labels name no whole fact, so the nth head query goes with the nth tail query.
        fact.append(_repeats(np.zeros(len(queries), int), *labels.values()))
    return row_ids(*fact)


def query_text(query: pd.Series) -> str:
    """One query's labels as a phrase."""
    side = f", {query['side']} side" if "side" in query else ""
    return f"({', '.join(map(str, query.drop(['side', 'model'], errors='ignore')))}){side}"


def pair_queries(tables: Mapping[str, pd.DataFrame], shared: bool) -> Pairing:
    """Pair by label or, if some table names no queries, by position within each side."""
    columns = {name: identity(table) for name, table in tables.items()}
    common, notes = sorted(set.intersection(*map(set, columns.values()))), []
    by_position = any(set(own) <= {"side"} for own in columns.values())
    if by_position:
        if len({len(table) for table in tables.values()}) > 1:
            sizes = ", ".join(f"{name} has {len(table):,}" for name, table in tables.items())
            raise ValueError(f"Ranks without query labels must be equally many, but {sizes}.")
        notes, shared = ["Paired by position, for lack of query labels."], False
    elif any(len(own) > len(common) for own in columns.values()):
        used = "; ".join(f"{name} by {', '.join(own)}" for name, own in columns.items())
        raise ValueError(f"The queries are named in different ways: {used}.")

    shown = [name for name in next(iter(columns.values())) if name in common]
    stacked = pd.concat({name: _as_text(t[shown]) for name, t in tables.items()}, names=["model"])
    owner = np.repeat(np.arange(len(tables)), [len(table) for table in tables.values()])
    labels = [pd.factorize(stacked[name])[0] for name in shown]
    # A query that is listed twice pairs first with first and second with second.
    keys = row_ids(*labels, _repeats(owner, *labels))
    own_keys = {name: keys[owner == number] for number, name in enumerate(tables)}
    kept, *others = own_keys.values()
    for other_keys in others:
        kept = kept[np.isin(kept, other_keys)]
    left_out = stacked[~np.isin(keys, kept)].reset_index("model").reset_index(drop=True)
    if len(left_out):
        alone = "; ".join(
            f"{len(rows):,} of {name}, such as {query_text(rows.iloc[0])}"
            for name, rows in left_out.groupby("model", sort=False)
        )
        if not len(kept):
            raise ValueError(f"These ranks have no query in common: {alone}.")
        if not shared:
            problem = f"These ranks are from different queries. Alone are {alone}."
            advice = (
                f" To use the {len(kept):,} shared ones, select them as ranks[mask] or, in compare "
                "and results_table, pass shared=True."
            )
            raise ValueError(problem if by_position else problem + advice)
        notes.append(f"Left out, as not shared: {alone}.")
    rows = {name: pd.Index(own).get_indexer(kept) for name, own in own_keys.items()}
    if by_position:
        _check_same_order(tables, rows)
    return Pairing(rows, notes, left_out)


def _check_same_order(tables: Mapping[str, pd.DataFrame], rows: dict[str, np.ndarray]) -> None:
    """Pairing by position must not go against the labels that some of the tables have."""
    labelled = {
        name: _as_text(table).iloc[rows[name]]
        for name, table in tables.items()
        if set(identity(table)) - {"side"}
    }
    for a, b in combinations(labelled, 2):
        common = [column for column in identity(tables[a]) if column in tables[b]]
        if (labelled[a][common].to_numpy() != labelled[b][common].to_numpy()).any():
            bare = ", ".join(str(name) for name in tables if name not in labelled)
            raise ValueError(
                f"The queries of {a} and {b} differ, or are in different orders, so it is unclear "
                f"which of them the unlabelled ranks of {bare} follow. Label those, as in "
                "Ranks.from_numbers(numbers, queries), or leave them out."
            )


def _as_text(labels: pd.DataFrame) -> pd.DataFrame:
    """So that 7, 7.0 and "7" are one label."""
    return labels.convert_dtypes().astype(str)


def _repeats(*columns: np.ndarray) -> np.ndarray:
    """For each row, how many equal rows come before it."""
    ids = row_ids(*columns)
    return pd.Series(ids).groupby(ids).cumcount().to_numpy()

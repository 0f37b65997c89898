"""Queries (facts with one slot blank) and an index of the answers known for them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from kgtutor.formulas.rows import row_ids

Side = Literal["tail", "head"]
SIDES: tuple[Side, Side] = ("tail", "head")


@dataclass(frozen=True, eq=False)
class Queries:
    """A batch of queries: (entity, relation, ?) if `side` is "tail", else (?, relation, entity)."""

    entity: np.ndarray
    relation: np.ndarray
    side: Side
    time: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.entity)

    def __getitem__(self, rows: slice | np.ndarray) -> "Queries":
        time = None if self.time is None else self.time[rows]
        return Queries(self.entity[rows], self.relation[rows], self.side, time)

    def ids(self) -> np.ndarray:
        """A number from 0 for each query, which equal queries share."""
        if self.time is None:
            return row_ids(self.relation, self.entity)
        return row_ids(self.relation, self.entity, self.time)

    def distinct(self) -> tuple["Queries", np.ndarray]:
        """The queries without repeats and, for each of these queries, its position among those."""
        ids = self.ids()
        _, firsts = np.unique(ids, return_index=True)
        return self[firsts], ids

    def generators(self, seed: int) -> Iterator[np.random.Generator]:
        """A random generator per query that depends on that query alone, not on its batch."""
        times = np.zeros_like(self.entity) if self.time is None else self.time
        keys = np.column_stack([self.entity, self.relation, times]).astype(np.uint64)
        return (np.random.default_rng([seed, SIDES.index(self.side), *k]) for k in keys.tolist())


# A model gives a row of scores for each query, with a column for each entity.
Model = Callable[[Queries], Any]


def blank_out(facts: np.ndarray, side: Side) -> tuple[Queries, np.ndarray]:
    """Turn each fact into a query for its `side`; return the queries and their answers."""
    given, answer = (0, 2) if side == "tail" else (2, 0)
    time = facts[:, 3] if facts.shape[1] == 4 else None
    return Queries(facts[:, given], facts[:, 1], side, time), facts[:, answer]


class KnownAnswers:
    """Looks up which entities answer a query on `side`, according to `facts`.

    It is like a dict from (entity, relation) to a set of answers, for many queries at once.
    With `by_time`, only facts with the query's own time stamp count.
    """

    def __init__(
        self, facts: np.ndarray, side: Side, entity_count: int, *, by_time: bool = False
    ) -> None:
        queries, answers = blank_out(facts, side)
        self._entity_count = entity_count
        self._times = pd.Index(queries.time).unique() if by_time else None
        rows, keys = pd.factorize(self._key(queries))
        self._keys = pd.Index(keys)
        # A key that is not found gets the row -1: a spare, empty row at the end.
        self._answers = csr_array(
            (np.ones(len(facts), dtype=bool), (rows, answers)), (len(keys) + 1, entity_count)
        )

    def of(self, queries: Queries) -> csr_array:
        """A sparse boolean (queries, entities) matrix, each row's indices sorted and distinct."""
        return self._answers[self._keys.get_indexer(self._key(queries))]

    def _key(self, queries: Queries) -> np.ndarray:
        """One number per query, with its relation, entity and time as the digits."""
        key = queries.relation.astype(np.int64) * self._entity_count + queries.entity
        if self._times is None:
            return key
        time_digit = self._times.get_indexer(queries.time) + 1  # 0 for a time that no fact has.
        return key * (len(self._times) + 1) + time_digit


def nth_unknown(known: csr_array, positions: np.ndarray) -> np.ndarray:
    """For each row of `known`, the entities at `positions` among those that are not in the row.

    Uniform positions below `entities - known answers` thus give uniform negatives, with no
    rejection loop.
    """
    row_starts = known.indptr[:-1]
    row_of_known = np.repeat(np.arange(known.shape[0]), np.diff(known.indptr))
    known_before = np.arange(known.nnz) - row_starts[row_of_known]
    unknown_before = known.indices - known_before
    # The entity at position n is n plus the known ones that come before it. To count those for
    # all rows in one search, each row is shifted into a range of numbers of its own.
    shifts = np.arange(known.shape[0], dtype=np.int64) * (known.shape[1] + 1)
    shifted = unknown_before + shifts[row_of_known]
    passed = shifted.searchsorted(positions + shifts[:, None], side="right")
    return positions + passed - row_starts[:, None]

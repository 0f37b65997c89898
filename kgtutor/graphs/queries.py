"""Queries (facts with one slot blank) and an index of the answers known for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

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
        return row_ids(self.relation, self.entity, *([] if self.time is None else [self.time]))

    def distinct(self) -> tuple["Queries", np.ndarray]:
        """Each query once, and which of those each of these queries is."""
        ids = self.ids()
        return self[np.unique(ids, return_index=True)[1]], ids

    def generators(self, seed: int) -> Iterator[np.random.Generator]:
        """A random generator per query that depends on that query alone, not on its batch."""
        times = np.zeros_like(self.entity) if self.time is None else self.time
        keys = np.column_stack([self.entity, self.relation, times]).astype(np.uint64)
        return (np.random.default_rng([seed, SIDES.index(self.side), *k]) for k in keys.tolist())


def blank_out(facts: np.ndarray, side: Side) -> tuple[Queries, np.ndarray]:
    """Turn each fact into a query for its `side`; return the queries and their answers."""
    given, answer = (0, 2) if side == "tail" else (2, 0)
    time = facts[:, 3] if facts.shape[1] == 4 else None
    return Queries(facts[:, given], facts[:, 1], side, time), facts[:, answer]


class KnownAnswers:
    """Looks up which entities answer a query on `side`, according to `facts`.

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
        # One spare, empty row at the end serves every query that has no known answer.
        self._answers = csr_array(
            (np.ones(len(facts), dtype=bool), (rows, answers)), (len(keys) + 1, entity_count)
        )

    def of(self, queries: Queries) -> csr_array:
        """A sparse boolean (queries, entities) matrix, each row's indices sorted and distinct."""
        return self._answers[self._keys.get_indexer(self._key(queries))]

    def _key(self, queries: Queries) -> np.ndarray:
        key = queries.relation.astype(np.int64) * self._entity_count + queries.entity
        if self._times is None:
            return key
        return key * (len(self._times) + 1) + self._times.get_indexer(queries.time) + 1


def nth_unknown(known: csr_array, positions: np.ndarray) -> np.ndarray:
    """For each row of `known`, the entities at `positions` among those that are not in the row.

    Uniform positions below `entities - known answers` thus give uniform negatives, with no
    rejection loop.
    """
    starts, entity_count = known.indptr, known.shape[1]
    offsets = np.arange(known.shape[0], dtype=np.int64) * (entity_count + 1)
    unknown_before = (
        known.indices - np.arange(known.nnz) + np.repeat(starts[:-1] + offsets, np.diff(starts))
    )
    skipped = np.searchsorted(unknown_before, positions + offsets[:, None], side="right")
    return positions + skipped - starts[:-1, None]

"""Negative sampling: wrong answers to train against, chosen with the training facts alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from kgtutor.formulas.arguments import check_choice, check_count, check_number
from kgtutor.graphs.dataset import Dataset
from kgtutor.graphs.queries import SIDES, KnownAnswers, Side, blank_out, nth_unknown
from kgtutor.models.type_checks import allowed_candidates

# Hard negatives come from this many times as many of the answer's nearest neighbours.
_SHORTLIST = 4
_BLOCK = 2**21


@dataclass(frozen=True)
class Negatives:
    """`count` negatives per query, none of which answers it in the training facts.

    They are drawn uniformly, with replacement: if `typed`, from entities of a type that fits the
    slot. The first `hard_share` of them are instead those most similar to the answer, by cosine.
    """

    count: int = 32
    typed: bool = False
    hard_share: float = 0.0

    def __post_init__(self) -> None:
        check_count("count", self.count)
        check_number("hard_share", self.hard_share, most=1)

    def sample(
        self,
        data: Dataset,
        facts: np.ndarray,
        side: Side = "tail",
        entity_vectors: np.ndarray | None = None,
        seed: int | np.random.Generator = 0,
    ) -> np.ndarray:
        """A (facts, count) array of entities to put in place of each fact's `side`."""
        check_choice("side", side, SIDES)
        hard_count, entity_count = round(self.count * self.hard_share), len(data.entities)
        if hard_count and (entity_vectors is None or len(entity_vectors) != entity_count):
            raise ValueError("Hard negatives need entity_vectors, one per entity, to compare.")
        rng, facts = np.random.default_rng(seed), np.atleast_2d(facts)
        queries, answers = blank_out(facts, side)
        distinct, query_of = queries.distinct()
        known = KnownAnswers(data.train, side, entity_count).of(distinct)

        negatives = np.empty((len(facts), self.count), np.int64)
        waiting = np.ones(len(facts), bool)
        for relations, pool in self._pools(data, side):
            taken = known[:, pool].sorted_indices()
            has_room = (np.diff(taken.indptr) < len(pool))[query_of]
            rows = np.flatnonzero(waiting & relations[queries.relation] & has_room)
            if len(rows) == 0:
                continue
            chosen = _uniform(taken, query_of[rows], self.count, rng)
            if hard_count and entity_vectors is not None:
                near = _nearest(entity_vectors, answers[rows], pool, _SHORTLIST * hard_count + 1)
                usable = ~_is_marked(taken, query_of[rows], near)
                usable &= pool[near] != answers[rows, None]
                places = usable.cumsum(axis=1, dtype=np.int32)
                usable &= places <= hard_count
                # Where too few neighbours are usable, uniform negatives keep their places.
                chosen[np.arange(self.count) < usable.sum(axis=1)[:, None]] = near[usable]
            negatives[rows], waiting[rows] = pool[chosen], False
        if waiting.any():
            fact = tuple(data.labelled(facts[waiting.argmax()]).iloc[0])
            raise ValueError(f"Every entity is a known {side} of {fact}, so it has no negative.")
        return negatives

    def _pools(self, data: Dataset, side: Side) -> list[tuple[np.ndarray, np.ndarray]]:
        """Pairs of a mask of relations and the entities to draw from for them.

        The last pool, of all entities, also serves queries that know their whole typed pool.
        """
        everything = np.ones(len(data.relations), bool), np.arange(len(data.entities))
        if not self.typed:
            return [everything]
        allowed = allowed_candidates(data, side)
        pool_of_relation, _ = pd.factorize(np.array([row.tobytes() for row in allowed], object))
        masks = [pool_of_relation == pool for pool in range(pool_of_relation.max() + 1)]
        typed = [(mask, np.flatnonzero(allowed[mask.argmax()])) for mask in masks]
        return [*typed, everything]


def _uniform(
    known: csr_array, rows: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """`count` unmarked columns for each of `rows`."""
    width = known.shape[1]
    chosen = rng.integers(width, size=(len(rows), count))
    clash = _is_marked(known, rows, chosen)
    again = rows[clash.nonzero()[0]]
    # Laid end to end, the rows need no copy for each of the facts that share a query.
    room = width - np.diff(known.indptr).astype(np.int64)
    positions = (room.cumsum() - room)[again] + rng.integers(room[again])
    end_to_end = known.reshape(1, -1).tocsr()
    chosen[clash] = nth_unknown(end_to_end, positions[None])[0] % width
    return chosen


def _is_marked(known: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return known[np.repeat(rows, columns.shape[1]), columns.ravel()].reshape(columns.shape)


def _nearest(vectors: np.ndarray, answers: np.ndarray, pool: np.ndarray, count: int) -> np.ndarray:
    """The positions in `pool` of each answer's `count` nearest entities by cosine, best first."""
    vectors = np.hstack([vectors.real, vectors.imag]) if np.iscomplexobj(vectors) else vectors
    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    distinct, answer_of = np.unique(answers, return_inverse=True)
    count, opposites, blocks = min(count, len(pool)), -units[pool].T, []
    for block in np.array_split(distinct, 1 + len(distinct) * len(pool) // _BLOCK):
        distances = units[block] @ opposites
        near = np.argpartition(distances, count - 1, axis=1)[:, :count]
        order = np.take_along_axis(distances, near, axis=1).argsort(axis=1)
        blocks.append(np.take_along_axis(near, order, axis=1))
    return np.concatenate(blocks)[answer_of]

"""Asking a model a batch of queries, and counting in the scores that it returns.

Facts with the same query share one row of scores, which nearly halves the work on FB15k-237.
All counts are three rows with a column per fact, as in `formulas.counting`.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from kgtutor.formulas.counting import NanScoreError, count_in_groups, count_in_shared_rows
from kgtutor.formulas.rows import row_ids
from kgtutor.graphs.queries import Model, Queries
from kgtutor.ranking.scores import as_array


def batches(query_ids: np.ndarray, batch_size: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the positions of the facts that ask `batch_size` distinct queries, and each one's row.

    The ids [7, 4, 7] give the positions [1, 0, 2] and the rows of scores [0, 1, 1]. The rarest
    queries come first, because rows with equally many answers are counted in one step.
    """
    times_asked = np.bincount(query_ids)[query_ids]  # How often each fact's query occurs.
    rows = row_ids(times_asked, query_ids)  # Numbers the distinct queries, in that order.
    positions = np.argsort(rows, kind="stable")
    rows = rows[positions]
    for first_row in range(0, rows[-1] + 1, batch_size):
        start, end = rows.searchsorted([first_row, first_row + batch_size])
        yield positions[start:end], rows[start:end] - first_row


class ScoredBatch:
    """A model's scores for some facts' `queries`. Fact i has its scores in row `rows[i]`."""

    def __init__(
        self, model: Model, queries: Queries, answers: np.ndarray, rows: np.ndarray, entities: int
    ) -> None:
        _, first_facts, self.facts_per_row = np.unique(rows, return_index=True, return_counts=True)
        self.scores = checked_scores(model, queries[first_facts], entities)
        self.rows = rows
        self.answer_scores = self.scores[rows, answers]

    def count_everyone(self) -> np.ndarray:
        """Count each answer against all entities, itself included."""
        if issparse(self.scores):
            return self._count_sparse()
        return count_in_shared_rows(self.scores, self.answer_scores, self.facts_per_row)

    def count_listed(self, listed: csr_array, query_of_fact: np.ndarray) -> np.ndarray:
        """Count each answer against the entities that `listed` marks for its query.

        If facts 0 and 2 ask the same query, `query_of_fact` is [0, 1, 0], and `listed` has 2 rows.
        """
        query_numbers, entities = listed.nonzero()
        if len(entities) == 0:
            return np.zeros((3, len(self.rows)), np.int64)
        # Each query has its own row of scores, except that with `ignores_entity` several share one.
        row_of_query = np.empty(listed.shape[0], np.int64)
        row_of_query[query_of_fact] = self.rows
        listed_scores = self.scores[row_of_query[query_numbers], entities]
        return count_in_groups(listed_scores, query_numbers, self.answer_scores, query_of_fact)

    def first_fact_with_nan(self) -> int:
        is_nan = self.scores != self.scores  # Unlike np.isnan, this takes a sparse matrix too.
        nan_rows, _ = is_nan.nonzero()
        return int(self.rows.searchsorted(nan_rows[0]))

    def _count_sparse(self) -> np.ndarray:
        """A rule model scores few entities, so only those are looked at. All others have 0."""
        stored = self.scores.tocoo()
        if np.isnan(stored.data).any():
            raise NanScoreError
        targets = self.answer_scores
        above, equal, total = count_in_groups(stored.data, stored.row, targets, self.rows)
        zeros = self.scores.shape[1] - total
        equal[targets == 0] += zeros[targets == 0]
        return np.array([above, equal, total + zeros])


def checked_scores(model: Model, queries: Queries, entity_count: int) -> Any:
    """The model's scores as an array or a sparse matrix, if they have the right form."""
    scores = model(queries)
    if issparse(scores):
        scores = csr_array(scores, copy=True)
        scores.sum_duplicates()
        if (scores.data < 0).any():
            raise ValueError(
                "The model returned a sparse matrix with negative scores, which its absent entries "
                "would beat, as 0. If they mean 'not among the top guesses', use "
                "kg.rank_predictions. If they do mean 0, return scores.toarray()."
            )
    else:
        scores = as_array(scores, "The model's result")
    if scores.shape != (len(queries), entity_count):
        raise ValueError(
            f"The model returned shape {scores.shape} for {len(queries)} queries, but must "
            f"return a score for every entity: {(len(queries), entity_count)}. If it knows other "
            "entities than the facts name, load the graph with entities=."
        )
    return scores

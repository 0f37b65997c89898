"""Link prediction: ask a model every query of a split, and rank the true answers.

Lesson 08 filters a list and then counts. Here the same result comes by subtraction: an answer is
counted against all entities, and its counts against the other true answers are taken off. So the
model's scores are only read, and never copied or changed.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from kgtutor.formulas.arguments import check_count
from kgtutor.formulas.counting import NanScoreError, count_in_groups, count_in_shared_rows
from kgtutor.formulas.rows import occurs_in, row_ids
from kgtutor.graphs.dataset import Dataset
from kgtutor.graphs.queries import Queries, Side, blank_out
from kgtutor.progress import progress_bar
from kgtutor.ranking import candidates
from kgtutor.ranking.protocol import Protocol
from kgtutor.ranking.ranks import Ranks
from kgtutor.ranking.scores import as_array

Model = Callable[[Queries], Any]

# A matrix product reaches full speed at a few hundred rows; on huge graphs memory sets the limit.
_MOST_ROWS = 512
_MOST_SCORES = 1 << 26


def evaluate(
    model: Model,
    data: Dataset,
    split: Any = "test",
    filter: str = "all",
    sides: str = "both",
    *,
    negatives: int | None = None,
    seed: int = 0,
    batch_size: int | None = None,
) -> Ranks:
    """Rank each fact's tail and head among all entities: tail queries first, in the split's order.

    model: any callable that takes `Queries` and returns (queries, entities) scores, higher being
        better: an array, a tensor or a sparse matrix. If it has `ignores_entity = True`, it is
        asked once per relation and side.
    split: a split's name, or some facts, as ids or labels. The filter stays whole.
    filter: whose other true answers are set aside: those of "all" splits, of "train", or "none".
        Where facts have time stamps only those at the query's time count, unless it is "static".
    negatives: rank against only this many random candidates, drawn with `seed`. This inflates
        every metric, and the result is marked as sampled.
    batch_size: the most queries that the model gets at once.
    """
    facts, protocol = candidates.facts_and_protocol(data, split, filter, sides)
    _check_model(model, data, facts)
    if negatives is not None:
        check_count("negatives", negatives)
        protocol = replace(protocol, negatives=negatives, sampling_seed=seed)
    if batch_size is None:
        batch_size = min(_MOST_ROWS, max(1, _MOST_SCORES // len(data.entities)))
    check_count("batch_size", batch_size)

    asked = candidates.sides_of(protocol)
    with progress_bar("Evaluating", len(asked) * len(facts), "query") as bar:
        counts = [_count_rivals(model, data, facts, s, protocol, batch_size, bar) for s in asked]
    better, tied, rivals = np.concatenate(counts, axis=1)
    queries, unseen = candidates.label_queries(data, facts, protocol)
    return Ranks(better, tied, rivals + 1, queries, protocol, unseen)


def _count_rivals(
    model: Model,
    data: Dataset,
    facts: np.ndarray,
    side: Side,
    protocol: Protocol,
    batch_size: int,
    bar: Any,
) -> np.ndarray:
    """Three rows, with a column per fact: its answer's better rivals, tied ones and all."""
    queries, answers = blank_out(facts, side)
    true_answers = candidates.true_answers(data, facts, side, protocol)
    # Facts with the same query share a row of scores, which nearly halves the work on FB15k-237.
    row_keys = queries.relation if getattr(model, "ignores_entity", False) else queries.ids()
    # The answer is no rival of its own, even where the filter does not set it aside.
    is_left_in = ~candidates.filter_knows(data, facts, protocol)
    itself = np.array([np.zeros(len(facts), int), is_left_in, is_left_in])

    rivals = np.empty((3, len(facts)), dtype=np.int64)
    for batch, row_of in _batches(row_keys, batch_size):
        # 1. Score every entity, and count how each answer does against them all.
        _, one_per_row, sizes = np.unique(row_of, return_index=True, return_counts=True)
        scores = _ask(model, queries[batch[one_per_row]], len(data.entities))
        answer_scores = scores[row_of, answers[batch]]
        try:
            everyone = _count_everyone(scores, answer_scores, row_of, sizes)
        except NanScoreError:
            raise _nan_error(data, facts[batch[one_per_row]], side, scores) from None

        # 2. List each query's true answers, or else draw its negatives, and count against those.
        distinct, query_of = queries[batch].distinct()
        known = true_answers.of(distinct)
        if protocol.negatives:
            owners, entities = candidates.draw_negatives(known, distinct, protocol)
        else:
            owners, entities = known.nonzero()
        row_of_query = np.empty(len(distinct), np.int64)
        row_of_query[query_of] = row_of
        listed_scores = scores[row_of_query[owners], entities] if len(owners) else answer_scores[:0]
        listed = count_in_groups(listed_scores, owners, answer_scores, query_of)

        # 3. The filter: the rivals are everyone but the true answers.
        rivals[:, batch] = listed if protocol.negatives else everyone - listed - itself[:, batch]
        del scores  # Frees them before the model makes the next batch.
        bar.update(len(batch))
    return rivals


def _batches(ids: np.ndarray, batch_size: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the positions that hold `batch_size` distinct ids, and each one's row in that batch.

    The rarest ids come first, because rows with equally many answers are counted in one step.
    """
    how_often = np.bincount(ids)[ids]
    rows = row_ids(how_often, ids)
    order = np.argsort(rows, kind="stable")
    rows = rows[order]
    cuts = rows.searchsorted(np.arange(batch_size, rows[-1] + 1, batch_size))
    return zip(np.split(order, cuts), np.split(rows % batch_size, cuts), strict=True)


def _count_everyone(scores: Any, targets: np.ndarray, rows: np.ndarray, sizes: Any) -> np.ndarray:
    if not issparse(scores):
        return count_in_shared_rows(scores, targets, sizes)
    # A rule model scores few entities, so only those are looked at; all the others have 0.
    stored = scores.tocoo()
    if np.isnan(stored.data).any():
        raise NanScoreError
    above, equal, total = count_in_groups(stored.data, stored.row, targets, rows)
    zeros = scores.shape[1] - total
    return np.array([above, np.where(targets == 0, equal + zeros, equal), total + zeros])


def _ask(model: Model, queries: Queries, entity_count: int) -> Any:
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


def _nan_error(data: Dataset, facts: np.ndarray, side: Side, scores: Any) -> ValueError:
    row = (scores != scores).nonzero()[0][0]  # Only NaN differs from itself.
    query = data.labelled(facts[row]).assign(**{side: "?"}).iloc[0]
    return ValueError(
        f"The model returned NaN in its row for the query ({', '.join(query)}). NaN cannot be "
        "ranked; training that diverged is the usual cause."
    )


def _check_model(model: Model, data: Dataset, facts: np.ndarray) -> None:
    """Our own models remember their graph, and are not marked on what they have been told."""
    if not callable(model):
        raise ValueError(
            f"model is a {type(model).__name__}, but must be a callable from queries to scores. "
            "To rank a matrix of scores, use rank_scores."
        )
    source = getattr(model, "trained_on", None)
    if not isinstance(source, Dataset) or source.train is data.train:
        return
    data.check_same_ids(source)
    columns = min(source.train.shape[1], facts.shape[1])
    is_held_out = ~occurs_in(facts, data.train)
    if seen := (occurs_in(facts[:, :columns], source.train[:, :columns]) & is_held_out).sum():
        raise ValueError(
            f"The model was trained on {seen:,} of these {len(facts):,} facts, which this split of "
            f"{data.name} holds out. Train it on this split, or evaluate it on its own."
        )

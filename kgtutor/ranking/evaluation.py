"""Link prediction: ask a model every query of a split, and rank the true answers.

Lesson 08 filters a list and then counts. Here the same result comes by subtraction: an answer is
counted against all entities, and its counts against the true answers are taken off. So the model's
scores are only read, and never changed.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from kgtutor.formulas.arguments import check_count
from kgtutor.formulas.counting import NanScoreError, without_itself
from kgtutor.formulas.rows import occurs_in
from kgtutor.graphs.dataset import Dataset
from kgtutor.graphs.queries import Model, Side, blank_out
from kgtutor.progress import progress_bar
from kgtutor.ranking import candidates
from kgtutor.ranking.batches import ScoredBatch, batches
from kgtutor.ranking.protocol import Protocol
from kgtutor.ranking.ranks import Ranks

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
    split: a split's name, or some facts: rows of ids, or a DataFrame of labels. The filter stays
        whole.
    filter: whose other true answers are set aside: those of "all" splits, of "train", or "none".
        Where facts have time stamps only those at the query's time count, unless it is "static".
    negatives: rank against only this many random candidates, drawn with `seed`. This inflates
        every metric, and the result is marked as sampled.
    batch_size: the most queries that the model gets at once.
    """
    # The protocol is a record of the options, which stays with the ranks.
    facts, protocol = candidates.facts_and_protocol(data, split, filter, sides)
    _check_model(model, data, facts)
    if negatives is not None:
        check_count("negatives", negatives)
        protocol = replace(protocol, negatives=negatives, sampling_seed=seed)
    if batch_size is None:
        batch_size = min(_MOST_ROWS, max(1, _MOST_SCORES // len(data.entities)))
    check_count("batch_size", batch_size)

    asked_sides, counts = candidates.sides_of(protocol), []
    with progress_bar("Evaluating", len(asked_sides) * len(facts), "query") as bar:
        for side in asked_sides:
            counts.append(_count_rivals(model, data, facts, side, protocol, batch_size, bar))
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
    """Three rows, with a column per fact: the better rivals, the tied ones, and all of them."""
    queries, answers = blank_out(facts, side)
    true_answers = candidates.true_answers(data, facts, side, protocol)
    # Unlike lesson 08's list, these usually include the fact's own answer. Where the filter does
    # not know that answer, it remains, and `without_itself` takes it off.
    answer_remains = ~candidates.filter_knows(data, facts, protocol)
    # To a model that ignores the entity, all queries of one relation are the same.
    query_ids = queries.relation if getattr(model, "ignores_entity", False) else queries.ids()

    counts = np.empty((3, len(facts)), dtype=np.int64)
    # `batch` holds the positions of some facts, and `rows` each one's row of scores.
    for batch, rows in batches(query_ids, batch_size):
        # 1. Score every entity, and count how each answer does against them all.
        scored = ScoredBatch(model, queries[batch], answers[batch], rows, len(data.entities))
        try:
            against_all = scored.count_everyone()
        except NanScoreError:
            raise _nan_error(data, facts[batch][scored.first_fact_with_nan()], side) from None

        # 2. List each query's true answers. `known` marks them, in a row per distinct query.
        distinct_queries, query_of_fact = queries[batch].distinct()
        known = true_answers.of(distinct_queries)

        # 3. The filter: the rivals are everyone but the true answers, or a sample of those rivals.
        if protocol.negatives:
            sample = candidates.draw_negatives(known, distinct_queries, protocol)
            counts[:, batch] = scored.count_listed(sample, query_of_fact)
        else:
            against_true = scored.count_listed(known, query_of_fact)
            counts[:, batch] = without_itself(against_all - against_true, answer_remains[batch])
        del scored  # Frees the scores before the model makes the next batch.
        bar.update(len(batch))
    return counts


def _nan_error(data: Dataset, fact: np.ndarray, side: Side) -> ValueError:
    query = data.labelled(fact).iloc[0].to_dict()
    query[side] = "?"
    return ValueError(
        f"The model returned NaN in its row for the query ({', '.join(query.values())}). NaN "
        "cannot be ranked; training that diverged is the usual cause."
    )


def _check_model(model: Model, data: Dataset, facts: np.ndarray) -> None:
    """Our own models remember their graph, and are not marked on what they have been told."""
    if not callable(model):
        raise ValueError(
            f"model is a {type(model).__name__}, but must be a callable from queries to scores. "
            "To rank a matrix of scores, use rank_scores."
        )
    if hasattr(model, "check_vectors_fit"):
        model.check_vectors_fit(data)
    source = getattr(model, "trained_on", None)
    if not isinstance(source, Dataset) or source.train is data.train:
        return
    data.check_same_ids(source)
    columns = 4 if source.has_time and data.has_time else 3
    was_trained_on = occurs_in(facts[:, :columns], source.train[:, :columns])
    is_held_out = ~occurs_in(facts, data.train)
    if seen := np.count_nonzero(was_trained_on & is_held_out):
        raise ValueError(
            f"The model was trained on {seen:,} of these {len(facts):,} facts, which this split of "
            f"{data.name} holds out. Train it on this split, or evaluate it on its own."
        )

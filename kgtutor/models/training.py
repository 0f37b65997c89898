"""The training loop that serves every embedding model."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from kgtutor.formulas.arguments import check_count, check_number
from kgtutor.formulas.metrics import mean_reciprocal_rank
from kgtutor.formulas.rows import distinct_rows, row_ids
from kgtutor.graphs.dataset import Dataset, check_dataset
from kgtutor.graphs.queries import SIDES, blank_out
from kgtutor.models.embeddings import Embedding, RotatE
from kgtutor.models.gradients import Batch
from kgtutor.models.learner import LARGE, SMALL, Habits, Kind, Learner
from kgtutor.models.losses import Loss, Softmax, check_loss
from kgtutor.models.negatives import Negatives
from kgtutor.models.similarity import Dot, Euclidean, Manhattan
from kgtutor.progress import progress_bar
from kgtutor.ranking.evaluation import evaluate
from kgtutor.ranking.summaries import is_guessing

_MOST_ENTITIES_FOR_ALL = 2_500
_MOST_WEIGHTS_IF_SMALL = 1_000_000
_LEARNING_RATES = {Dot: 0.1, Euclidean: 0.3, Manhattan: 0.05}


def train(
    model: Kind,
    data: Dataset,
    *,
    loss: Loss = Softmax(),  # noqa: B008
    negatives: Negatives | int | Literal["auto", "all"] = "auto",
    epochs: int = 30,
    learning_rate: float | None = None,
    batch_size: int = 512,
    penalty: float = 0.01,
    check_every: int = 5,
    patience: int | None = 2,
    dtype: Any = None,
    seed: int = 0,
) -> Kind:
    """Return a copy of `model` with vectors learnt afresh from `data.train`, by Adagrad.

    The validation MRR is measured every `check_every` epochs and after the last. Once it has been
    above chance, training stops after `patience` checks without a gain. It returns the best
    vectors; with `patience=None` it runs all `epochs` and returns the last. The test split is
    never read.
    """
    if not isinstance(model, Embedding):
        raise ValueError(
            f"model is {model!r}, but train needs an embedding model, such as "
            "kg.models.ComplEx(dim=64). Baselines need no training."
        )
    check_dataset(data)
    if len(data.train) == 0:
        raise ValueError(f"{data.name} has no training facts.")
    check_loss(loss)
    check_count("epochs", epochs)
    check_count("batch_size", batch_size)
    check_count("check_every", check_every)
    check_count("patience", 1 if patience is None else patience)
    check_count("seed", seed, least=0)
    if learning_rate is None:
        learning_rate = _LEARNING_RATES[type(model.similarity)]
    check_number("learning_rate", learning_rate)
    check_number("penalty", penalty)
    data = replace(data, test=data.test[:0])
    sampler = _choose_sampler(negatives, model, loss, data)

    rng = np.random.default_rng(seed)
    is_large = len(data.entities) * model.real_dim > _MOST_WEIGHTS_IF_SMALL
    habits = LARGE if is_large and isinstance(model.similarity, Dot) else SMALL
    if dtype is None:
        dtype = "float32" if is_large else "float64"
    tables = _initial_tables(model, data, dtype, habits.initial_spread, rng)
    learner = Learner(model, tables, loss, penalty, learning_rate, habits)
    facts = distinct_rows(data.train[:, :3])
    history, best, best_mrr = [], model, -np.inf
    has_learnt, checks_without_gain = False, 0

    with progress_bar(f"Training {type(model).__name__}", epochs, "epoch") as bar:
        for epoch in range(1, epochs + 1):
            examples = _examples(data, facts, sampler, learner.entities, habits, rng)
            mean_loss = learner.run_epoch(_shuffled(examples, batch_size, rng), 2 * len(facts))
            bar.update()
            is_check_due = epoch % check_every == 0 or epoch == epochs
            if not is_check_due:
                continue
            current = learner.averaged_model()
            mrr, beats_chance = _validate(current, data)
            has_learnt = has_learnt or beats_chance
            history.append((epoch, mean_loss, mrr))
            if patience is not None and mrr <= best_mrr:
                if has_learnt:  # Some losses stay flat for many epochs before they fall.
                    checks_without_gain += 1
            else:
                best, best_mrr, checks_without_gain = current, mrr, 0
            if checks_without_gain == patience:
                break
    curve = pd.DataFrame(history, columns=["epoch", "loss", "valid MRR"])
    return replace(best, history=curve, trained_on=data)


def _choose_sampler(
    negatives: object, model: Embedding, loss: Loss, data: Dataset
) -> Negatives | None:
    """The sampler that `negatives` asks for, or None to train against all entities."""
    is_slow = isinstance(model.similarity, Manhattan)
    can_use_all = isinstance(loss, Softmax) and not is_slow
    if isinstance(negatives, Negatives):
        return negatives
    if negatives == "auto":
        if can_use_all and len(data.entities) <= _MOST_ENTITIES_FOR_ALL:
            return None
        return Negatives(16 if is_slow else 32)
    if negatives == "all":
        if can_use_all:
            return None
        raise ValueError(
            "negatives='all' needs the Softmax loss and, for TransE and RotatE, norm=2. "
            "Give a number of negatives instead."
        )
    if isinstance(negatives, int | np.integer) and negatives > 0:
        return Negatives(int(negatives))
    raise ValueError(
        f"negatives is {negatives!r}, but must be 'auto', 'all', a number of at least 1 "
        "or a kg.models.Negatives(...)."
    )


def _initial_tables(
    model: Embedding, data: Dataset, dtype: Any, spread: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    if dtype not in ("float32", "float64", np.float32, np.float64):
        raise ValueError(f"dtype is {dtype!r}, but must be 'float32' or 'float64'.")
    kind = np.result_type(dtype, np.complex64) if model.is_complex else dtype

    def normal(rows: int) -> np.ndarray:
        return rng.normal(0, spread, (rows, model.real_dim)).astype(dtype).view(kind)

    entities, count = normal(len(data.entities)), len(data.relations)
    if isinstance(model, RotatE):
        return entities, rng.uniform(-np.pi, np.pi, (count, model.dim)).astype(dtype)
    return entities, normal(2 * count if getattr(model, "reciprocal", False) else count)


def _examples(
    data: Dataset,
    facts: np.ndarray,
    sampler: Negatives | None,
    entities: np.ndarray,
    habits: Habits,
    rng: np.random.Generator,
) -> Batch:
    """One epoch's queries: two per fact or, against all entities, one for several answers."""
    given = np.concatenate([blank_out(facts, side)[0].entity for side in SIDES])
    answers = np.concatenate([blank_out(facts, side)[1] for side in SIDES])
    operator = np.concatenate([facts[:, 1], facts[:, 1] + len(data.relations)])
    if sampler is not None:
        wrong = np.concatenate([sampler.sample(data, facts, s, entities, rng) for s in SIDES])
        return Batch(given, operator, np.column_stack([answers, wrong]))
    query = row_ids(given, operator)
    parts = np.ceil(np.bincount(query) / habits.answers_per_query).astype(np.int64)
    if parts.max() > 1:
        query = row_ids(query, rng.integers(parts[query]))
    _, first, query = np.unique(query, return_index=True, return_inverse=True)
    marks = csr_array((np.ones(len(query), bool), (query, answers)), (len(first), len(entities)))
    return Batch(given[first], operator[first], marks)


def _shuffled(examples: Batch, batch_size: int, rng: np.random.Generator) -> Iterator[Batch]:
    order = rng.permutation(len(examples.given))
    for rows in np.array_split(order, math.ceil(len(order) / batch_size)):
        yield examples[rows]


def _validate(model: Embedding, data: Dataset) -> tuple[float, bool]:
    """The validation MRR, and whether it is better than guessing.

    Without validation facts it is NaN. That never compares as worse, so the last vectors win.
    """
    if len(data.valid) == 0:
        return np.nan, False
    ranks = evaluate(model, data, split="valid")
    return mean_reciprocal_rank(ranks), not is_guessing(ranks.summary(["MRR"]))

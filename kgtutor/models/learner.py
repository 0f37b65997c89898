"""A model's vectors while they are learnt: Adagrad's steps, and a moving average over epochs."""

import math
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from kgtutor.models.embeddings import Embedding
from kgtutor.models.gradients import Batch, loss_and_gradients
from kgtutor.models.losses import Loss
from kgtutor.models.similarity import as_real

Kind = TypeVar("Kind", bound=Embedding)

_DIVERGED_LOSS = 1e4


@dataclass(frozen=True)
class Habits:
    initial_spread: float
    # Adagrad's sums of squared gradients start here. Near 0, rounding noise becomes full steps.
    initial_squares: float
    # The vectors that are validated and returned are a moving average over epochs, with this decay.
    averaging: float
    # Against all entities, a query with more answers is dealt into several, for smaller steps.
    answers_per_query: int


# Small models train in a moment, and alike on every processor. Large DistMult and ComplEx
# models put accuracy first.
SMALL = Habits(0.01, 1e-3, 0.6, sys.maxsize)
LARGE = Habits(0.001, 1e-8, 0.8, 4)


class Learner(Generic[Kind]):
    """Changes `tables`, the entities' vectors and the relations', in place."""

    def __init__(
        self,
        model: Kind,
        tables: tuple[np.ndarray, np.ndarray],
        loss: Loss,
        penalty: float,
        learning_rate: float,
        habits: Habits,
    ) -> None:
        self.entities, self.relations = self._tables = tables
        self._model, self._loss, self._penalty = model, loss, penalty
        self._learning_rate, self._decay = learning_rate, habits.averaging
        self._squares = [np.full_like(as_real(table), habits.initial_squares) for table in tables]
        self._averages = [table.copy() for table in tables]
        self._epoch = 0

    def run_epoch(self, batches: Iterable[Batch], answer_count: int) -> float:
        """Take a step per batch, and return the mean loss per answer."""
        self._epoch += 1
        with np.errstate(all="ignore"):
            mean_loss = sum(self._step(batch) / answer_count for batch in batches)
        is_finite = all(np.isfinite(table).all() for table in self._tables)
        if math.isnan(mean_loss) or mean_loss >= _DIVERGED_LOSS or not is_finite:
            raise ValueError(
                f"Training diverged in epoch {self._epoch}: the mean loss is {mean_loss:.3g}. "
                f"Try a learning_rate below {self._learning_rate}."
            )
        newest_share = (1 - self._decay) / (1 - self._decay**self._epoch)
        for average, table in zip(self._averages, self._tables, strict=True):
            average += (table - average) * newest_share
        return mean_loss

    def averaged_model(self) -> Kind:
        entities, relations = (average.copy() for average in self._averages)
        vectors: dict[str, Any] = {"entity_vectors": entities, "relation_vectors": relations}
        if getattr(self._model, "reciprocal", False):
            vectors["relation_vectors"], vectors["reciprocal_vectors"] = np.split(relations, 2)
        return replace(self._model, **vectors, trained_on=None)

    def _step(self, batch: Batch) -> float:
        loss, *gradients = loss_and_gradients(
            self._model, self.entities, self.relations, batch, self._loss, self._penalty
        )
        for table, gradient, squares in zip(self._tables, gradients, self._squares, strict=True):
            _adagrad_step(as_real(table), as_real(gradient), squares, self._learning_rate)
        return loss


def _adagrad_step(
    table: np.ndarray, gradient: np.ndarray, squares: np.ndarray, learning_rate: float
) -> None:
    scratch = np.square(gradient)
    squares += scratch
    gradient /= np.sqrt(squares, out=scratch)
    gradient *= learning_rate
    table -= gradient

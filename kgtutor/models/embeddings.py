"""Embedding models. Each makes a query vector and compares it with every entity's vector.

The query vector is the given entity's vector plus, or times, an operator. `operators` stacks one
per relation for tail queries on top of one per relation for head queries.
"""

from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from kgtutor.formulas.arguments import check_count
from kgtutor.graphs.dataset import Dataset
from kgtutor.graphs.queries import Queries
from kgtutor.models.similarity import Dot, Euclidean, Manhattan, Scorer, as_real


@dataclass(frozen=True, eq=False)
class Embedding:
    """What the four models share. Without vectors, a model is a request to `train`."""

    dim: int = 32
    _: KW_ONLY
    entity_vectors: np.ndarray = field(default=None, repr=False)  # type: ignore[arg-type]
    relation_vectors: np.ndarray = field(default=None, repr=False)  # type: ignore[arg-type]
    history: pd.DataFrame | None = field(default=None, repr=False)
    trained_on: Dataset | None = field(default=None, repr=False)

    is_complex: ClassVar[bool] = False
    translates: ClassVar[bool] = False

    def __post_init__(self) -> None:
        check_count("dim", self.dim)
        if getattr(self, "norm", 1) not in (1, 2):
            raise ValueError(f"norm is {vars(self)['norm']!r}, but must be 1 or 2.")
        tables = {name: v for name, v in vars(self).items() if name.endswith("_vectors")}
        if all(table is None for table in tables.values()):
            return
        if self.entity_vectors is None or self.relation_vectors is None:
            raise ValueError("Give both entity_vectors and relation_vectors, or neither.")
        for name, table in tables.items():
            if table is not None:
                object.__setattr__(self, name, self._checked(name, np.asarray(table)))
        object.__setattr__(self, "dim", self.entity_vectors.shape[1])

    def _checked(self, name: str, table: np.ndarray) -> np.ndarray:
        if table.ndim != 2 or table.shape[1:] != np.shape(self.entity_vectors)[1:]:
            raise ValueError(
                f"{name} has shape {table.shape}, but must have one row per id "
                "and the same number of columns as the other vectors."
            )
        if name == "entity_vectors" and np.iscomplexobj(table) != self.is_complex:
            kind = "complex" if self.is_complex else "real"
            raise ValueError(f"{name} is {table.dtype}, but {type(self).__name__}'s are {kind}.")
        if np.iscomplexobj(table) and not self.is_complex:
            raise ValueError(f"{name} is {table.dtype}, but {type(self).__name__}'s are real.")
        # Read-only, because the scorer is built once and would miss a change.
        table = np.ascontiguousarray(table, np.result_type(table, np.float32)).view()
        table.flags.writeable = False
        return table

    def __call__(self, queries: Queries) -> np.ndarray:
        vectors = self.query_vectors(queries)
        return self._score(as_real(vectors))

    def check_vectors_fit(self, data: Dataset) -> None:
        """`evaluate` calls this: a table of another size follows other ids than the graph's."""
        if self.entity_vectors is None:
            return
        ours = len(self.entity_vectors), len(self.relation_vectors)
        theirs = len(data.entities), len(data.relations)
        # Where the training graph is known, its labels show whether spare relations do any harm.
        has_spares = self.trained_on is not None and ours[0] == theirs[0] and ours[1] > theirs[1]
        if ours != theirs and not has_spares:
            raise ValueError(
                f"The model has vectors for {ours[0]:,} entities and {ours[1]:,} relations, but "
                f"{data.name} has {theirs[0]:,} and {theirs[1]:,}. Give one row per id, without "
                "inverse relations, or load the graph with the model's entities= and relations=."
            )

    def query_vectors(self, queries: Queries) -> np.ndarray:
        """Where the model expects each query's answer: head + relation, for TransE's tails."""
        if self.entity_vectors is None:
            raise ValueError(
                f"This {type(self).__name__} is not trained. kg.train returns a trained copy: "
                "model = kg.train(model, data)."
            )
        for_tails, for_heads = np.split(self._operators, 2)
        operators = for_tails if queries.side == "tail" else for_heads
        return self.combine(self.entity_vectors[queries.entity], operators[queries.relation])

    @cached_property
    def _operators(self) -> np.ndarray:
        return self.operators(self.relation_table).astype(self.entity_vectors.dtype)

    @cached_property
    def _score(self) -> Scorer:
        return self.similarity.scorer(as_real(self.entity_vectors))

    def __getstate__(self) -> dict:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @property
    def similarity(self) -> Dot | Euclidean | Manhattan:
        if not hasattr(self, "norm"):
            return Dot()
        return Euclidean() if self.norm == 2 else Manhattan(self.is_complex)

    @property
    def real_dim(self) -> int:
        """How many real numbers an entity's vector holds."""
        return 2 * self.dim if self.is_complex else self.dim

    @property
    def relation_table(self) -> np.ndarray:
        """All that the model knows about relations, as one array."""
        return self.relation_vectors

    def combine(self, given: np.ndarray, operators: np.ndarray) -> np.ndarray:
        return given + operators if self.translates else given * operators

    def operators(self, relations: np.ndarray) -> np.ndarray:
        return np.concatenate([relations, -relations if self.translates else relations.conj()])

    def relation_gradient(self, operators: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        """The gradient of the relation table, from that of its `operators`."""
        tail, head = np.split(slopes, 2)
        return tail - head if self.translates else tail + head.conj()


@dataclass(frozen=True, eq=False)
class TransE(Embedding):
    """head + relation ≈ tail. Scores are minus the L1 distance, or minus the squared L2 one."""

    norm: int = 2

    translates = True


@dataclass(frozen=True, eq=False)
class DistMult(Embedding):
    """sum(head * relation * tail), which cannot tell a fact from its reverse."""


@dataclass(frozen=True, eq=False)
class ComplEx(Embedding):
    """The real part of sum(head * relation * conj(tail)), over `dim` complex numbers.

    Head queries use `reciprocal_vectors`, if there are any, as relations from tail to head.
    `train` learns them, unless `reciprocal` is False.
    """

    reciprocal: bool = True
    reciprocal_vectors: np.ndarray | None = field(default=None, repr=False, kw_only=True)

    is_complex = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.entity_vectors is not None:
            object.__setattr__(self, "reciprocal", self.reciprocal_vectors is not None)
        if self.reciprocal_vectors is not None and (
            len(self.reciprocal_vectors) != len(self.relation_vectors)
        ):
            raise ValueError("reciprocal_vectors must have as many rows as relation_vectors.")

    @property
    def relation_table(self) -> np.ndarray:
        if self.reciprocal_vectors is None:
            return self.relation_vectors
        return np.concatenate([self.relation_vectors, self.reciprocal_vectors])

    def operators(self, relations: np.ndarray) -> np.ndarray:
        return relations if self.reciprocal else super().operators(relations)

    def relation_gradient(self, operators: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        return slopes if self.reciprocal else super().relation_gradient(operators, slopes)


@dataclass(frozen=True, eq=False)
class RotatE(Embedding):
    """head * exp(i * relation) ≈ tail: entities are complex, and relations are angles in radians.

    Scores are minus the sum of the differences' moduli or, with `norm=2`, of their squares.
    """

    norm: int = 1

    is_complex = True

    def __post_init__(self) -> None:
        if np.iscomplexobj(self.relation_vectors):
            if not np.allclose(np.abs(self.relation_vectors), 1, atol=1e-3):
                raise ValueError(
                    "relation_vectors must be angles, or complex numbers of modulus 1."
                )
            object.__setattr__(self, "relation_vectors", np.angle(self.relation_vectors))
        super().__post_init__()

    def operators(self, relations: np.ndarray) -> np.ndarray:
        return super().operators(np.exp(1j * relations))

    def relation_gradient(self, operators: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        tail, head = np.split((slopes * operators.conj()).imag, 2)
        return tail - head

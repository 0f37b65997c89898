"""Which entities have the right type for a slot, and a wrapper that demotes the others."""

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from kgtutor.graphs.dataset import Dataset
from kgtutor.graphs.queries import SIDES, Model, Queries, Side, blank_out
from kgtutor.models.embeddings import Embedding
from kgtutor.ranking.batches import checked_scores


def allowed_candidates(data: Dataset, side: Side) -> np.ndarray:
    """A boolean (relations, entities) table: has this entity a type that fills this slot in train?

    A relation without training facts allows every entity.
    """
    if data.entity_types is None:
        raise ValueError(
            f"{data.name} has no entity types. Give one label per entity, from a schema: "
            "dataclasses.replace(data, entity_types=labels)."
        )
    types, names = pd.factorize(np.asarray(data.entity_types), use_na_sentinel=False)
    queries, answers = blank_out(data.train, side)
    seen = np.zeros((len(data.relations), len(names)), bool)
    seen[queries.relation, types[answers]] = True
    seen[~seen.any(axis=1)] = True
    return seen.take(types, axis=1)


class TypeChecked:
    """Moves `model`'s wrongly typed candidates below all the others, in the order that they had.

    No candidate is removed, so the protocol is the same as for the bare model. The rightly typed
    keep their scores, unless a row holds one that is infinite or too large to count down from.
    """

    def __init__(self, model: Model, data: Dataset) -> None:
        if isinstance(model, Embedding):
            model.check_vectors_fit(data)
        self.model, self.trained_on = model, getattr(model, "trained_on", None)
        self._wrong = {side: ~allowed_candidates(data, side) for side in SIDES}

    def __call__(self, queries: Queries) -> np.ndarray:
        is_wrong = self._wrong[queries.side][queries.relation]
        given = checked_scores(self.model, queries, is_wrong.shape[1])
        scores = np.array(given.toarray() if issparse(given) else given, dtype=np.float64)
        for row, wrong in zip(scores, is_wrong, strict=True):
            if not wrong.any() or np.isnan(row).any():
                continue
            # Places in the order, unlike shifted scores, cannot be merged by rounding.
            if np.abs(row).max() > 1e15:
                row[:] = np.unique(row, return_inverse=True)[1]
            values, places = np.unique(row[wrong], return_inverse=True)
            row[wrong] = np.floor(row.min()) - len(values) + places
        return scores

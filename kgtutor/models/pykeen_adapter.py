"""A trained PyKEEN model and its triples, in the form that `evaluate` takes."""

from typing import Any

import numpy as np

from kgtutor.graphs.dataset import Dataset
from kgtutor.graphs.queries import Model, Queries

# PyKEEN scores by broadcasting, which takes about a number per parameter for every query.
_MOST_NUMBERS = 1 << 26


def from_pykeen(
    model: Any, training: Any, validation: Any = None, testing: Any = None
) -> tuple[Model, Dataset]:
    """Use as `kg.evaluate(*kg.from_pykeen(result.model, training, validation, testing))`.

    Give three triples factories (validation may be None), or one PyKEEN dataset. Ids are kept.
    """
    import torch  # Whoever has a PyKEEN model has torch.

    if hasattr(training, "transductive_training"):
        raise ValueError(
            "Inductive PyKEEN data sets are not supported. Load the inference graph with "
            "kg.load_dataset(..., relations=...), and wrap the model in a function."
        )
    if hasattr(training, "training"):
        training, validation, testing = training.training, training.validation, training.testing
    if testing is None:
        raise ValueError("from_pykeen needs the test triples: pass testing=, or a PyKEEN dataset.")
    if not all(hasattr(part, "num_entities") for part in (model, training, testing)):
        raise ValueError(
            "from_pykeen needs a PyKEEN model, such as result.model, and whole triples factories, "
            "not their mapped_triples."
        )
    labels = _labels(training)
    for name, factory in (("validation", validation), ("testing", testing)):
        if factory is not None and _labels(factory) != labels:
            raise ValueError(
                f"The {name} triples number their entities or relations differently from the "
                "training triples. Number the triples of all splits together, as whole = "
                "TriplesFactory.from_labeled_triples(all_triples). Build every split, and then the "
                "model, with entity_to_id=whole.entity_to_id and relation_to_id="
                "whole.relation_to_id. (With the training ids alone, PyKEEN drops each held-out "
                "fact that has an unseen entity.)"
            )
    if model.num_entities != training.num_entities:
        raise ValueError(
            f"The model has {model.num_entities:,} entities and the triples have "
            f"{training.num_entities:,}: it was trained on another graph."
        )
    rows = max(1, _MOST_NUMBERS // max(model.num_parameters, model.num_entities))

    def score(queries: Queries) -> Any:
        pairs = torch.as_tensor(np.column_stack([queries.entity, queries.relation])).long()
        pairs = pairs if queries.side == "tail" else pairs.flip(1)
        was_training = model.training
        with torch.no_grad():
            scores = torch.cat(
                [model.predict(part, queries.side, full_batch=False) for part in pairs.split(rows)]
            )
        model.train(was_training)  # Predicting switches it to evaluation mode.
        return scores

    splits = [
        np.empty((0, 3), dtype=np.int64)
        if factory is None
        else factory.mapped_triples.cpu().numpy()
        for factory in (training, validation, testing)
    ]
    entities, relations = (np.array(names, dtype=object) for names in labels)
    return score, Dataset(entities, relations, splits[0], splits[1], splits[2], "PyKEEN graph")


def _labels(factory: Any) -> list[list[str]]:
    counts = {"entity": factory.num_entities, "relation": factory.real_num_relations}
    names = {kind: getattr(factory, f"{kind}_id_to_label", {}) for kind in counts}
    return [[names[kind].get(i, str(i)) for i in range(count)] for kind, count in counts.items()]

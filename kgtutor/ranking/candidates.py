"""Which facts are ranked, and which candidates each query faces: the filter, and sampling."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from kgtutor.formulas.arguments import check_choice
from kgtutor.formulas.rows import occurs_in
from kgtutor.graphs.dataset import Dataset, check_dataset
from kgtutor.graphs.queries import SIDES, KnownAnswers, Queries, Side, blank_out, nth_unknown
from kgtutor.ranking.protocol import Protocol

FILTERS = ("all", "train", "none", "static")


def facts_and_protocol(
    data: Dataset, split: Any, filter: str, sides: str
) -> tuple[np.ndarray, Protocol]:
    """The facts that `split` names or gives. Given facts count as the split that has them all."""
    check_dataset(data)
    check_choice("filter", filter, FILTERS)
    check_choice("sides", sides, ("both", *SIDES))
    if isinstance(split, str):
        name, facts = split, data.split(split)
    else:
        facts = data.checked(split)
        name = _split_that_holds(facts, data)
    if len(facts) == 0:
        raise ValueError(f"The {name} split of {data.name} is empty: there is nothing to rank.")
    if filter == "static" and not data.has_time:
        filter = "all"  # There is no time to ignore.
    return facts, Protocol(filter, sides, name)


def _split_that_holds(facts: np.ndarray, data: Dataset) -> str:
    for name in ("test", "valid", "train"):
        if occurs_in(facts, data.split(name)).all():
            return name
    return "custom"


def sides_of(protocol: Protocol) -> list[Side]:
    return [side for side in SIDES if protocol.sides in (side, "both")]


def label_queries(data: Dataset, facts: np.ndarray, protocol: Protocol) -> tuple[pd.DataFrame, Any]:
    """A row per query, tail queries first; and whether each has an entity unseen in training."""
    sides = sides_of(protocol)
    repeated = np.tile(facts, (len(sides), 1))
    queries = data.labelled(repeated)
    queries.insert(3, "side", np.repeat(np.array(sides, dtype=object), len(facts)))
    return queries, data.has_unseen(repeated)


def true_answers(data: Dataset, facts: np.ndarray, side: Side, protocol: Protocol) -> KnownAnswers:
    """The answers that the filter sets aside in the queries of `facts`."""
    if protocol.filter == "none":
        known = [np.empty((0, facts.shape[1]), np.int64)]
    elif protocol.filter == "train":
        known = [data.train]
    else:
        known = [data.train, data.valid, data.test, facts]  # Given facts may be in no split.
    if protocol.negatives:  # No answer in the evaluated split is ever drawn as a negative.
        known.append(facts if protocol.split == "custom" else data.split(str(protocol.split)))

    # Indexing only the facts about entities that are asked about saves most of the work.
    asked, _ = blank_out(facts, side)
    is_asked_about = np.zeros(len(data.entities), dtype=bool)
    is_asked_about[asked.entity] = True
    relevant = []
    for part in known:
        its_queries, _ = blank_out(part, side)
        is_relevant = is_asked_about[its_queries.entity]
        relevant.append(part[is_relevant])
    by_time = data.has_time and protocol.filter != "static"
    return KnownAnswers(np.concatenate(relevant), side, len(data.entities), by_time=by_time)


def filter_knows(data: Dataset, facts: np.ndarray, protocol: Protocol) -> np.ndarray:
    """Whether each fact's own answer is among those that the filter sets aside."""
    if protocol.filter == "train":
        return occurs_in(facts, data.train)
    return np.full(len(facts), protocol.filter != "none")


def draw_negatives(known: csr_array, queries: Queries, protocol: Protocol) -> csr_array:
    """For `negatives=`: a matrix like `known` that marks some other entities for each query.

    Each query seeds its own draw, so all models meet the same ones.
    """
    entity_count = known.shape[1]
    available = entity_count - known.sum(axis=1)
    wanted = np.minimum(available, min(protocol.negatives or 0, entity_count))
    positions = np.zeros((len(queries), wanted.max()), dtype=np.int64)
    for row, generator in enumerate(queries.generators(protocol.sampling_seed or 0)):
        random = generator.spawn(1)[0]  # Apart from the stream that `Random` draws its scores from.
        positions[row, : wanted[row]] = random.choice(available[row], wanted[row], replace=False)
    is_drawn = np.arange(positions.shape[1]) < wanted[:, None]
    entities = nth_unknown(known, positions)[is_drawn]
    row_starts = np.append(0, wanted.cumsum())
    return csr_array((np.ones(len(entities), bool), entities, row_starts), known.shape)

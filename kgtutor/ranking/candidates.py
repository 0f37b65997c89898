"""Which facts are ranked, and which candidates each query faces: the filter, and sampling."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from kgtutor.formulas.arguments import check_choice
from kgtutor.formulas.rows import occurs_in
from kgtutor.graphs.dataset import Dataset
from kgtutor.graphs.queries import SIDES, KnownAnswers, Queries, Side, blank_out, nth_unknown
from kgtutor.ranking.protocol import Protocol

FILTERS = ("all", "train", "none", "static")


def facts_and_protocol(data: Dataset, split: Any, filter: str, sides: str) -> tuple[Any, Protocol]:
    """The facts that `split` names or gives. Given facts count as the split that has them all."""
    check_choice("filter", filter, FILTERS)
    check_choice("sides", sides, ("both", *SIDES))
    if isinstance(split, str):
        name, facts = split, data.split(split)
    else:
        facts = data.checked(data.ids_of(split) if isinstance(split, pd.DataFrame) else split)
        holders = (s for s in ("test", "valid", "train") if occurs_in(facts, data.split(s)).all())
        name = next(holders, "custom")
    if len(facts) == 0:
        raise ValueError(f"The {name} split of {data.name} is empty: there is nothing to rank.")
    is_plain = filter == "static" and not data.has_time  # There is no time to ignore.
    return facts, Protocol("all" if is_plain else filter, sides, name)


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
    evaluated = facts if protocol.split == "custom" else data.split(str(protocol.split))
    everything = [data.train, data.valid, data.test, facts]
    by_filter = {"all": everything, "static": everything, "train": [data.train], "none": []}
    # No answer in the evaluated split is ever drawn as a negative.
    sources = [*by_filter[str(protocol.filter)], evaluated if protocol.negatives else facts[:0]]
    # Indexing only what concerns these queries saves most of the work on a large graph.
    is_asked = np.zeros(len(data.entities), dtype=bool)
    is_asked[blank_out(facts, side)[0].entity] = True
    relevant = [known[is_asked[blank_out(known, side)[0].entity]] for known in sources]
    by_time = data.has_time and protocol.filter != "static"
    return KnownAnswers(np.concatenate(relevant), side, len(data.entities), by_time=by_time)


def filter_knows(data: Dataset, facts: np.ndarray, protocol: Protocol) -> np.ndarray:
    """Whether each fact's own answer is among those that the filter sets aside."""
    if protocol.filter == "train":
        return occurs_in(facts, data.train)
    return np.full(len(facts), protocol.filter != "none")


def draw_negatives(known: csr_array, queries: Queries, protocol: Protocol) -> tuple[Any, Any]:
    """(query, entity) pairs. Each query seeds its own draw, so all models meet the same ones."""
    available = known.shape[1] - np.diff(known.indptr)
    wanted = np.minimum(available, min(protocol.negatives or 0, known.shape[1]))
    positions = np.zeros((len(queries), wanted.max()), dtype=np.int64)
    for row, generator in enumerate(queries.generators(protocol.sampling_seed or 0)):
        random = generator.spawn(1)[0]  # Apart from the stream that `Random` draws its scores from.
        positions[row, : wanted[row]] = random.choice(available[row], wanted[row], replace=False)
    is_drawn = np.arange(positions.shape[1]) < wanted[:, None]
    return is_drawn.nonzero()[0], nth_unknown(known, positions)[is_drawn]

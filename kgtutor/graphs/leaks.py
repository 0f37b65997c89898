"""Which held-out facts the training facts give away, and through which relations."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import bdtrc

from kgtutor.formulas.rows import on_same_pairs, row_ids
from kgtutor.graphs.dataset import Dataset

CLEAN = "clean"
# A fact that is given away in several ways gets the first of these.
KINDS = ("copy", "inverse", "duplicate", "symmetric", "future")
MIN_CONFIDENCE = 0.8

# Every two facts about the same two entities are compared. Real graphs need a few comparisons
# per fact; a graph is refused if it needs more than both of these.
MAX_COMPARISONS, MAX_COMPARISONS_PER_FACT = 5_000_000, 100

_MIN_SUPPORT = 3
# The chance, at most, that a graph of random facts shows any rule at all.
_FALSE_ALARM = 1e-4


class Leaks:
    """The rules by which one relation gives another away, and the facts that they touch.

    `rules` has a row for each "source(x, y) implies target(x, y)" or, if mirrored, "target(y, x)",
    that holds for at least `min_confidence` of the source's facts and too often to be chance.
    `overlaps` has the same rows whatever their confidence.
    Confidence is measured on all splits: the leaked half of a pair is, after all, not in training.
    With time stamps, two facts only match at the same time.
    """

    def __init__(self, data: Dataset, min_confidence: float = MIN_CONFIDENCE) -> None:
        if not 0 < min_confidence <= 1:
            raise ValueError(f"min_confidence is {min_confidence}, but must be above 0, at most 1.")
        self.data, self.min_confidence = data, min_confidence
        overlaps = _overlaps(data)
        self.overlaps = overlaps[overlaps["beyond_chance"]]
        self.rules = self.overlaps[self.overlaps["confidence"] >= min_confidence]

    def links(self, facts: np.ndarray) -> pd.DataFrame:
        """A row for each training fact that joins the same two entities as one of `facts`.

        Columns: fact (a position in `facts`), giveaway (one in train), source, target, mirrored,
        and kind, which is missing unless a rule or a plain copy explains the link.
        """
        nearby = on_same_pairs(self.data.train, facts)
        on = ["head", "tail", "time"] if self.data.has_time else ["head", "tail"]
        held_out = _as_table(facts, "target").reset_index(names="fact")
        train = _as_table(self.data.train[nearby], "source").assign(giveaway=nearby)
        train = train.drop_duplicates(["source", *on])
        mirror_images = train.rename(columns={"head": "tail", "tail": "head"})
        both_ways = pd.concat([train.assign(mirrored=False), mirror_images.assign(mirrored=True)])
        links = held_out.merge(both_ways, on=on).drop(columns=on)
        keys = ["source", "target", "mirrored"]
        links = links.merge(self.rules[[*keys, "kind"]].astype({"kind": object}), "left", on=keys)
        links.loc[~links["mirrored"] & (links["source"] == links["target"]), "kind"] = "copy"
        return links.sort_values(["fact", "giveaway"], ignore_index=True)

    def not_later(self, facts: np.ndarray) -> np.ndarray:
        """Whether each fact has a training fact at its own time or after it."""
        if not self.data.has_time or len(self.data.train) == 0:
            return np.zeros(len(facts), dtype=bool)
        return facts[:, 3] <= self.data.train[:, 3].max()

    def kinds(self, facts: np.ndarray) -> pd.Categorical:
        """For each fact, how training gives it away: one of KINDS, or "clean"."""
        names = [*KINDS, CLEAN]
        codes = np.where(self.not_later(facts), names.index("future"), names.index(CLEAN))
        links = self.links(facts).dropna(subset="kind")
        np.minimum.at(codes, links["fact"].to_numpy(), pd.Index(names).get_indexer(links["kind"]))
        return pd.Categorical.from_codes(codes, names)

    def labels(self, facts: np.ndarray) -> np.ndarray:
        """For each fact, whether it is "leaked", in any of those ways, or "clean"."""
        return np.where(self.kinds(facts) == CLEAN, CLEAN, "leaked")

    def implied_facts(self) -> np.ndarray:
        """The training facts, and all that follow from them by one rule."""
        train = self.data.train
        applied = pd.DataFrame({"source": train[:, 1]}).reset_index().merge(self.rules, on="source")
        implied = train[applied["index"].to_numpy()]
        implied[:, 1] = applied["target"]
        mirrored = applied["mirrored"].to_numpy(dtype=bool)
        implied[mirrored, 0], implied[mirrored, 2] = implied[mirrored, 2], implied[mirrored, 0]
        return np.concatenate([train, implied])


def _as_table(facts: np.ndarray, relation: str) -> pd.DataFrame:
    return pd.DataFrame(facts, columns=["head", relation, "tail", "time"][: facts.shape[1]])


def _overlaps(data: Dataset) -> pd.DataFrame:
    """For every two relations that share a pair of entities, how many they share."""
    facts = data.facts
    facts = facts[facts[:, 0] != facts[:, 2]]  # A loop is its own mirror, which proves nothing.
    forward, backward = _pair_matrices(facts, data)
    parts = []
    for mirrored, sources in ((False, forward), (True, backward)):
        shared = (sources.T @ forward).tocoo()
        shared.data[shared.data < _MIN_SUPPORT] = 0
        shared.eliminate_zeros()
        columns = {"source": shared.row, "target": shared.col, "support": shared.data}
        parts.append(pd.DataFrame(columns, dtype=np.int64).assign(mirrored=mirrored))
    table = pd.concat(parts).query("mirrored or source != target")

    source, target, support = table[["source", "target", "support"]].to_numpy().T
    sizes, is_symmetric = forward.sum(axis=0), source == target
    # A relation meets its own mirror two facts at a time, so each such meeting counts once.
    per_meeting = np.where(is_symmetric, 2, 1)
    meetings, tries = support // per_meeting, sizes[source] // per_meeting
    # The binomial chance of at least so many meetings, if facts fell on pairs at random.
    by_chance = bdtrc(meetings - 1, tries, sizes[target] / _possible_pairs(facts))
    possible_rules = 2 * len(data.relations) ** 2
    return table.assign(
        kind=np.select([is_symmetric, table["mirrored"]], ["symmetric", "inverse"], "duplicate"),
        confidence=support / sizes[source],
        converse=support / sizes[target],
        beyond_chance=(meetings >= _MIN_SUPPORT) & (by_chance < _FALSE_ALARM / possible_rules),
    ).sort_values(["source", "target", "mirrored"], ignore_index=True)


def _pair_matrices(facts: np.ndarray, data: Dataset) -> tuple[csr_array, csr_array]:
    """Which relations (columns) hold for each ordered pair (rows), and which for its reverse."""
    head, relation, tail, *time = facts.T
    pair = row_ids(np.minimum(head, tail), np.maximum(head, tail), *time)
    shape = (2 * pair.max(initial=0) + 2, len(data.relations))
    marks = np.ones(len(facts), dtype=bool)
    # The two directions of a pair get neighbouring rows: 2 * pair, and 2 * pair + 1.
    forward = csr_array((marks, (2 * pair + (head < tail), relation)), shape).astype(int)
    backward = csr_array((marks, (2 * pair + (head > tail), relation)), shape).astype(int)

    facts_per_pair = np.diff(forward.indptr[::2]).astype(np.int64)
    if np.sum(facts_per_pair**2) > max(MAX_COMPARISONS, MAX_COMPARISONS_PER_FACT * len(facts)):
        example = facts[pair == facts_per_pair.argmax()][0]
        one, other = data.entities[example[[0, 2]]]
        raise ValueError(
            f"{one!r} and {other!r} are linked by {facts_per_pair.max():,} facts. Looking for "
            f"leaks would pass the limit of {MAX_COMPARISONS_PER_FACT} comparisons per fact. Are "
            "the columns in the right order?"
        )
    return forward, backward


def _possible_pairs(facts: np.ndarray) -> float:
    """The ordered pairs of the entities that occur, at each time stamp if there are any."""
    entity_count = np.count_nonzero(np.bincount(facts[:, [0, 2]].ravel()))
    time_count = len(pd.unique(facts[:, 3])) if facts.shape[1] == 4 else 1
    return entity_count * (entity_count - 1.0) * time_count

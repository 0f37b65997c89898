"""Holding a model's ranks against the graph: are they its test queries, and all of them?"""

from dataclasses import dataclass

import numpy as np

from kgtutor.formulas.pairing import names_facts, query_text
from kgtutor.formulas.rows import occurs_in, row_ids
from kgtutor.graphs.buckets import facts_of
from kgtutor.graphs.dataset import Dataset
from kgtutor.ranking.ranks import Ranks


@dataclass(frozen=True)
class Coverage:
    """expected: how many queries the split has on these sides. missing: how many have no rank.

    strays: the queries that are no part of the split, as text.
    """

    split: str
    sides: str
    expected: int
    missing: int
    strays: list[str]


def coverage_of(name: str, runs: list[Ranks], data: Dataset) -> Coverage:
    """Refuses ranks that cannot come from this graph and split."""
    for run in runs:
        _check_size(name, run, data)
    ranks = runs[0]  # All of a model's runs must have the same queries.
    sides = sides_tested(ranks)
    asked = ["head", "tail"] if sides == "both" else [sides]
    if not names_facts(ranks.queries):
        split = "valid" if ranks.protocol.split == "valid" else "test"
        expected = len(data.split(split)) * len(asked)
        return Coverage(split, sides, expected, max(0, expected - len(ranks)), [])

    facts = facts_of(ranks.queries, data)
    if ranks.protocol.split == "custom":  # The user chose these facts, so none is missing.
        return Coverage("custom", sides, len(ranks), 0, [])
    split = _split_of(facts, ranks.protocol.split or "test", data)
    wanted = data.split(split)
    if "side" in ranks.labels:
        own = [facts[ranks.labels["side"] == side] for side in asked]
        missing = sum(len(wanted[~occurs_in(wanted, given)]) for given in own)
        repeats = sum(_surplus(given, wanted) for given in own)
    else:
        missing = max(0, 2 * len(wanted) - len(facts))
        repeats = _surplus(facts, np.concatenate([wanted, wanted]))
    if repeats:
        raise ValueError(
            f"The ranks of {name} repeat {repeats:,} queries, which would count more often than "
            f"the {split} split has them. Drop the repeats or, if they are from several runs, give "
            "each run its own ranks."
        )
    strays = ranks.labels[~occurs_in(facts, wanted)]
    texts = [query_text(query) for _, query in strays.iterrows()]
    return Coverage(split, sides, len(wanted) * len(asked), missing, texts)


def _surplus(facts: np.ndarray, wanted: np.ndarray) -> int:
    """How many more times `facts` has the facts of `wanted` than `wanted` itself has."""
    ids = row_ids(*np.concatenate([facts, wanted]).T)
    given, allowed = (np.bincount(own, minlength=len(ids)) for own in np.split(ids, [len(facts)]))
    return int(np.maximum(given - allowed, 0)[allowed > 0].sum())


def sides_tested(ranks: Ranks) -> str:
    """A file of ranks states no protocol, but its labels can show that it has one side only."""
    if "side" in ranks.labels and ranks.labels["side"].nunique() == 1:
        return ranks.labels["side"].iloc[0]
    return ranks.protocol.sides or "both"


def _check_size(name: str, ranks: Ranks, data: Dataset) -> None:
    if ranks.guesses is not None or ranks.protocol.negatives:
        return  # Guesses may name no entity, and samples may hold one twice.
    worst = ranks.better[np.isfinite(ranks.better)].max(initial=0) + 1
    if worst > len(data.entities):
        raise ValueError(
            f"The ranks of {name} are from another graph: they go up to {worst:,.0f}, but "
            f"{data.name} has only {len(data.entities):,} entities."
        )


def _split_of(facts: np.ndarray, stated: str, data: Dataset) -> str:
    found = {s: occurs_in(facts, data.split(s)).mean() for s in ("test", "valid", "train")}
    split = stated if found.get(stated, 0) > 0.5 else max(["test", "valid"], key=found.__getitem__)
    if found[split] <= 0.5:
        raise ValueError(
            f"These ranks are from another split of the graph: only {found[split]:.0%} of "
            f"their queries are among the {split} facts of {data.name}. Give the graph with "
            "the split that the model was trained and tested on."
        )
    return split

"""Ways to sort queries into buckets. None looks at the judged model's ranks."""

from typing import Any

import numpy as np
import pandas as pd

from kgtutor.formulas.pairing import query_text
from kgtutor.formulas.rows import distinct_rows
from kgtutor.graphs.dataset import Dataset
from kgtutor.graphs.leaks import Leaks

# Below this many facts an interval is wide, and a figure is an anecdote.
SMALL_BUCKET = 30
NEED_GRAPH = (
    "cardinality",
    "answer frequency",
    "entity frequency",
    "leakage",
    "leak kind",
    "unseen",
)


def facts_of(queries: pd.DataFrame | None, data: Dataset) -> np.ndarray:
    """Each query's fact in the ids of `data`, with -1 for a label that the graph lacks."""
    queries = pd.DataFrame(queries)
    facts = data.ids_of(queries)
    is_foreign = (facts[:, :3] < 0).any(axis=1)
    # Published files have the odd stray fact. More than that is another graph, or mangled labels.
    if is_foreign.mean() > 0.5 or is_foreign.sum() > max(2, 0.01 * len(facts)):
        example = queries[is_foreign].iloc[0]
        advice = " If those are its ids, write their labels instead: data.labelled(ids) gives them."
        raise ValueError(
            f"These ranks do not seem to be from {data.name}: {is_foreign.sum():,} of "
            f"{len(facts):,} queries have a label that it lacks, such as {query_text(example)}."
            + (advice if str(example["relation"]).isdecimal() else "")
        )
    return facts


def graph_labels(name: str, data: Dataset, facts: np.ndarray, sides: pd.Series | None) -> Any:
    """Each query's bucket, for a `name` in NEED_GRAPH."""
    if name == "cardinality":
        return cardinality(data)[facts[:, 1]]
    if name == "leakage":
        return Leaks(data).labels(facts)
    if name == "leak kind":
        return Leaks(data).kinds(facts)
    if name == "unseen":
        return np.where(data.has_unseen(facts), "unseen", "seen")
    if sides is None:
        raise ValueError(f"Buckets by {name} need each query's side, which these ranks lack.")
    counts_tail = (sides == "tail") if name == "answer frequency" else (sides == "head")
    counts = data.frequency_of(np.where(counts_tail, facts[:, 2], facts[:, 0]))
    # Fixed bands, two to a factor of ten, so that they mean the same in every table.
    starts = [0, 1, 3, 10, 30, 100, 300, 1000]
    names = ["0", "1-2", "3-9", "10-29", "30-99", "100-299", "300-999", "1000+"]
    return pd.Categorical.from_codes(np.searchsorted(starts, counts, side="right") - 1, names)


def cardinality(data: Dataset) -> pd.Categorical:
    """Each relation's class: a side is "N" if a query for it has 1.5 answers or more on average.

    A spare last entry serves the id -1.
    """

    def distinct_per_relation(*columns: int) -> np.ndarray:
        relations = distinct_rows(data.train[:, [1, *columns]])[:, 0]
        return np.bincount(relations, minlength=len(data.relations) + 1)

    facts = distinct_per_relation(0, 2)
    many_heads = facts >= 1.5 * distinct_per_relation(2)  # Many facts for each distinct tail.
    many_tails = facts >= 1.5 * distinct_per_relation(0)
    codes = np.where(facts > 0, 2 * many_heads + many_tails, 4)
    return pd.Categorical.from_codes(codes, ["1-1", "1-N", "N-1", "N-N", "not in training"])


def difficulty(baseline_ranks: np.ndarray) -> pd.Categorical:
    """Easy if the baseline has the answer in its top 3, medium in its top 30, otherwise hard."""
    codes = np.searchsorted([3, 30], baseline_ranks)
    return pd.Categorical.from_codes(codes, ["easy", "medium", "hard"])


def number_buckets(labels: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each query's bucket number, and the buckets in order. Missing labels get a bucket too."""
    codes, found = pd.factorize(labels, sort=True)
    names = [*found, "(no label)"] if (codes < 0).any() else [*found]
    codes = np.where(codes < 0, len(found), codes)
    return codes, pd.Index(names, name=labels.name, tupleize_cols=False)

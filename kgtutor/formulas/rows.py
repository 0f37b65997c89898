"""Rows of integers, such as facts, as things to number, look up and make distinct."""

import numpy as np
import pandas as pd


def row_ids(*columns: np.ndarray) -> np.ndarray:
    """Number the distinct rows of integer columns 0, 1, 2, ... in sorted order."""
    packed = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:  # Each becomes one more digit of a single number per row.
        lowest = int(column.min(initial=0))
        base = int(column.max(initial=0)) - lowest + 1
        would_overflow = (int(packed.max(initial=0)) + 1) * base >= 2**63
        if would_overflow:
            packed, column = _renumbered(packed), _renumbered(column)
            lowest, base = 0, len(column)
        packed = packed * base + (column.astype(np.int64) - lowest)
    return _renumbered(packed)


def _renumbered(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def distinct_rows(rows: np.ndarray) -> np.ndarray:
    """As np.unique(rows, axis=0), but several times as fast."""
    return rows[np.unique(row_ids(*rows.T), return_index=True)[1]]


def occurs_in(facts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Whether each of `facts` is among `others`."""
    others = others[on_same_pairs(others, facts)]
    ids = row_ids(*np.concatenate([facts, others]).T)
    return np.isin(ids[: len(facts)], ids[len(facts) :])


def on_same_pairs(facts: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The positions of the `facts` that join two entities which one of `wanted` joins too.

    They are few, so picking them out first makes any exact matching cheap.
    """
    return np.flatnonzero(pd.Index(_pair_keys(facts)).isin(_pair_keys(wanted)))


def _pair_keys(facts: np.ndarray) -> np.ndarray:
    """One number for a fact's two entities, whichever is the head."""
    heads, tails = facts[:, 0], facts[:, 2]
    return np.minimum(heads, tails) * np.int64(2**32) + np.maximum(heads, tails)

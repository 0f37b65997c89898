"""The heart of every rank: how many scores lie above a target, and how many equal it.

A target is an answer's score. `count_in_rows` counts as lesson 07 does, except that the answer
still ties with itself. The other `count_` functions give the same counts faster, where a row has
several targets or only a part of it matters.
Each returns three rows, with a column per target: above, equal and total.
Scores are only ever compared, never cast or subtracted, so a tie is an exact tie.
"""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

# Scores compared in one step: few enough to stay in the processor's cache between the passes.
_TILE = 1 << 18
# From this many targets in one row, sorting the row once beats a pass per target.
_SORT_FROM = 12
# From this length, np.count_nonzero on one row at a time beats summing them all at once.
_LONG_ROW = 4096


class NanScoreError(ValueError):
    """NaN is neither above nor below any score. The caller says where it is."""


def count_in_rows(
    scores: np.ndarray, targets: np.ndarray, keep: np.ndarray | None = None
) -> np.ndarray:
    """Count in each row of `scores` for that row's one target, only where `keep` is set."""
    is_above = scores > targets[:, None]
    is_equal = scores == targets[:, None]
    total = np.full(len(scores), scores.shape[1])
    if keep is not None:
        is_above &= keep
        is_equal &= keep
        total = _true_per_row(keep)
    return np.array([_true_per_row(is_above), _true_per_row(is_equal), total], np.int64)


def without_itself(counts: np.ndarray, was_counted: np.ndarray | bool) -> np.ndarray:
    """An answer is no rival of its own. Where it was counted, it tied with itself."""
    above, equal, total = counts
    return np.array([above, equal - was_counted, total - was_counted])


def count_in_sorted(ordered: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Count in one ascending list of scores, for any number of targets."""
    below = ordered.searchsorted(targets, side="left")
    up_to = ordered.searchsorted(targets, side="right")
    total = np.full(len(targets), len(ordered))
    return np.array([total - up_to, up_to - below, total])


def count_in_shared_rows(scores: np.ndarray, targets: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Count where row i has `sizes[i]` targets, which `targets` lists row after row.

    Neighbouring rows of the same size are counted together, so sorted sizes are the quickest.
    """
    counts = []
    for rows, own_targets in _tiles_with_targets(scores, targets, sizes):
        if np.isnan(rows.max()):
            raise NanScoreError
        if own_targets.shape[1] >= _SORT_FROM:
            for row, row_targets in zip(rows, own_targets, strict=True):
                counts.append(count_in_sorted(np.sort(row), row_targets))
        else:
            # One pass serves the first target of every row, the next pass the second, and so on.
            passes = [count_in_rows(rows, nth_targets) for nth_targets in own_targets.T]
            counts.append(np.stack(passes, axis=2).reshape(3, -1))  # Row after row again.
    return np.concatenate(counts, axis=1)


def _tiles_with_targets(
    scores: np.ndarray, targets: np.ndarray, sizes: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield a few rows that have equally many targets, and a row of targets for each."""
    for size, run in groupby(sizes.tolist()):
        row_count = len(list(run))
        rows, scores = scores[:row_count], scores[row_count:]
        own_targets, targets = targets[: row_count * size], targets[row_count * size :]
        for tile in tiles(*rows.shape):
            yield rows[tile], own_targets.reshape(row_count, size)[tile]


def count_in_groups(
    scores: np.ndarray, groups: np.ndarray, targets: np.ndarray, target_groups: np.ndarray
) -> np.ndarray:
    """Count, for each target, among the `scores` of its own group. Groups may differ in size.

    One sort serves all the groups. Each score becomes its level (0 for the lowest, 1 for the next),
    and each group gets a range of keys of its own: with 10 levels, group 3 has the keys 30 to 39.
    """
    distinct, levels = np.unique(np.concatenate([scores, targets]), return_inverse=True)
    score_levels, target_levels = np.split(levels, [len(scores)])
    level_count = np.int64(len(distinct))
    keys = np.sort(groups * level_count + score_levels)

    lowest_key = target_groups * level_count
    group_start = keys.searchsorted(lowest_key)
    group_end = keys.searchsorted(lowest_key + level_count)
    above, equal, _ = count_in_sorted(keys, lowest_key + target_levels)
    in_later_groups = len(keys) - group_end
    return np.array([above - in_later_groups, equal, group_end - group_start])


def tiles(row_count: int, row_size: int, tile_size: int = _TILE) -> list[slice]:
    """Slices of rows that are small enough to stay in the processor's cache."""
    step = max(1, tile_size // row_size)
    return [slice(start, start + step) for start in range(0, row_count, step)]


def _true_per_row(mask: np.ndarray) -> np.ndarray:
    """As mask.sum(axis=1), but faster."""
    if mask.shape[1] < _LONG_ROW:
        return mask.view(np.uint8).sum(axis=1, dtype=np.uint16)
    return np.array([np.count_nonzero(row) for row in mask])

"""Ranks from scores that have already been computed."""

from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse

from kgtutor.formulas.counting import count_in_rows, count_in_sorted, tiles, without_itself
from kgtutor.progress import progress_bar
from kgtutor.ranking.protocol import Protocol
from kgtutor.ranking.ranks import Ranks

# A score this bad is no opinion of a model's, but a mask such as -inf or -1e9.
_MASKED = 1e6


def rank_scores(
    scores: Any, answers: ArrayLike, exclude: Any = None, higher_is_better: bool = True
) -> Ranks:
    """Rank each row's answer among that row's scores.

    scores: (queries, candidates); any array-like, a torch tensor or the path of a .npy file.
    answers: the answer's column in each row.
    exclude: a boolean mask of the same shape, True for candidates to set aside. The answer itself
        is never excluded.
    """
    scores = _as_matrix(scores, "scores")
    columns = _checked_answers(answers, scores.shape)
    if exclude is not None:
        exclude = _as_matrix(exclude, "exclude")
        if exclude.shape != scores.shape or exclude.dtype != bool:
            raise ValueError(
                f"exclude must be a boolean mask shaped like scores, {scores.shape}, "
                f"but it holds {exclude.dtype} and has shape {exclude.shape}."
            )
    answer_cells = np.arange(len(scores)), columns
    counts, looks_masked = _count(scores, "scores", scores[answer_cells], exclude, higher_is_better)
    if exclude is not None:
        rivals = without_itself(counts, ~exclude[answer_cells])
        return _ranks(rivals, higher_is_better, Protocol("mask"))
    ranks = _ranks(without_itself(counts, True), higher_is_better, Protocol("none"))
    # Scores that came masked have had some filter, and their columns are not all candidates.
    return Ranks(ranks.better, ranks.tied) if looks_masked else ranks


def rank_against(positive: Any, negative: Any, higher_is_better: bool = True) -> Ranks:
    """Rank each answer's score against negatives, in the forms that OGB's evaluators take.

    positive: (queries,). negative: (queries, negatives), or (negatives,) for one shared list.
    """
    positive, negative = as_array(positive, "positive"), as_array(negative, "negative")
    is_shared = negative.ndim == 1 and negative.size > 0
    rows = positive.size if is_shared else len(_as_matrix(negative, "negative"))
    if positive.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"positive has shape {positive.shape}, but must hold {rows} scores.")
    _refuse_nan(positive, "positive")
    if is_shared:
        _refuse_nan(negative, "negative")
        rivals = count_in_sorted(np.sort(negative), positive.ravel())
        looks_masked = _worst(negative, higher_is_better) <= -_MASKED
    else:
        rivals, looks_masked = _count(
            negative, "negative", positive.ravel(), None, higher_is_better
        )
    ranks = _ranks(rivals, higher_is_better, Protocol(negatives=negative.shape[-1]))
    return replace(ranks, candidates=None) if looks_masked else ranks  # Padding is no candidate.


def as_array(values: Any, name: str) -> np.ndarray:
    """Real numbers as an array, with no copy and no cast that could make or break a tie."""
    if isinstance(values, str | PathLike):
        try:
            values = np.lib.format.open_memmap(values, mode="r")
        except ValueError as error:
            raise ValueError(f"{values} is not a .npy file of plain numbers: {error}") from None
    elif "sparse" in str(getattr(values, "layout", "")):
        raise ValueError(f"{name} is a sparse tensor. Give a SciPy matrix, or its to_dense().")
    elif hasattr(values, "detach"):
        values = values.detach().cpu()
        if str(values.dtype) == "torch.bfloat16":  # NumPy lacks it; float32 holds it exactly.
            values = values.float()
    elif issparse(values):
        raise ValueError(
            f"{name} is a sparse matrix. If its absent entries mean 'not among the top guesses', "
            "use kg.rank_predictions. If they mean the score 0, pass its toarray()."
        )
    elif np.ma.is_masked(values):
        raise ValueError(f"{name} is a masked array. Pass its data, and its mask as exclude=.")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length.") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(
            f"{name} must be a dense array of real numbers, but it is a "
            f"{type(values).__name__} that holds {array.dtype}."
        )
    return array


def _count(
    scores: np.ndarray, name: str, targets: np.ndarray, exclude: Any, higher_is_better: bool
) -> tuple[np.ndarray, bool]:
    """The counts for each row's target, and whether any score looks like a mask."""
    counts, is_masked = np.empty((3, len(scores)), dtype=np.int64), False
    with progress_bar("Ranking", len(scores), "query") as bar:
        for rows in tiles(*scores.shape):
            worst = _worst(scores[rows], higher_is_better)
            if np.isnan(worst):
                _refuse_nan(scores[rows], name, rows.start)
            is_masked |= worst <= -_MASKED
            keep = None if exclude is None else ~exclude[rows]
            counts[:, rows] = count_in_rows(scores[rows], targets[rows], keep)
            bar.update(len(targets[rows]))
    return counts, is_masked


def _worst(scores: np.ndarray, higher_is_better: bool) -> float:
    """The worst score, negated if lower is better. NaN if any score is."""
    return float(scores.min()) if higher_is_better else -float(scores.max())


def _ranks(counts: np.ndarray, higher_is_better: bool, protocol: Protocol) -> Ranks:
    above, tied, rivals = counts
    # Counting from the other end spares negating the scores, which unsigned integers cannot do.
    better = above if higher_is_better else rivals - tied - above
    return Ranks(better, tied, rivals + 1, protocol=protocol)


def _as_matrix(values: Any, name: str) -> np.ndarray:
    array = as_array(values, name)
    if array.ndim != 2 or array.size == 0:
        advice = f" For a single query, pass [{name}]." if array.ndim == 1 and array.size else ""
        raise ValueError(
            f"{name} has shape {array.shape}, but must have a row per query and a column per "
            f"candidate, and not be empty.{advice}"
        )
    return array


def _checked_answers(answers: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    columns = as_array(answers, "answers")
    if columns.shape != shape[:1] or columns.dtype == bool:
        raise ValueError(
            f"answers must hold one column number for each of the {shape[0]} rows of scores, "
            f"but it holds {columns.dtype} and has shape {columns.shape}."
        )
    inside = (columns >= 0) & (columns < shape[1]) & (np.floor(columns) == columns)
    if (wrong := np.flatnonzero(~inside)).size:
        raise ValueError(
            f"answers[{wrong[0]}] is {columns[wrong[0]]}, but the columns of scores are numbered "
            f"0 to {shape[1] - 1}."
        )
    return columns.astype(np.intp)


def _refuse_nan(scores: np.ndarray, name: str, first_row: int = 0) -> None:
    if (rows := np.isnan(scores).nonzero()[0]).size:
        raise ValueError(
            f"NaN in row {first_row + rows[0]} of {name}. It is neither better nor worse than any "
            "score, so no rank would be right. A model whose training diverged is the usual cause."
        )

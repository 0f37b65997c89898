"""Ranking metrics. Each is the mean of a value per query, and each formula stands here once.

A tie rule turns a query into a *span* of equally likely ranks, `first` to `last`. Most rules give
a span of one rank; the default gives every place that the answer could take among its ties.
Guessing at random is the span from 1 to the number of candidates, so the same formulas also give
the chance level.
"""

import re
import typing
from collections.abc import Sequence
from typing import Literal, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma

from kgtutor.formulas.arguments import check_choice

TieRule = Literal["expected", "optimistic", "pessimistic", "average", "rounded"]
TIE_RULES: tuple[TieRule, ...] = ("expected", "optimistic", "pessimistic", "average", "rounded")
METRICS = ("MR", "MRR", "Hits@1", "Hits@3", "Hits@10")


@runtime_checkable
class Counts(typing.Protocol):
    """What the metrics need of a `Ranks`."""

    @property
    def better(self) -> np.ndarray: ...
    @property
    def tied(self) -> np.ndarray | None: ...
    @property
    def candidates(self) -> np.ndarray | None: ...


AnyRanks = Counts | ArrayLike


def mean_rank(ranks: AnyRanks, *, ties: TieRule = "expected") -> float:
    """MR: the mean of the ranks. 1 is perfect and lower is better."""
    values = per_query(ranks, "MR", ties=ties)
    if (missing := np.flatnonzero(np.isinf(values))).size:
        raise ValueError(
            f"{missing.size} of {values.size} queries (the first is ranks[{missing[0]}]) have no "
            "correct answer, so their rank is infinite and MR is undefined. MRR and Hits@n count "
            "such queries as 0."
        )
    return float(values.mean())


def mean_reciprocal_rank(ranks: AnyRanks, *, ties: TieRule = "expected") -> float:
    """MRR: the mean of 1 / rank. 1 is perfect and higher is better."""
    return float(per_query(ranks, "MRR", ties=ties).mean())


def hits_at(ranks: AnyRanks, n: int, *, ties: TieRule = "expected") -> float:
    """Hits@n: the share of queries whose answer is among the first `n` candidates."""
    return float(per_query(ranks, _hits_name(n), ties=ties).mean())


def per_query(ranks: AnyRanks, metric: str, *, ties: TieRule = "expected") -> np.ndarray:
    """The values whose mean is `metric`: "MR", "MRR", "Hits@n", or "MRR@k", which is 0 past k."""
    return _mean_over_span(metric, *_span(ranks, ties))


def chance_per_query(candidates: ArrayLike, metric: str) -> np.ndarray:
    """What shuffling the candidates gives on average, for each query."""
    last = _numbers(np.atleast_1d(candidates), "candidates")
    is_count = np.isfinite(last) & (last >= 1) & (np.floor(last) == last)
    if (wrong := np.flatnonzero(~is_count)).size:
        raise ValueError(
            f"candidates[{wrong[0]}] is {last[wrong[0]]:g}, but must be a whole number from 1."
        )
    return _mean_over_span(metric, np.ones_like(last), last)


def chance_level(candidates: Counts | ArrayLike, metric: str) -> float:
    """The `metric` of random guessing, for a `Ranks` or for numbers of candidates."""
    counts = _known_candidates(candidates, None) if isinstance(candidates, Counts) else candidates
    return float(chance_per_query(counts, metric).mean())


def adjusted_mean_rank(
    ranks: AnyRanks, candidates: ArrayLike | None = None, *, ties: TieRule = "expected"
) -> float:
    """MR divided by its chance level: 1 is guessing, and near 0 is perfect."""
    return mean_rank(ranks, ties=ties) / chance_level(checked_candidates(ranks, candidates), "MR")


def adjusted_mean_rank_index(
    ranks: AnyRanks, candidates: ArrayLike | None = None, *, ties: TieRule = "expected"
) -> float:
    """MR on a scale where 0 is guessing and 1 is perfect."""
    return _above_chance(mean_rank(ranks, ties=ties), "MR", checked_candidates(ranks, candidates))


def adjusted_mean_reciprocal_rank(
    ranks: AnyRanks, candidates: ArrayLike | None = None, *, ties: TieRule = "expected"
) -> float:
    """MRR on a scale where 0 is guessing and 1 is perfect."""
    value = mean_reciprocal_rank(ranks, ties=ties)
    return _above_chance(value, "MRR", checked_candidates(ranks, candidates))


def adjusted_hits_at(
    ranks: AnyRanks, n: int, candidates: ArrayLike | None = None, *, ties: TieRule = "expected"
) -> float:
    """Hits@n on a scale where 0 is guessing and 1 is perfect."""
    value = hits_at(ranks, n, ties=ties)
    return _above_chance(value, _hits_name(n), checked_candidates(ranks, candidates))


def metric_name(metric: str) -> str:
    """The usual spelling of a metric's name, typed in any letter case."""
    name = str(metric).upper()
    if name in ("MR", "MRR"):
        return name
    if hits := re.fullmatch(r"HITS@(\d+)", name):
        return _hits_name(int(hits[1]))
    if re.fullmatch(r"MRR@[1-9]\d*", name):
        return name
    raise ValueError(
        f'metric is {metric!r}, but must be "MR", "MRR", or like "Hits@10" or "MRR@10".'
    )


def depth_of(metric: str) -> float:
    """How far down a list `metric` looks."""
    return float(metric_name(metric).partition("@")[2] or "inf")


def metric_names(metrics: str | Sequence[str]) -> list[str]:
    if len(metrics) == 0:
        raise ValueError('metrics is empty: name at least one, such as "MRR".')
    given = [metrics] if isinstance(metrics, str) else metrics
    return list(dict.fromkeys(map(metric_name, given)))


def checked_ranks(ranks: ArrayLike) -> np.ndarray:
    """Plain ranks as a float array, or an error that says what is wrong with them."""
    values = _numbers(ranks, "ranks")
    if (wrong := np.flatnonzero(~(values >= 1))).size:
        value = values[wrong[0]]
        if np.isnan(value):
            advice = "Give a query with no correct answer the rank float('inf')."
        elif 0 < value < 1:
            advice = "If these are reciprocal ranks, invert them: 1 / np.asarray(ranks)."
        else:
            advice = "If these are positions counted from 0, add 1: np.asarray(ranks) + 1."
        shown = "NaN" if np.isnan(value) else f"{value:g}"
        raise ValueError(
            f"ranks[{wrong[0]}] is {shown}, but ranks start at 1 (1 is the best). {advice}"
        )
    return values


def _mean_over_span(metric: str, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The metric's mean over the ranks `first` to `last`, for each query."""
    name = metric_name(metric)
    if name == "MR":
        return (first + last) / 2
    depth, is_reciprocal = depth_of(name), name.startswith("MRR")

    # For a span of one rank, these are the lessons' formulas. The depth is the n of Hits@n, and
    # infinite for plain MRR.
    values = np.where(first <= depth, 1 / first if is_reciprocal else 1.0, 0.0)

    # For a wider span, the same are averaged over its places, as in lesson 07.
    is_wide = last > first
    start = first[is_wide]
    places = last[is_wide] - start + 1
    places_within_depth = np.clip(depth - start + 1, 0, places)
    if is_reciprocal:
        values[is_wide] = _sum_of_reciprocals(start, places_within_depth) / places
    else:
        values[is_wide] = places_within_depth / places
    return values


def _sum_of_reciprocals(start: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """1/start + 1/(start + 1) + ..., which the digamma function gives without a loop."""
    return digamma(start + terms) - digamma(start)


def _span(ranks: AnyRanks, ties: TieRule) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last rank that each answer can take under the tie rule."""
    check_choice("ties", ties, TIE_RULES)
    if isinstance(ranks, Counts):
        best, tied = ranks.better + 1.0, ranks.tied
    else:
        best, tied = checked_ranks(ranks), None
    if tied is None:
        if ties != "expected":
            raise ValueError(
                f"ties={ties!r} cannot be applied: these ranks are bare numbers, so their ties are "
                "unknown. Rank the scores with rank_scores or evaluate, which count the ties."
            )
        return best, best
    if ties == "expected":
        return best, best + tied
    share_ahead = {"optimistic": 0, "average": 0.5, "rounded": 0.5, "pessimistic": 1}[ties]
    rank = best + share_ahead * tied
    if ties == "rounded":
        rank = np.ceil(rank)
    return rank, rank


def _above_chance(value: float, metric: str, candidates: np.ndarray) -> float:
    chance = chance_level(candidates, metric)
    if chance == 1:
        raise ValueError(
            f"With at most {candidates.max():g} candidate(s), guessing gets a perfect {metric}, "
            "so it cannot be adjusted for chance."
        )
    return (value - chance) / (1 - chance)


def _known_candidates(ranks: AnyRanks, candidates: ArrayLike | None) -> ArrayLike:
    if candidates is None and isinstance(ranks, Counts):
        candidates = ranks.candidates
    if candidates is None:
        raise ValueError(
            "The chance level depends on the number of candidates, which these ranks do not "
            "record. Pass candidates=: one number, or one per query."
        )
    return candidates


def checked_candidates(ranks: AnyRanks, candidates: ArrayLike | None) -> np.ndarray:
    """The numbers of candidates, given or recorded, if no rank exceeds its own."""
    counts = np.atleast_1d(_known_candidates(ranks, candidates))
    _, worst = _span(ranks, "expected")
    if counts.shape not in ((1,), worst.shape):
        raise ValueError(f"There are {worst.size} ranks but {counts.size} counts of candidates.")
    if (wrong := np.flatnonzero(np.isfinite(worst) & (worst > counts))).size:
        raise ValueError(f"ranks[{wrong[0]}] is {worst[wrong[0]]:g}, more than its candidates.")
    return counts


def _hits_name(n: int) -> str:
    if not isinstance(n, int | float | np.number) or not n >= 1 or n % 1 != 0:
        raise ValueError(f"n is {n!r}, but Hits@n needs a whole number n of at least 1.")
    return f"Hits@{int(n)}"


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a list of numbers: {error}.") from None
    if numbers.ndim != 1:
        raise ValueError(
            f"{name} has shape {numbers.shape}, but must be a flat list with one number per "
            "query. To turn a matrix of scores into ranks, use rank_scores. For several seeds, "
            "give a list with a Ranks.from_numbers for each."
        )
    if numbers.size == 0:
        raise ValueError(f"{name} is empty, and a mean needs at least one query.")
    return numbers

"""Is a difference more than luck? The sign-flip test, Welch's test over seeds, and their power.

A model's values are an array with a row per training seed and a column per query.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy.special import bdtr, nctdtr, ndtr, ndtri, stdtr, stdtrit

from kgtutor.formulas.intervals import Sample

SIGNIFICANCE = 0.05
MOST_FACTS = 10**9

# Two lists of this many sums each cover every way to flip 22 different differences.
_MOST_SUMS = 2**11
_DECIMALS = 12  # Beyond these, a difference is rounding error.
_SIMULATIONS = 500


def sign_flip_p(differences: np.ndarray) -> float:
    """The chance that the sum is as far from 0, if a coin decides each difference's sign.

    The flips of the largest differences are all listed. So are those of the rest, if they are few,
    and p is then exact. Otherwise the rest are many small terms, whose sum is close to normal.
    """
    if np.isnan(differences).any():
        return np.nan
    differences = differences.round(_DECIMALS)
    sizes, counts = np.unique(np.abs(differences[differences != 0]), return_counts=True)
    sizes, counts = sizes[::-1], counts[::-1]
    observed = abs(differences.sum()) - counts.sum() * 10.0**-_DECIMALS
    bits = np.log2(counts + 1.0)  # n equal sizes give n + 1 different sums.
    large = np.count_nonzero(bits.cumsum() <= math.log2(_MOST_SUMS))
    sums, chances = _flipped_sums(sizes[:large], counts[:large])
    still_needed = observed - sums
    if bits[large:].sum() <= math.log2(_MOST_SUMS):
        rest, rest_chances = _flipped_sums(sizes[large:], counts[large:])
        order = np.argsort(rest)
        at_least = np.append(rest_chances[order][::-1].cumsum()[::-1], 0)
        reached = at_least[rest[order].searchsorted(still_needed)]
    else:
        # Where sums move in whole steps, as for Hits@n, a continuity correction is due.
        steps = sizes / sizes[-1]
        correction = sizes[-1] if np.abs(steps - steps.round()).max() < 1e-6 else 0
        spread = math.sqrt(counts[large:] @ sizes[large:] ** 2)
        reached = ndtr((correction - still_needed) / spread)
    return min(1.0, 2 * float(chances @ reached))


def _flipped_sums(sizes: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every sum of `counts[i]` terms of ±`sizes[i]`, and its chance."""
    sums, chances = np.zeros(1), np.ones(1)
    for size, count in zip(sizes.tolist(), counts.tolist(), strict=True):
        leads, lead_chances = _coin_tosses(count)
        sums = (sums[:, None] + size * leads).ravel()
        chances = (chances[:, None] * lead_chances).ravel()
    return sums, chances


@cache
def _coin_tosses(count: int) -> tuple[np.ndarray, np.ndarray]:
    """How far heads can lead tails after `count` tosses, and the chance of each lead."""
    heads = np.arange(count + 1)
    chances = np.diff(bdtr(heads, count, 0.5), prepend=0)
    # The distribution is symmetric, and only its lower half keeps the digits of tiny chances.
    return 2 * heads - count, chances[np.minimum(heads, count - heads)]


def paired_test(
    sample: Sample, ours: np.ndarray, theirs: np.ndarray, same_seeds: bool = False
) -> np.ndarray:
    """Four rows, with a column per group: the mean difference, its 95% interval, and p.

    p is the sign-flip test's, and the interval is Student's, both by unit. With several seeds,
    their variance widens the interval, and a difference must also pass Welch's test.
    """
    differences = ours.mean(axis=0) - theirs.mean(axis=0)
    mean = sample.mean(differences)
    p_values = np.array([sign_flip_p(totals) for totals in sample.unit_totals(differences)])
    seeds = _seed_variances(sample, ours, theirs, same_seeds)
    with np.errstate(divide="ignore", invalid="ignore"):
        of_facts = _unit_variance(sample, differences) / sample.units
        error, freedom = _welch([(of_facts, sample.units - 1), *seeds])
        # Without any spread, there is nothing to estimate an interval from.
        error = np.where(error > 10.0**-_DECIMALS, error, np.nan)
    if seeds:
        p_values = np.fmax(p_values, 2 * stdtr(freedom, -np.abs(mean) / error))
    margin = stdtrit(freedom, 1 - SIGNIFICANCE / 2) * error
    # Where few units differ, Student's interval can rule out a 0 that the test cannot.
    is_unclear = p_values >= SIGNIFICANCE
    low = np.where(is_unclear, np.minimum(mean - margin, 0), mean - margin)
    high = np.where(is_unclear, np.maximum(mean + margin, 0), mean + margin)
    return np.array([mean, low, high, p_values])


def _unit_variance(sample: Sample, values: np.ndarray) -> np.ndarray:
    """Per group, the variance of the mean in one unit."""
    squares = sample.squares(values, sample.mean(values)) / (sample.queries / sample.units) ** 2
    return squares / np.maximum(sample.units - 1, 1)


def _seed_variances(
    sample: Sample, ours: np.ndarray, theirs: np.ndarray, same_seeds: bool
) -> list[tuple[np.ndarray, int]]:
    """Each side's variance of the mean over seeds, with its degrees of freedom."""
    sides = [ours - theirs] if same_seeds else [ours, theirs]
    per_seed = [np.array([sample.mean(run) for run in runs]) for runs in sides if len(runs) > 1]
    return [(means.var(axis=0, ddof=1) / len(means), len(means) - 1) for means in per_seed]


def _welch(parts: list) -> tuple[Any, Any]:
    """The standard error of a sum of (variance, degrees of freedom), and its own degrees."""
    variance = sum(part for part, _ in parts)
    return np.sqrt(variance), variance**2 / sum(part**2 / freedom for part, freedom in parts)


def holm(p_values: np.ndarray, tests: int | None = None) -> np.ndarray:
    """Holm's correction, which bounds the chance of *any* false alarm. NaN stays, uncounted.

    `tests` is the number of comparisons, if these were picked from more.
    """
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    stepped = p_values[order] * ((tests or len(order)) - np.arange(len(order)))
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(stepped), 1)
    return adjusted


def units_needed(
    sample: Sample,
    ours: np.ndarray,
    theirs: np.ndarray,
    gain: float,
    power: float,
    same_seeds: bool,
) -> int:
    """The fewest units with which `paired_test` finds a true `gain` with probability `power`."""
    (totals,) = sample.unit_totals(ours.mean(axis=0) - theirs.mean(axis=0))
    values, chances = _world_with_gain(totals / (sample.queries / sample.units), gain)
    variance = max(chances @ values**2 - gain**2, 0)
    z = ndtri(1 - SIGNIFICANCE / 2)
    needed = math.ceil((z + ndtri(power)) ** 2 * variance / gain**2 + z**2)

    def flips_suffice(count: int) -> bool:
        drawn = np.random.default_rng(0).choice(values, (_SIMULATIONS, count), p=chances)
        return sum(sign_flip_p(row) < SIGNIFICANCE for row in drawn) >= power * _SIMULATIONS

    # That normal formula holds once about a hundred units carry the spread. Otherwise, try it out.
    share_that_carries = (chances @ values**2) ** 2 / (chances @ values**4)
    if needed * share_that_carries < 100:
        needed = _fewest(flips_suffice, needed)
    seeds = _seed_variances(sample, ours, theirs, same_seeds)

    def seeds_suffice(count: int) -> bool:
        error, freedom = _welch([(variance / count, count - 1), *seeds])
        missed = nctdtr(freedom, abs(gain) / error, stdtrit(freedom, 1 - SIGNIFICANCE / 2))
        return count >= needed and not missed > 1 - power

    return _fewest(seeds_suffice, needed) if seeds else needed


def _world_with_gain(differences: np.ndarray, gain: float) -> tuple[np.ndarray, np.ndarray]:
    """Differences and their chances: as large as those seen, but with the mean `gain`.

    A share of the differences become wins, or losses, as the gain demands. If it is more than
    winning all of them would give, they grow too.
    """
    seen, all_won = abs(differences.mean()), np.abs(differences).mean()
    differences = differences if differences.mean() >= 0 else -differences
    sign = 1 if abs(gain) >= seen else -1
    share = min(1, (abs(gain) - seen) / (sign * all_won - seen or 1e-300))
    turned = sign * np.abs(differences) * max(1, abs(gain) / all_won)
    chances = np.repeat([1 - share, share], len(differences)) / len(differences)
    return np.concatenate([differences, turned]), chances


def _fewest(suffices: Callable[[int], bool], start: int) -> int:
    """The smallest count that suffices, to within 2%, by doubling and then halving."""
    too_few, enough = 1, start
    while not suffices(enough):
        too_few, enough = enough, 2 * enough
        if enough > MOST_FACTS:
            raise ValueError("No test set is large enough: the seeds vary too much. Train more.")
    while enough - too_few > max(1, enough / 50):
        middle = (too_few + enough) // 2
        if suffices(middle):
            enough = middle
        else:
            too_few = middle
    return enough

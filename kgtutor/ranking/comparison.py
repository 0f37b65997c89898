"""Is the gain real? Paired comparison, the spread over seeds, and the test size that is needed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from kgtutor.formulas.intervals import Sample
from kgtutor.formulas.metrics import METRICS, TieRule, metric_names
from kgtutor.formulas.significance import SIGNIFICANCE, holm, paired_test, units_needed
from kgtutor.graphs.buckets import SMALL_BUCKET, number_buckets
from kgtutor.graphs.dataset import Dataset
from kgtutor.ranking.ranks import Ranks, bucket_labels
from kgtutor.ranking.runs import UNCLEAR, Lineup, Runs, line_up
from kgtutor.ranking.table import Table

OVERALL = "(overall)"
_TEST = ["difference", "low", "high", "p"]


def compare(
    a: Runs,
    b: Runs,
    metrics: Sequence[str] = METRICS,
    *,
    by: Any = None,
    data: Dataset | None = None,
    baseline: Ranks | None = None,
    shared: bool = False,
    ties: TieRule = "expected",
    names: tuple[str, str] = ("a", "b"),
    same_seeds: bool = False,
) -> Table:
    """A row per metric: a, b, the difference a - b, its 95% interval, p-values and the winner.

    Queries are paired by label. Ranks from different queries or protocols are refused; with
    `shared`, the common queries are compared. `by`, `data` and `baseline` add rows per bucket, as
    in `Ranks.by`; labels follow the order of `a`. "adjusted p" and "better" allow for the number
    of rows. Given lists of `Ranks` from several seeds, the verdict is about the methods. Pass
    `same_seeds` if a[i] and b[i] are built on the same trained model, whose luck then cancels.
    """
    columns = [*names, *_TEST, "adjusted p", "better", "queries"]
    if by is not None:
        columns.append("small")
    if clashes := [name for name in names if columns.count(name) > 1]:
        raise ValueError(f"names has {clashes[0]!r}, which is already a column. Choose another.")
    lineup = _two_sides(a, b, names, shared, same_seeds)
    wanted = lineup.comparable(metrics, METRICS)
    values = {metric: [lineup.values(name, metric, ties) for name in names] for metric in wanted}
    units = lineup.reference.units
    table = _rows(Sample(units), pd.Index([OVERALL]), values, names, same_seeds)
    if by is None:
        table = table.droplevel(0).iloc[:, 2:]  # Without the bucket's name and its two sizes.
    else:
        if not isinstance(by, str):  # Labels follow `a`, of which only some rows may be shared.
            labels = bucket_labels(lineup.runs[names[0]][0], by, data, baseline)
            by = labels.iloc[lineup.rows[names[0]][0]]
        groups, buckets = number_buckets(bucket_labels(lineup.reference, by, data, baseline))
        per_bucket = _rows(Sample(units, groups), buckets, values, names, same_seeds)
        table = pd.concat([table, per_bucket]).rename_axis([buckets.name, "metric"])

    table["adjusted p"] = holm(table["p"].to_numpy())
    lower_wins = table.index.get_level_values("metric") == "MR"
    a_leads = np.where(lower_wins, table["difference"] < 0, table["difference"] > 0)
    leader = np.where(a_leads, *names)
    table["better"] = np.where(table["adjusted p"] < SIGNIFICANCE, leader, UNCLEAR)
    notes = [f"difference is {names[0]} minus {names[1]}; low to high is its own 95% interval."]
    notes.append(lineup.method_note())
    if (tests := table["p"].count()) > 1:
        notes += [f"adjusted p (Holm) and better allow for making {tests:,} comparisons at once."]
    described = {name: lineup.first_run(name).describe(ties) for name in names}
    if described[names[0]] == described[names[1]]:
        notes.append(f"{described[names[0]]}.")
    else:
        notes += [f"{name}: {text}." for name, text in described.items()]
    return Table(table).with_notes(notes + lineup.notes, lineup.conditions(ties))


def _two_sides(a: Runs, b: Runs, names: Sequence[str], shared: bool, same_seeds: bool) -> Lineup:
    lineup = line_up({names[0]: a, names[1]: b}, shared)
    if same_seeds and len({len(runs) for runs in lineup.runs.values()}) > 1:
        raise ValueError("same_seeds pairs the runs in order, so both sides need equally many.")
    return lineup


def _rows(
    sample: Sample, buckets: pd.Index, values: dict, names: Sequence[str], same_seeds: bool
) -> pd.DataFrame:
    """A row per bucket and metric: its size, both models' means, and the test."""
    figures = []
    for metric, (ours, theirs) in values.items():
        difference, low, high, p = paired_test(sample, ours, theirs, same_seeds)
        if metric != "MR":
            low, high = np.maximum(low, -1), np.minimum(high, 1)
        means = sample.mean(ours.mean(axis=0)), sample.mean(theirs.mean(axis=0))
        figures.append(np.column_stack([*means, difference, low, high, p]))
    index = pd.MultiIndex.from_product([buckets.astype(object), values], names=[None, "metric"])
    table = pd.DataFrame(np.stack(figures, axis=1).reshape(len(index), -1), index, [*names, *_TEST])
    sizes = pd.DataFrame({"queries": sample.queries, "small": sample.units < SMALL_BUCKET})
    return pd.concat([sizes.loc[sizes.index.repeat(len(values))].set_axis(index), table], axis=1)


def seed_spread(
    runs: Sequence[Ranks], metrics: Sequence[str] = METRICS, *, ties: TieRule = "expected"
) -> Table:
    """How each metric varies between runs of one model that differ in their training seed."""
    lineup = line_up({"run": runs})
    if (count := len(lineup.runs["run"])) < 2:
        raise ValueError("A spread needs a list of Ranks from at least two training seeds.")
    figures = {m: lineup.values("run", m, ties).mean(axis=1) for m in metric_names(metrics)}
    table = Table(pd.DataFrame(figures).agg(["mean", "std", "min", "max"]).T.rename_axis("metric"))
    margin = stdtrit(count - 1, 1 - SIGNIFICANCE / 2) * table["std"] / np.sqrt(count)
    is_rank = table.index == "MR"
    table["low"] = np.maximum(table["mean"] - margin, np.where(is_rank, 1, 0))
    table["high"] = np.minimum(table["mean"] + margin, np.where(is_rank, np.inf, 1))
    legend = f"{count} seeds; low to high is a 95% interval for the mean over seeds."
    notes = [*lineup.notes, legend, f"{lineup.reference.describe(ties)}."]
    return table.with_notes(notes, lineup.conditions(ties))


def facts_needed(
    a: Runs,
    b: Runs,
    gain: float | None = None,
    metric: str = "MRR",
    *,
    power: float = 0.8,
    ties: TieRule = "expected",
    same_seeds: bool = False,
) -> int:
    """How many test facts reveal a true `gain` between models that disagree as `a` and `b` do.

    `power` is the chance that `compare` then gives p < 0.05. The gain defaults to the one observed.
    """
    lineup = _two_sides(a, b, ("a", "b"), shared=False, same_seeds=same_seeds)
    (metric,) = lineup.comparable([metric], usual=())
    ours, theirs = lineup.values("a", metric, ties), lineup.values("b", metric, ties)
    sample = Sample(lineup.reference.units)
    differences = ours.mean(axis=0) - theirs.mean(axis=0)
    if not np.abs(sample.unit_totals(differences)).max() > 0:
        raise ValueError(f"The differences in {metric} show no usable spread to extrapolate from.")
    gain = float(differences.mean()) if gain is None else gain
    if not abs(gain) > 0 or not 0.5 <= power < 1:
        raise ValueError(
            f"gain is {gain} and power is {power}, but the gain must not be 0, "
            "and the power must be at least 0.5 and below 1."
        )
    return units_needed(sample, ours, theirs, gain, power, same_seeds)

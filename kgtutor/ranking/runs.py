"""Several models, each with one run or several seeds, lined up on the same queries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kgtutor.formulas.intervals import Sample
from kgtutor.formulas.metrics import TieRule, depth_of, metric_names
from kgtutor.formulas.significance import SIGNIFICANCE, holm, paired_test
from kgtutor.ranking.ranks import Ranks, as_ranks, pair_up

# One model's ranks, or a list of them from several training seeds.
Runs = Ranks | Sequence[Ranks] | ArrayLike

UNCLEAR = "unclear"


def as_runs(given: Runs) -> list[Ranks]:
    if isinstance(given, list | tuple) and given and all(isinstance(r, Ranks) for r in given):
        return list(given)
    return [as_ranks(given)]  # type: ignore[arg-type]


def shortest_depth(models: Mapping[str, list[Ranks]]) -> float:
    return min(run.depth for runs in models.values() for run in runs)


def within(depth: float, metrics: Sequence[str]) -> list[str]:
    """What lists that stop at `depth` can show of `metrics`."""
    cut = [f"MRR@{depth}" if name == "MRR" and depth < np.inf else name for name in metrics]
    return [name for name in cut if depth_of(name) <= depth]


@dataclass(frozen=True, eq=False)
class Lineup:
    """`rows` has each run's positions of the shared queries. `reference` labels those queries."""

    runs: dict[str, list[Ranks]]
    rows: dict[str, list[np.ndarray]]
    reference: Ranks
    notes: list[str]
    left_out: pd.DataFrame

    def first_run(self, name: str) -> Ranks:
        """A model's first run, cut down to the shared queries."""
        return self.runs[name][0][self.rows[name][0]]

    def conditions(self, ties: TieRule = "expected") -> str:
        """Those of every run, each once: one whose protocol is unknown may meet a sampled one."""
        every_run = [run for runs in self.runs.values() for run in runs]
        return " or ".join(dict.fromkeys(run.conditions(ties) for run in every_run))

    def values(self, name: str, metric: str, ties: TieRule = "expected") -> np.ndarray:
        """A row per seed and a column per query. An infinite rank is NaN: it leaves no MR."""
        pairs = zip(self.runs[name], self.rows[name], strict=True)
        values = np.array([run.values(metric, ties=ties)[rows] for run, rows in pairs])
        return np.where(np.isinf(values), np.nan, values)

    def comparable(self, metrics: Sequence[str], usual: Sequence[str]) -> list[str]:
        """`metrics`, if every list is long enough for them. The `usual` ones are cut to fit."""
        depth = shortest_depth(self.runs)
        if metrics is usual:
            return within(depth, usual)
        if too_deep := [metric for metric in metric_names(metrics) if depth_of(metric) > depth]:
            raise ValueError(
                f"Some lists stop at {depth}, so they cannot be compared on {too_deep[0]}. "
                f'Ask for "MRR@{depth}", or for Hits@n with n up to {depth}.'
            )
        return metric_names(metrics)

    def against_best(self, metric: str, ties: TieRule = "expected") -> tuple[str, pd.DataFrame]:
        """The best model, and a row for each other: its difference from the best, and the test."""
        values = {name: self.values(name, metric, ties) for name in self.runs}
        means = pd.Series({name: own.mean() for name, own in values.items()})
        best, *others = means.sort_values(ascending=metric == "MR", kind="stable").index
        sample = Sample(self.reference.units)
        tests = [paired_test(sample, values[best], values[name])[:, 0] for name in others]
        table = pd.DataFrame(tests, others, ["difference", "low", "high", "p"], dtype=float)
        # Any model could have come out on top, so every pair counts as a comparison.
        table["adjusted p"] = holm(table["p"].to_numpy(), len(values) * len(others) // 2)
        return best, table.assign(clear=table["adjusted p"] < SIGNIFICANCE)

    def method_note(self) -> str:
        """What the verdicts are about, and which test gave them."""
        single = [str(name) for name, runs in self.runs.items() if len(runs) == 1]
        if len(single) == len(self.runs):
            return (
                "p is from the paired sign-flip test by fact. With one run each, it judges these "
                "trained models, not their methods."
            )
        note = (
            "p judges the methods: it counts the luck of the seeds (Welch) and of the test facts."
        )
        return f"{note} With one run only, {', '.join(single)} counts as fixed." if single else note


def line_up(models: Mapping[str, Runs], shared: bool = False) -> Lineup:
    runs = {name: as_runs(given) for name, given in models.items()}
    keys = {
        name: [f"{name}[{seed}]" for seed in range(len(own))] if len(own) > 1 else [str(name)]
        for name, own in runs.items()
    }
    every_run = {key: run for n in runs for key, run in zip(keys[n], runs[n], strict=True)}
    pairing = pair_up(every_run, shared=shared)
    rows = {name: [pairing.rows[key] for key in keys[name]] for name in runs}
    best_labelled = max(every_run, key=lambda key: every_run[key].labels.shape[1])
    reference = every_run[best_labelled][pairing.rows[best_labelled]]
    return Lineup(runs, rows, reference, pairing.notes, pairing.left_out)

"""The results table of a paper."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kgtutor.formulas.metrics import TieRule
from kgtutor.ranking.runs import Lineup, Runs, line_up
from kgtutor.ranking.table import Table

_USUAL = ("MRR", "Hits@1", "Hits@10")


def results_table(
    results: Mapping[str, Mapping[str, Runs]],
    metrics: Sequence[str] = _USUAL,
    *,
    ties: TieRule = "expected",
    shared: bool = False,
) -> Table:
    """Models by data sets, from {data set: {model: its ranks, or a list of them per seed}}.

    Column (data set, "MRR") holds the mean over seeds. "MRR sd" is their standard deviation, and
    "MRR verdict" is "best", "close" (it cannot be told from the best) or "worse". The three are
    shown as one. In `to_latex`, the notes are the caption.
    """
    is_nested = isinstance(results, Mapping) and results
    if not is_nested or not all(isinstance(own, Mapping) and own for own in results.values()):
        raise ValueError('results must be like {"geo": {"TransE": ranks, "ComplEx": [run, run]}}.')
    columns: dict[tuple[str, str], Any] = {}
    notes = [
        "Mean ± standard deviation over seeds. The best is in bold; † marks those that cannot be "
        "told from it (adjusted p of 0.05 or more; Holm, over the pairs of models in a column)."
    ]
    lineups = {}
    for name, models in results.items():
        try:
            lineups[name] = lineup = line_up(models, shared)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
        for metric in lineup.comparable(metrics, _USUAL):
            per_seed = {model: lineup.values(model, metric, ties).mean(axis=1) for model in models}
            means = {model: own.mean() for model, own in per_seed.items()}
            best, tests = lineup.against_best(metric, ties)
            verdicts = {best: "best", **tests["clear"].map({True: "worse", False: "close"})}
            columns[name, metric] = means
            columns[name, f"{metric} sd"] = {m: pd.Series(own).std() for m, own in per_seed.items()}
            columns[name, f"{metric} verdict"] = {
                model: verdict for model, verdict in verdicts.items() if not np.isnan(means[model])
            }
        notes += [f"{name}: {_protocol(lineup, ties)}.", *lineup.notes]
    notes += dict.fromkeys(lineup.method_note() for lineup in lineups.values())
    everyone = list(dict.fromkeys(model for models in results.values() for model in models))
    table = Table(pd.DataFrame(columns).reindex(everyone))
    table.attrs["notes as caption"] = True
    protocols = "; ".join(f"{name}: {own.conditions(ties)}" for name, own in lineups.items())
    return table.with_notes(notes, protocols)


def _protocol(lineup: Lineup, ties: TieRule) -> str:
    runs = [run for own in lineup.runs.values() for run in own]
    protocols = " or ".join(dict.fromkeys(str(run.protocol) for run in runs))
    rules = dict.fromkeys("unknown" if run.tied is None else ties for run in runs)
    seeds = " or ".join(map(str, sorted({len(own) for own in lineup.runs.values()})))
    return (
        f"{len(lineup.reference):,} queries; {protocols}; tie rule: {' or '.join(rules)}; "
        f"runs per model: {seeds}"
    )

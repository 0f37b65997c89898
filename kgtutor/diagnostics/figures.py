"""The report's numbers. Its tables and its worries are both made from these."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kgtutor.diagnostics.audit import Audit, audit
from kgtutor.diagnostics.coverage import Coverage, coverage_of
from kgtutor.formulas.metrics import METRICS, TIE_RULES
from kgtutor.formulas.pairing import names_facts, pair_queries
from kgtutor.graphs.buckets import facts_of, graph_labels
from kgtutor.graphs.dataset import Dataset
from kgtutor.models.baselines import Frequency
from kgtutor.ranking.candidates import FILTERS
from kgtutor.ranking.evaluation import evaluate
from kgtutor.ranking.protocol import Protocol
from kgtutor.ranking.ranks import Ranks
from kgtutor.ranking.runs import Lineup, line_up, shortest_depth, within
from kgtutor.ranking.summaries import bucket_figures, overall_figures

BASELINE = "frequency baseline"

_CURVE_STEPS = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000)
# Models that share this much of their queries each keep their own, and so their published figures.
_NEARLY_ALL = 0.99


@dataclass(frozen=True, eq=False)
class ModelFigures:
    """One model's figures, each a mean over its seeds. `ranks` is its first run.

    overall, buckets: as `overall_figures` and `bucket_figures` give them, the latter by name.
    per_seed: each run's MRR. per_query: each query's rank. curve: Hits@n by n.
    by_tie_rule: the MRR under each rule; empty if the ties are unknown.
    """

    ranks: Ranks
    overall: pd.DataFrame
    per_seed: pd.Series
    per_query: np.ndarray
    curve: pd.Series
    by_tie_rule: dict[str, float]
    buckets: dict[str, pd.DataFrame]

    @property
    def mrr(self) -> float:
        return self.overall.loc["MRR", "value"]


@dataclass(frozen=True, eq=False)
class Figures:
    """`lineup` is None for a single model, and where `refusal` says why they do not compare.

    gaps: as `Lineup.against_best` gives them for MRR, behind the `leader`.
    depth: where the shortest lists stop. Every "MRR" here counts 0 past it, for all models.
    coverage: how each model's ranks, as they were given, fit the graph's split.
    is_narrowed: whether the models were cut down to the queries that all of them have.
    """

    models: dict[str, ModelFigures]
    baseline: ModelFigures | None
    audit: Audit | None
    lineup: Lineup | None
    refusal: str | None
    leader: str
    gaps: pd.DataFrame
    depth: float
    coverage: dict[str, Coverage]
    is_narrowed: bool

    @property
    def everyone(self) -> dict[str, ModelFigures]:
        return self.models if self.baseline is None else {**self.models, BASELINE: self.baseline}


def measure(models: Mapping[str, list[Ranks]], data: Dataset | None) -> Figures:
    findings, baseline, coverage, depth = None, None, {}, shortest_depth(models)
    if data is not None:
        coverage = {name: coverage_of(name, runs, data) for name, runs in models.items()}
    narrowed = _on_shared_queries(models)
    models = narrowed or models
    if data is not None:
        findings = audit(data)
        lead = max(models, key=lambda name: _fitness_for_baseline(models[name][0]))
        if counting := _frequency_baseline(models[lead][0], data, coverage[lead]):
            baseline = _model_figures(BASELINE, [counting], findings, depth)
    figures = {name: _model_figures(name, runs, findings, depth) for name, runs in models.items()}
    lineup, refusal = None, None
    leader, gaps = max(figures, key=lambda name: figures[name].mrr), pd.DataFrame()
    if len(models) > 1:
        try:
            lineup = line_up(models, shared=True)
            leader, gaps = lineup.against_best(within(depth, ["MRR"])[0])
        except ValueError as error:
            refusal = str(error)
    return Figures(
        figures, baseline, findings, lineup, refusal, leader, gaps, depth, coverage, bool(narrowed)
    )


def _on_shared_queries(models: Mapping[str, list[Ranks]]) -> dict[str, list[Ranks]] | None:
    """The models on the queries that all have, or None if that is impossible or changes little."""
    runs = {f"{name} {i}": run for name, own in models.items() for i, run in enumerate(own)}
    if len(models) == 1 or not all(names_facts(run.queries) for run in runs.values()):
        return None
    try:
        rows = pair_queries({key: run.labels for key, run in runs.items()}, shared=True).rows
    except ValueError:
        return None  # `line_up` meets the same obstacle, and the report then names it.
    if all(len(rows[key]) >= _NEARLY_ALL * len(run) for key, run in runs.items()):
        return None
    return {
        name: [run[rows[f"{name} {i}"]] for i, run in enumerate(own)]
        for name, own in models.items()
    }


def _model_figures(
    name: str, runs: list[Ranks], findings: Audit | None, depth: float
) -> ModelFigures:
    seeds = line_up({name: runs})
    stated = [run.protocol for run in runs if run.protocol != Protocol()]
    ranks = replace(runs[0], protocol=stated[0]) if stated else runs[0]
    (mrr,) = within(depth, ["MRR"])
    values = {metric: seeds.values(name, metric).mean(axis=0) for metric in within(depth, METRICS)}
    overall = overall_figures(values, ranks.units, ranks.candidates)
    rules = TIE_RULES if all(run.tied is not None for run in runs) else ()
    steps = [n for n in _CURVE_STEPS if n <= depth]
    in_buckets = {"MRR": values[mrr], "Hits@1": values["Hits@1"]}
    buckets = {
        by: bucket_figures(in_buckets, ranks.units, pd.Series(labels, name=by))
        for by, labels in _bucket_labels(ranks, findings).items()
    }
    if (leaks := buckets.get("leak kind")) is not None:
        leaks["share of queries"] = leaks["queries"] / len(ranks)
        leaks["share of MRR"] = leaks["share of queries"] * leaks["MRR"] / (values[mrr].mean() or 1)
    return ModelFigures(
        ranks,
        overall=overall.rename({mrr: "MRR"}),
        per_seed=pd.Series(seeds.values(name, mrr).mean(axis=1)),
        per_query=np.nan_to_num(seeds.values(name, "MR").mean(axis=0), nan=np.inf),
        curve=pd.Series({n: seeds.values(name, f"Hits@{n}").mean() for n in steps}),
        by_tie_rule={rule: seeds.values(name, mrr, rule).mean() for rule in rules},
        buckets=buckets,
    )


def _bucket_labels(ranks: Ranks, findings: Audit | None) -> dict[str, pd.Series]:
    """Each way of splitting the queries that these ranks allow."""
    labels = {by: ranks.labels[by] for by in ("side", "relation") if by in ranks.labels}
    if findings is not None and names_facts(ranks.queries):
        data = findings.leaky.data
        facts = facts_of(ranks.queries, data)
        labels["leak kind"] = findings.leaky.kinds(facts)
        labels["cardinality"] = graph_labels("cardinality", data, facts, None)
        if "side" in labels:
            labels["answer frequency"] = graph_labels(
                "answer frequency", data, facts, labels["side"]
            )
    return labels


def _fitness_for_baseline(ranks: Ranks) -> tuple[bool, int]:
    """The baseline follows one model: best one that is not sampled, and names its queries."""
    return not ranks.protocol.negatives, ranks.labels.shape[1]


def _frequency_baseline(ranks: Ranks, data: Dataset, coverage: Coverage) -> Ranks | None:
    """`Frequency` on the same queries and protocol as `ranks`, or None if they are unknown."""
    protocol = ranks.protocol
    baseline = evaluate(
        Frequency(data),
        data,
        facts_of(ranks.queries, data) if coverage.split == "custom" else coverage.split,
        protocol.filter if protocol.filter in FILTERS else "all",
        coverage.sides,
        negatives=protocol.negatives,
        seed=protocol.sampling_seed or 0,
    )
    if names_facts(ranks.queries) and "side" in ranks.labels:
        pairing = pair_queries({"model": ranks.labels, BASELINE: baseline.labels}, shared=True)
        return baseline[pairing.rows[BASELINE]]
    return baseline if len(baseline) == len(ranks) else None

"""The report's tables: its figures, arranged for reading."""

import numpy as np
import pandas as pd

from kgtutor.diagnostics.figures import Figures, ModelFigures
from kgtutor.diagnostics.rendering import WORDS
from kgtutor.ranking.runs import UNCLEAR, Lineup
from kgtutor.ranking.summaries import BUCKET_LEGEND
from kgtutor.ranking.table import Table

CHANCE = "chance"

Models = dict[str, ModelFigures]
# A table, and the notes that go beneath it.
Section = tuple[pd.DataFrame, list[str]]

_WORST_SHOWN = 10


def tables_of(figures: Figures) -> dict[str, Table]:
    models, everyone = figures.models.values(), figures.everyone
    described = {name: model.ranks.describe() for name, model in everyone.items()}
    sections = {
        "metrics": _metrics(everyone),
        "protocol": (pd.DataFrame({"measured on": described}).rename_axis("model"), []),
        "worst queries": _worst_queries(figures.models),
    }
    if any(model.by_tie_rule for model in models):
        sections["ties"] = _tie_rules(everyone)
    for by in {by for model in models for by in model.buckets}:
        tables = {
            name: model.buckets[by] for name, model in everyone.items() if by in model.buckets
        }
        if by == "leak kind":
            sections["leakage"] = _leak_shares(tables)
        else:
            sections[by] = _by_bucket(tables)
    if figures.lineup is not None:
        sections["comparison"] = _comparison(figures, figures.lineup)
        if not (left_out := figures.lineup.left_out).empty:
            by_query = left_out.groupby([*left_out.columns.drop("model")], sort=False)
            sections["left out"] = by_query.agg(", ".join).set_axis(["only in"], axis=1), []

    # Tables get exported one by one, so each carries the protocol.
    names: dict[str, list[str]] = {}
    for name, model in everyone.items():
        names.setdefault(str(model.ranks.protocol), []).append(name)
    protocols = "; ".join(f"{', '.join(own)}: {protocol}" for protocol, own in names.items())
    if figures.depth < np.inf:
        protocols += f"; MRR stands for MRR@{figures.depth}"
    in_order = {name: sections[name] for name in WORDS["tables"] if name in sections}
    return {
        name: Table(table).with_notes([*notes, f"{protocols}."], protocols)
        for name, (table, notes) in in_order.items()
    }


def _metrics(models: Models) -> Section:
    """A row per model, and the chance level of each distinct protocol that has one."""
    rows: dict[str, dict[str, float]] = {}
    chances: dict[str, pd.Series] = {}
    for name, model in models.items():
        rows[name] = {}
        for metric, (value, low, high, _) in model.overall.iterrows():
            rows[name] |= {metric: value, f"{metric} low": low, f"{metric} high": high}
        if len(model.per_seed) > 1:
            rows[name]["sd of MRR over seeds"] = model.per_seed.std()
        chance = model.overall["chance"]
        if chance.notna().all() and not any(np.allclose(chance, c) for c in chances.values()):
            chances[name] = chance
    for name, chance in chances.items():
        rows[CHANCE if len(chances) == 1 else f"{CHANCE} for {name}"] = chance.to_dict()
    notes = ["In brackets: 95% intervals. Lower is better for MR, higher for the others."]
    if seeds := [f"{n} ({len(m.per_seed)})" for n, m in models.items() if len(m.per_seed) > 1]:
        notes.append(
            f"Means over seeds: {', '.join(seeds)}. Intervals show the test set's luck only."
        )
    if not chances:
        notes.append("The chance level is unknown without the graph or the number of candidates.")
    return pd.DataFrame(rows.values(), pd.Index(rows, name="model")), notes


def _tie_rules(models: Models) -> Section:
    rows = {
        name: {"share with ties": np.mean(model.ranks.tied > 0), **model.by_tie_rule}
        for name, model in models.items()
        if model.ranks.tied is not None
    }
    table = pd.DataFrame(rows.values(), pd.Index(rows, name="model"))
    return table, ["MRR under each tie rule. All other tables use 'expected'."]


def _by_bucket(tables: dict[str, pd.DataFrame]) -> Section:
    """A row per bucket, with each model's MRR."""
    counts = pd.concat([table[["queries", "small"]] for table in tables.values()])
    mrr = [t[["MRR", "MRR low", "MRR high"]].add_prefix(f"{name} ") for name, t in tables.items()]
    macro = ", ".join(f"{name} {table['MRR'].mean():.3f}" for name, table in tables.items())
    table = pd.concat([counts[~counts.index.duplicated()], *mrr], axis=1)
    return table, [BUCKET_LEGEND, f"Macro MRR (every bucket counts once): {macro}."]


def _leak_shares(tables: dict[str, pd.DataFrame]) -> Section:
    table = pd.concat(tables, names=["model"]).drop(columns="small")
    return table, ["A symmetric fact stands in training the other way round. That is no mistake."]


def _worst_queries(models: Models) -> Section:
    tables = {
        name: model.ranks.labels.assign(rank=model.per_query).nlargest(_WORST_SHOWN, "rank")
        for name, model in models.items()
    }
    return pd.concat(tables, names=["model", "row"]), ["row counts each model's queries from 0."]


def _comparison(figures: Figures, lineup: Lineup) -> Section:
    table = figures.gaps.drop(columns="clear").rename_axis("against")
    table["better"] = np.where(figures.gaps["clear"], figures.leader, UNCLEAR)
    legend = (
        f"difference is the MRR of {figures.leader} minus the other's, on "
        f"{len(lineup.reference):,} queries; low to high is its 95% interval. adjusted p (Holm) "
        "allows for all pairs of models."
    )
    return table, [legend, lineup.method_note(), *lineup.notes]

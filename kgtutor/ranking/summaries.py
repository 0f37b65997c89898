"""From each metric's per-query values to figures, and from those to the tables of a `Ranks`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kgtutor.formulas.intervals import Sample
from kgtutor.formulas.metrics import chance_level
from kgtutor.graphs.buckets import SMALL_BUCKET, number_buckets
from kgtutor.ranking.styles import cell_text
from kgtutor.ranking.table import Table

Values = Mapping[str, np.ndarray]

GUESSING_CAUSES = (
    "If it should do better, check that higher scores mean better (negate distances), and that "
    "the scores' columns follow the order of data.entities."
)
BUCKET_LEGEND = f"In brackets: 95% intervals. A small bucket has fewer than {SMALL_BUCKET} facts."


def overall_figures(
    values: Values, units: np.ndarray, candidates: np.ndarray | None
) -> pd.DataFrame:
    """A row per metric: value, low, high and chance."""
    sample, rows = Sample(units), {}
    for metric, own in values.items():
        chance = np.nan if candidates is None else chance_level(candidates, metric)
        rows[metric] = [*sample.interval(metric, own, candidates)[:, 0], chance]
    columns = ["value", "low", "high", "chance"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("metric")


def is_guessing(figures: pd.DataFrame) -> bool:
    """Whether no metric is clearly above chance, nor even a tenth of the way from it to perfect."""
    if list(figures.index) == ["MR"]:
        shown = figures
        is_clear = shown["high"] < shown["chance"]
    else:
        shown = figures.drop("MR", errors="ignore")  # A few easy queries can lift MR.
        is_clear = shown["low"] > shown["chance"]
    progress = (shown["value"] - shown["chance"]) / (1 - shown["chance"])
    return bool((~is_clear & (progress < 0.1)).all())


def summary_table(figures: pd.DataFrame) -> Table:
    notes = ["low to high is a 95% interval."]
    if is_guessing(figures):
        notes.append(f"This model is no better than guessing. {GUESSING_CAUSES}")
    return Table(figures).with_notes(notes)


def bucket_figures(
    values: Values, units: np.ndarray, labels: pd.Series, candidates: np.ndarray | None = None
) -> pd.DataFrame:
    """A row per bucket: queries; each metric, its low and its high; and whether it is small."""
    groups, buckets = number_buckets(labels)
    sample = Sample(units, groups)
    columns = {"queries": sample.queries}
    for metric, own in values.items():
        names = [metric, f"{metric} low", f"{metric} high"]
        columns.update(zip(names, sample.interval(metric, own, candidates), strict=True))
    return pd.DataFrame(columns, buckets).assign(small=sample.units < SMALL_BUCKET)


def bucket_table(figures: pd.DataFrame, metrics: list[str]) -> Table:
    table, notes = Table(figures), []
    for kind, over, weights in (
        ("micro", "queries", figures["queries"]),
        ("macro", "buckets", None),
    ):
        means = {metric: float(np.average(figures[metric], weights=weights)) for metric in metrics}
        table.attrs[kind] = means
        shown = ", ".join(f"{m} {cell_text(mean, m) or 'undefined'}" for m, mean in means.items())
        notes.append(f"{kind.capitalize()} mean (over {over}): {shown}.")
    return table.with_notes([*notes, BUCKET_LEGEND])

"""Plots of ranks and tables. Each takes a matplotlib `Axes` (or makes one) and returns it.

Where several models can be shown, pass a dict from name to ranks or table.
"""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, StrMethodFormatter

from kgtutor.formulas.metrics import TieRule, hits_at, metric_name
from kgtutor.palette import COLOURS
from kgtutor.ranking.comparison import OVERALL
from kgtutor.ranking.protocol import Protocol
from kgtutor.ranking.ranks import Ranks, as_ranks
from kgtutor.ranking.runs import UNCLEAR

BLUE, ORANGE, GREEN, RED, PINK, SKY = COLOURS
GREY = "#707070"
PALETTE = (*COLOURS, GREY)
SIZE = (7.0, 3.6)

_LINE_STYLES = ("-", "--", "-.", ":")
_HATCHES = ("", "//", "..", "xx")
_MARKERS = "osD^vPX"


def new_axes(panels: int = 1, size: tuple[float, float] = SIZE) -> Any:
    """A new figure's axes in the house style: one `Axes`, or a tuple of them side by side."""
    return add_axes(plt.figure(figsize=size, layout="constrained"), panels)


def add_axes(figure: Any, panels: int) -> Any:
    axes = figure.subplots(1, panels, squeeze=False)[0]
    for ax in axes:
        ax.set_prop_cycle(color=PALETTE)
        ax.spines[["top", "right"]].set_visible(False)
    return axes[0] if panels == 1 else tuple(axes)


def rank_histogram(ranks: Any, ax: Axes | None = None, *, ties: TieRule = "expected") -> Axes:
    """The share of queries at rank 1, 2, 3, 4-10, 11-30 and so on."""
    models = _named_ranks(ranks)
    worst = _worst_rank(models.values())
    tops = [1, 2, 3, *(step * 10**power for power in range(1, 12) for step in (1, 3))]
    tops = tops[: np.searchsorted(tops, worst) + 1]
    labels = [f"{b}" if b == a + 1 else f"{a + 1}–\n{b}" for a, b in pairwise([0, *tops])]
    unanswered = any(np.isinf(model.better).any() for model in models.values())
    if unanswered:
        labels.append("none")
    ax, width, bars = ax or new_axes(), 0.8 / len(models), []
    for index, model in enumerate(models.values()):
        shares = np.diff([0, *(hits_at(model, n, ties=ties) for n in tops), 1])[: len(labels)]
        places = np.arange(len(shares)) - 0.4 + (index + 0.5) * width
        colour, hatch = PALETTE[index % len(PALETTE)], _HATCHES[index % len(_HATCHES)]
        bars.append(ax.bar(places, shares, width, color=colour, hatch=hatch, edgecolor="white"))
    ax.set_xticks(range(len(labels)), labels)
    ax.set(xlabel="rank of the answer", ylabel="share of queries")
    return _finish(ax, bars, list(models), [model.conditions(ties) for model in models.values()])


def hits_curve(
    ranks: Any, ax: Axes | None = None, *, up_to: int | None = None, ties: TieRule = "expected"
) -> Axes:
    """Hits@n for each n up to `up_to` (by default the worst rank), on a log axis past 30."""
    models = _named_ranks(ranks)
    last = max(2, up_to or _worst_rank(models.values()))
    steps = np.union1d(np.arange(1, min(last, 30) + 1), np.geomspace(1, last, 80).round())
    ax = ax or new_axes()
    lines: list[Any] = []
    for index, model in enumerate(models.values()):
        known = steps[steps <= model.depth]  # Short lists say nothing about later places.
        hits = [hits_at(model, n, ties=ties) for n in known]
        style = _LINE_STYLES[index % len(_LINE_STYLES)]
        lines += ax.step(known, hits, style, where="post", color=PALETTE[index % len(PALETTE)])
    if last > 30:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        ax.xaxis.set_minor_locator(NullLocator())
    else:
        ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="n", ylabel="Hits@n", ylim=(-0.02, 1.02))
    return _finish(ax, lines, list(models), [model.conditions(ties) for model in models.values()])


def buckets(table: Any, metric: str = "MRR", ax: Axes | None = None) -> Axes:
    """A metric and its interval per bucket, from `Ranks.by`. Small buckets get hollow marks."""
    tables, metric = _named(table), metric_name(metric)
    if not all(metric in own for own in tables.values()):
        raise ValueError(f"buckets needs a table from Ranks.by that has the column {metric}.")
    counts = pd.concat([own["queries"] for own in tables.values()])
    counts = counts[~counts.index.duplicated()]
    ax, marks = ax or _axes_for_rows(len(counts) * max(1, 0.6 * len(tables))), []
    for index, own in enumerate(tables.values()):
        shift = (index - (len(tables) - 1) / 2) * 0.6 / len(tables)
        places = counts.index.get_indexer(own.index) + shift
        figures = own[[metric, f"{metric} low", f"{metric} high"]]
        marks.append(_intervals(ax, places, figures, own["small"], index))
    _label_rows(ax, [f"{name} ({count:,})" for name, count in counts.items()])
    ax.set_ylabel(f"{counts.index.name} (queries)", parse_math=False)
    small = any(own["small"].any() for own in tables.values())
    ax.set_xlabel(f"{metric} with 95% interval" + ("; hollow: small bucket" if small else ""))
    protocols = [own.attrs.get("protocol") for own in tables.values()]
    # Any corner may hold a bar, so the legend goes above the axes.
    above = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 3}
    return _finish(ax, marks, list(tables), protocols, **above)


def differences(table: Any, metric: str | None = None, ax: Axes | None = None) -> Axes:
    """The paired differences of `compare`: one `metric` per bucket, or all but MR overall."""
    if "difference" not in getattr(table, "columns", ()):
        raise ValueError("differences needs the table that compare returns.")
    metrics = table.index.get_level_values("metric")
    if metric is None and table.index.nlevels == 1 and (metrics != "MR").any():
        shown, title = table[metrics != "MR"], "difference"  # MR is on another scale.
    else:
        metric = metric_name(metric or ("MRR" if "MRR" in metrics else metrics[0]))
        shown, title = table[metrics == metric], f"difference in {metric}"
    if shown.empty:
        raise ValueError(f"This comparison has no rows for {metric}.")
    ax = ax or _axes_for_rows(len(shown))
    unclear = shown["better"] == UNCLEAR
    _intervals(ax, np.arange(len(shown)), shown[["difference", "low", "high"]], unclear, 0)
    ax.axvline(0, color=GREY, linewidth=1)
    labels, heading = list(map(str, shown.index.get_level_values(0))), shown.index.names[0]
    if "queries" in shown:
        labels = ["overall" if label == OVERALL else label for label in labels]
        labels = [f"{label} ({n:,})" for label, n in zip(labels, shown["queries"], strict=True)]
        heading += " (queries)"
    _label_rows(ax, labels)
    ax.set_ylabel(heading, parse_math=False)
    first, second = table.columns[: table.columns.get_loc("difference")][-2:]
    legend = "bars: 95% intervals" + ("; hollow: no clear difference" if unclear.any() else "")
    ax.set_xlabel(f"{title}: {first} minus {second}\n{legend}", parse_math=False)
    return _finish(ax, [], [], [table.attrs.get("protocol")])


def learning_curve(model: Any, ax: Axes | None = None, *, measure: str = "valid MRR") -> Axes:
    """A trained model's validation MRR, or its "loss", by epoch."""
    models = _named(model)
    ax = ax or new_axes()
    lines: list[Any] = []
    for index, own in enumerate(models.values()):
        if getattr(own, "history", None) is None or measure not in own.history:
            raise ValueError(f"This model has no history of {measure!r}: train it with kg.train.")
        history = own.history.dropna(subset=measure)
        style = _LINE_STYLES[index % len(_LINE_STYLES)]
        lines += ax.plot(history["epoch"], history[measure], style, marker=".")
    ax.set(xlabel="epoch (passes over the training facts)", ylabel=measure)
    return _finish(ax, lines, list(models), [])


def _named(given: Any) -> dict[str, Any]:
    return {str(k): v for k, v in given.items()} if isinstance(given, Mapping) else {"": given}


def _named_ranks(given: Any) -> dict[str, Ranks]:
    return {name: as_ranks(ranks) for name, ranks in _named(given).items()}


def _worst_rank(models: Iterable[Ranks]) -> int:
    last = np.concatenate([r.better + 1 + (0 if r.tied is None else r.tied) for r in models])
    return int(np.ceil(last[np.isfinite(last)].max(initial=1)))


def _axes_for_rows(rows: float) -> Axes:
    return new_axes(size=(SIZE[0], min(1.4 + 0.3 * rows, 80)))


def _intervals(ax: Axes, places: np.ndarray, figures: pd.DataFrame, hollow: Any, index: int) -> Any:
    value, low, high = figures.to_numpy(dtype=float).T
    colour, marker = PALETTE[index % len(PALETTE)], _MARKERS[index % len(_MARKERS)]
    hollow = np.asarray(hollow, dtype=bool)
    ax.hlines(places, low, high, color=colour)
    ax.plot(value[hollow], places[hollow], marker, color=colour, markerfacecolor="white")
    return ax.plot(value[~hollow], places[~hollow], marker, color=colour)[0]


def _label_rows(ax: Axes, labels: Sequence[str]) -> None:
    short = [text if len(text) <= 45 else f"{text[:15]}…{text[-29:]}" for text in labels]
    ax.set_yticks(range(len(labels)), short, parse_math=False)
    ax.set_ylim(len(labels) - 0.5, -0.5)


def _finish(
    ax: Axes, handles: list[Any], names: list[str], protocols: Iterable[object], **place: Any
) -> Axes:
    """Add the legend, and the protocol where it is known."""
    if any(names):
        # Set afterwards, since matplotlib hides labels that start with an underscore.
        legend = ax.legend(handles, ["model"] * len(names), frameon=False, **place)
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set(text=name, parse_math=False)
    known = dict.fromkeys(str(p) for p in protocols if p and str(p) != str(Protocol()))
    if known:
        ax.annotate(
            "\n".join(textwrap.fill(protocol, 70) for protocol in known),
            (0.5, 0),
            (0, -3),
            xycoords=ax.xaxis.label,
            textcoords="offset points",
            ha="center",
            va="top",
            fontsize=7,
            color=GREY,
            parse_math=False,
        )
    return ax

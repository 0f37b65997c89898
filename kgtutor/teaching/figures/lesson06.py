"""Pictures of lesson 06: reading the metrics together."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

import kgtutor as kg
from kgtutor.plots import BLUE, GREY, ORANGE, RED, new_axes, rank_histogram
from kgtutor.teaching.exercises.lesson06 import typed_ranks
from kgtutor.teaching.figures.parts import ANSWER, PALE, blank
from kgtutor.teaching.widgets import explore, show, slider, text

Points = Callable[[np.ndarray], np.ndarray]

_LAST_RANK = 15
_METRICS = ("MRR", "Hits@1", "Hits@3", "Hits@10", "MR")
# Each range of ranks, with the first rank in it.
_RANGES = {"1": 1, "2": 2, "3": 3, "4–10": 4, "11–100": 11, "over 100": 101}


def moves(old: Sequence[int], new: Sequence[int]) -> None:
    """A row per query, with an arrow from its answer's old place to its new one."""
    ax = new_axes(size=(7.4, 3.7))
    column = {rank: place for place, rank in enumerate(sorted({*old, *new}))}
    right = len(column) + 0.7
    blank(ax, (-1.3, right + 0.1), (len(old) + 1.5, -1.2))
    ax.fill_between([-0.35, 0.35], 0.4, len(old) + 0.6, color=PALE, lw=0)
    for rank, place in column.items():
        ax.text(place, 0, f"rank {rank}", ha="center")
    ax.text(right, 0, "change in 1 / rank", ha="right")
    for row, (before, after) in enumerate(zip(old, new, strict=True), 1):
        colour = GREY if after == before else BLUE if after < before else RED
        start, end = (column[before], row), (column[after], row)
        ax.text(-0.5, row, f"query {row}", ha="right", va="center", color=GREY)
        ax.plot(*start, "s", color=GREY, markersize=5, label="old model" if row == 1 else None)
        ax.plot(*end, "o", color=ANSWER, markersize=10, label="new model" if row == 1 else None)
        if after != before:
            arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 4, "shrinkB": 6}
            ax.annotate("", end, start, arrowprops=arrow)
        change = f"{1 / after - 1 / before:+.3f}" if after != before else "0"
        ax.text(right, row, change, ha="right", va="center", color=colour)
    total = sum(1 / rank for rank in new) - sum(1 / rank for rank in old)
    ax.text(right, len(old) + 1.2, f"in all {total:+.3f}", ha="right", va="center")
    ax.legend(loc="lower center", bbox_to_anchor=(0.45, -0.06), ncols=2, frameon=False)
    show(
        ax,
        alt="An arrow per query, from its old rank to its new one. Two answers slip from 1 to 2, "
        "five climb from 20 to 2 or 3, and one falls from 20 to 200.",
    )


def contest(first: str, second: str) -> None:
    """Two text boxes of ranks, their histogram, and the winner on each metric."""
    explore(
        _draw_contest,
        first=text("ranks of model A", first),
        second=text("ranks of model B", second),
        size=(7, 2.6),
        alt="A rank histogram of the two lists of ranks that are typed into the boxes.",
    )


def _draw_contest(ax: Axes, first: str, second: str) -> str:
    a, b = typed_ranks(first, "A"), typed_ranks(second, "B")
    if len(a) != len(b):
        raise ValueError(f"Give both models one rank per query: A has {len(a)} and B has {len(b)}.")
    for name, ranks, left, colour in (("A", a, -0.4, BLUE), ("B", b, 0, ORANGE)):
        counts, _ = np.histogram(ranks, [*_RANGES.values(), np.inf])
        for place in np.flatnonzero(counts):
            top, x = counts[place] / len(ranks), place + left
            ax.fill([x, x, x + 0.4, x + 0.4], [0, top, top, 0], color=colour, linewidth=0)
            ax.text(x + 0.2, top, name, ha="center", va="bottom", in_layout=False)
    ax.set_xticks(range(len(_RANGES)), list(_RANGES))
    ax.set(xlabel="rank of the answer", xlim=(-0.6, 5.6))
    ax.set(ylabel="share of queries", ylim=(0, 1.12), yticks=[0, 0.5, 1])
    return "\n".join([f"Queries per model: {len(a)}", *(_verdict(a, b, m) for m in _METRICS)])


def _verdict(a: list[int], b: list[int], metric: str) -> str:
    x, y = kg.per_query(a, metric).mean(), kg.per_query(b, metric).mean()
    a_is_better = x < y if metric == "MR" else x > y
    verdict = "a draw" if abs(x - y) < 1e-12 else "A wins" if a_is_better else "B wins"
    digits = 1 if metric == "MR" else 3
    return f"{metric}: {verdict} (A {x:.{digits}f}, B {y:.{digits}f})"


def points_by_rank(points: Mapping[str, Points]) -> None:
    """A panel per metric with its points for each rank, and an answer that slips by one place."""
    explore(
        _draw_slip,
        points=points,
        rank=slider("slips from rank", 1, _LAST_RANK - 1, 1),
        panels=len(points),
        size=(7.4, 2.6),
        alt="Points by rank: a steep slope for MRR, a step for Hits@3, and a ramp for MR. Two "
        "neighbouring ranks are marked in each.",
    )


def _draw_slip(axes: Axes | tuple[Axes, ...], points: Mapping[str, Points], rank: int) -> str:
    panels = axes if isinstance(axes, tuple) else (axes,)
    places, pair = np.arange(1, _LAST_RANK + 1), np.array([rank, rank + 1])
    lines = [f"An answer slips from rank {rank} (blue) to rank {rank + 1} (orange)."]
    for ax, (metric, points_for) in zip(panels, points.items(), strict=True):
        heights = np.asarray(points_for(places), dtype=float)
        before, after = heights[pair - 1]
        ax.vlines(places, 0, heights, color="#C4C4C4", linewidth=7)
        ax.vlines(pair, 0, [before, after], color=[BLUE, ANSWER], linewidth=7)
        # A foot under each of the two shows them even where the bars have no height.
        ax.scatter(pair, [0, 0], s=49, marker="_", color=[BLUE, ANSWER], linewidth=3, zorder=3)
        unit = "penalty points" if metric == "MR" else "points"
        ax.set(title=metric, xlabel="rank", ylabel=unit)
        ax.set(xticks=[1, 3, 10, _LAST_RANK], yticks=[0, heights.max()])
        if before == after:
            lines.append(f"{metric} does not notice: the {unit} stay at {before:.3g}.")
        else:
            lines.append(f"{metric} notices: the {unit} go from {before:.3g} to {after:.3g}.")
    return "\n".join(lines)


def histogram(results: Mapping[str, kg.Ranks]) -> None:
    """The library's rank histogram of the two leading models."""
    show(
        rank_histogram(results),
        alt="ComplEx has more ranks of 1 and more beyond 100. TransE has more from 2 to 10.",
    )

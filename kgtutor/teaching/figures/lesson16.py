"""Pictures of lesson 16: language models."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

import kgtutor as kg
from kgtutor.plots import BLUE, GREEN, GREY, PINK, new_axes
from kgtutor.teaching.figures.parts import ALSO_TRUE, ANSWER, PALE, RIVAL, blank
from kgtutor.teaching.widgets import choice, explore, show, slider

Query = tuple[str | None, str, str | None]
Lists = Mapping[Query, Sequence[str]]

# The left edge of each column of cards, and their width.
_TEXTS, _ENTITIES, _PLACES, _WIDTH = 0, 3.55, 7.1, 3.1


def marking(
    answers: Lists, linked: Lists, data: kg.Dataset, tails_of: Sequence[tuple[str, str, str]]
) -> None:
    """How the texts for a fact's tail query become a rank. The learner picks among `tails_of`."""
    facts = data.labelled(data.facts).to_numpy().tolist()
    cases = {}
    for head, relation, tail in tails_of:
        query = (head, relation, None)
        true = {t for h, r, t in facts if (h, r) == (head, relation)}
        cases[f"{head}, {relation}, ?"] = (answers[query], linked[query], tail, true - {tail})
    explore(
        _draw_marking,
        cases=cases,
        entities=set(data.entities),
        query=choice("query", list(cases)),
        size=(9, 3.9),
        alt="Three columns of cards: the model's texts, the entity that each names, and the places "
        "that are left once repeats and other true answers have been taken out.",
    )


def _draw_marking(ax: Axes, cases: dict, entities: Collection[str], query: str) -> str:
    texts, guesses, answer, also_true = cases[query]
    kept = [guess for guess in dict.fromkeys(guesses) if guess not in also_true]
    colours = dict.fromkeys(also_true, ALSO_TRUE) | {answer: ANSWER}
    cards, lines = [], []
    for row, (text, guess) in enumerate(zip(texts, guesses, strict=True), 1):
        colour = colours.get(guess, RIVAL if guess in entities else "white")
        label = guess if guess in entities else "(names nothing)"
        cards += [(_TEXTS, row, text, "white"), (_ENTITIES, row, label, colour)]
        lines.append([(_TEXTS + _WIDTH, row), (_ENTITIES, row)])
        if guess in kept and guess not in guesses[: row - 1]:
            place = kept.index(guess) + 1
            cards.append((_PLACES, place, f"{place}   {label}", colour))
            lines.append([(_ENTITIES + _WIDTH, row), (_PLACES, place)])
    blank(ax, (-0.05, _PLACES + _WIDTH + 0.05), (10.6, -0.4))
    for x, heading in ((_TEXTS, "the model wrote"), (_ENTITIES, "linked"), (_PLACES, "places")):
        ax.text(x + 0.08, 0, heading, va="center", color=GREY)
    corners = np.array([(0, -0.42), (_WIDTH, -0.42), (_WIDTH, 0.42), (0, 0.42)])
    boxes, fills = [corners + card[:2] for card in cards], [card[3] for card in cards]
    ax.add_collection(PolyCollection(boxes, facecolors=fills, edgecolors=GREY, linewidths=0.6))
    ax.add_collection(LineCollection(lines, colors=GREY, linewidths=0.8))
    for x, y, label, _ in cards:
        ax.text(x + 0.08, y, label, va="center", size=9, parse_math=False)
    if answer not in kept:
        return f"The answer to ({query}), {answer}, is not in the list, so it earns 0."
    rank = kept.index(answer) + 1
    return f"The answer to ({query}), {answer}, has rank {rank}, so it earns {1 / rank:.3f}."


def markings(mrr: Mapping[str, float], ours: str) -> None:
    """A bar for each way of marking, with the lesson's own way picked out."""
    ax = new_axes(size=(7.4, 2.6))
    colours = [GREEN if name == ours else RIVAL for name in mrr]
    ax.bar_label(ax.barh(list(mrr), list(mrr.values()), color=colours), fmt="%.3f", padding=4)
    ax.set(xlabel="MRR of the same answers", xlim=(0, 1), ylim=(len(mrr) - 0.4, -0.6))
    figures = ", ".join(f"{name} {value:.3f}" for name, value in mrr.items())
    show(ax, alt=f"A bar of MRR for each way of marking: {figures}.")


def cut_lists(ranks: kg.Ranks) -> None:
    """What lists of length k would tell of a model whose every rank is known."""
    every = ranks.values()
    cuts = np.arange(1, 21)[:, None]
    explore(
        _draw_cut,
        low=np.where(every <= cuts, 1 / every, 0).mean(axis=1),
        high=(1 / np.minimum(every, cuts + 1)).mean(axis=1),
        full=(1 / every).mean(),
        k=slider("lists stop at k", 1, 20, 10),
        size=(7.4, 3),
        alt="As the lists grow, MRR@k rises and the highest possible MRR falls. The full MRR "
        "always lies in the narrowing band between them.",
    )


def _draw_cut(ax: Axes, low: np.ndarray, high: np.ndarray, full: float, k: int) -> str:
    cuts = np.arange(1, len(low) + 1)
    ax.fill_between(cuts, low, high, color=PALE)
    ax.plot(cuts, high, color=PINK, label="highest possible")
    ax.axhline(full, color="black", linestyle=":", label="full MRR")
    ax.plot(cuts, low, color=BLUE, label="MRR@k")
    ax.plot([k, k], [low[k - 1], high[k - 1]], "o-", color="black", markersize=4)
    ax.set(xlabel="k", ylabel="MRR", xticks=[1, 5, 10, 15, 20], yticks=[0.3, 0.5, 0.7])
    ax.set(xlim=(0.5, 20.5), ylim=(0.28, 0.76))
    ax.legend(loc="upper right", ncols=3, frameon=False)
    return (
        f"MRR@{k} is {low[k - 1]:.3f}, and the highest possible MRR is {high[k - 1]:.3f}. "
        f"The full MRR is {full:.3f}."
    )


def seen_and_unseen(results: Mapping[str, kg.Ranks]) -> None:
    """Two models' MRR@10 on all queries, and on those without and with an unseen entity."""
    ax = new_axes(size=(7.4, 2.8))
    unseen = np.asarray(next(iter(results.values())).unseen)
    buckets = {"all": np.ones_like(unseen), "seen": ~unseen, "unseen": unseen}
    figures = []
    for (name, ranks), shift, colour in zip(
        results.items(), (-0.19, 0.19), (GREEN, BLUE), strict=True
    ):
        mrr = [ranks.values("MRR@10")[rows].mean() for rows in buckets.values()]
        bars = ax.barh(np.arange(len(mrr)) + shift, mrr, 0.36, color=colour, label=name)
        ax.bar_label(bars, fmt="%.3f", padding=4)
        figures.append(f"{name} " + ", ".join(f"{value:.3f}" for value in mrr))
    ax.set_yticks(range(3), [f"{name}\n{rows.sum()} queries" for name, rows in buckets.items()])
    ax.set(xlabel="MRR@10", xlim=(0, 1), ylim=(2.5, -0.5))
    ax.legend(loc="upper right", frameon=False)
    show(ax, alt=f"Bars of MRR@10 on all, seen and unseen facts: {'; '.join(figures)}.")


def ceiling(before: kg.Ranks, after: kg.Ranks) -> None:
    """Hits@n of lists of ten, before and after they are reranked."""
    ax = new_axes(size=(7.4, 3))
    places = range(1, 11)
    for ranks, label, colour, marker in (
        (before, "ComplEx's short list", BLUE, "o"),
        (after, "reranked", GREEN, "s"),
    ):
        hits = [kg.hits_at(ranks, n) for n in places]
        ax.plot(places, hits, color=colour, marker=marker, label=label)
    limit = kg.hits_at(before, 10)
    ax.axhspan(limit, 1, color=RIVAL, linewidth=0)
    ax.text(5.5, (limit + 1) / 2, "answers that are not in the short list", ha="center")
    ax.set(xlabel="n", ylabel="Hits@n", xticks=places, ylim=(0, 1))
    ax.legend(loc="lower right", frameon=False)
    show(
        ax,
        alt="Two curves of Hits@n, before and after reranking. They meet at n = 10, under a grey "
        "area that neither can enter: the answers that are not in the short list.",
    )

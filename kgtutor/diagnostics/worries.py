"""The report's opening: what should worry the reader, in plain sentences, the worst first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kgtutor.diagnostics.coverage import sides_tested
from kgtutor.diagnostics.figures import Figures, ModelFigures
from kgtutor.formulas.pairing import query_text
from kgtutor.ranking.ranks import Ranks
from kgtutor.ranking.summaries import GUESSING_CAUSES, is_guessing

# A gap in MRR that would change how a result is read.
_NOTABLE = 0.01
_WIDE_INTERVAL = 0.05
_NEARLY_MATCHED = 0.75
_LOPSIDED = 1.5
# Weights for where the ranks cannot show how much is at stake.
_GRAVE, _UNKNOWN, _SLIGHT = 1.0, 0.1, 0.02

_METRICS, _TIES = "06_reading_metrics_together", "07_ties"
_PROTOCOL, _LEAKAGE = "08_filtering_and_candidates", "09_data_leakage"
_LUCK, _BUCKETS = "11_small_test_sets", "12_bucketed_evaluation"
_LISTS = "16_language_models"


@dataclass(frozen=True)
class Worry:
    """`weight` orders the worries: roughly the share of the MRR that this one puts in doubt."""

    text: str
    lesson: str
    weight: float

    @property
    def title(self) -> str:
        return f"Lesson {self.lesson[:2]}: {self.lesson[3:].replace('_', ' ')}"


def find_worries(figures: Figures) -> list[Worry]:
    checks = (
        _about_coverage,
        _about_unanswered,
        _about_leaks,
        _about_protocol,
        _about_ties,
        _about_worth,
        _about_metrics,
        _about_luck,
        _about_sides,
        _about_relations,
    )
    worries = [worry for check in checks for worry in check(figures)]
    return sorted(worries, key=lambda worry: -worry.weight)


def _about_coverage(figures: Figures) -> Iterator[Worry]:
    alike: dict[tuple[str, float], list[str]] = {}
    for name, own in figures.coverage.items():
        present = own.expected - own.missing
        if own.missing > len(own.strays):  # Otherwise the strays are those queries, misspelt.
            text = (
                f"{own.missing:,} {own.split} queries are missing, of {own.expected:,}. If they "
                "were the hard ones, every figure is too high"
            )
            alike.setdefault((text, own.missing / max(present, 1)), []).append(name)
        if own.strays:
            text = (
                f"{len(own.strays):,} queries are not in the {own.split} split, such as "
                f"{own.strays[0]}"
            )
            alike.setdefault((text, len(own.strays) / own.expected), []).append(name)
    for (text, weight), names in alike.items():
        yield Worry(f"{_listed(names)}: {text}.", _PROTOCOL, weight)
    if figures.coverage and figures.baseline is None:
        text = "There is no baseline, because the ranks do not say which queries they answer."
        yield Worry(text, _METRICS, _UNKNOWN)


def _about_unanswered(figures: Figures) -> Iterator[Worry]:
    for name, model in figures.models.items():
        if model.ranks.guesses is None:
            continue
        total, answered = len(model.ranks), int(np.count_nonzero(model.ranks.guesses[:, 0]))
        if total - answered > _NOTABLE * total:
            yield Worry(
                f"{name} has no guesses for {total - answered:,} of {total:,} queries, which count "
                "0. Check that the predictions are for this split, and for both sides.",
                _LISTS,
                (total - answered) / max(answered, 1),
            )


def _about_leaks(figures: Figures) -> Iterator[Worry]:
    if figures.audit is None:
        yield Worry("Leakage was not checked, because the graph was not given.", _LEAKAGE, _UNKNOWN)
        return
    for leak in figures.audit.leaks:
        yield Worry(
            f"The split leaks. {leak.title} touch {leak.test_share:.1%} of the test facts and "
            f"{leak.valid_facts:,} validation facts.",
            "10_time_leakage" if leak.kind == "future" else _LEAKAGE,
            leak.test_share,
        )
    tables = [m.buckets["leak kind"] for m in figures.models.values() if "leak kind" in m.buckets]
    clean = [table.loc["clean", "MRR"] for table in tables if "clean" in table.index]
    rest = f" On the clean queries MRR is {_span(clean, '.3f')}." if clean else ""
    for cause, kinds in (
        ("Leaked queries", ["copy", "inverse", "duplicate", "future"]),
        ("Symmetric relations, with the mirror image in training,", ["symmetric"]),
    ):
        rows = [table[table.index.isin(kinds)] for table in tables]
        asked = np.array([own["share of queries"].sum() for own in rows])
        earned = np.array([own["share of MRR"].sum() for own in rows])
        # Symmetry is no mistake, so it matters only where it earns more than its share.
        excess = earned - asked if kinds == ["symmetric"] else earned
        if excess.max(initial=0) > 0.05:
            shares = (
                f"{_span(asked, '.0%')} of the queries but earn {_span(earned, '.0%')} of the MRR"
            )
            yield Worry(f"{cause} make up {shares}.{rest}", _LEAKAGE, earned.max())


def _about_protocol(figures: Figures) -> Iterator[Worry]:
    if short := [name for name, model in figures.models.items() if model.ranks.depth < np.inf]:
        yield Worry(
            f"The lists of {_listed(short)} stop at {figures.depth}. So that all models compare, "
            f"every MRR in this report is MRR@{figures.depth}, and MR is left out.",
            _LISTS,
            _UNKNOWN,
        )
    if figures.refusal:
        yield Worry(f"The models were not compared. {figures.refusal}", _PROTOCOL, _GRAVE)
    unequal = "The models were not all asked the same queries."
    size = len(figures.models[figures.leader].ranks)
    if figures.is_narrowed:
        text = f"{unequal} Every figure here is on the {size:,} that they share."
        yield Worry(text, _PROTOCOL, _GRAVE)
    left_out = figures.lineup.left_out if figures.lineup else pd.DataFrame()
    if len(left_out) and not figures.coverage:  # Given the graph, each model's gaps are named.
        count = len(left_out.drop(columns="model").drop_duplicates())
        example = query_text(left_out.iloc[0])
        text = f"{unequal} The paired comparison leaves out {count:,}, such as {example}."
        yield Worry(text, _PROTOCOL, count / size)
    affected: dict[str, list[str]] = {}
    for name, model in figures.models.items():
        for problem in _departures(model.ranks):
            affected.setdefault(problem, []).append(name)
        if name not in short and (misses := np.isinf(model.per_query)).any():
            text = f"{name} has no correct answer for {misses.sum():,} queries."
            yield Worry(text, "04_plural_words", _SLIGHT)
    for problem, names in affected.items():
        yield Worry(f"{_listed(names)}: {problem}.", _PROTOCOL, _GRAVE)


def _departures(ranks: Ranks) -> Iterator[str]:
    protocol = ranks.protocol
    if protocol.negatives:
        yield "ranked against sampled negatives only, which inflates every metric"
    if protocol.filter in ("none", "train"):
        yield "filtered with less than all known facts, so true answers can count as errors"
    if protocol.filter == "static":
        yield "filtered without regard to time, which removes real rivals"
    if sides_tested(ranks) != "both":
        yield "tested on one side only, which can be much the easier"
    if protocol.split in ("train", "valid"):
        yield "measured on the training or validation split, not on fresh facts"
    if protocol.split == "custom":
        yield "measured on a choice of facts that are not all in the test split"


def _about_ties(figures: Figures) -> Iterator[Worry]:
    for name, model in figures.models.items():
        worst, best = (model.by_tie_rule.get(rule, 0) for rule in ("pessimistic", "optimistic"))
        if best - worst > _NOTABLE:
            span = f"{worst:.3f} (pessimistic) to {best:.3f} (optimistic)"
            text = f"The tie rule matters for {name}: its MRR runs from {span}."
            yield Worry(text, _TIES, (best - worst) / best)
    if names := [name for name, model in figures.models.items() if not model.by_tie_rule]:
        yield Worry(
            f"The ranks of {_listed(names)} are bare numbers: they do not say how ties were "
            "broken or which candidates were filtered, and either can inflate them.",
            _TIES,
            _UNKNOWN,
        )


def _about_worth(figures: Figures) -> Iterator[Worry]:
    baseline = figures.baseline
    guessing, weak, close = [], [], {}
    for name, model in figures.models.items():
        rival = baseline
        if baseline is not None and model.ranks.protocol.conflicts(baseline.ranks.protocol):
            rival = None
        # Bare ranks do not know their candidates, but the baseline has met the same ones.
        chance = (rival or model).overall[["chance"]]
        if is_guessing(model.overall.fillna(chance)):
            guessing.append(name)
        elif rival is not None and model.overall.loc["MRR", "low"] <= rival.mrr:
            weak.append(name)
        elif rival is not None and rival.mrr > _NEARLY_MATCHED * model.mrr:
            close[f"{name} ({model.mrr:.3f})"] = rival.mrr / model.mrr
    if guessing:
        text = f"{_listed(guessing)}: no better than guessing. {GUESSING_CAUSES}"
        yield Worry(text, _METRICS, _GRAVE)
    if baseline is None:
        return
    counting = (
        f"counting how often each answer occurs in training, which gets MRR {baseline.mrr:.3f}"
    )
    if weak:
        yield Worry(f"{_listed(weak)}: not clearly better than {counting}.", _METRICS, _GRAVE)
    if close:
        text = f"{_listed(list(close))}: nearly matched by {counting}."
        yield Worry(text, _METRICS, max(close.values()))


def _about_metrics(figures: Figures) -> Iterator[Worry]:
    values = pd.DataFrame({name: m.overall["value"] for name, m in figures.models.items()})
    mr, mrr = (row for _, row in values.reindex(["MR", "MRR"]).iterrows())
    if not figures.refusal and mr.notna().all() and mr.min() < mr[mrr.idxmax()]:
        steady = mr.idxmin()
        yield Worry(
            f"The metrics disagree: {steady} has the best MR ({mr[steady]:,.1f}) but "
            f"{'the worst' if steady == mrr.idxmin() else 'a lower'} MRR ({mrr[steady]:.3f}, "
            f"against {mrr.max():.3f} for {mrr.idxmax()}).",
            _METRICS,
            _SLIGHT,
        )


def _about_luck(figures: Figures) -> Iterator[Worry]:
    if rivals := [name for name, gap in figures.gaps.iterrows() if not gap["clear"]]:
        lead = f"its lead over {_listed(rivals)} could be chance"
        yield Worry(f"{figures.leader} has the highest MRR, but {lead}.", _LUCK, _UNKNOWN)
    ends = {name: m.overall.loc["MRR", ["low", "high"]] for name, m in figures.models.items()}
    name = max(ends, key=lambda name: np.ptp(ends[name]))
    if (width := np.ptp(ends[name])) > _WIDE_INTERVAL:
        model, span = figures.models[name], _span(ends[name], ".3f")
        text = (
            f"With {len(model.ranks):,} queries, the MRR of {name} could be anywhere from {span}."
        )
        yield Worry(text, _LUCK, _share_of_mrr(width / 2, model))


def _about_sides(figures: Figures) -> Iterator[Worry]:
    model = figures.models[figures.leader]
    if len(sides := model.buckets.get("side", pd.DataFrame())) != 2:
        return
    (hard, low), (easy, high) = sides.sort_values("MRR").iterrows()
    if high["MRR"] > _LOPSIDED * low["MRR"] and high["MRR low"] > low["MRR high"]:
        yield Worry(
            f"The sides differ: {figures.leader} gets MRR {high['MRR']:.3f} when asked for the "
            f"{easy}, and {low['MRR']:.3f} when asked for the {hard}.",
            _BUCKETS,
            _share_of_mrr(model.mrr - low["MRR"], model),
        )


def _about_relations(figures: Figures) -> Iterator[Worry]:
    model = figures.models[figures.leader]
    if (relations := model.buckets.get("relation")) is None:
        return
    weak = relations[relations["MRR high"] < model.mrr / 2]["queries"]
    if (share := weak.sum() / len(model.ranks)) > 0.1:
        yield Worry(
            f"The mean hides weak spots: on {len(weak):,} of {len(relations):,} relations, with "
            f"{share:.0%} of the queries, {figures.leader} gets less than half its overall MRR. "
            f"The largest is {weak.idxmax()}.",
            _BUCKETS,
            share / 2,
        )


def _share_of_mrr(gap: float, model: ModelFigures) -> float:
    return gap / max(gap, model.mrr)


def _span(values: Iterable[float], form: str) -> str:
    low, high = (format(end(values), form) for end in (min, max))
    return low if low == high else f"{low} to {high}"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

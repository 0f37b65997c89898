"""Exercises of lesson 14: your own results."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import kgtutor as kg
from kgtutor.graphs.queries import Model
from kgtutor.teaching.answers import plain, same
from kgtutor.teaching.exercise import question, task

_FLAWS = set("ADFGH")
# Every wrong list gets the same reply. One that depended on the list could be walked to the answer.
_HOW_TO_REVIEW = (
    "Put three questions to every sentence, whether you listed it or not. Does it let the model "
    "see a test fact, in any form? Does it change which queries are marked, or which wrong "
    "candidates the answer must beat? Would it reward a model that knows nothing? A flaw gets at "
    "least one yes. This reply is the same for every wrong list."
)


def _judge_flaws(given: Any) -> str | None:
    given = given.replace(",", "").replace(" ", "") if isinstance(given, str) else plain(given)
    is_listed = isinstance(given, str | list | set | frozenset)
    letters = {str(letter).strip().upper() for letter in given} if is_listed else set()
    if not is_listed or not letters <= set("ABCDEFGHI"):
        return 'Give a list of letters from A to I, such as ["B", "C"].'
    return None if letters == _FLAWS else _HOW_TO_REVIEW


flaws = question(
    "flaws",
    sorted(_FLAWS),
    judge=_judge_flaws,
    hints=[
        "Sort the sentences first: which are about the data, which about training, and which "
        "about marking? The same step can be sound in one place and a flaw in another.",
        "Read the key points of lessons 07, 08 and 09, and hold each sentence against them.",
    ],
    why="A leaks test facts into training, backwards. D skips the head queries, F most of the "
    "rivals and H the hardest facts. G lets the answer win every tie. The rest is sound: sampling "
    "in training (B) leaves the test as it is, C is the job of the validation facts, the filter "
    "(E) uses test facts only for marking, and I is the definition of MRR.",
    mistakes=[(list(wrong), _HOW_TO_REVIEW) for wrong in ("ABDFGH", "ADEFGH", "DFGH")],
)

fair_mark = question(
    "fair_mark",
    5 / 12,
    tolerance=0.007,
    hints=[
        "Cross out the other true answers first. Which places can Catalan then take?",
        "Italian is ahead, and Catalan draws with French for places 2 and 3. Average what those "
        "two places earn.",
    ],
    why="Without Spanish and Basque, Catalan is second or third with equal chance: "
    "(1/2 + 1/3) / 2 = 5/12, or about 0.417.",
    mistakes=[
        (1 / 2, "That lets Catalan win its tie, as the paper does."),
        (1 / 3, "That is third place. After filtering, Catalan is as likely to come second."),
        (1 / 2.5, "That is 1 over the average rank. Average the reciprocal ranks instead."),
        (2.5, "That is the rank. The question asks for the reciprocal rank."),
        (13 / 36, "Basque is true as well, so it is set aside even though it only ties."),
        (47 / 180, "That is the raw figure. Set the other true answers aside first."),
    ],
)


class _CoarseModel:
    """Scores with many ties, so that each of the paper's flaws changes the result."""

    def __init__(self, data: kg.Dataset) -> None:
        self.frequency = data.frequency

    def __call__(self, queries: kg.Queries) -> np.ndarray:
        return np.tile(self.frequency // 10, (len(queries), 1))

    def __repr__(self) -> str:
        return "a_coarse_model"


def _models() -> Iterator[tuple[_CoarseModel, kg.Dataset]]:
    data = kg.load_dataset("geo")
    yield _CoarseModel(data), data


def _row_with(
    *, ties: Any = "expected", drop_unseen: bool = False, **options: Any
) -> Callable[..., list[float]]:
    def row(model: Any, data: kg.Dataset) -> list[float]:
        both = [kg.evaluate(m, data, **options) for m in (model, kg.models.Frequency(data))]
        own, baseline = (r[~np.asarray(r.unseen)] if drop_unseen else r for r in both)
        figures = own.summary(ties=ties).loc["MRR", ["value", "low", "high"]]
        return [*figures, kg.mean_reciprocal_rank(baseline, ties=ties)]

    return row


@task(
    cases=_models,
    may_use_library=True,
    hints=[
        "Each of the paper's choices overrode a default. What is left if you delete them all?",
        "Call kg.evaluate twice: on the model, and on kg.models.Frequency(data). The row "
        'ranks.summary().loc["MRR"] has the entries "value", "low" and "high".',
    ],
    why="The honest code is shorter than the paper's. But no evaluation code can mend a leak, "
    "which needed new training, or bring back digits that the model has rounded away.",
    mistakes=[
        (_row_with(ties="optimistic"), "The answer still wins every tie."),
        (_row_with(ties="average"), 'Use the default rule, "expected", which is a fair draw.'),
        (_row_with(sides="tail"), "The head queries are still missing."),
        (_row_with(negatives=50), "The answer still meets only 50 rivals."),
        (_row_with(drop_unseen=True), "The facts with an unseen entity are still left out."),
        (_row_with(filter="none"), "The paper's filter was sound: keep it."),
    ],
)
def honest_row(model: Model, data: kg.Dataset) -> list[float]:
    """Return the MRR, the ends of its 95% interval, and the frequency baseline's MRR."""
    row = kg.evaluate(model, data).summary().loc["MRR"]
    baseline = kg.evaluate(kg.models.Frequency(data), data)
    return [row["value"], row["low"], row["high"], kg.mean_reciprocal_rank(baseline)]


_CAUSES = ["easy queries", "leak", "luck", "no filter", "sampling", "ties"]
_SUSPECTS = ["sampling", "luck", "ties", "easy queries"]
_HOW_TO_DIAGNOSE = (
    "Work from cause to symptom. For each of the six causes, write down what it does: does it "
    "make ranks better or worse, on which queries, and would it do the same on another test set? "
    "Then keep a cause only if it explains every detail of its case. This reply is the same for "
    "every wrong list."
)


def _judge_suspects(given: Any) -> str | None:
    given = plain(given)
    is_four = isinstance(given, list) and len(given) == len(_SUSPECTS)
    if not is_four or not all(any(same(own, cause) for cause in _CAUSES) for own in given):
        return f"Give a list of four causes, one for each case, from: {', '.join(_CAUSES)}."
    return None if same(given, _SUSPECTS) else _HOW_TO_DIAGNOSE


suspects = question(
    "suspects",
    _SUSPECTS,
    judge=_judge_suspects,
    hints=[
        "1: how bad can a rank be? 2: how wide is an interval on so few facts? 3: what did the "
        "model do to its scores? 4: which queries does the mean hide?",
        "The four are explained in lessons 08, 11, 07 and 12, in that order.",
    ],
    why="1: with 100 negatives no rank can pass 101. 2: on 150 facts, a gain of 0.01 is well "
    "within chance. 3: rounding adds no knowledge, only ties. 4: a mean can rise while the hard "
    "bucket stands still.",
    mistakes=[
        (["leak", "luck", "ties", "easy queries"], _HOW_TO_DIAGNOSE),
        (["sampling", "luck", "sampling", "easy queries"], _HOW_TO_DIAGNOSE),
        (["sampling", "luck", "ties", "luck"], _HOW_TO_DIAGNOSE),
    ],
)

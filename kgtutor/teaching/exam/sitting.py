"""Sitting the exam for practice: showing each paper, and marking a review of it."""

import textwrap
from collections.abc import Collection
from difflib import ndiff
from hashlib import sha256
from numbers import Real
from typing import Any

from kgtutor.teaching import record
from kgtutor.teaching.answers import plain
from kgtutor.teaching.attempts import blank_in
from kgtutor.teaching.exam.papers import FLAWS, TOLERANCE, Paper, exam_papers

_FIRST_HINT = (
    "Run the paper's code, and then give its model to `kg.evaluate`. If the figures differ, find "
    "out why. If they agree, that clears only the function `mrr`: go on to the data and the "
    "procedure."
)
_NO_SYMPTOM = "Go down the checklist of lesson 14, and test each point. A paper may pass them all."


def as_markdown(paper: Paper, number: int, source: str) -> str:
    baseline, ours = paper.claimed
    table = f"| Model | MRR |\n|:--|--:|\n| baseline | {baseline:.3f} |\n| ours | **{ours:.3f}** |"
    return (
        f"**Paper {number}.** {paper.abstract}\n\n{table}\n\n```python\n{paper.code(source)}\n```"
    )


class Exam:
    """Three papers, which depend on `name` alone. Another name gives another exam."""

    def __init__(self, name: str) -> None:
        if not isinstance(name, str) or not name.strip():
            raise ValueError('An exam needs a name in quotation marks, such as Exam("Kim 1").')
        name = " ".join(name.casefold().split())
        papers = exam_papers(name)
        self.paper_1, self.paper_2, self.paper_3 = (
            Sitting(paper, number, name) for number, paper in enumerate(papers, 1)
        )

    def __repr__(self) -> str:
        return "Three papers are ready: exam.paper_1, exam.paper_2 and exam.paper_3."


class Sitting:
    """One paper. It shows itself, and has `data`, `code`, `check`, `hint` and `solution`."""

    def __init__(self, paper: Paper, number: int, name: str) -> None:
        self.data, self._paper, self._number = paper.design.data, paper, number
        self._self = f"exam.paper_{number}"
        self.code = paper.code(f"{self._self}.data")
        self._item, self._exam = f"lesson15/paper_{number}", sha256(name.encode()).hexdigest()[:12]
        self._left = paper.flaws
        # A yes or no could be found by trying both, so the first one beside a right figure stands.
        earlier = [e for e in record.read(record.own_course())[0] if e.item == self._item]
        own = [event for event in earlier if event.choice == self._exam]
        self._is_handed_in = bool(own)
        self._has_passed = any(event.kind == "check" and event.right for event in own)
        self._is_lost = any(event.kind in ("verdict", "solution") for event in own)

    @property
    def _can_pass(self) -> bool:
        """Being told the answer ends the chance to pass, but takes no earlier pass away."""
        return self._has_passed or not self._is_lost

    def check(self, review: Any) -> None:
        """Mark [the honest MRR, whether the claim survives]."""
        try:
            blank = blank_in(review)
        except NotImplementedError:
            print(f"paper_{self._number}: not attempted yet. For a hint, run {self._self}.hint()")
            return
        review = [plain(part) for part in review] if isinstance(review, list | tuple) else []
        is_pair = len(review) == 2 and isinstance(review[0], Real) and isinstance(review[1], bool)
        if blank or not is_pair:
            _say("✗ Not yet. Hand in a number and True or False, as in [0.123, False].")
            return
        self._is_handed_in = True
        is_right, message = self._marked(*review)
        passes = is_right and self._can_pass
        self._has_passed = self._has_passed or passes
        record.note("check", self._item, passes, self._exam, f"{self._exam} {review}")
        _say(message)

    def _marked(self, figure: float, survives: bool) -> tuple[bool, str]:
        paper, walk = self._paper, f"For the walk-through, run {self._self}.solution()"
        if not abs(figure - paper.honest) <= TOLERANCE:
            matches = [left for left, own in paper.partial if abs(figure - own) <= TOLERANCE]
            problem = (
                "That is not the honest figure. Check your own steps against the exam's rules."
            )
            if matches:
                self._left = min(matches, key=len)
                problem = "That figure can be had from this paper, but a flaw remains in it."
            return False, f"✗ Not yet. {problem}\nFor a hint, run {self._self}.hint(2)"
        if survives != paper.survives:
            self._is_lost = True
            record.note("verdict", self._item, False, self._exam)
            return False, (
                "✗ Your figure is right, but your verdict is not, and a verdict counts only once. "
                f"To try again, sit an exam under another name.\n{walk}"
            )
        if not self._can_pass:
            return (
                True,
                "That is right, but you had been told. To pass, sit an exam under another name.",
            )
        return True, f"✓ Correct: both the figure and the verdict.\n{walk}"

    def hint(self, number: int = 1) -> None:
        """The first hint is a method. Later ones are symptoms of your last figure's flaws."""
        record.note("hint", self._item)
        hints = hints_for(self._left)
        _say(f"Hint {number}: {hints[min(max(number, 1), len(hints)) - 1]}")
        print(f"Still stuck? Run {self._self}.hint({number + 1})")

    def solution(self) -> None:
        """The walk-through. It opens once you have handed in a review."""
        if not self._is_handed_in:
            _say(f"Hand in a review first, with {self._self}.check([figure, verdict]).")
            return
        self._is_lost = True
        record.note("solution", self._item, None, self._exam)
        _say(walk_through(self._paper))
        print(repairs(self._paper))

    def __repr__(self) -> str:
        return self._repr_markdown_()

    def _repr_markdown_(self) -> str:
        return as_markdown(self._paper, self._number, f"{self._self}.data")


def hints_for(flaws: Collection[str]) -> list[str]:
    symptoms = [FLAWS[flaw]["symptom"] for flaw in FLAWS if flaw in flaws]
    return [_FIRST_HINT, *symptoms, _NO_SYMPTOM]


def repairs(paper: Paper) -> str:
    """The lines of the paper's code that must go (-), and those that take their place (+)."""
    flawed, repaired = paper.code("data"), paper.code("data", repaired=True)
    changes = ndiff(flawed.splitlines(), repaired.splitlines())
    return "\n".join(line for line in changes if line[0] in "+-")


def walk_through(paper: Paper) -> str:
    lines = [
        f"The paper claims MRR {paper.claimed[1]:.3f}. The honest figure is {paper.honest:.3f}."
    ]
    alone = dict(reversed(paper.partial))
    for flaw in filter(paper.flaws.__contains__, FLAWS):
        figure = alone.get(frozenset([flaw]))
        worth = "" if figure is None else f" With this flaw alone, the figure is {figure:.3f}."
        lines.append(f"- {FLAWS[flaw]['story']}{worth}")
    if not paper.flaws:
        lines.append("The paper is sound.")
    if paper.design.is_augmented and "inverse" not in paper.flaws:
        lines.append("Harmless: the inverse relations in training give no test fact away.")
    if paper.design.is_clipped and paper.design.graph != "flights":
        lines.append("Harmless under a fair tie rule: the short list, which is part of the model.")
    if "rng.permutation(rivals)\n" in paper.code("data"):
        lines.append("Harmless: shuffling the rivals, since all of them are kept.")
    row = paper.comparison
    p = "p < 0.001" if row["p"] < 0.001 else f"p = {row['p']:.3f}"
    verdict = "survives" if paper.survives else "does not survive"
    leader = "model" if row["difference"] > 0 else "baseline"
    lines.append(
        f"The baseline honestly gets {row['b']:.3f}. The {leader} leads, with {p} for the "
        f"difference, so the claim {verdict}."
    )
    return "\n".join(lines)


def _say(message: str) -> None:
    print(*(textwrap.fill(line, 96) for line in message.splitlines()), sep="\n")

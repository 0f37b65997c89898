"""Exercises that check an answer, name the misconception behind a wrong one, and give hints."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kgtutor.teaching import record
from kgtutor.teaching.answers import Mistake, fault_in, same, shown
from kgtutor.teaching.attempts import AttemptError, Stopped, attempt, blank_in, call_text, watching


@dataclass(frozen=True, eq=False, repr=False)
class Exercise:
    """`judge` returns what is wrong with an answer, or None. `source` is the worked solution."""

    module: str
    name: str
    answer: Any
    source: str
    judge: Callable[[Any], str | None]
    hints: Sequence[str]
    why: str
    mistakes: Sequence[Mistake]

    def __post_init__(self) -> None:
        if isinstance(self.hints, str) or not self.hints:
            raise ValueError(f"The hints of {self.name} must be a list of one or more texts.")

    def check(self, answer: Any) -> None:
        """Say whether `answer` is right, and if not, where it goes wrong."""
        print(self._recorded_verdict(answer)[1])

    def grade(self, answer: Any) -> None:
        """Like `check`, but raise unless the answer is right, as automatic grading needs."""
        right, message = self._recorded_verdict(answer)
        if not right:
            raise AssertionError(message)
        print(message)

    def verdict(self, answer: Any) -> tuple[bool | None, str]:
        """Whether `answer` is right (None if it was not attempted), and what to say."""
        stuck = f"For a hint, run ex.{self.name}.hint()"
        try:
            blank = blank_in(answer)
            problem = f"In your answer, {blank}" if blank else self.judge(answer)
        except NotImplementedError:
            return None, f"{self.name}: not attempted yet. {stuck}"
        if problem is None:
            return True, _wrapped(f"✓ Correct. {self.why}")
        return False, _wrapped(f"✗ Not yet. {problem}\n{stuck}")

    def hint(self, number: int = 1) -> None:
        """Show the first hint, or a later one."""
        self._note("hint")
        number = min(max(number, 1), len(self.hints))
        after = f"hint({number + 1})" if number < len(self.hints) else "solution()"
        print(_wrapped(f"Hint {number} of {len(self.hints)}: {self.hints[number - 1]}"))
        print(f"Still stuck? Run ex.{self.name}.{after}")

    def solution(self) -> None:
        """Show one right answer, and why it is right."""
        self._note("solution")
        print(f"{self.source}\n\n{_wrapped(self.why)}")

    def __repr__(self) -> str:
        return f"Exercise {self.name}: call .check(your answer), .hint() or .solution()"

    def _recorded_verdict(self, answer: Any) -> tuple[bool | None, str]:
        right, message = self.verdict(answer)
        if right is not None:
            code = answer.__code__.co_code if inspect.isfunction(answer) else shown(answer)
            self._note("check", right, f"{code!r} {message}")
        return right, message

    def _note(self, kind: str, right: bool | None = None, answer: str | None = None) -> None:
        record.note(kind, f"{self.module.rpartition('.')[2]}/{self.name}", right, answer=answer)


def question(
    name: str,
    answer: Any,
    *,
    hints: Sequence[str],
    why: str,
    mistakes: Sequence[Mistake] = (),
    tolerance: float = 1e-9,
    judge: Callable[[Any], str | None] | None = None,
    working: str | None = None,
) -> Exercise:
    """An exercise whose answer is a value. If many values are right, give a `judge`.

    `working` is code that finds the answer from the lesson's variables, and assigns it to `name`.
    """
    module = sys._getframe(1).f_globals["__name__"]
    source = textwrap.dedent(working).strip() if working else f"{name} = {_literal(answer)}"
    judge = judge or (lambda given: fault_in(given, answer, mistakes, tolerance))
    return Exercise(module, name, answer, source, judge, hints, why, mistakes)


def task(
    *,
    hints: Sequence[str],
    why: str,
    cases: Callable[[], Iterable[tuple[Any, ...]]] = tuple,
    mistakes: Sequence[Mistake] = (),
    judge: Callable[[Any], str | None] | None = None,
    may_use_library: bool = False,
) -> Callable[[Callable[..., Any]], Exercise]:
    """Turn a worked solution into an exercise whose answer is a function.

    The answer must agree with the solution on the arguments that `cases` yields; the smallest
    failing ones are shown. If many results are right, give a `judge` that uses `attempt`.
    """

    def decorate(solution: Callable[..., Any]) -> Exercise:
        def compare(function: Any) -> str | None:
            ordered = sorted(cases(), key=lambda case: len(repr(case)))
            for case in ordered:
                try:
                    if same(got := attempt(function, *case), wanted := attempt(solution, *case)):
                        continue
                    outcome = f"should give {shown(wanted)}, but gave {shown(got)}."
                    problem = f"{call_text(solution, case)}\n{outcome}"
                except AttemptError as error:
                    problem = str(error)
                return problem + _recognise(function, mistakes, ordered)
            return None

        def checked(function: Any) -> str | None:
            if not callable(function):
                return f"Pass the function itself, {solution.__name__}, without calling it."
            try:
                with watching(function, may_use_library):
                    return (judge or compare)(function)
            except (AttemptError, Stopped) as error:
                return str(error)

        names, source = (solution.__module__, solution.__name__), _without_decorator(solution)
        return Exercise(*names, solution, source, checked, hints, why, mistakes)

    return decorate


def _recognise(function: Any, mistakes: Sequence[Mistake], cases: list[tuple[Any, ...]]) -> str:
    """The advice for the known mistake that behaves like `function` on every case, if any."""

    def outcome(candidate: Any, case: tuple[Any, ...]) -> Any:
        try:
            result = attempt(candidate, *case)
        except (AttemptError, NotImplementedError):
            return "undefined"
        # A division by zero crashes plain Python, but gives inf or NaN in NumPy.
        return "undefined" if isinstance(result, float) and not np.isfinite(result) else result

    theirs = [outcome(function, case) for case in cases]
    if same(theirs, ["undefined"] * len(cases)):
        return ""  # It never works, which says nothing about the idea behind it.
    for wrong, advice in mistakes:
        if same(theirs, [outcome(wrong, case) for case in cases]):
            return f"\n{advice}"
    return ""


def _literal(value: Any) -> str:
    """Like `repr`, but plain Python, and the same on every run, which a set's order is not."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, set) and value:
        return "{" + ", ".join(sorted(map(repr, value))) + "}"
    return repr(value)


def _without_decorator(function: Callable[..., Any]) -> str:
    source = textwrap.dedent(inspect.getsource(function))
    return "\n".join(source.splitlines()[ast.parse(source).body[0].lineno - 1 :])


def _wrapped(message: str) -> str:
    return "\n".join(textwrap.fill(line, 96) for line in message.splitlines())

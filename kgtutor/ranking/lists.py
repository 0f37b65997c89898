"""Ranks and average precision of ranked lists, such as a search engine's results."""

from collections.abc import Iterable, Iterator, Mapping, Set
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from kgtutor.ranking.ranks import Ranks


def rank_lists(lists: Any, correct: Any) -> Ranks:
    """The place of the first correct guess in each list, or infinity if there is none.

    `correct[i]` is one answer, or a set (or list) of them. A string or tuple is one answer.
    Two dicts or Series are paired by their keys, and anything else by position.
    """
    better = [
        next((ahead for ahead, guess in enumerate(guesses) if guess in answers), np.inf)
        for guesses, answers in _paired(lists, correct)
    ]
    return Ranks(np.array(better, dtype=float), tied=np.zeros(len(better), dtype=np.int64))


def average_precision(lists: Any, correct: Any) -> np.ndarray:
    """Per list, the precision at each correct guess, averaged over *all* correct answers."""
    values = []
    for guesses, answers in _paired(lists, correct):
        found: set[Any] = set()
        total = 0.0
        for place, guess in enumerate(guesses, 1):
            if guess in answers and guess not in found:  # Repeating a right guess earns nothing.
                found.add(guess)
                total += len(found) / place
        values.append(total / len(answers) if answers else 0.0)
    return np.array(values)


def mean_average_precision(lists: Any, correct: Any) -> float:
    """MAP: unlike MRR, it rewards finding every correct answer, not only the first."""
    return float(average_precision(lists, correct).mean())


def _paired(lists: Any, correct: Any) -> Iterator[tuple[list[Any], Set[Any]]]:
    if all(isinstance(given, Mapping | pd.Series) for given in (lists, correct)):
        ours, theirs = list(lists.keys()), list(correct.keys())
        if ours != theirs and (set(ours) != set(theirs) or len(set(ours)) < len(ours)):
            raise ValueError(
                "lists and correct must have the same keys, each once, to be paired by them. "
                "To pair two Series by position, pass list(lists) and list(correct)."
            )
        if ours != theirs:
            correct = {key: correct[key] for key in ours}
        lists, correct = ([value for _, value in given.items()] for given in (lists, correct))
    for name, given in (("lists", lists), ("correct", correct)):
        _require_order(given, name, "a list with one entry per query")
    lists, correct = list(lists), list(correct)
    if len(lists) != len(correct) or len(lists) == 0:
        raise ValueError(
            f"lists has {len(lists)} entries and correct has {len(correct)}, "
            "but both need one per query, and neither may be empty."
        )
    for index, (guesses, answers) in enumerate(zip(lists, correct, strict=True)):
        _require_order(guesses, f"lists[{index}]", "a list of guesses, the best first")
        if isinstance(answers, Mapping):
            raise ValueError(f"correct[{index}] is a dict, but must be an answer or a set of them.")
        guesses, answers = list(_plain(guesses)), _plain(answers)
        if not isinstance(answers, Set):
            answers = set(answers) if isinstance(answers, list) else {answers}
        kinds = _kinds(guesses), _kinds(answers)
        if all(kinds) and kinds[0].isdisjoint(kinds[1]):
            raise ValueError(
                f"lists[{index}] has guesses such as {guesses[0]!r}, which can never equal an "
                f"answer such as {next(iter(answers))!r}. Give both as the same type: of (label, "
                "score) pairs only the labels, and for several correct answers, give a set."
            )
        yield guesses, answers


def _kinds(values: Iterable[Any]) -> set[Any]:
    """The types among `values`, where those that can equal one another count as one."""
    families = {str: "text", Number: "number", tuple: "tuple"}
    return {
        next((name for family, name in families.items() if issubclass(kind, family)), kind)
        for kind in set(map(type, values)) - {type(None)}
    }


def _plain(values: Any) -> Any:
    """Arrays and tensors as Python values: a tensor's elements do not hash by value."""
    if isinstance(values, list) and values and hasattr(values[0], "tolist"):
        return [_plain(value) for value in values]
    return values.tolist() if hasattr(values, "tolist") else values


def _require_order(given: Any, name: str, wanted: str) -> None:
    if isinstance(given, str | bytes | Set | Mapping) or not isinstance(given, Iterable):
        raise ValueError(f"{name} is a {type(given).__name__}, but must be {wanted}.")

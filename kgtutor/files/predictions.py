"""Files of top guesses: JSON Lines, and the ranking file of AnyBURL and PyClause."""

import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from kgtutor.files.sources import File, local_file

_STARTS_AS_PREDICTIONS = re.compile(r'\s*(\{\s*"|.*\n\s*Heads:)')
_FORM = '{"head": "Spain", "relation": "speaks", "tail": null, "guesses": ["Spanish", "Basque"]}'
_SEQUENCE = list | tuple | np.ndarray

Lines = Iterator[tuple[int, str]]


def holds_predictions(file: File, encoding: str | None) -> bool:
    return bool(_STARTS_AS_PREDICTIONS.match(file.start(encoding)))


class Predictions(Mapping[Any, Any]):
    """A read-only dict of each query's guesses, which are kept as JSON until they are asked for.

    Millions of separate labels would fill the memory, and slow every step that reaches for one.
    """

    def __init__(self, packed: dict[Any, str]) -> None:
        self._packed = packed

    def __getitem__(self, query: Any) -> Any:
        return json.loads(self._packed[query])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)

    def __repr__(self) -> str:
        return f"Predictions for {len(self):,} queries, such as {next(iter(self.items()))}"


def read_predictions(path: str | os.PathLike[str], encoding: str | None = None) -> Predictions:
    """Each query's guesses, for `rank_predictions`.

    JSON Lines has a line per query, with head, relation, tail (one of the two is null), perhaps
    time, and guesses. A ranking file has lists per fact, so its keys are ("a r b", "tail").
    To change any guesses, make a copy with `dict(predictions)`.
    """
    text = local_file(path).text(encoding)
    parse = _json_lines if re.match(r"\s*[{\[]", text) else _ranking_lines
    packed: dict[Any, str] = {}
    for number, key, guesses in parse(_filled_lines(text), f"{path}, line"):
        as_json = json.dumps(guesses, sort_keys=True)
        if packed.setdefault(key, as_json) != as_json:
            raise ValueError(f"{path}, line {number}: {key} already has other guesses.")
    if not packed:
        raise ValueError(f"{path} holds no predictions.")
    return Predictions(packed)


def _filled_lines(text: str) -> Lines:
    # Unlike splitlines, this makes no second copy of a large file, and breaks at newlines alone.
    for number, found in enumerate(re.finditer(".*\n?", text), 1):
        if found[0].strip():
            yield number, found[0].rstrip("\r\n")


def scores_of(guesses: Any) -> dict[str, float]:
    """Each distinct guess's score. In a list the order decides, whatever scores it shows."""
    if isinstance(guesses, dict):
        scores = {str(label): float(score) for label, score in guesses.items()}
        if any(map(math.isnan, scores.values())):
            raise ValueError("a score is NaN")
        return scores
    if not isinstance(guesses, _SEQUENCE):
        raise ValueError(f"guesses must be a list or a dict, not a {type(guesses).__name__}")
    if set(map(type, guesses)) != {str}:
        guesses = [_label(guess) for guess in guesses]
    return {label: -place for place, label in enumerate(dict.fromkeys(guesses))}


def _label(guess: Any) -> str:
    label = guess[0] if isinstance(guess, _SEQUENCE) and len(guess) == 2 else guess
    if label is None or isinstance(label, _SEQUENCE | dict):
        raise ValueError(f"{guess!r} is neither a label nor a (label, score) pair")
    return str(label)


def _json_lines(lines: Lines, place: str) -> Iterator[tuple[int, Any, Any]]:
    for number, line in lines:
        try:
            entry = json.loads(line)
            key: tuple = (entry.get("head"), entry["relation"], entry.get("tail"))
            if "time" in entry:
                key += (entry["time"],)
            if [key[0], key[2]].count(None) != 1:
                raise ValueError("just one of head and tail must be null")
            scores = scores_of(entry["guesses"])
            hash(key)  # Refuses a list in place of a label.
        except (ValueError, KeyError, AttributeError, TypeError) as error:
            problem = f"{error} is missing" if isinstance(error, KeyError) else error
            raise ValueError(
                f"{place} {number}: {problem}. Each line must be like {_FORM}."
            ) from None
        is_scored = isinstance(entry["guesses"], dict)
        yield number, key, scores if is_scored else list(scores)


def _ranking_lines(lines: Lines, place: str) -> Iterator[tuple[int, Any, Any]]:
    for start, fact in lines:
        if fact.startswith(("Heads:", "Tails:")) or len(fact.split()) < 3:
            raise ValueError(f"{place} {start}: {fact!r:.60} should be a fact: head relation tail.")
        for side, heading in (("head", "Heads:"), ("tail", "Tails:")):
            number, line = next(lines, (start, ""))
            listed = line.removeprefix(heading).strip()
            cells = listed.split("\t") if listed else []
            try:
                if not line.startswith(heading) or len(cells) % 2:
                    raise ValueError(f"it is {line!r:.60}")
                sum(map(float, cells[1::2]))  # Only the order counts, but each must be a number.
            except ValueError as error:
                raise ValueError(
                    f"{place} {number}: '{heading} ' should follow, with pairs of entity and score "
                    f"separated by tabs ({error})."
                ) from None
            yield number, (fact.strip().replace("\t", " "), side), cells[::2]

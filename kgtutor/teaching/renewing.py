"""Bringing a learner's folder up to date, without touching anything that they have edited.

The folder keeps a fingerprint of each file that it was given. A file that still has one of those
fingerprints is ours to replace. Any other is the learner's.
"""

import hashlib
import json
import os
import tomllib
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Literal

from kgtutor.files.writing import replacing, write_text
from kgtutor.teaching import record

# The first format of lesson copies kept no fingerprints, so the package holds them.
_FIRST_COPIES = Path(__file__).with_name("first_copies.toml")


@dataclass(frozen=True)
class Delivery:
    """What became of one file. For "beside", `path` is the new file next to the learner's."""

    path: Path
    outcome: Literal["added", "renewed", "beside", "unchanged", "left out"]


class CourseFolder:
    """One edition, "lessons" or "solutions", in a folder. No folder takes both."""

    def __init__(self, folder: Path, edition: str) -> None:
        self._folder, self._is_worked = folder, edition == "solutions"
        self._ledger = folder / record.FOLDER / f"given-{edition}.txt"
        other = self._ledger.with_stem("given-lessons" if self._is_worked else "given-solutions")
        if other.exists() and not self._ledger.exists():
            holds = "a learner's copy, so no solutions go there"
            if not self._is_worked:
                holds = "the worked edition, which --solutions renews"
            raise ValueError(f"{folder} holds {holds}. Give this edition a folder of its own.")
        self._ledger.parent.mkdir(parents=True, exist_ok=True)
        self._ledger.touch()
        self._given = set(self._ledger.read_text("ascii", errors="replace").split())
        self._given.update(tomllib.loads(_FIRST_COPIES.read_text("ascii"))[edition])

    def deliver(self, name: Path, content: str | bytes) -> Delivery:
        newest = fingerprint(name, content.encode() if isinstance(content, str) else content)
        delivery = self._plan(name, newest)
        if delivery.outcome == "left out":
            return delivery
        if delivery.outcome != "unchanged":
            _write(delivery.path, content)
        # Only now: after an interrupt, the ledger must not claim what the learner never got.
        entries = {str(newest), _name_digest(name)} if name.suffix == ".ipynb" else {str(newest)}
        if news := entries - self._given:
            with self._ledger.open("a", encoding="ascii") as ledger:
                ledger.write("".join(f"\n{entry}" for entry in sorted(news)))
        return delivery

    def _plan(self, name: Path, newest: str | None) -> Delivery:
        path = self._folder / name
        if not path.exists():
            # A learner deletes a lesson to start it afresh, and an instructor so as not to set it.
            was_deleted = _name_digest(name) in self._given
            return Delivery(path, "left out" if was_deleted and self._is_worked else "added")
        theirs = fingerprint(name, path.read_bytes())
        if theirs == newest:
            return Delivery(path, "unchanged")
        if theirs in self._given and os.access(path, os.W_OK):
            return Delivery(path, "renewed")
        is_damaged = theirs is None
        if newest in self._given and not is_damaged:
            return Delivery(path, "unchanged")
        return self._plan_beside(name, newest)

    def _plan_beside(self, name: Path, newest: str | None) -> Delivery:
        """The first of NAME.new, NAME.new2, ... that holds none of the learner's work."""
        for number in count(1):
            ending = f".new{number if number > 1 else ''}{name.suffix}"
            path = self._folder / name.with_suffix(ending)
            if not path.exists():
                break
            theirs = fingerprint(name, path.read_bytes())
            if theirs == newest:
                return Delivery(path, "unchanged")
            if theirs in self._given:
                break
        return Delivery(path, "beside")


def _write(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        write_text(path, content)
    else:
        with replacing(path) as draft:
            draft.write_bytes(content)


def fingerprint(name: Path, content: bytes) -> str | None:
    """A short digest of what a person can edit in the file, or None if it is a broken notebook."""
    if name.suffix == ".ipynb":
        try:
            content = json.dumps(_typed_parts(json.loads(content))).encode()
        except (ValueError, LookupError, TypeError, AttributeError):
            return None
    return _digest(name, content)


def _name_digest(notebook: Path) -> str:
    """In the ledger, it says that the folder was given some version of this notebook."""
    return _digest(notebook, b"")


def _digest(name: Path, content: bytes) -> str:
    return hashlib.sha256(name.as_posix().encode() + content).hexdigest()[:20]


def _typed_parts(notebook: dict[str, Any]) -> list[object]:
    """Running a lesson adds outputs, and an empty cell at the end. Neither is an edit."""
    parts: list[object] = []
    for cell in notebook["cells"]:
        if source := "".join(cell["source"]):
            settings = cell["metadata"]
            points = settings.get("nbgrader", {}).get("points")
            slide = settings.get("slideshow", {}).get("slide_type", "")
            parts.append([cell["cell_type"], source, settings.get("tags", []), slide, points])
    return parts

"""What a learner has done, and what to do next; and the same for a class."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from kgtutor.shipped import shipped
from kgtutor.teaching import record
from kgtutor.teaching.outline import exercise_items, question_addresses

# After so many different wrong answers, a learner counts as stuck.
_STUCK_AFTER = 3
# The ending of a fresh version beside an edited lesson. It takes that lesson's row.
_NEW_VERSION = re.compile(r"\.new\d*$")


@dataclass(frozen=True)
class Lesson:
    """A notebook's exercises and questions, as items of the record."""

    file: str
    exercises: list[str]
    questions: list[str]

    def holds(self, item: str) -> bool:
        address = re.sub(r"\.\d+$", "", item)  # Questions that share an address are numbered.
        return item in self.exercises or address in self.questions


def lessons_in(folder: Path) -> list[Lesson]:
    """The course's lessons that `folder` holds, and any others with checks or questions."""
    of_the_course = _read_lessons(sorted(shipped("notebooks").glob("*.ipynb")))
    held = {path.name: path for path in folder.glob("*.ipynb") if path.is_file()}
    other_names = held.keys() - {lesson.file for lesson in of_the_course}
    # By stem, so that "extra" comes before "extra-Copy1".
    others = _read_lessons(sorted((held[name] for name in other_names), key=lambda path: path.stem))
    in_renamed = {item for lesson in others for item in lesson.exercises}
    present = [own for own in of_the_course if own.file in held or in_renamed & {*own.exercises}]

    lessons: dict[str, Lesson] = {}
    seen: set[str] = set()
    for lesson in present + others:
        # A notebook with nothing new is a copy, or a learner's own.
        if new_items := {*lesson.exercises, *lesson.questions} - seen:
            lessons[_NEW_VERSION.sub("", Path(lesson.file).stem)] = lesson
            seen |= new_items
    return list(lessons.values()) or of_the_course  # They may have been moved to a subfolder.


def _read_lessons(paths: list[Path]) -> list[Lesson]:
    lessons = []
    for path in paths:
        # It may be any file at all.
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
            notebook = json.loads(path.read_bytes())
            lessons.append(
                Lesson(path.name, exercise_items(notebook), question_addresses(notebook))
            )
    return lessons


class Status:
    """One learner's progress. It prints as text, and shows in a notebook with links."""

    def __init__(self, folder: Path | None) -> None:
        self.is_recorded = folder is not None and (folder / record.FOLDER).is_dir()
        self.lessons = lessons_in(folder or shipped("notebooks"))
        self.events, self.unread = record.read(folder)
        checks = [event for event in self.events if event.kind == "check"]
        self.solved = {event.item for event in checks if event.right}
        tries = dict.fromkeys((event.item, event.attempt or event.time) for event in checks)
        self.failures = Counter(item for item, _ in tries if item not in self.solved)
        # A learner's first guess at each question.
        self.guesses = {e.item: e for e in reversed(self.events) if e.kind == "guess"}

    def left_in(self, lesson: Lesson) -> list[str]:
        return [item for item in lesson.exercises if item not in self.solved]

    def next_lesson(self) -> Lesson | None:
        """The first unfinished lesson from the one last worked on; else the first unfinished."""
        last = self.events[-1].item if self.events else ""
        here = [n for n, lesson in enumerate(self.lessons) if lesson.holds(last)]
        onwards = self.lessons[here[0] :] if here else []
        return next(filter(self.left_in, onwards + self.lessons), None)

    def table(self) -> pd.DataFrame:
        rows = {}
        for lesson in self.lessons:
            left, total = len(self.left_in(lesson)), len(lesson.exercises)
            guesses = [guess for guess in self.guesses.values() if lesson.holds(guess.item)]
            helps = {e.item for e in self.events if e.kind in ("hint", "solution")}
            rows[lesson.file] = {
                "exercises": f"{total - left} of {total}" + ("" if left or not total else " ✓"),
                "with help": len(helps.intersection(lesson.exercises)) or "",
                "first guesses right": f"{sum(e.right is True for e in guesses)} of {len(guesses)}"
                if guesses
                else "",
            }
        return pd.DataFrame(rows.values(), list(rows))

    def advice(self) -> str:
        if not self.is_recorded:
            return (
                "Nothing is recorded here. Progress is kept in a copy that `kgtutor course` made."
            )
        lesson = self.next_lesson()
        advice = "Every exercise is done."
        if lesson is not None:
            advice = f"Next: {lesson.file}, exercise {self.left_in(lesson)[0].partition('/')[2]}."
        if self.unread:
            advice += f" {self.unread:,} lines of the record are damaged, or from a newer kgtutor."
        return advice

    def __repr__(self) -> str:
        return _printable(f"{self.table().to_string()}\n{self.advice()}")

    def _repr_html_(self) -> str:
        table = self.table().rename(lambda file: f'<a href="{quote(file)}">{escape(file)}</a>')
        advice = f"<p><strong>{escape(self.advice())}</strong></p>"
        return table.to_html(escape=False, border=0) + advice


def my_progress() -> Status:
    """What you have done in this copy of the course, and what to do next."""
    return Status(record.own_course())


def class_summary(learners: Mapping[str, Status]) -> str:
    """Who is where, who is stuck, and which questions most got wrong at first."""
    rows, guesses = {}, []
    for name, status in learners.items():
        lesson = status.next_lesson()
        stuck = [
            f"{item} ({n} tries)" for item, n in status.failures.most_common(3) if n >= _STUCK_AFTER
        ]
        rows[name] = {
            "lessons done": sum(not status.left_in(own) for own in status.lessons if own.exercises),
            "now at": (lesson.file if lesson else "the end") if status.is_recorded else "no record",
            "last active": status.events[-1].time[:10] if status.events else "",
            "stuck on": ", ".join(stuck),
        }
        guesses += [event for event in status.guesses.values() if event.choice is not None]
    lines = [pd.DataFrame(rows.values(), list(rows)).to_string()]
    answered = Counter(event.item for event in guesses)
    wrong = Counter(event.item for event in guesses if not event.right)
    if wrong:
        lines.append("\nQuestions that were answered wrongly at first:")
    for item, count in wrong.most_common():
        choices = Counter(e.choice for e in guesses if e.item == item and not e.right)
        lines.append(
            f"  {item}: {count} of {answered[item]}, mostly {choices.most_common(1)[0][0]!r}"
        )
    return _printable("\n".join(lines))


def _printable(text: str) -> str:
    """A learner can write anything into their folder, and a terminal would obey control codes."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)

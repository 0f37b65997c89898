"""Putting questions, movable figures and folded help into a lesson, in place of stored outputs."""

from pathlib import Path
from typing import Any

from markupsafe import Markup

from interactive.rendering import render
from interactive.running import LessonError, Rehearsal
from kgtutor.teaching.course import exercises_in
from kgtutor.teaching.outline import Cell, Notebook, question_addresses
from kgtutor.teaching.questions.bank import Question, questions_at
from kgtutor.teaching.questions.cards import SKIP, as_html

FRAMES = "_frames"


def make_interactive(notebook: Notebook, lesson: Path, rehearsal: Rehearsal) -> None:
    for exercise, _stub, check in exercises_in(notebook, lesson):
        _replace_cell(check, render("exercise", exercise=exercise))
    for cell, rehearsed in zip(notebook["cells"], rehearsal, strict=True):
        addresses = question_addresses({"cells": [cell]})
        questions = [own for address in addresses for own in questions_at(address, lesson.parent)]
        if questions:
            _replace_cell(cell, "".join(map(_question, questions)))
        if rehearsed["paper"]:
            _replace_cell(cell, render("paper", **rehearsed["paper"]))
        for figure in rehearsed["figures"]:
            _replace_picture(cell, figure, lesson)
    note: Cell = {"id": "site-note"}
    _replace_cell(note, render("note"))
    notebook["cells"].insert(1, note)  # After the title and the aims.


def _question(question: Question) -> str:
    """The card as it is before a click, and after each possible one. The last is the skip."""
    outcomes = {
        choice: Markup(as_html(question, True, choice)) for choice in [*question.options, None]
    }
    card = Markup(as_html(question))
    return render("question", question=question, card=card, outcomes=outcomes, skip=SKIP)


def _replace_picture(cell: Cell, figure: dict[str, Any], lesson: Path) -> None:
    """A movable figure's stored output is the picture that has its first caption."""
    caption = figure["start"]["caption"]
    for output in cell["outputs"]:
        data = output.get("data", {})
        if "image/png" in data and "".join(data["text/plain"]) == caption:
            alt = output["metadata"]["image/png"]["alt"]
            html = render("figure", **figure, alt=alt, folder=f"../{FRAMES}/")
            output.update(data={"text/html": html}, metadata={})
            return
    raise LessonError(
        f"{lesson.name} has no stored figure with the caption {caption!r}. Store its outputs "
        f"with: python tools/refresh_notebooks.py notebooks/{lesson.name}"
    )


def _replace_cell(cell: Cell, html: str) -> None:
    for key in ("outputs", "execution_count"):
        cell.pop(key, None)
    cell.update(cell_type="raw", metadata={"format": "text/html"}, source=html)

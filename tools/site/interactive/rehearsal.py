"""Running a lesson, to collect what its page needs and its stored outputs lack.

Each lesson gets a process of its own: `python -m interactive.rehearsal LESSON FRAMES RESULT`.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

import ipywidgets
from IPython.core.interactiveshell import InteractiveShell

from interactive.frames import draw_states
from kgtutor.teaching.course import checks_prose
from kgtutor.teaching.exam.sitting import Sitting, hints_for, repairs, walk_through
from kgtutor.teaching.outline import code_of
from kgtutor.teaching.widgets import Explorer

_HAND_IN = re.compile(r"exam\.(\w+)\.check\(")


def rehearse(lesson: Path, frames: Path) -> list[dict[str, Any]]:
    """For each cell, its movable "figures", and help for the "paper" that it hands in, if any."""
    shell = InteractiveShell.instance(colors="nocolor")
    widgets: list[Any] = []
    ipywidgets.Widget.on_widget_constructed(widgets.append)
    cells = []
    for cell in json.loads(lesson.read_bytes())["cells"]:
        source, paper = code_of(cell), None
        widgets.clear()
        if source and not checks_prose(cell):
            shell.run_cell(source).raise_error()
            if hand_in := _HAND_IN.match(source):
                paper = _help_for(getattr(shell.user_ns["exam"], hand_in[1]))
        explorers = [widget for widget in widgets if isinstance(widget, Explorer)]
        figures = [draw_states(explorer, frames) for explorer in explorers]
        cells.append({"figures": figures, "paper": paper})
    return cells


def _help_for(sitting: Sitting) -> dict[str, Any]:
    paper = sitting._paper  # Hidden, so that learners do not stumble on the answers.
    return {
        "hints": hints_for(paper.flaws),
        "walk_through": walk_through(paper),
        "repairs": repairs(paper),
    }


if __name__ == "__main__":
    lesson, frames, result = map(Path, sys.argv[1:])
    result.write_text(json.dumps(rehearse(lesson, frames)), "utf-8")

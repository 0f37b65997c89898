"""An exam for marks that count: an nbgrader assignment per student, and the instructor's key."""

import json
import re
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kgtutor.files.writing import write_text
from kgtutor.progress import progress_bar
from kgtutor.shipped import shipped
from kgtutor.teaching.course import nbgrader_roles
from kgtutor.teaching.exam.papers import TOLERANCE, Paper, exam_papers
from kgtutor.teaching.exam.sitting import as_markdown, walk_through

_SEED_FILE = "exam-seed.txt"


def write_handouts(folder: Path, students: Sequence[str]) -> list[Path]:
    """Write source/exam-STUDENT for each student who has none yet, and return the new folders.

    The papers come from a private seed, which is made on first use and kept in `folder`. The
    answers stand only in the keys, and in the hidden tests that nbgrader does not release.
    """
    if odd := [name for name in students if not re.fullmatch(r"\w[\w.-]*", name)]:
        raise ValueError(f"{odd[0]!r} cannot name a student: use letters, digits, _, . and -.")
    keys = folder / "keys"
    if not keys.exists():
        keys.mkdir(parents=True)
        folder.chmod(0o700)  # All of it: nbgrader's gradebook and marked copies hold answers too.
    seed, written = _seed_in(folder), []
    with progress_bar("Writing exams", len(students), "student") as bar:
        for student in students:
            home, key = folder / "source" / f"exam-{student}", keys / f"{student}.txt"
            is_new = not (home / "exam.ipynb").exists()
            if is_new or not key.exists():
                papers = exam_papers(f"{seed} {student}")
                parts = (f"Paper {n}\n{walk_through(paper)}\n" for n, paper in enumerate(papers, 1))
                write_text(key, "\n".join(parts))
            if is_new:
                _write_assignment(home, papers)
                written.append(home)
            bar.update()
    return written


def _seed_in(folder: Path) -> str:
    path = folder / _SEED_FILE
    if not path.exists():
        if earlier := [*folder.glob("source/exam-*/paper_1"), *folder.glob("keys/*.txt")]:
            raise ValueError(
                f"{path} is missing, but {earlier[0]} was made from it. Put it back, or use a new "
                "folder: another seed gives other papers."
            )
        write_text(path, secrets.token_hex(16))
        path.chmod(0o600)
    if not (seed := path.read_text("utf-8").strip()):
        raise ValueError(f"{path} is empty, so anyone could make these papers.")
    return seed


def _write_assignment(home: Path, papers: Sequence[Paper]) -> None:
    lesson = json.loads(next(shipped("notebooks").glob("15_*.ipynb")).read_bytes())
    texts = ("".join(cell["source"]) for cell in lesson["cells"])
    rules = next(text for text in texts if text.startswith("## What are the rules?"))
    cells = [_cell("markdown", "rules", f"# Final exam: would you accept these papers?\n\n{rules}")]
    for number, paper in enumerate(papers, 1):
        (home / f"paper_{number}").mkdir(parents=True, exist_ok=True)
        for split in ("train", "valid", "test"):
            facts = paper.design.data.labelled(split).to_csv(index=False)
            write_text(home / f"paper_{number}" / f"{split}.csv", facts)
        text = as_markdown(paper, number, f'kg.load_dataset("paper_{number}")')
        cells += [_cell("markdown", f"paper_{number}", text), *_marking_cells(paper, number)]
    notebook = {**lesson, "cells": cells}
    write_text(home / "exam.ipynb", json.dumps(notebook, indent=1, ensure_ascii=False) + "\n")


def _marking_cells(paper: Paper, number: int) -> list[dict[str, Any]]:
    """A point for the figure, and one more for the verdict beside a right figure."""
    name = f"review_{number}"
    task = f"# Set {name} = [the honest MRR, True or False]."
    answer = _cut("SOLUTION", f"{name} = [{paper.honest:.4f}, {paper.survives}]")
    is_close = f"assert abs({name}[0] - {paper.honest:.4f}) <= {TOLERANCE}"
    figure = _cut("HIDDEN TESTS", is_close)
    verdict = _cut("HIDDEN TESTS", f"{is_close} and {name}[1] == {paper.survives}")
    return [
        _cell("code", f"work_{number}", "# Investigate here, and add cells as you like."),
        _cell("code", name, f"{task}\n{answer}", graded=False),
        _cell("code", f"figure_{number}", f"assert len({name}) == 2\n{figure}", graded=True),
        _cell("code", f"verdict_{number}", f"assert {name}[1] in (0, 1)\n{verdict}", graded=True),
    ]


def _cut(marker: str, code: str) -> str:
    return f"### BEGIN {marker}\n{code}\n### END {marker}"


def _cell(kind: str, name: str, source: str, graded: bool | None = None) -> dict[str, Any]:
    metadata = {} if graded is None else {"nbgrader": nbgrader_roles(name, graded=graded)}
    cell: dict[str, Any] = {"cell_type": kind, "id": name, "metadata": metadata, "source": source}
    return cell | {"outputs": [], "execution_count": None} if kind == "code" else cell

"""The worked edition as an assignment in real nbgrader."""

import csv
import shutil
import subprocess
import sys

import nbformat
import pytest

from kgtutor.teaching.course import copy_course, exercises_in
from tests.course.lessons import LESSONS, ROOT, read
from tests.course.recipes import blocks, section, shell, write_own_lesson

pytestmark = pytest.mark.slow


def test_nbgrader_gives_the_right_points(tmp_path):
    pytest.importorskip("nbgrader")

    def nbgrader(*arguments):
        subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=tmp_path, check=True)

    source, name = tmp_path / "source", LESSONS[2].name
    copy_course(source / "everything", solutions=True)
    nbgrader("generate_assignment", "everything")
    for lesson in LESSONS:
        released = read(tmp_path / "release" / "everything" / lesson.name)
        for exercise, stub, _ in exercises_in(read(lesson), lesson.name):
            (cell,) = (cell for cell in released.cells if cell.id == stub.id)
            kept, _, blank = cell.source.partition("# YOUR CODE HERE")
            assert stub.source.startswith(kept.rstrip()), exercise.name
            assert blank.strip() == "raise NotImplementedError()"

    (source / "week1").mkdir()
    shutil.copy(source / "everything" / name, source / "week1")
    nbgrader("generate_assignment", "week1")
    worked = {cell.id: cell.source for cell in read(source / "week1" / name).cells}
    for student in ("untouched", "solved", "slipped"):
        notebook = read(tmp_path / "release" / "week1" / name)
        for cell in notebook.cells if student != "untouched" else ():
            if cell.metadata.get("nbgrader", {}).get("solution"):
                cell.source = worked[cell.id]
                if student == "slipped" and cell.metadata.nbgrader.grade_id == "calculate_mr":
                    cell.source = "def calculate_mr(ranks):\n    return max(ranks)"
        folder = tmp_path / "submitted" / student / "week1"
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / name)
    nbgrader("autograde", "week1")
    nbgrader("export")

    with (tmp_path / "grades.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["assignment"] == "week1"]
    full = len(list(exercises_in(read(LESSONS[2]), name)))
    points = {row["student_id"]: float(row["score"]) for row in rows}
    assert points == {"untouched": 0, "solved": full, "slipped": full - 1}
    graded = read(tmp_path / "autograded" / "slipped" / "week1" / name)
    failed = [
        c for c in graded.cells if any(o.output_type == "error" for o in c.get("outputs", []))
    ]
    assert [cell.metadata.nbgrader.grade_id for cell in failed] == ["calculate_mr-check"]


def test_the_guides_recipe_waits_for_a_slow_answer_to_an_own_lesson(tmp_path, monkeypatch):
    pytest.importorskip("nbgrader")
    from nbgrader.preprocessors import Execute

    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    checkout, home = tmp_path / "checkout", tmp_path / "class"
    shutil.copytree(ROOT / "classroom", checkout / "classroom")
    own = write_own_lesson(checkout)
    (recipe,) = blocks(section("teaching.md", "Grading"), "bash")
    _install, enter, copy, release, *grade = recipe.splitlines()
    copy = copy.replace("--solutions", f"--solutions --add '{own}'")
    shell(f"{enter}\n{copy}", checkout)
    for lesson in LESSONS:
        (home / "source" / "week1" / lesson.name).unlink()
    (home / "source" / "week1" / ".kgtutor" / "progress-mine.jsonl").touch()
    shell(release, home)
    assert not list((home / "release").rglob("progress-*"))

    submitted = home / "submitted" / "kim" / "week1"
    shutil.copytree(home / "release" / "week1", submitted)
    notebook = read(submitted / "extra.ipynb")
    # A busy server, as nbgrader sees it: a cell that outlasts the default limit.
    notebook.cells[2].source = f"""
import os, time
assert os.environ["OPENBLAS_NUM_THREADS"] == "1"
time.sleep({Execute().timeout + 3})
middle_rank = 3
"""
    notebook.cells[4].source = "def median_rank(ranks):\n    return ranks[0]"
    nbformat.write(notebook, submitted / "extra.ipynb")
    # Grading goes by the instructor's checks, whatever became of the student's.
    (submitted / "median_checks.py").unlink()
    shell("\n".join(grade), home)
    with (home / "grades.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert (row["student_id"], row["score"], row["max_score"]) == ("kim", "1.0", "2.0")

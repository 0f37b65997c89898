"""The worked edition runs offline, every control works, and wrong formulas are caught."""

import ast
import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from kgtutor.teaching.course import copy_course, exercises_in
from tests.course.lessons import LESSONS, ROOT, each_lesson, read

pytestmark = pytest.mark.slow

RECORD_EXPLORERS_AND_CUT_THE_NETWORK = """
import socket, ipywidgets
_widgets = []
ipywidgets.Widget.on_widget_constructed(_widgets.append)
def _no_network(*arguments):
    raise OSError("a lesson tried to use the network")
socket.socket.connect = socket.getaddrinfo = _no_network
"""
MOVE_EVERY_CONTROL = f"""
import runpy
runpy.run_path({str(ROOT / "tests" / "course" / "controls.py")!r})["move_all"](_widgets)
"""


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("worked")
    copy_course(folder, solutions=True)
    # With a record, lesson 00 would show more progress each time.
    shutil.rmtree(folder / ".kgtutor")
    return folder


def run(cells, folder):
    notebook = nbformat.v4.new_notebook(cells=cells)
    client = NotebookClient(notebook, timeout=300, store_widget_state=False, coalesce_streams=True)
    client.execute(cwd=str(folder))


def results(cell):
    """What a cell printed and drew."""
    bundles = [output.get("data") or {"text/plain": output.get("text")} for output in cell.outputs]
    shown = [(bundle.get("text/plain"), bundle.get("image/png")) for bundle in bundles]
    return [pair for pair in shown if any(pair)]


@each_lesson
def test_passes_with_its_solutions_and_survives_being_played_with(lesson, worked):
    cells = [cell for cell in read(worked / lesson.name).cells if cell.cell_type == "code"]
    first, last = map(new_code_cell, (RECORD_EXPLORERS_AND_CUT_THE_NETWORK, MOVE_EVERY_CONTROL))
    run([first, *cells, last], worked)
    printed = "".join(output.get("text", "") for cell in cells for output in cell.outputs)
    assert printed.count("✓ Correct.") >= len(list(exercises_in(read(lesson), lesson.name)))

    # Each cell runs twice, and each function is tried out with variables named as its parameters.
    played, repeats = [], [new_code_cell(cell.source) for cell in cells]
    for cell, repeat in zip(cells, repeats, strict=True):
        played += [new_code_cell(cell.source), repeat]
        stub = ast.parse(cell.source).body[0]
        if cell.metadata.get("nbgrader", {}).get("solution") and isinstance(stub, ast.FunctionDef):
            played += [new_code_cell(f"{own.arg} = {{'oxen'}}") for own in stub.args.args]
    backwards = [new_code_cell(cell.source) for cell in cells]
    run([*played, *backwards[::-1]], worked)
    for cell, *others in zip(cells, repeats, backwards, strict=True):
        assert [results(other) for other in others] == [results(cell)] * 2, cell.source


@pytest.mark.parametrize(
    ("number", "formula", "changed"),
    [
        (2, "return (first + last) / 2", "return (first + last) / 2 - 1"),
        (3, "1 / first if", "1 / (first + 1) if"),
        (5, "first <= depth", "first < depth"),
        (7, '"pessimistic": 1', '"pessimistic": 0.5'),
    ],
)
def test_a_changed_formula_fails_its_lesson(number, formula, changed, tmp_path):
    metrics = shutil.copytree(ROOT / "kgtutor", tmp_path / "kgtutor") / "formulas" / "metrics.py"
    for folder in ("data", "notebooks"):
        shutil.copytree(ROOT / folder, tmp_path / "kgtutor" / folder)
    source = metrics.read_text("utf-8")
    assert source.count(formula) == 1
    metrics.write_text(source.replace(formula, changed), "utf-8")
    lesson = shutil.copy(LESSONS[number], tmp_path)
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-x", lesson],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 1
    assert "Cell outputs differ" in result.stdout or "AssertionError" in result.stdout

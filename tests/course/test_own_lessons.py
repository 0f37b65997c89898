"""A lesson of an instructor's own, made from the text of docs/own-lessons.md."""

import shutil
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat import v4

from kgtutor.cli import main
from kgtutor.teaching import course
from kgtutor.teaching.course import copy_course
from kgtutor.teaching.status import Status, lessons_in
from tests.course.lessons import LESSONS, ROOT, read
from tests.course.recipes import blocks, section, shell, write_own_lesson

CLICK = """
from kgtutor.teaching.questions.bank import questions_at
from kgtutor.teaching.questions.cards import Card
Card(*questions_at("median_questions/outlier")).buttons["It grows"].click()
"""
WITHOUT_JUPYTER = """
import sys
sys.modules.update(dict.fromkeys(["ipywidgets", "IPython", "nbformat"]))
from kgtutor.cli import main
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture
def own(tmp_path):
    (tmp_path / "checkout").mkdir()
    return write_own_lesson(tmp_path / "checkout")


def replace(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def run(notebook, folder):
    NotebookClient(notebook, startup_timeout=600).execute(cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.outputs]
    return "".join(output.get("text", "") for output in outputs)


@pytest.mark.slow
def test_the_recipe_gives_a_lesson_that_checks_asks_and_shows_in_status(own, tmp_path):
    (commands,) = blocks(section("own-lessons.md", "Trying it"), "bash")
    assert shell(commands, own.parent).splitlines()[-2].split() == ["extra.ipynb", "0", "of", "2"]
    copy, worked = own.parent / "my-course", tmp_path / "worked"
    shutil.rmtree(own)  # A student has only the copy.
    assert run(read(worked / "extra.ipynb"), worked).count("✓ Correct.") == 2

    notebook = read(copy / "extra.ipynb")
    notebook.cells[2].source = "middle_rank = 3"
    notebook.cells[4].source = "def median_rank(ranks):\n    return sum(ranks) / len(ranks)"
    notebook.cells += [v4.new_code_cell(f"ex.median_rank.check({f})") for f in ("min", "max")]
    notebook.cells.append(v4.new_code_cell(CLICK))
    assert "That is the mean." in run(notebook, copy)
    assert "goes from 50 to 5,000" in notebook.cells[1].outputs[0].data["text/plain"]
    assert Status(copy).table().loc["extra.ipynb"].tolist() == ["1 of 2", "", "0 of 1"]
    assert Status(copy).advice() == "Next: extra.ipynb, exercise median_rank."
    summary = shell("kgtutor status my-course ../worked", own.parent)
    assert "median_checks/median_rank (3 tries)" in summary
    assert "median_questions/outlier: 1 of 1, mostly 'It grows'" in summary


def test_own_files_are_renewed_and_a_students_edits_are_kept(own, tmp_path):
    copy, picture = tmp_path / "copy", b"\x89PNG\r\n\xff\x00"
    for name in ("pictures/a.png", ".answers", ".ipynb_checkpoints/a", "__pycache__/a.pyc"):
        (own / name).parent.mkdir(exist_ok=True)
        (own / name).write_bytes(picture)
    added = [delivery.path.name for delivery in copy_course(copy, add=own)]
    assert [name for name in added if name in ("a.png", ".answers", "a", "a.pyc")] == ["a.png"]
    assert (copy / "pictures/a.png").read_bytes() == picture

    replace(copy / "extra.ipynb", "middle_rank = ...", "middle_rank = 3")
    edited = (copy / "extra.ipynb").read_bytes()
    replace(own / "extra.ipynb", "What is", "Find")
    replace(own / "median_checks.py", "Sort the ranks", "Order them")
    copy_course(copy, add=own)
    assert (copy / "extra.ipynb").read_bytes() == edited
    assert "Find the median" in (copy / "extra.new.ipynb").read_text()
    assert "Order them" in (copy / "median_checks.py").read_text()


def test_the_authors_outputs_stay_behind(own, tmp_path):
    notebook = read(own / "extra.ipynb")
    notebook.cells[1].outputs = [v4.new_output("stream", text="(your choice)")]
    notebook.metadata.widgets = {"state": "(your choice)"}
    nbformat.write(notebook, own / "extra.ipynb")
    copy_course(tmp_path / "copy", add=own)
    assert "your choice" not in (tmp_path / "copy" / "extra.ipynb").read_text()


@pytest.mark.parametrize("name", ["extra.ipynb", "07_more_ties.ipynb", "第 1 课.ipynb"])
def test_checks_are_found_by_the_import_and_not_by_the_name(own, tmp_path, monkeypatch, name):
    """Here the notebooks lie among the course's own."""
    shutil.copy(LESSONS[2], own / name)
    folders = {"notebooks": own, "docs": ROOT / "docs", "data": ROOT / "data"}
    monkeypatch.setattr(course, "shipped", folders.get)
    copy_course(tmp_path / "worked", solutions=True)
    assert "ex.calculate_mr.grade(" in (tmp_path / "worked" / name).read_text("utf-8")


@pytest.mark.parametrize(
    "solution",
    [
        "\n    middle = np.median(ranks)\n    return middle",
        '\n    """Two\n    lines."""\n    middle = np.median(ranks)\n    return middle',
        " return np.median(ranks)",
    ],
)
def test_a_solution_is_filled_in_whole(own, tmp_path, solution):
    replace(own / "median_checks.py", "\n    return float(np.median(ranks))", solution)
    replace(own / "extra.ipynb", 'return ..."', 'return ...\\n"')
    copy_course(tmp_path / "worked", solutions=True, add=own)
    names = {}
    exec("import numpy as np\n" + read(tmp_path / "worked/extra.ipynb").cells[4].source, names)
    assert names["median_rank"]([1, 9, 2]) == 2


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("extra.ipynb", "rank(ranks)", "rank(r)", "takes (r), but its solution takes (ranks)"),
        ("extra.ipynb", " as ex", "", "extra.ipynb has checks, but no line such as"),
        ("extra.ipynb", "import median_checks", "import absent", "cannot import absent"),
        ("extra.ipynb", "ex.middle_rank", "ex.middle", "median_checks has no exercise 'middle'"),
        ("extra.ipynb", "return ...", "return 3", "above the check of median_rank must hold"),
        ("extra.ipynb", "middle_rank = ...", "middle_rank = 3", "check of middle_rank must hold"),
        ("extra.ipynb", "(middle_rank)", "(3)\\nex.middle_rank.check(4)", "check middle_rank once"),
        ("extra.ipynb", "/outlier", "/other", "median_questions.toml has no [[other]]"),
        ("extra.ipynb", '"cells"', "", "extra.ipynb is not a notebook"),
        ("median_checks.py", "@task(", "@task((", "cannot import median_checks. SyntaxError"),
        ("median_checks.py", '"middle_rank"', '"middle"', "has no exercise 'middle_rank'"),
        ("median_checks.py", '["Sort the ranks first.", "Take the one in the middle."]', '"Sort."',
         "hints of middle_rank must be a list"),
        ("median_questions.toml", 'right = "It stays"', "", "question 1 of [[outlier]] needs"),
    ],
)  # fmt: skip
def test_a_fault_is_named_and_the_course_still_arrives(own, capsys, file, old, new, message):
    replace(own / file, old, new)
    worked = own.with_name("worked")
    assert main(["course", str(worked), "--add", str(own), "--solutions"]) == 1
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in worked.glob("*.ipynb")) == [p.name for p in LESSONS]


@pytest.mark.parametrize("name", [LESSONS[7].name, "lesson07.toml", "lesson19.py"])
def test_a_name_that_the_course_uses_is_refused(own, tmp_path, name):
    shutil.copy(own / "extra.ipynb", own / name)
    with pytest.raises(ValueError, match=f"{name}: the course uses that name"):
        copy_course(tmp_path / "copy", add=own)


def test_the_folder_must_exist_and_must_not_hold_the_copy(own, tmp_path):
    with pytest.raises(ValueError, match=r"no folder .*absent"):
        copy_course(tmp_path / "copy", add=tmp_path / "absent")
    with pytest.raises(ValueError, match="must lie outside"):
        copy_course(own / "copy", add=own)


def test_status_lists_a_lesson_that_borrows_a_question_but_not_its_copies(own):
    replace(own / "extra.ipynb", '\\"median_questions/outlier\\"', "'lesson07/recall'")
    for name in ("extra-Copy1.ipynb", "extra.new.ipynb"):
        shutil.copy(own / "extra.ipynb", own / name)
    shutil.copy(LESSONS[7], own / "07_mine.ipynb")
    (own / "median_checks.py").write_text("raise SystemExit('status must run no code')")
    shutil.copy(LESSONS[7], own)
    ties, lesson = lessons_in(own)
    assert ties.file == LESSONS[7].name
    assert (lesson.file, lesson.questions) == ("extra.ipynb", ["lesson07/recall"])


def test_the_worked_edition_needs_no_jupyter_and_is_the_same_each_time(own, monkeypatch):
    command = [sys.executable, "-c", WITHOUT_JUPYTER, "course", "w", "--solutions", "--add", own]
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        printed = subprocess.check_output(command, cwd=own.parent, text=True)
    assert printed == "w is up to date.\n"


def test_a_revised_lesson_takes_the_row_of_the_edited_one(own):
    shutil.copy(own / "extra.ipynb", own / "extra.new.ipynb")
    replace(own / "extra.new.ipynb", "ex.middle_rank.check", "ex.last_rank.check")
    assert [lesson.file for lesson in lessons_in(own)] == ["extra.new.ipynb"]


def test_an_array_is_filled_in_as_plain_python(own, tmp_path):
    replace(own / "median_checks.py", "    3,", "    np.array([1, 3]),")
    copy_course(tmp_path / "worked", solutions=True, add=own)
    assert "middle_rank = [1, 3]" in read(tmp_path / "worked/extra.ipynb").cells[2].source

import zipfile
from pathlib import Path

import nbformat
import pytest

from kgtutor.cli import main
from kgtutor.teaching import renewing
from kgtutor.teaching.course import copy_course
from tests.course.lessons import ROOT

TIES = "07_ties.ipynb"
BESIDE = "07_ties.new.ipynb"


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and ".kgtutor" not in path.parts]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fresh")
    copy_course(folder)
    return contents(folder)


@pytest.fixture
def old(tmp_path):
    """A copy in the first format, which kept no fingerprints."""
    folder = tmp_path / "mes leçons 课程"
    with zipfile.ZipFile(ROOT / "tests/released/course_version_1.zip") as archive:
        archive.extractall(folder)
    return folder


def change(path, action):
    notebook = nbformat.read(path, 4)
    action(notebook)
    nbformat.write(notebook, path)


def run(notebook):
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(execution_count=1, outputs=[nbformat.v4.new_output("stream", text="1")])
    notebook.cells.append(nbformat.v4.new_code_cell(""))
    notebook.metadata.language_info = {"name": "python", "version": "3.13.1"}


def edit(notebook):
    notebook.cells[1].source += "\n# my note"


def test_untouched_and_run_lessons_are_renewed(old, fresh):
    change(old / TIES, run)
    copy_course(old)
    assert fresh.items() <= contents(old).items()
    assert not list(old.rglob("*.new*"))


@pytest.mark.parametrize("harm", ["edited", b"", b'{"cells": [', b"[]", b"\xff\xfe\xfd"])
def test_an_edited_or_damaged_lesson_stays_and_gets_one_neighbour(old, fresh, harm, capsys):
    if harm == "edited":
        change(old / TIES, edit)
    else:
        (old / TIES).write_bytes(harm)
    mine = (old / TIES).read_bytes()
    main(["course", str(old)])
    assert BESIDE in capsys.readouterr().out
    main(["course", str(old)])
    assert capsys.readouterr().out == f"{old} is up to date.\n"
    assert (old / TIES).read_bytes() == mine
    assert [path.read_bytes() for path in old.rglob("*.new*")] == [fresh[TIES]]


def test_a_renamed_lesson_stays_and_a_fresh_one_takes_its_name(old, fresh):
    mine = (old / TIES).rename(old / "mine.ipynb").read_bytes()
    copy_course(old)
    assert (contents(old)["mine.ipynb"], contents(old)[TIES]) == (mine, fresh[TIES])


def test_editing_the_newest_version_brings_no_neighbour(tmp_path):
    copy_course(tmp_path)
    change(tmp_path / TIES, edit)
    before = contents(tmp_path)
    copy_course(tmp_path)
    assert contents(tmp_path) == before


def test_solutions_never_replace_a_learners_lessons(tmp_path, fresh):
    copy_course(tmp_path)
    with pytest.raises(ValueError, match="a learner's copy"):
        copy_course(tmp_path, solutions=True)
    assert contents(tmp_path) == fresh


def test_a_lesson_deleted_from_the_worked_edition_stays_out_of_later_versions(tmp_path):
    def deliver(edition, name, text):
        notebook = nbformat.writes(nbformat.v4.new_notebook(cells=[nbformat.v4.new_raw_cell(text)]))
        folder = renewing.CourseFolder(tmp_path / edition, edition)
        return folder.deliver(Path(name), notebook).outcome

    for edition, outcome in (("solutions", "left out"), ("lessons", "added")):
        deliver(edition, "a.ipynb", "one")
        (tmp_path / edition / "a.ipynb").unlink()
        assert deliver(edition, "a.ipynb", "two") == outcome
        assert (tmp_path / edition / "a.ipynb").exists() == (outcome == "added")
        assert deliver(edition, "b.ipynb", "two") == "added"


def test_later_versions_renew_a_neighbour_until_it_is_edited_too(tmp_path):
    def deliver(text):
        renewing.CourseFolder(tmp_path, "lessons").deliver(Path("page.md"), text)

    deliver("one")
    deliver("two")
    assert contents(tmp_path) == {"page.md": b"two"}
    (tmp_path / "page.md").write_text("mine")
    deliver("three")
    deliver("four")
    assert contents(tmp_path) == {"page.md": b"mine", "page.new.md": b"four"}
    (tmp_path / "page.new.md").write_text("mine too")
    deliver("five")
    assert contents(tmp_path) == {
        "page.md": b"mine",
        "page.new.md": b"mine too",
        "page.new2.md": b"five",
    }


@pytest.mark.parametrize("is_written", [False, True])
def test_an_interrupted_update_loses_nothing_and_can_be_finished(
    old, fresh, monkeypatch, is_written
):
    change(old / TIES, edit)
    mine, write_text = (old / TIES).read_bytes(), renewing.write_text

    def interrupted(path, text):
        if is_written or path.name != BESIDE:
            write_text(path, text)
        if path.name == BESIDE:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(renewing, "write_text", interrupted)
        assert main(["course", str(old)]) == 130
    copy_course(old)
    assert {**fresh, TIES: mine, BESIDE: fresh[TIES]}.items() <= contents(old).items()
    assert len(list(old.rglob("*.new*"))) == 1

"""The learner's record, the questions that write to it, and the views of it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kgtutor.cli import main
from kgtutor.teaching import record
from kgtutor.teaching.exercises import lesson07 as ex
from kgtutor.teaching.questions.bank import Question, questions_at
from kgtutor.teaching.questions.cards import Card, as_html
from kgtutor.teaching.status import my_progress
from tests.course.lessons import LESSONS

(PREDICTION,) = questions_at("lesson07/laziest")
WRITER = """
from kgtutor.teaching import record
for number in range(300):
    record.note("check", f"lesson/{number}", True)
"""


@pytest.fixture
def course(tmp_path, monkeypatch):
    (tmp_path / "ann" / record.FOLDER).mkdir(parents=True)
    monkeypatch.setattr(record, "_STARTED_IN", tmp_path / "ann")
    return tmp_path / "ann"


def test_checks_hints_and_guesses_are_recorded_but_run_all_is_not(course):
    ex.best_and_worst.check([..., ...])
    assert record.read(course) == ([], 0)
    ex.best_and_worst.check([3, 7])
    ex.best_and_worst.hint()
    Card(PREDICTION).buttons["About 0.5"].click()
    ex.best_and_worst.check([3, 6])
    found = [(event.kind, event.right) for event in record.read(course)[0]]
    assert found == [("check", False), ("hint", None), ("guess", False), ("check", True)]
    assert my_progress().table().loc["07_ties.ipynb"].tolist() == ["1 of 5", 1, "0 of 1"]
    assert my_progress().advice() == "Next: 07_ties.ipynb, exercise compute_rank."


def test_version_1_is_read_beside_damage_and_newer_lines(course, capsys):
    old = Path(__file__).with_name("progress_version_1.jsonl")
    shutil.copy(old, course / record.FOLDER / "progress-old.jsonl")
    newer = old.read_bytes().replace(b'"version": 1', b'"version": 2')
    junk = b'\xff\x00\n[1]\n{"version": 1, "time": 3, "kind": "x", "item": []}\n{"vers'
    (course / record.FOLDER / record._OWN_FILE).write_bytes(newer + junk)
    ex.three_reports.check([1, 0.4, 0.55])
    assert main(["status", str(course)]) == 0
    printed = capsys.readouterr().out
    assert "2 of 5" in printed
    assert "7 lines of the record are damaged" in printed


@pytest.mark.skipif(os.name == "nt", reason="needs pipes, and control codes in a file's name")
def test_odd_files_in_a_learners_folder_neither_stop_status_nor_reach_the_terminal(course, capsys):
    os.mkfifo(course / "pipe.ipynb")
    os.mkfifo(course / record.FOLDER / "progress-pipe.jsonl")
    (course / "deep.ipynb").write_text("[" * 100_000)
    (course / record.FOLDER / "progress-deep.jsonl").write_text("[" * 100_000)
    cell = {"cell_type": "code", "source": 'ask("mine/q")'}
    (course / "\x1b[2J.ipynb").write_text(json.dumps({"cells": [cell]}))
    assert main(["status", str(course)]) == 0
    printed = capsys.readouterr().out
    assert "?[2J.ipynb" in printed
    assert "2 lines of the record are damaged" in printed


def test_a_record_that_cannot_be_written_breaks_nothing(course, capsys):
    (course / record.FOLDER / record._OWN_FILE).mkdir()
    ex.best_and_worst.check([3, 6])
    card = Card(PREDICTION)
    card.buttons["About 0.5"].click()
    assert capsys.readouterr().out.startswith("✓ Correct.")
    assert card.is_open


def test_nothing_is_written_outside_a_copy_of_the_course(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "_STARTED_IN", tmp_path)
    ex.best_and_worst.check([3, 6])
    assert list(tmp_path.iterdir()) == []
    assert "Nothing is recorded" in repr(my_progress())


def test_several_kernels_write_at_once(course):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER], cwd=course) for _ in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    events, unread = record.read(course)
    assert (len(events), unread) == (1200, 0)


def test_a_card_shows_no_answer_before_the_click_and_takes_only_the_first(course):
    card = Card(PREDICTION)
    assert not any(reason[:20] in card.children[0].value for reason in PREDICTION.options.values())
    card.buttons["About 0.01"].click()
    card.buttons[PREDICTION.right].click()
    assert "About 0.01</strong> <em>(your choice)" in card.children[1].value
    assert Card(PREDICTION).choice == "About 0.01"
    recall = questions_at("lesson07/recall")[0]
    Card(recall).buttons[recall.right].click()
    assert not Card(recall).is_open


def test_a_questions_text_stays_text():
    page = as_html(Question("x/y", "quiz", "<b>x</b> `a<b`", {"<i>": "<u>"}, "<i>"))
    assert not any(tag in page for tag in ("<b>", "<i>", "<u>"))
    assert "<code>a&lt;b</code>" in page


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[other]]", r"has no \[\[q\]\]"),
        ("[[q]\n", "line 1"),
        ('[[q]]\nquiz = "?"\nright = "b"\noptions."a" = "why"', "one of the options"),
        ('[[q]]\nquiz = "?"\nright = "0"\noptions.0.5 = "why"', "lines such as"),
        ("q = [1]", "question 1"),
        ('[[q]]\nquiz = "?"\nright = "a"\noptions = ["a"]', "question 1"),
        ('[[q]]\nquiz = "?"\nright = ["a"]\noptions.a = "why"', "question 1"),
        ('[[q]]\nquiz = 3\nright = "a"\noptions.a = "why"', "question 1"),
    ],
)
def test_a_faulty_file_of_questions_is_named(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ValueError, match=rf"mine\.toml.*{message}"):
        questions_at("mine/q", tmp_path)


def test_a_class_shows_who_is_stuck_and_which_predictions_went_wrong(course, monkeypatch, capsys):
    Card(PREDICTION).buttons["About 0.01"].click()
    for rank in (7, 7, 8, 9, 9):  # Running a cell again is no further try.
        ex.compute_rank.check(lambda scores, answer, ties, rank=rank: rank)
    other, absent = course.with_name("bo"), course.with_name("cy")
    (other / record.FOLDER).mkdir(parents=True)
    absent.mkdir()
    monkeypatch.setattr(record, "_STARTED_IN", other)
    Card(PREDICTION).buttons[PREDICTION.right].click()
    capsys.readouterr()
    assert main(["status", *map(str, (course, other, absent))]) == 0
    _, ann, bo, cy, *rest = capsys.readouterr().out.splitlines()
    assert "lesson07/compute_rank (3 tries)" in ann
    assert ("07_ties.ipynb" in bo, "tries" in bo, "no record" in cy) == (True, False, True)
    assert rest[-1] == "  lesson07/laziest: 1 of 2, mostly 'About 0.01'"


def test_status_goes_by_the_lessons_that_the_folder_holds(course):
    (course / "Untitled.ipynb").write_text('{"cells": []}')
    assert my_progress().advice().startswith("Next: 00_start_here.ipynb")
    shutil.copy(LESSONS[7], course)
    shutil.copy(LESSONS[2], course / "mine.ipynb")
    assert my_progress().table().index.tolist() == [LESSONS[2].name, LESSONS[7].name]

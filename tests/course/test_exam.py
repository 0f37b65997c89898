"""The exam's papers against a plain loop, its marking, and its route through nbgrader."""

import csv
import io
import os
import subprocess
import sys
from collections import Counter
from contextlib import redirect_stdout

import nbformat
import numpy as np
import pytest
from pytest import approx

import kgtutor as kg
from kgtutor.cli import main
from kgtutor.teaching import record
from kgtutor.teaching.exam import Exam
from kgtutor.teaching.exam.papers import FLAWS, TOLERANCE, _body, exam_papers
from tests.course.lessons import read

NAMES = [f"student {number}" for number in range(30)]
BACKWARDS = {"contains", "is spoken in", "is money in", "is seen in"}


def run(code, data):
    variables = {"given_data": data, "data": data, "np": np, "kg": kg}
    with redirect_stdout(io.StringIO()) as printed:
        exec(code, variables)
    return variables, printed.getvalue().split()[1::2]


def credits_by_loop(model, data, facts):
    known, credits = set(map(tuple, data.facts.tolist())), []
    for fact in facts:
        for side, given, blank in (("tail", 0, 2), ("head", 2, 0)):
            time = np.array(fact[3:]) if data.has_time else None
            row = model(kg.Queries(np.array([fact[given]]), np.array([fact[1]]), side, time))[0]
            own, at_least = row[fact[blank]], np.flatnonzero(row >= row[fact[blank]]).tolist()
            rivals = [
                row[e] for e in at_least if (*fact[:blank], e, *fact[blank + 1 :]) not in known
            ]
            better = sum(score > own for score in rivals)
            credits.append(np.mean([1 / place for place in range(better + 1, len(rivals) + 2)]))
    return np.mean(credits)


def honest_by_loop(variables, data):
    """The exam's rules, applied to the models that the printed code made."""
    variables["history"] = data.train
    given_away = {(t, h) for h, r, t, *_ in data.train.tolist() if data.relations[r] in BACKWARDS}
    test = [fact for fact in data.test.tolist() if (fact[0], fact[2]) not in given_away]
    models = variables.get("runs") or [variables["model"]]
    if options := variables.get("options"):
        models = [max(options, key=lambda own: credits_by_loop(own, data, data.valid.tolist()))]
    return np.mean([credits_by_loop(model, data, test) for model in models])


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_every_figure_of_an_exam(name):
    by_default = []
    for paper in exam_papers(name):
        data = paper.design.data
        variables, printed = run(paper.code("given_data"), data)
        assert printed == [f"{figure:.3f}" for figure in paper.claimed]
        assert paper.claimed[1] > paper.claimed[0]
        for model in variables.get("runs") or [variables["model"]]:
            by_default.append((paper, kg.mean_reciprocal_rank(kg.evaluate(model, data))))
        honest = honest_by_loop(variables, data)
        assert paper.honest == approx(honest, abs=1e-4)
        for flaw in paper.flaws - {"noise"}:
            alone = run(_body(paper.design, frozenset([flaw]), paper.flaws), data)[0]["ours"]
            assert abs(alone - honest) > 2 * TOLERANCE, flaw
        assert len(paper.flaws) <= 3
        assert "#" not in paper.code("data")
        assert not (paper.survives and "noise" in paper.flaws)
        if not paper.flaws:
            assert (paper.claimed[1], paper.survives) == (approx(honest, abs=1e-4), True)
    assert any(abs(own.claimed[1] - own.honest) > TOLERANCE for own in exam_papers(name))
    best = {paper: max(f for own, f in by_default if own is paper) for paper in exam_papers(name)}
    assert any(abs(figure - paper.honest) > TOLERANCE for paper, figure in best.items())


@pytest.mark.slow
def test_papers_differ_and_have_every_kind_of_flaw_and_both_verdicts():
    papers = [paper for name in NAMES for paper in exam_papers(name)]
    assert len({(paper.code("data"), paper.claimed) for paper in papers}) == len(papers)
    assert {flaw for paper in papers for flaw in paper.flaws} == set(FLAWS)
    kinds = Counter((bool(paper.flaws), paper.survives) for paper in papers)
    assert min(kinds[False, True], kinds[True, True], kinds[True, False]) >= 8


@pytest.fixture
def flawed(tmp_path, monkeypatch):
    """A function that sits one paper afresh, and that paper. It has several flaws."""
    (tmp_path / record.FOLDER).mkdir()
    monkeypatch.setattr(record, "_STARTED_IN", tmp_path)
    name, number, paper = next(
        (name, number, paper)
        for name in NAMES
        for number, paper in enumerate(exam_papers(name), 1)
        if len(paper.flaws) > 1
    )
    return lambda: getattr(Exam(f" {name.upper()}"), f"paper_{number}"), paper


def said(capsys, action, *arguments):
    action(*arguments)
    return " ".join(capsys.readouterr().out.split())


def test_a_partial_repair_is_told_so_and_the_hints_narrow_it_down(flawed, capsys):
    sitting, paper = flawed[0](), flawed[1]
    assert "Hand in a review first" in said(capsys, sitting.solution)
    assert "not attempted" in said(capsys, sitting.check, [..., ...])
    for nonsense in (0.3, [0.3], [0.3, "no"], [0.3, ...], [True, 0.3], None):
        assert "a number and True or False" in said(capsys, sitting.check, nonsense)
    (flaw,), figure = paper.partial[1]
    replies = {said(capsys, sitting.check, [figure, verdict]) for verdict in (True, False)}
    assert len(replies) == 1
    assert "a flaw remains" in replies.pop()
    assert FLAWS[flaw]["symptom"] in said(capsys, sitting.hint, 2)
    assert said(capsys, sitting.check, [0.999, True]) == said(
        capsys, sitting.check, [np.nan, False]
    )
    assert "✓ Correct" in said(
        capsys, sitting.check, (round(paper.honest, 3), np.bool_(paper.survives))
    )
    assert FLAWS[flaw]["story"] in said(capsys, sitting.solution)


def test_trying_both_verdicts_does_not_pass_even_after_a_restart(flawed, capsys, tmp_path):
    sit, paper = flawed
    assert "counts only once" in said(capsys, sit().check, [paper.honest, not paper.survives])
    assert "✓" not in said(capsys, sit().check, [paper.honest, paper.survives])
    assert not any(event.right for event in record.read(tmp_path)[0])


@pytest.mark.slow
def test_a_private_exam_is_marked_by_nbgrader_and_holds_no_answer(tmp_path, monkeypatch):
    pytest.importorskip("nbgrader")

    def nbgrader(*arguments):
        subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=tmp_path, check=True)

    (tmp_path / "exam-seed.txt").write_text("a fixed seed, so that the test is the same each time")
    assert main(["exam", str(tmp_path), "kim", "lee"]) == 0
    assert main(["exam", str(tmp_path), "../up"]) == 1
    papers = exam_papers("a fixed seed, so that the test is the same each time kim")
    assert (tmp_path / "keys" / "kim.txt").read_text() != (
        tmp_path / "keys" / "lee.txt"
    ).read_text()
    nbgrader("generate_assignment", "exam-kim")
    release = tmp_path / "release" / "exam-kim"
    text = (release / "exam.ipynb").read_text("utf-8")
    assert not any(part in text for part in ("a fixed seed", "abs(review", "teaching", "HIDDEN"))
    assert not any(f"{paper.honest:.4f}" in text for paper in papers)

    notebook = read(release / "exam.ipynb")
    cells = {cell.id: cell for cell in notebook.cells}
    monkeypatch.chdir(release)
    reviews = [[p.honest, p.survives] for p in papers]
    reviews[1][1], reviews[2][0] = not reviews[1][1], reviews[2][0] + 0.01
    for number, (paper, review) in enumerate(zip(papers, reviews, strict=True), 1):
        code = cells[f"paper_{number}"].source.split("```")[1].removeprefix("python")
        assert run(code, None)[1] == [f"{figure:.3f}" for figure in paper.claimed]
        cells[f"review_{number}"].source = f"review_{number} = {review}"
    (tmp_path / "submitted" / "kim" / "exam-kim").mkdir(parents=True)
    nbformat.write(notebook, tmp_path / "submitted" / "kim" / "exam-kim" / "exam.ipynb")
    nbgrader("autograde", "exam-kim")
    nbgrader("export")
    with (tmp_path / "grades.csv").open() as file:
        assert [(row["score"], row["max_score"]) for row in csv.DictReader(file)] == [
            ("3.0", "6.0")
        ]


def test_a_pass_stays_a_pass_after_the_walk_through(flawed, capsys):
    sit, paper = flawed
    sitting, review = sit(), [paper.honest, paper.survives]
    sitting.check(review)
    sitting.solution()
    capsys.readouterr()
    assert said(capsys, sitting.check, review).startswith("✓ Correct")
    assert said(capsys, sit().check, review).startswith("✓ Correct")


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="reads POSIX permissions")
def test_the_answers_are_private_and_stay_with_their_seed(tmp_path, capsys):
    tmp_path.chmod(0o755)
    (tmp_path / "exam-seed.txt").write_text("a fixed seed")
    command, key = ["exam", str(tmp_path), "kim"], tmp_path / "keys" / "kim.txt"
    assert main(command) == 0
    assert tmp_path.stat().st_mode & 0o777 == 0o700
    answers = key.read_text("utf-8")
    key.unlink()
    assert (main(command), key.read_text("utf-8")) == (0, answers)
    (tmp_path / "exam-seed.txt").unlink()
    assert main([*command, "lee"]) == 1
    assert "exam-seed.txt is missing" in capsys.readouterr().err

"""The examples in the README and the docs run, and the API page is complete."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import kgtutor as kg

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RECIPES = ROOT / "docs" / "your-own-model.md"


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def run(page):
    namespace = {}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), namespace)
    plt.close("all")
    return namespace


@pytest.mark.parametrize(
    "page", [p for p in PAGES if examples(p) and p != RECIPES], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "kg" in run(page)


def test_the_reading_order_names_what_the_files_hold():
    page = (ROOT / "docs" / "contributing.md").read_text("utf-8")
    rows = re.findall(r"^\| `(\w+/\w+\.py)` \| (.*?) \|", page, re.M)
    assert len(rows) > 5
    for file, names in rows:
        source = (ROOT / "kgtutor" / file).read_text("utf-8")
        assert set(re.findall(r"`(\w+)`", names)) <= set(re.findall(r"(?:def|class) (\w+)", source))


@pytest.mark.peers
def test_the_recipes_run_and_the_gate_stops_a_fall_in_one_bucket(tmp_path, monkeypatch):
    pytest.importorskip("pykeen")
    monkeypatch.chdir(tmp_path)
    recipes = run(RECIPES)
    geo, counting = recipes["geo"], kg.models.Frequency(recipes["geo"])

    def forgets_currencies(queries):
        return counting(queries) * (queries.relation != geo.relation_id("pays with"))[:, None]

    worse = kg.evaluate(forgets_currencies, geo)
    recipes["check_for_falls"](worse, "released.csv", tolerance=0.5)
    with pytest.raises(SystemExit, match="pays with"):
        recipes["check_for_falls"](worse, "released.csv")


def test_every_public_name_is_documented():
    text = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in kg.__all__ if not re.search(rf"[`.]{name}\b", text)] == []


def test_the_readme_lists_every_lesson_and_page():
    text = PAGES[0].read_text("utf-8")
    paths = [
        path.relative_to(ROOT).as_posix() for path in (*PAGES[1:], *ROOT.glob("notebooks/*.ipynb"))
    ]
    assert [path for path in paths if f"]({path})" not in text] == []

import base64
import io
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html_mistune
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from kgtutor.teaching.questions.bank import questions_at
from kgtutor.teaching.questions.cards import as_html

ROOT = Path(__file__).parents[2]
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))
VIEW = Path(__file__).with_name("slide_view.js").read_text("utf-8")
# The smallest text that the guide promises, in pixels, per screen.
SMALLEST = {(1920, 1080): 36, (1024, 768): 19}
STILL = "A still picture. Its controls work in Jupyter."

pytestmark = pytest.mark.slow
each_screen = pytest.mark.parametrize("screen", SMALLEST, ids=lambda size: f"{size[0]}x{size[1]}")


@pytest.fixture(scope="module", autouse=True)
def slide_tools():
    pytest.importorskip("sphinx_revealjs", reason="needs the slides extra")


def build(*arguments, folder):
    command = [sys.executable, ROOT / "tools" / "build_slides.py", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    """The lessons' slides, moved after the build as if to a stick."""
    folder = tmp_path_factory.mktemp("built")
    result = build(folder=folder)
    assert (result.returncode, result.stderr) == (0, "")
    return (folder / "slides").rename(tmp_path_factory.mktemp("stick") / "my slides") / "decks"


class Show:
    """A deck in a browser without a network. `faults` gathers all that goes wrong."""

    def __init__(self, chromium, deck, screen):
        self.faults, self.smallest = [], SMALLEST[screen]
        size = {"width": screen[0], "height": screen[1]}
        self.page = page = chromium.new_page(viewport=size, offline=True)
        own = (deck.parent.as_uri(), "data:")
        page.on("request", lambda asked: asked.url.startswith(own) or self.faults.append(asked.url))
        page.on("requestfailed", lambda asked: self.faults.append(f"failed: {asked.url}"))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        page.goto(deck.as_uri())
        page.wait_for_selector(".reveal.ready")

    def view(self):
        view = self.page.evaluate(VIEW, self.smallest)
        self.faults += [f"slide {view['slide']}: {fault}" for fault in view["faults"]]
        return view

    def step_through(self):
        views = [self.view()]
        while not views[-1]["isLast"]:
            self.page.keyboard.press("Space")
            views.append(self.view())
            assert views[-1] != views[-2], "the key brought nothing new"
        self.page.close()
        return views


def full_slides(views):
    return list({view["slide"]: view for view in views}.values())


def bare(text):
    """Without what layout and markup add or take: spaces, and the marks of maths and stress."""
    return re.sub(r"[\s$`*]", "", text)


def texts_in(html):
    page = BeautifulSoup(html, "html.parser")
    return list(page.stripped_strings)


def shown_cells(notebook):
    cells = nbformat.read(notebook, 4).cells
    return [cell for cell in cells if "prose-check" not in cell.metadata.get("tags", [])]


def questions_of(cell):
    asked = re.fullmatch(r'ask\("(.+)"\)', cell.source)
    return questions_at(asked[1]) if asked else []


def outputs_of(notebook):
    return [output for cell in shown_cells(notebook) for output in cell.get("outputs", [])]


def expected_texts(notebook):
    """All that the notebook says, in order. Its Markdown is read by another library than ours."""
    for cell in shown_cells(notebook):
        if cell.cell_type == "markdown":
            yield from texts_in(markdown2html_mistune(cell.source).replace("&#182;", ""))
        elif questions := questions_of(cell):
            for question in questions:
                yield from [question.text, *question.options, *question.options.values()]
        else:
            yield from cell.source.splitlines()
            for output in cell.outputs:
                yield from expected_of_output(output)


def expected_of_output(output):
    data = output.get("data", {})
    if "image/png" in data:
        is_explorer = data["text/plain"] != output.metadata["image/png"]["alt"]
        return [data["text/plain"], STILL] if is_explorer else []
    if "text/html" in data:
        return texts_in(data["text/html"])
    if "text/markdown" in data:
        return texts_in(markdown2html_mistune(data["text/markdown"]))
    return (output.get("text") or data["text/plain"]).splitlines()


def lost_texts(notebook, views):
    seen = bare("".join(view["text"] for view in full_slides(views)))
    place, lost = 0, []
    for text in map(bare, expected_texts(notebook)):
        found = seen.find(text, place)
        if found < 0:
            lost.append(text)
        else:
            place = found + len(text)
    return lost


def spoilt_questions(notebook, views):
    """When a question comes into view, nothing may stand after its options."""
    texts = [bare(view["text"]) for view in views]
    questions = [question for cell in shown_cells(notebook) for question in questions_of(cell)]
    spoilt = []
    for question in questions:
        first_view = next(text for text in texts if bare(question.text) in text)
        if not first_view.endswith(bare(question.text + "".join(question.options))):
            spoilt.append(question.item)
    return spoilt


@pytest.mark.browser
@each_screen
@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_can_be_read_whole_by_keyboard(decks, chromium, lesson, screen):
    show = Show(chromium, decks / f"{lesson.stem}.html", screen)
    views = show.step_through()
    slides = full_slides(views)
    assert show.faults == []
    assert [view["slide"] for view in slides] == list(range(1, len(slides) + 1))
    assert lost_texts(lesson, views) == []
    assert spoilt_questions(lesson, views) == []

    prose = "\n".join(cell.source for cell in shown_cells(lesson) if cell.cell_type == "markdown")
    headings = [heading for view in slides for heading in view["headings"]]
    assert list(map(bare, headings)) == list(map(bare, re.findall(r"^#+ (.+)", prose, re.M)))

    stored = [output for output in outputs_of(lesson) if "image/png" in output.get("data", {})]
    pictures = [picture for view in slides for picture in view["pictures"]]
    assert [(picture["alt"], picture["end"]) for picture in pictures] == [
        (output.metadata["image/png"]["alt"], output.data["image/png"].strip()[-200:])
        for output in stored
    ]
    assert all(picture["zoom"] >= 1.2 for picture in pictures)


def test_prose_checks_are_left_out(decks):
    for lesson in LESSONS:
        cells = nbformat.read(lesson, 4).cells
        (check,) = [cell for cell in cells if "prose-check" in cell.metadata.get("tags", [])]
        deck = "".join(texts_in((decks / f"{lesson.stem}.html").read_text("utf-8")))
        assert bare(check.source) not in bare(deck)


@pytest.mark.browser
@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (".block pre { white-space: pre; overflow: hidden }", "clipped"),
        (".block pre { white-space: pre }", "clipped"),
        (".block { margin-top: 40px }", "clipped"),
        (".block.picture img { min-height: 900px }", "clipped: Ten places"),
        (".block td { font-size: 22px }", "too small"),
    ],
    ids=["code cut off", "code too wide", "foot out of reach", "picture cut off", "small type"],
)
def test_the_check_catches_a_damaged_slide(decks, chromium, damage, fault):
    show = Show(chromium, decks / "07_ties.html", (1024, 768))
    show.page.add_style_tag(content=damage)
    show.step_through()
    assert any(fault in found for found in show.faults)


@pytest.mark.browser
def test_the_check_catches_lost_text_a_spoilt_question_and_a_failed_request(
    decks, chromium, tmp_path
):
    damaged = shutil.copytree(decks, tmp_path / "decks")
    (damaged / "assets" / "text-italic.woff").unlink()
    show = Show(chromium, damaged / "07_ties.html", (1024, 768))
    show.page.add_style_tag(content=".caption .remark { display: none }")
    show.page.evaluate("document.querySelector('.question').append('It is 50.')")
    views = show.step_through()
    lesson = ROOT / "notebooks" / "07_ties.ipynb"
    assert bare(STILL) in lost_texts(lesson, views)
    assert spoilt_questions(lesson, views) == ["lesson07/recall.1"]
    assert any("text-italic.woff" in fault for fault in show.faults)


@pytest.mark.browser
def test_the_contents_and_the_links_between_lessons_lead_to_slides(decks, chromium):
    page = chromium.new_page(offline=True)
    page.goto((decks.parent / "index.html").as_uri())
    assert page.locator("li a").count() == len(LESSONS)
    page.get_by_text("07 · Ties").click()
    page.locator("section.present").get_by_text("06 · Reading").click()
    page.wait_for_url("**/06_reading_metrics_together.html*")
    page.wait_for_selector(".reveal.ready")
    page.close()


@pytest.mark.browser
def test_the_presenter_can_jump_to_a_slide_reload_it_and_step_back(decks, chromium):
    show = Show(chromium, decks / "07_ties.html", (1024, 768))
    show.page.keyboard.press("g")
    show.page.locator(".jump-to-slide-input").press_sequentially("12")
    show.page.keyboard.press("Enter")
    show.page.wait_for_url("**#/12")
    show.page.reload()
    show.page.wait_for_selector(".reveal.ready")
    assert show.view()["slide"] == 12
    show.page.keyboard.press("ArrowLeft")
    assert show.view()["slide"] == 11
    assert show.faults == []
    show.page.close()


def write(path, *cells):
    path.parent.mkdir(exist_ok=True)
    cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells), path)
    return path


def shows(source, data):
    return new_code_cell(source, outputs=[new_output("display_data", data)])


def png(width, height):
    buffer = io.BytesIO()
    Image.new("RGB", (width, height), "teal").save(buffer, "png")
    return buffer.getvalue()


@pytest.mark.browser
@each_screen
def test_a_notebook_with_oversized_parts_is_split_and_wrapped(chromium, tmp_path, screen):
    groups = pd.MultiIndex.from_product([["left", "right"], range(100, 125)])
    tall = pd.DataFrame({"tall column": range(1000, 1050)}, groups)
    wide = pd.DataFrame([range(5000, 5030)], columns=[f"column{n}" for n in range(30)])
    printed = new_output("stream", text="".join(f"line {n}\n" for n in range(60)) + "x" * 3000)
    notebook = write(
        tmp_path / "größe #1.ipynb",
        "No heading comes first. " + " ".join(f"word{n}" for n in range(600)),
        "## A list\n" + "\n".join(f"{n}. item {n}" for n in range(1, 41)),
        "## Maths\nIt costs $5 or $10, and $a_1 < b_1$.\n\n$$\\frac{1}{n}\\sum_i r_i$$",
        new_code_cell("\n".join(f"v{n} = {[n] * 30}" for n in range(30)), outputs=[printed]),
        shows("tall", {"text/html": tall.to_html()}),
        shows("wide", {"text/html": wide.to_html()}),
    )
    assert build(notebook, folder=tmp_path).returncode == 0
    show = Show(chromium, tmp_path / "slides" / "decks" / "größe #1.html", screen)
    starts = show.page.eval_on_selector_all(
        "ol", "lists => lists.map(list => [list.start, list.children[0].textContent])"
    )
    assert len(starts) > 1
    assert all(item == f"item {start}" for start, item in starts)
    assert show.page.locator(".formula").count() == 2
    views = show.step_through()
    assert show.faults == []
    assert lost_texts(notebook, views) == []
    with_rows = [view["text"] for view in full_slides(views) if re.search(r"10\d\d", view["text"])]
    assert len(with_rows) > 2
    assert all("tall column" in text and re.search("left|right", text) for text in with_rows)


@pytest.mark.browser
def test_own_pictures_travel_and_nothing_else_in_a_notebook_runs_or_loads(chromium, tmp_path):
    (tmp_path / "my plot.png").write_bytes(png(3000, 2000))
    attached = new_markdown_cell("![attached](attachment:a.png)")
    attached.attachments = {"a.png": {"image/png": base64.b64encode(png(20, 20)).decode()}}
    hidden = new_markdown_cell("For my eyes", metadata={"slideshow": {"slide_type": "notes"}})
    literal = "</pre><script>document.title = 'ran'</script> $1 and $x$"
    notebook = write(
        tmp_path / "own.ipynb",
        "# A \\<b> & B\n![beside](my%20plot.png)\n\n![absent](gone.png)\n\n[notes](notes.md)",
        attached,
        hidden,
        new_code_cell("print(text)", outputs=[new_output("stream", text=literal)]),
        shows("chart", {"text/html": "<script>document.title = 'ran'</script>"}),
        shows("styled", {"text/html": "<style>div { display: none }</style>plain"}),
    )
    result = build(notebook, folder=tmp_path)
    assert "own.ipynb, cell 1: gone.png" in result.stderr
    assert "own.ipynb, cell 5: its <script> is left out" in result.stderr
    (tmp_path / "my plot.png").unlink()

    show = Show(chromium, tmp_path / "slides" / "decks" / "own.html", (1024, 768))
    assert show.page.title() == "A <b> & B"
    assert show.page.locator(".sheet a").count() == 0
    slides = full_slides(show.step_through())
    assert show.faults == []
    text = "".join(view["text"] for view in slides)
    assert all(part in text for part in (literal, "No picture: absent", "only in Jupyter", "plain"))
    assert "For my eyes" not in text
    assert [each["alt"] for view in slides for each in view["pictures"]] == ["beside", "attached"]


@pytest.mark.browser
def test_a_question_that_was_saved_after_a_click_is_asked_again(chromium, tmp_path):
    (question,) = questions_at("lesson07/laziest")
    card = as_html(question, is_open=True, choice=question.right)
    cell = shows('ask("lesson07/laziest")', {"text/html": card})
    spare = f'<div class="kgtutor-spare" style="display: none">{card}</div>'
    cell.outputs.append(new_output("display_data", {"text/html": spare}))
    notebook = write(tmp_path / "answered.ipynb", cell, "So it is perfect.")
    build(notebook, folder=tmp_path)
    views = Show(chromium, tmp_path / "slides/decks/answered.html", (1024, 768)).step_through()
    assert spoilt_questions(notebook, views) == []
    assert [("✓" in view["text"], "So it is" in view["text"]) for view in views] == [
        (False, False),
        (True, False),
        (True, True),
    ]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_building_again_renews_its_own_files_and_keeps_all_others(tmp_path):
    slides = tmp_path / "slides"
    theirs = write(slides / "one.slides.html", "made with nbconvert")
    before = theirs.read_bytes()
    build(
        write(tmp_path / "one.ipynb", "# Old"),
        write(tmp_path / "two.ipynb", "# Two"),
        folder=tmp_path,
    )
    assert build(write(tmp_path / "one.ipynb", "# New"), folder=tmp_path).returncode == 0
    assert "New" in (slides / "decks" / "one.html").read_text("utf-8")
    listed = BeautifulSoup((slides / "index.html").read_bytes(), "html.parser").select("li a")
    assert [link.text for link in listed] == ["New", "Two"]
    assert theirs.read_bytes() == before


@pytest.mark.parametrize("name", ["index.html", "decks/one.html", "decks/assets/slides.css"])
@pytest.mark.parametrize("built_before", [False, True], ids=["foreign", "edited"])
def test_a_file_in_the_way_stops_the_build_before_it_writes(tmp_path, name, built_before):
    if built_before:
        build(write(tmp_path / "one.ipynb", "# Old"), folder=tmp_path)
    mine = tmp_path / "slides" / name
    mine.parent.mkdir(parents=True, exist_ok=True)
    mine.write_text("mine")
    notebook = write(tmp_path / "one.ipynb", "# New")
    before = contents(tmp_path)
    result = build(notebook, folder=tmp_path)
    assert result.returncode == 1
    assert f"could overwrite {Path('slides', name)}" in result.stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.ipynb"], "There is no notebook absent.ipynb"),
        (["cut.ipynb"], "cut.ipynb is not a notebook that can be read"),
        (["list.ipynb"], "list.ipynb is not a notebook that can be read"),
        (["empty.ipynb"], "empty.ipynb has nothing to show"),
        (["other/Good.ipynb"], "would get the same slides file"),
        (["--to", "cut.ipynb"], "cut.ipynb is a file"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, arguments, message):
    write(tmp_path / "good.ipynb", "# Good")
    write(tmp_path / "other" / "Good.ipynb", "# Other")
    write(tmp_path / "empty.ipynb", "")
    (tmp_path / "cut.ipynb").write_text('{"cells": [')
    (tmp_path / "list.ipynb").write_text("[]")
    result = build("good.ipynb", *arguments, folder=tmp_path)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "slides").exists()


def test_it_runs_as_a_module_and_warns_of_a_notebook_that_was_never_run(tmp_path):
    """`python start.py run tools.build_slides` runs it this way."""
    notebook = write(tmp_path / "fresh.ipynb", new_code_cell("1 + 1"))
    command = [sys.executable, "-m", "tools.build_slides", notebook, "--to", tmp_path / "out"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "fresh.ipynb has no outputs" in result.stderr
    assert (tmp_path / "out" / "decks" / "fresh.html").is_file()

"""The built site. Its tests share one file, so that it is built once."""

import json
import subprocess
import sys
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from threading import Thread
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from bs4 import BeautifulSoup
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from kgtutor.teaching.course import checks_prose, exercises_in
from kgtutor.teaching.exam.papers import FLAWS, exam_papers
from kgtutor.teaching.exam.sitting import walk_through
from kgtutor.teaching.questions.cards import SKIP, Card
from tests.course.lessons import LESSONS, ROOT, each_lesson, questions_in, read

pytestmark = pytest.mark.slow

MOVABLE = ".site-controls :is(select, [type=range], [type=checkbox])"
RECORD_WIDGETS = (
    "import ipywidgets; _made = []; ipywidgets.Widget.on_widget_constructed(_made.append)"
)
# Sets each control by the words that the page showed for it, as a reader would in Jupyter.
DRAW_LIVE = """
import hashlib, json
from kgtutor.teaching.widgets import Explorer

def _drawn(explorer, state):
    for control in explorer.controls.values():
        shown = state[control.description]
        if hasattr(control, "options"):
            control.label = shown
        else:
            control.value = type(control.value)(shown)
    return [hashlib.sha256(explorer.image.value).hexdigest(), explorer.caption]

_explorers = [widget for widget in _made if isinstance(widget, Explorer)]
_figures = zip(_explorers, _states, strict=True)
print(json.dumps([[_drawn(explorer, state) for state in own] for explorer, own in _figures]))
"""
STOPS_OF_CONTROLS = """figure => [...figure.querySelector("form").elements].map(input =>
    ({range: +input.max + 1, checkbox: 2, text: 1})[input.type] ?? input.options.length)"""
SET_CONTROLS = """(figure, stops) => Object.fromEntries(
    [...figure.querySelector("form").elements].map((input, n) => {
        const property = {range: "value", checkbox: "checked", "select-one": "selectedIndex"};
        if (input.type in property) input[property[input.type]] = stops[n];
        input.dispatchEvent(new Event("input", {bubbles: true}));
        const shown = {range: input.nextElementSibling?.textContent, checkbox: input.checked};
        const label = input.labels[0].firstElementChild.textContent;
        return [label, shown[input.type] ?? input.selectedOptions?.[0].textContent ?? input.value];
    }))"""
BACK_TO_START = "({form}) => { form.reset(); form.dispatchEvent(new Event('input')); }"
WHEN_SHOWN = """async figure => {
    while (figure.hasAttribute("aria-busy")) await new Promise(go => setTimeout(go));
    const image = figure.querySelector("img");
    await image.decode();
    return [image.currentSrc, figure.querySelector(".site-caption").textContent];
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("myst_nb", reason="needs the site extra")
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, ROOT / "tools" / "build_site.py", folder]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return folder


@pytest.fixture(scope="module")
def address(site):
    """The site under a sub-path of a plain file server, as on GitHub Pages."""
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.fixture
def visit(chromium, address):
    """Opens a lesson as a new visitor. All but the site is blocked, and nothing may ask for it."""
    contexts, problems = [], []

    def block(route):
        problems.append(route.request.url)
        route.abort()

    def open_lesson(lesson, **options):
        contexts.append(chromium.new_context(reduced_motion="reduce", **options))
        contexts[-1].route(lambda url: not url.startswith(address), block)
        page = contexts[-1].new_page()
        page.on("pageerror", problems.append)
        page.on("websocket", problems.append)
        page.goto(f"{address}notebooks/{lesson.stem}.html")
        return page

    yield open_lesson
    for context in contexts:
        context.close()
    assert problems == []


def skip_predictions(page):
    for question in page.locator("[data-kind=predict]").all():
        question.get_by_role("button", name=SKIP).click()


def words(text):
    return " ".join(text.replace("`", "").split())


def parse(page):
    return BeautifulSoup(page.read_bytes(), "html.parser")


def test_every_figure_is_shown_with_its_alt_text(site):
    assert LESSONS
    for lesson in LESSONS:
        cells = json.loads(lesson.read_bytes())["cells"]
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        figures = [output for output in outputs if "image/png" in output.get("data", {})]
        page = parse(site / "notebooks" / f"{lesson.stem}.html")
        shown = [image["alt"] for image in page.select(".cell_output img:not([src^=data])")]
        assert shown == [figure["metadata"].get("image/png", {}).get("alt") for figure in figures]


def test_local_links_lead_somewhere_and_nothing_loads_from_outside(site):
    pages = {path: parse(path) for path in site.resolve().rglob("*.html")}
    for path, page in pages.items():
        for tag in page.select("[href], [src]"):
            address = urlsplit(tag.get("href") or tag.get("src", ""))
            if address.netloc:
                assert tag.name == "a", (path, tag)
            elif address.path and not address.scheme:
                assert (path.parent / unquote(address.path)).exists(), (path, tag)


def test_every_page_of_the_manual_is_in_the_menu(site):
    menu = {link["href"] for link in parse(site / "index.html").select(".sidebar-tree a")}
    manual = {page.relative_to(ROOT).with_suffix(".html") for page in ROOT.glob("docs/**/*.md")}
    assert manual and {page.as_posix() for page in manual} <= menu


@each_lesson
def test_each_exercise_has_its_hints_and_solution_folded(site, lesson):
    page = parse(site / "notebooks" / f"{lesson.stem}.html")
    exercises = [exercise for exercise, *_ in exercises_in(read(lesson), lesson.name)]
    helps = [own for own in page.select(".site-help") if "Walk-through" not in own.text]
    assert not page.select(".site-help details[open]")
    assert "not attempted yet" not in page.text
    for exercise, own in zip(exercises, helps, strict=True):
        hints = [words(hint.text) for hint in own.select(".site-hint p")]
        assert hints == [words(hint) for hint in exercise.hints]
        assert own.select_one(".site-solution pre").text.strip() == exercise.source
        assert words(own.select_one(".site-solution p").text) == words(exercise.why)


@pytest.mark.browser
@each_lesson
def test_every_question_gives_the_feedback_of_jupyter_and_every_control_moves(visit, lesson):
    page, questions = visit(lesson), questions_in(read(lesson))
    assert questions, "this lesson has no question"
    cards = page.locator(".site-question").all()
    for number, (question, shown) in enumerate(zip(questions, cards, strict=True)):
        assert shown.locator(".kgtutor-reasons").count() == 0
        live, option = Card(question), number % len(question.options)
        button = list(live.buttons.values())[option]
        button.click()
        assert shown.get_by_role("button").nth(option).inner_text() == button.description
        shown.get_by_role("button").nth(option).click()
        in_jupyter = BeautifulSoup("".join(part.value for part in live.children), "html.parser")
        assert shown.locator(".kgtutor-question").text_content() == in_jupyter.text

    controls = page.locator(MOVABLE).all()
    assert controls, "this lesson has no control that moves without a kernel"
    for control in controls:
        figure = control.locator("xpath=ancestor::div[1]")
        pictures = {figure.evaluate(WHEN_SHOWN)[0]}
        is_switch = control.get_attribute("type") == "checkbox"
        for key in ["Space"] if is_switch else ["Home", "ArrowDown", "End", "ArrowUp", "Home"]:
            control.press(key)
            pictures.add(figure.evaluate(WHEN_SHOWN)[0])
        assert len(pictures) > 1
        assert figure.locator("img").is_visible()
        control.evaluate(BACK_TO_START)  # At one end of this control, the next may have no effect.


@pytest.mark.browser
@each_lesson
def test_every_state_shows_what_the_live_widget_draws(visit, lesson, site, address, tmp_path):
    states, on_page = [], []
    for figure in visit(lesson).locator(".site-figure").all():
        states.append([])
        on_page.append([])
        # Backwards, so that no picture is right only because of the order of drawing.
        for stops in reversed([*product(*map(range, figure.evaluate(STOPS_OF_CONTROLS)))]):
            states[-1].append(figure.evaluate(SET_CONTROLS, list(stops)))
            source, caption = figure.evaluate(WHEN_SHOWN)
            picture = (site / source.removeprefix(address)).read_bytes()
            on_page[-1].append([sha256(picture).hexdigest(), caption])

    notebook = read(lesson)
    cells = [cell for cell in notebook.cells if not checks_prose(cell)]
    probe = new_code_cell(f"_states = {states!r}\n{DRAW_LIVE}")
    notebook.cells = [new_code_cell(RECORD_WIDGETS), *cells, probe]
    NotebookClient(notebook, timeout=300, store_widget_state=False).execute(cwd=str(tmp_path))
    assert on_page == json.loads("".join(output.text for output in probe.outputs))


@pytest.mark.browser
def test_a_prediction_veils_what_follows_until_it_is_made_and_stays_made(visit):
    page = visit(LESSONS[0])
    result = page.get_by_text("the simple model: in the top ten for 19%")
    assert result.is_hidden()
    assert page.get_by_text("It gets 19%").evaluate("prose => prose.inert")
    page.get_by_role("button", name="About 80 in 100").press("Enter")
    assert result.is_visible()
    page.reload()
    assert result.is_visible()
    assert "About 80 in 100 (your choice)" in page.locator(".site-question").inner_text()
    with page.expect_event("load"):
        page.get_by_role("button", name="Forget my predictions").click()
    assert result.is_hidden()


@pytest.mark.browser
def test_the_veil_moves_on_to_the_next_prediction_and_can_be_lifted(visit):
    page = visit(LESSONS[2])
    first, second, third = page.locator("[data-kind=predict]").all()
    first.get_by_role("button", name=SKIP).click()
    is_veiled = "question => question.closest('[inert]') !== null"
    assert (second.evaluate(is_veiled), third.evaluate(is_veiled)) == (False, True)
    page.evaluate("location.hash = 'key-points'")
    page.get_by_role("button", name="Show the whole lesson").click()
    assert page.locator("[inert]").count() == 0
    assert third.locator(".kgtutor-reasons").count() == 0


@pytest.mark.browser
def test_pictures_load_on_demand_and_a_late_or_lost_one_is_never_shown(visit):
    page = visit(LESSONS[0])
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert sum("_frames" in name for name in loaded) == 1
    figure, slider = page.locator(".site-figure"), page.get_by_role("slider", name="place")
    frames = json.loads(figure.locator("script").text_content())["frames"]
    late, lost = (f"**/{frames[place - 1]['picture']}" for place in (1, 3))
    held = []
    page.route(late, lambda route: held.append(route))
    page.route(lost, lambda route: route.abort())

    with page.expect_request(late):
        slider.press("Home")
    slider.press("End")
    tenth = figure.evaluate(WHEN_SHOWN)
    assert "place 10." in tenth[1]
    held[0].continue_()
    page.evaluate("url => Object.assign(new Image(), {src: url}).decode()", held[0].request.url)
    assert figure.evaluate(WHEN_SHOWN) == tenth

    slider.fill("2")
    assert "could not be loaded" in figure.evaluate(WHEN_SHOWN)[1]
    assert figure.locator("img").is_hidden()
    page.unroute(lost)
    slider.press("End")
    slider.fill("2")
    assert "place 3." in figure.evaluate(WHEN_SHOWN)[1]
    assert figure.locator("img").is_visible()


@pytest.mark.browser
def test_the_exam_gives_nothing_away_without_a_click(visit):
    page = visit(LESSONS[15])
    skip_predictions(page)
    helps = page.locator(".site-help").all()
    for paper, own in zip(exam_papers("your name"), helps, strict=True):
        verdict = walk_through(paper).splitlines()[0]
        assert verdict not in page.inner_text("article")
        # The number of hints would tell the number of flaws.
        assert own.locator(".site-hint:visible").count() == 1
        for fold in own.locator("summary").all():
            fold.click()
        symptoms = [FLAWS[flaw]["symptom"] for flaw in paper.flaws]
        assert all(words(text) in words(own.inner_text()) for text in [verdict, *symptoms])


def test_the_search_leaves_out_answers_and_walk_throughs(site):
    assert "hardest rivals" in parse(site / "notebooks" / f"{LESSONS[15].stem}.html").text
    index = (site / "searchindex.js").read_text("utf-8")
    index = json.loads(index.removeprefix("Search.setIndex(").removesuffix(")"))
    exam = index["docnames"].index(f"notebooks/{LESSONS[15].stem}")
    found = {term for term, pages in index["terms"].items() if exam in np.atleast_1d(pages)}
    assert "verdict" in found
    assert "hardest" not in found


@pytest.mark.parametrize(
    ("number", "notice"),
    [
        (6, "Typing here needs Jupyter."),
        (14, "Run this cell in Jupyter to get a form"),
        (15, "Handing in a review needs Jupyter"),
    ],
)
def test_what_needs_a_kernel_says_so(site, number, notice):
    assert notice in parse(site / "notebooks" / f"{LESSONS[number].stem}.html").text


@pytest.mark.browser
def test_a_lesson_reads_without_javascript(visit):
    page = visit(LESSONS[0], java_script_enabled=False)
    assert page.get_by_text("the simple model: in the top ten for 19%").is_visible()
    assert page.locator(".site-figure img").is_visible()
    assert page.get_by_role("slider").is_disabled()
    assert page.locator(".kgtutor-reasons").is_hidden()
    page.locator(".site-question summary").click()
    assert page.locator(".kgtutor-reasons").is_visible()


@pytest.mark.browser
def test_a_slider_and_a_question_work_from_a_file(site, chromium):
    with chromium.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((site / "notebooks" / f"{LESSONS[0].stem}.html").as_uri())
        page.get_by_role("slider").press("Home")
        assert "place 1." in page.locator(".site-figure").evaluate(WHEN_SHOWN)[1]
        skip_predictions(page)
        assert page.locator(".kgtutor-reasons").is_visible()


@pytest.mark.browser
def test_pages_fit_a_phone_and_maths_and_search_work_offline(site, chromium):
    page = chromium.new_page(viewport={"width": 390, "height": 800}, offline=True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with_maths = 0
    for path in [site / "index.html", *site.glob("notebooks/*.html"), *site.glob("docs/*.html")]:
        page.goto(path.as_uri())
        if page.locator(".math").count():
            page.wait_for_selector("mjx-container", state="attached")
            assert page.locator("mjx-merror").count() == 0, path
            with_maths += 1
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
        controls = page.locator(".site-controls :is(input, select), .site-options button")
        boxes = controls.evaluate_all("all => all.map(own => own.getBoundingClientRect().toJSON())")
        assert all(box["right"] <= 390 and box["height"] >= 24 for box in boxes), path
    assert with_maths
    page.goto((site / "search.html").as_uri() + "?q=reciprocal")
    page.wait_for_selector("ul.search a[href*='notebooks/']")
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []

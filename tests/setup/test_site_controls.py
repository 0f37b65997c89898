"""Which states of a figure the site offers, and what it does with those that cannot be drawn."""

from importlib import import_module
from math import prod
from pathlib import Path

import ipywidgets
import pytest

from kgtutor.teaching.widgets import Explorer, choice, slider, steps, text, toggle


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "tools" / "site")
    return lambda name: import_module(f"interactive.{name}")


@pytest.mark.parametrize(
    ("widget", "kind", "stops", "start"),
    [
        (slider("n", 60, 150, 120, 30), "slider", ["60", "90", "120", "150"], 2),
        (slider("n", 0, 0.3, 0.3, 0.1), "slider", ["0.00", "0.10", "0.20", "0.30"], 3),
        (slider("n", 0, 10, 3, 4), "slider", ["0", "3", "4", "8"], 1),
        (steps("n", {"few": 1, "many": 99}, 99), "slider", ["few", "many"], 1),
        (choice("n", ["tail", "head"]), "list", ["tail", "head"], 0),
        (toggle("n", True), "switch", ["off", "on"], 1),
        (text("n", "1, 2"), "text", ["1, 2"], 0),
    ],
)
def test_a_control_offers_the_stops_of_its_widget(load, widget, kind, stops, start):
    (control,) = load("controls").offered([widget])
    assert control.for_page() == {"kind": kind, "label": "n", "stops": stops, "start": start}


@pytest.mark.parametrize("most", [1, 40, 250])
def test_long_sliders_lose_stops_but_keep_their_ends_and_their_start(load, most):
    widgets = [slider("a", 1, 1000, 338), steps("b", range(20), 7), choice("c", "wxyz")]
    first, second, third = controls = load("controls").offered(widgets, most)
    assert prod(len(control.stops) for control in controls) <= max(most, 3 * 3 * 4)
    assert {1, 338, 1000} <= set(first.stops)
    assert {0, 7, 19} <= set(second.stops)
    assert len(third.stops) == 4


def test_an_unknown_control_is_named(load):
    with pytest.raises(ValueError, match="'shade', which is a ColorPicker"):
        load("controls").offered([ipywidgets.ColorPicker(description="shade")])


def explorer_that_raises(error):
    def draw(ax, n):
        if n == 2:
            raise error
        ax.bar([0], [n])
        return f"n is {n}"

    return Explorer(draw, "A bar.", 1, (2, 1.5), {"n": slider("height", 1, 3, 1)})


def test_a_refused_state_has_its_message_and_no_picture(load, tmp_path):
    figure = load("frames").draw_states(explorer_that_raises(ValueError("Not two.")), tmp_path)
    first, refused, last = figure["frames"]
    assert refused == {"picture": None, "caption": "⚠ Not two."}
    assert {path.name for path in tmp_path.iterdir()} == {first["picture"], last["picture"]}


def test_a_crash_while_drawing_stops_the_build_and_names_the_state(load, tmp_path):
    with pytest.raises(RuntimeError, match="'height': 2"):
        load("frames").draw_states(explorer_that_raises(KeyError("oops")), tmp_path)


def test_a_broken_lesson_stops_the_build_and_is_named(load, tmp_path):
    lesson = tmp_path / "broken.ipynb"
    lesson.write_text('{"cells": [{"cell_type": "code", "metadata": {}, "source": "1 / 0"}]}')
    running = load("running")
    with pytest.raises(running.LessonError, match=r"(?s)broken\.ipynb.*ZeroDivisionError"):
        running.rehearse_all([lesson], tmp_path / "frames")

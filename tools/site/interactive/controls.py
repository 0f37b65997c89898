"""A widget's control as the site offers it: a kind, a label and a list of stops."""

from dataclasses import dataclass
from math import prod
from typing import Any

import ipywidgets
import numpy as np

# Each state of a figure is a picture to draw and to publish.
MOST_STATES = 250
# A slider keeps both of its ends, and the stop at which it starts.
_FEWEST_STOPS = 3


@dataclass
class Control:
    """`stops` maps each value that the widget's `trait` may take to what the reader sees of it."""

    widget: Any
    kind: str
    trait: str
    stops: dict[Any, str]

    @property
    def position(self) -> Any:
        return getattr(self.widget, self.trait)

    def move_to(self, position: Any) -> None:
        setattr(self.widget, self.trait, position)

    def for_page(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "label": self.widget.description,
            "stops": list(self.stops.values()),
            "start": list(self.stops).index(self.position),
        }


def offered(widgets: list[Any], most_states: int = MOST_STATES) -> list[Control]:
    """The controls of one figure. While they have too many states, the longest slider is halved."""
    controls = [_control(widget) for widget in widgets]
    sliders = [control for control in controls if control.kind == "slider"]
    while prod(len(control.stops) for control in controls) > most_states:
        longest = max(sliders, key=lambda slider: len(slider.stops), default=None)
        if longest is None or len(longest.stops) <= _FEWEST_STOPS:
            break  # A list is never cut: each of its options says something else.
        _halve(longest)
    return controls


def _control(widget: Any) -> Control:
    if isinstance(widget, ipywidgets.SelectionSlider | ipywidgets.Dropdown):
        kind = "list" if isinstance(widget, ipywidgets.Dropdown) else "slider"
        labels = widget.get_state()["_options_labels"]  # As the widget sends them to Jupyter.
        return Control(widget, kind, "index", dict(enumerate(labels)))
    if isinstance(widget, ipywidgets.IntSlider | ipywidgets.FloatSlider):
        stops = {value: format(value, widget.readout_format) for value in _values(widget)}
        return Control(widget, "slider", "value", stops)
    if isinstance(widget, ipywidgets.Checkbox):
        return Control(widget, "switch", "value", {False: "off", True: "on"})
    if isinstance(widget, ipywidgets.Text):
        return Control(widget, "text", "value", {widget.value: widget.value})
    raise ValueError(
        f"The site cannot offer {widget.description!r}, which is a {type(widget).__name__}. "
        "Make it with slider, steps, choice, toggle or text from kgtutor.teaching.widgets."
    )


def _values(slider: Any) -> list[float]:
    # Rounding hides the binary error of steps such as 0.1.
    count = int(round((slider.max - slider.min) / slider.step, 9)) + 1
    values = (slider.min + slider.step * np.arange(count)).round(9)
    return sorted({*values.tolist(), slider.value})


def _halve(slider: Control) -> None:
    """Drop every other stop, counting from the start, and keep both ends."""
    positions = list(slider.stops)
    start = positions.index(slider.position)
    kept = {positions[0], *positions[start % 2 :: 2], positions[-1]}
    slider.stops = {position: slider.stops[position] for position in sorted(kept)}

"""Drawing every state of a figure, by moving the controls of its live widget."""

from hashlib import sha256
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import Any

from PIL import Image

from interactive.controls import offered
from kgtutor.teaching.widgets import Explorer


def draw_states(explorer: Explorer, folder: Path) -> dict[str, Any]:
    """Write the pictures into `folder`, and describe the figure for its page.

    The frames are in the order of counting: the last control changes fastest.
    """
    controls = offered(list(explorer.controls.values()))
    figure = {
        "controls": [control.for_page() for control in controls],
        "size": Image.open(BytesIO(explorer.image.value)).size,
        "start": _frame(explorer, folder),
    }
    frames = []
    for state in product(*(control.stops for control in controls)):
        for control, position in zip(controls, state, strict=True):
            control.move_to(position)
        frames.append(_frame(explorer, folder))
    return figure | {"frames": frames}


def _frame(explorer: Explorer, folder: Path) -> dict[str, str | None]:
    if isinstance(explorer.error, ValueError):  # The figure's own message takes its place.
        return {"picture": None, "caption": explorer.caption}
    if explorer.error is not None:
        state = {control.description: control.value for control in explorer.controls.values()}
        raise RuntimeError(f"A figure cannot be drawn for {state}.") from explorer.error
    # Named by its content, a picture is stored once, and no browser's cache holds a stale one.
    name = f"{sha256(explorer.image.value).hexdigest()[:16]}.png"
    (folder / name).write_bytes(explorer.image.value)
    return {"picture": name, "caption": explorer.caption}

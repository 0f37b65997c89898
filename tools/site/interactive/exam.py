"""The hints and the walk-through of an exam paper, as its sitting gives them."""

from collections.abc import Callable
from contextlib import redirect_stdout
from io import StringIO
from itertools import count
from typing import Any
from unittest.mock import patch

from kgtutor.teaching.exam import sitting


def help_for(paper: sitting.Sitting) -> dict[str, Any]:
    hints: list[str] = []
    for number in count(1):
        hint = _told(paper.hint, number)[0].removeprefix(f"Hint {number}: ")
        if hint in hints:  # From here on, the hints all say the same.
            break
        hints.append(hint)
    _told(paper.check, [-1.0, False])  # Any review opens the walk-through.
    walk_through, repairs = _told(paper.solution)
    return {"hints": hints, "walk_through": walk_through, "repairs": repairs.rstrip()}


def _told(method: Callable[..., None], *arguments: Any) -> tuple[str, str]:
    """A method's message, before it is wrapped for a notebook, and what else the method prints."""
    with patch.object(sitting, "_say") as say, redirect_stdout(StringIO()) as printed:
        method(*arguments)
    return say.call_args.args[0], printed.getvalue()

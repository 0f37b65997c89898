"""Calling a learner's function: on copies, for a limited time, and watching what it leans on."""

import copy
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from kgtutor.teaching.answers import shown

# Of the processor's time, so that a right answer passes on a busy server too.
SECONDS = 4
# A loop that sleeps uses hardly any of that, so the clock on the wall sets a limit as well.
_WALL_SECONDS = 60

_PACKAGE = Path(__file__).resolve().parents[1]
# Where the library keeps the formulas that the exercises ask for.
_FORMULAS = tuple(str(_PACKAGE / part) for part in ("formulas/metrics.py", "ranking"))


class AttemptError(Exception):
    """The learner's function crashed or returned nothing; the message says on what input."""


class Stopped(BaseException):
    """The whole check ends here. Not an Exception, so that the learner's code cannot catch it."""


class _Timer:
    def __init__(self) -> None:
        self._wall_start, self._processor_start = time.monotonic(), time.thread_time()

    def has_run_out(self) -> bool:
        waited = time.monotonic() - self._wall_start
        if waited <= SECONDS:  # This is asked at every line, and the other clock is slow to read.
            return False
        return waited > _WALL_SECONDS or time.thread_time() - self._processor_start > SECONDS


def attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call the learner's function on copies of the arguments."""
    try:
        with np.errstate(all="ignore"):
            result = function(*copy.deepcopy(arguments))
    except NotImplementedError:
        raise
    except Exception as error:
        problem = f"raised {type(error).__name__}: {error}"
        raise AttemptError(f"{call_text(function, arguments)}\n{problem}") from error
    if result is ... and _is_untouched(function):
        raise NotImplementedError
    if result is ...:
        raise Stopped(
            "Your function still ends in `return ...`. Put your result in place of the dots."
        )
    if result is None:
        problem = "returned nothing. Is a return statement missing?"
        raise AttemptError(f"{call_text(function, arguments)}\n{problem}")
    if blank := blank_in(result):
        raise Stopped(f"In what your function returns, {blank}")
    return result


def blank_in(answer: Any) -> str | None:
    """Which part of a list is still `...`. If all of it is, the exercise was not attempted."""
    parts = list(answer.values()) if isinstance(answer, dict) else answer
    parts = parts if isinstance(parts, list | tuple) else [parts]
    blanks = [number for number, part in enumerate(parts, 1) if part is ...]
    if blanks and len(blanks) == len(parts):
        raise NotImplementedError
    return f"entry {blanks[0]} of {len(parts)} is still `...`." if blanks else None


def call_text(function: Any, arguments: tuple[Any, ...]) -> str:
    return getattr(function, "__name__", "function") + shown(arguments)


def _is_untouched(function: Any) -> bool:
    code = getattr(function, "__code__", None)
    return code is None or (not code.co_names and code.co_nlocals <= max(code.co_argcount, 1))


@contextmanager
def watching(function: Any, may_use_library: bool) -> Iterator[None]:
    """Stop `function` if one call runs for too long, or hands the work to the library."""
    own_code = getattr(function, "__code__", None)
    advice = "Here the task is to write the formula yourself, so do without the functions of `kg`."
    if not may_use_library and own_code and own_code.co_filename.startswith(_FORMULAS):
        raise Stopped(advice)
    # The learner's code is whatever was defined beside `function`.
    notebook = getattr(function, "__globals__", {})
    is_ours = notebook.get("__name__", "").startswith("kgtutor.")
    timer = _Timer()

    def on_line(_frame: FrameType, _event: str, _argument: Any) -> Any:
        if timer.has_run_out():
            raise Stopped(
                f"Your function was still running after {SECONDS} seconds, and was stopped. Does "
                "every loop end? Check each `while`: is there an input for which it stays true?"
            )
        return on_line

    def on_call(frame: FrameType, _event: str, _argument: Any) -> Any:
        nonlocal timer
        caller = frame.f_back
        if caller is not None and caller.f_code is attempt.__code__:
            timer = _Timer()
        is_learners_call = caller is not None and caller.f_trace is on_line
        if (
            is_learners_call
            and not may_use_library
            and frame.f_code.co_filename.startswith(_FORMULAS)
        ):
            raise Stopped(advice)
        return on_line if frame.f_globals is notebook and not is_ours else None

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)

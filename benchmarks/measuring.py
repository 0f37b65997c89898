"""Timing one contestant in a process of its own, so that its peak memory is its own too."""

import logging
import sys
import time
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any

import numpy as np

Work = Callable[[], Any]

_REPEATS = 200
_SECONDS_FOR_REPEATS = 8


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float | None
    result: Any

    def __str__(self) -> str:
        if np.isnan(self.seconds):
            return "killed"
        return f"{self.seconds:.3g} s" + (f", {self.megabytes:,.0f} MB" if self.megabytes else "")


def measure(prepare: Callable[..., Work], *arguments: Any) -> Measurement:
    """Time what `prepare(*arguments)` returns: the best of the runs that start within 8 s."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        try:
            return pool.submit(_measure_here, prepare, arguments).result()
        except BrokenProcessPool:  # A contestant that exhausts the memory must not end the run.
            return Measurement(np.nan, None, None)


def fastest(settings: Iterable[Any], trial: Callable[[Any], object]) -> Any:
    """The setting with which a short trial runs quickest: peers get their best batch size."""
    return min(settings, key=lambda setting: min(timed(trial, setting)[0] for _ in range(2)))


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def versus(work: str, ours: Measurement, peer: str, theirs: Measurement) -> None:
    """Print a row, unless the results differ by more than float32 rounding explains."""
    if theirs.result is not None:
        np.testing.assert_allclose(ours.result, theirs.result, rtol=1e-4, err_msg=work)
    ratio = theirs.seconds / ours.seconds
    row(work, ours, peer, theirs, "" if np.isnan(ratio) else f"{ratio:.3g}×")


def versus_header() -> None:
    header("Work", "kgtutor", "Peer", "Peer's cost", "Ratio")


def peak_megabytes() -> float:
    import resource  # Windows lacks it, and needs only the tables from this module.

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def _measure_here(prepare: Callable[..., Work], arguments: tuple[Any, ...]) -> Measurement:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    work = prepare(*arguments)
    times: list[float] = []
    while len(times) < _REPEATS and sum(times) < _SECONDS_FOR_REPEATS:
        seconds, result = timed(work)
        times.append(seconds)
    return Measurement(min(times), peak_megabytes(), result)

"""The checks' time limit, on clocks that the answer itself moves."""

from types import SimpleNamespace

import pytest

from kgtutor.teaching import attempts
from kgtutor.teaching.exercises.lesson02 import calculate_mr


@pytest.mark.parametrize(
    ("waiting", "working", "passes"),
    [(30, 1, True), (0, 5, False), (100, 0, False)],
    ids=["a busy server", "a busy loop", "a sleeping loop"],
)
def test_waiting_for_the_processor_is_not_held_against_an_answer(
    monkeypatch, waiting, working, passes
):
    clocks = {"wall": 0, "processor": 0}
    time = SimpleNamespace(
        monotonic=lambda: clocks["wall"], thread_time=lambda: clocks["processor"]
    )
    monkeypatch.setattr(attempts, "time", time)

    def answer(ranks):
        clocks["wall"] += waiting + working
        clocks["processor"] += working
        return sum(ranks) / len(ranks)

    right, message = calculate_mr.verdict(answer)
    assert (right, "still running" in message) == (passes, not passes)

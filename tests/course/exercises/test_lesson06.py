"""Lesson 06's checkers and text boxes against what learners might write."""

from itertools import product

import numpy as np
import pytest

from kgtutor.teaching import widgets
from kgtutor.teaching.exercises import lesson06 as ex
from kgtutor.teaching.figures import lesson06 as fig


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        (ex.share_seen, lambda r: np.mean(0.5 * (r == 1) + 0.4 * (r <= 3) + 0.1 * (r <= 10))),
        (
            ex.share_seen,
            lambda r: sum({1: 1, 2: 0.5, 3: 0.5}.get(x, 0.1 * (x < 11)) for x in r) / len(r),
        ),
        (ex.challenger, (8, 1, 8, 1, 8)),
        (ex.challenger, np.array([1.0, 1, 4, 10, 10])),
    ],
)
def test_right_answers_pass(exercise, answer):
    exercise.grade(answer)


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        (ex.share_seen, lambda r: np.mean(1 / r)),
        (ex.share_seen, lambda r: np.select([r == 1, r <= 3], [1, 0.5], 0.1).mean()),
        (ex.share_seen, lambda r: np.select([r == 1, r <= 3], [1, 0.5], 0.1)[r <= 10].sum()),
        (ex.challenger, [1, 1, 8, 8, 9]),  # A draw on MR.
        (ex.challenger, [1, 1, 4, 5, 10]),  # A draw on MRR.
        (ex.challenger, [1, 1, 6.5, 6, 6]),
        (ex.challenger, [1, 1, 6, 6, 6, 6]),
        (ex.challenger, [1, 1, 6, 6, np.inf]),
    ],
)
def test_wrong_answers_fail(exercise, answer):
    assert exercise.verdict(answer)[1].startswith("✗")


@pytest.mark.parametrize(
    "typed",
    [
        "1, 2, 30",
        "1 2  30",
        "[1, 2, 30]",
        " 1; 2; 30, ",
        "(1, 2, 30)",
        "1 , 2,  30,",
        "1\t2\t30",
        "[1,2,30]",
        "1;2;30",
    ],
)
def test_ranks_may_be_typed_in_any_ordinary_way(typed):
    assert ex.typed_ranks(typed, "A") == [1, 2, 30]


@pytest.mark.parametrize("word", ["0", "-3", "2.5", "two", "inf", "²", "1000000", "050", "1.500"])
def test_bad_typing_is_named(word):
    with pytest.raises(ValueError, match=f"Model B: '{word}' is not a rank"):
        ex.typed_ranks(f"1, {word}, 3", "B")


def test_an_empty_box_asks_for_ranks():
    with pytest.raises(ValueError, match="Model A has no ranks yet"):
        ex.typed_ranks(" , ", "A")


@pytest.mark.parametrize(
    "typed",
    [
        "1,500",
        "2, 1,500",
        "2 1,500",
        "1,500,000",
        "2,5",
        "1 ,500",
        "1 500, 2 300",
        "1\N{NO-BREAK SPACE}500",
        "2 1\N{NARROW NO-BREAK SPACE}500",
    ],
)
def test_what_could_mean_two_things_is_refused_with_advice(typed):
    with pytest.raises(ValueError, match=r"Model A: .* one number or several.* 1, 500.* 1500"):
        ex.typed_ranks(typed, "A")


@pytest.mark.parametrize(
    "typed", ["1 050", "1 000", "1, , 3", ", 3", "[1, 2", "1'500", "1_500", "1(500)"]
)
def test_other_doubtful_typing_is_refused(typed):
    with pytest.raises(ValueError, match="Model A"):
        ex.typed_ranks(typed, "A")


def test_ranks_with_thousands_commas_are_read_rightly_or_refused():
    for ranks, gap in product(product((1, 500, 1500, 20_000), repeat=3), (" ", ", ")):
        assert ex.typed_ranks(gap.join(map(str, ranks)), "A") == list(ranks)
        if max(ranks) >= 1000:
            with pytest.raises(ValueError, match="one number or several"):
                ex.typed_ranks(gap.join(f"{rank:,}" for rank in ranks), "A")


def test_the_box_shows_advice_in_place_of_a_misread_picture(monkeypatch):
    shown = []
    monkeypatch.setattr(widgets, "Spare", lambda explorer, *_: shown.append(explorer))
    fig.contest("1, 2", "3, 4")
    (box,) = shown
    box.controls["first"].value = "1,500"  # As two ranks, it would fit model B's two.
    assert "one number or several" in box.caption
    assert box.image.layout.visibility == "hidden"
    box.controls["first"].value = "1, 1500"
    assert "MR: B wins (A 750.5, B 3.5)" in box.caption
    assert box.image.layout.visibility is None

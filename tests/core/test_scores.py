import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pytest import approx
from scipy.special import expit

import kgtutor as kg
from tests.oracles import count_by_loop, counts_of


def rank_by_rule(ranks):
    return [
        kg.mean_rank(ranks, ties=r) for r in ("optimistic", "average", "rounded", "pessimistic")
    ]


def test_all_tied():
    ranks = kg.rank_scores([[0, 0, 0, 0, 0]], [0])
    assert rank_by_rule(ranks) == [1, 3, 3, 5]
    assert ranks.summary()["value"].iloc[:3].tolist() == approx([3, 137 / 300, 0.2])


@pytest.mark.parametrize("column", range(3))
def test_the_answers_column_does_not_matter(column):
    assert kg.mean_reciprocal_rank(kg.rank_scores([[2, 2, 2]], [column])) == approx(11 / 18)


def test_one_tie():
    ranks = kg.rank_scores([[9, 5, 5, 1]], [1])
    assert rank_by_rule(ranks) == [2, 2.5, 3, 3]
    assert (kg.mean_reciprocal_rank(ranks), kg.hits_at(ranks, 2)) == approx((5 / 12, 0.5))


@pytest.mark.parametrize(
    ("row", "options", "counts"),
    [
        ([1, 1 + 1e-9, 0], {}, (1, 0, 3)),
        ([2**62, 2**62 + 1, 0], {}, (1, 0, 3)),
        ([-3, -1, -7], {}, (1, 0, 3)),
        ([0.2, 0.9, 0.5], {"higher_is_better": False}, (0, 0, 3)),
        ([0.4, 0.9, 0.1], {"exclude": [[True, True, False]]}, (0, 0, 2)),
        ([-np.inf, -np.inf, -np.inf], {"exclude": [[False, True, False]]}, (0, 1, 2)),
    ],
)
def test_single_rows(row, options, counts):
    assert counts_of(kg.rank_scores([row], [0], **options)) == [counts]


def test_float16_ties_are_found_and_shown():
    ranks = kg.rank_scores(expit([[12.0, 10, 9, -3]]).astype(np.float16), [0])
    assert ranks.tied.tolist() == [2]
    assert "100.0% with ties (other candidates per tie: 2)" in repr(ranks.summary())


@given(
    st.data(), st.sampled_from(["f2", "f4", "f8", "u1", "i8", "?"]), st.booleans(), st.booleans()
)
def test_agrees_with_a_plain_loop(data, dtype, higher, masked):
    shape = data.draw(array_shapes(min_dims=2, max_dims=2, max_side=9))
    scores = data.draw(arrays(int, shape, elements=st.integers(0, 3))).astype(dtype)
    answers = data.draw(arrays(int, shape[0], elements=st.integers(0, shape[1] - 1)))
    exclude = data.draw(arrays(bool, shape)) & masked
    for array in (scores, answers, exclude):
        array.flags.writeable = False
    signed = (scores.astype(float) * (1 if higher else -1)).tolist()
    wanted = [
        count_by_loop(row, answer, np.flatnonzero(mask))
        for row, answer, mask in zip(signed, answers, exclude, strict=True)
    ]
    assert counts_of(kg.rank_scores(scores, answers, exclude if masked else None, higher)) == wanted


@pytest.mark.parametrize("width", [255, 256, 257, 4097, 65_535, 65_536, 300_001])
def test_counts_do_not_overflow_in_wide_rows(width):
    scores = np.array([np.arange(width), np.zeros(width)], dtype=np.float32)
    assert counts_of(kg.rank_scores(scores, [0, 0])) == [
        (width - 1, 0, width),
        (0, width - 1, width),
    ]


def test_a_npy_file_is_not_loaded_into_memory(tmp_path):
    scores = np.random.default_rng(0).random((2000, 10_000), dtype=np.float32)
    np.save(tmp_path / "scores.npy", scores)
    tracemalloc.start()
    ranks = kg.rank_scores(tmp_path / "scores.npy", np.zeros(2000, int))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ranks.better.tolist() == (scores > scores[:, :1]).sum(axis=1).tolist()
    assert peak < scores.nbytes / 10


def test_a_pickled_npy_file_is_refused(tmp_path):
    np.save(tmp_path / "scores.npy", np.array([[{}]], dtype=object))
    with pytest.raises(ValueError, match=r"scores\.npy is not a \.npy file of plain numbers"):
        kg.rank_scores(tmp_path / "scores.npy", [0])


def test_positive_and_negative_scores_are_marked_as_sampled():
    ranks = kg.rank_against([0.5, 0.1], [[0.9, 0.5, 0.2], [0.0, 0.0, 0.0]])
    assert counts_of(ranks) == [(1, 1, 4), (0, 0, 4)]
    assert "SAMPLED: only 3 negatives" in repr(ranks.summary())


def test_nan_is_found_in_any_row_even_where_excluded():
    scores = np.zeros((3000, 9000), dtype=np.float32)
    scores[2500, 7] = np.nan
    with pytest.raises(ValueError, match="NaN in row 2500 of scores"):
        kg.rank_scores(scores, np.zeros(3000, int), exclude=np.isnan(scores))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 2]], [-1]), r"answers\[0\] is -1"),
        (([[1, 2]], [2]), "numbered 0 to 1"),
        (([[1, 2]], [0.5]), r"answers\[0\] is 0.5"),
        (([[1, 2]], [0, 1]), "each of the 1 rows"),
        (([1, 2], [0]), r"pass \[scores\]"),
        (([[1, 2], [1]], [0, 0]), "differ in length"),
        (([["a"]], [0]), "real numbers"),
        (([[1j]], [0]), "real numbers"),
        (([[np.nan, 1]], [0]), "row 0"),
        (([[1, 2]], [0], [[0, 1]]), "boolean mask"),
        ((np.ma.masked_equal([[1, 2]], 2), [0]), "exclude="),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        kg.rank_scores(*arguments)


@pytest.mark.parametrize("mask", [-np.inf, -1e9])
@pytest.mark.parametrize("sign", [1, -1])
def test_scores_that_come_masked_have_an_unknown_filter(mask, sign):
    masked = kg.rank_scores(sign * np.array([[mask, 2, 3]]), [1], higher_is_better=sign == 1)
    assert (masked.protocol.filter, masked.candidates) == (None, None)
    filtered = kg.rank_scores([[9, 2, 3]], [1], exclude=[[True, False, False]])
    assert kg.compare(masked, filtered).loc["MRR", "difference"] == 0
    assert kg.rank_scores([[9, 2, 3]], [1]).protocol.filter == "none"


def test_one_list_of_negatives_serves_all_queries():
    positive, negative = np.random.default_rng(0).integers(9, size=(2, 30))
    shared, own = (kg.rank_against(positive, n) for n in (negative, np.tile(negative, (30, 1))))
    assert (counts_of(shared), shared.protocol) == (counts_of(own), own.protocol)


@pytest.mark.parametrize("negative", [[[0.7, -np.inf, -np.inf]], [0.7, -1e9, -1e9]])
def test_padded_negatives_give_no_chance_level(negative):
    ranks = kg.rank_against([0.5], negative)
    assert (ranks.values().tolist(), ranks.candidates) == ([2], None)


def test_a_rank_above_its_candidates_is_refused():
    with pytest.raises(ValueError, match=r"ranks\[1\] is 60, more than its candidates"):
        kg.Ranks.from_numbers([5, 60], candidates=10)


@pytest.mark.peers
def test_a_sparse_tensor_is_named():
    torch = pytest.importorskip("torch")
    with pytest.raises(ValueError, match="sparse tensor"):
        kg.rank_scores(torch.eye(2).to_sparse(), [0, 1])

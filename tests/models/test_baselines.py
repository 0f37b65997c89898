from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

import kgtutor as kg
from kgtutor.graphs.queries import SIDES, blank_out
from kgtutor.models import Constant, Frequency, Random, Recency, TypeChecked, allowed_candidates

seeds, sides = st.integers(0, 999), st.sampled_from(SIDES)


def test_constant_ties_every_candidate(make_graph):
    data = make_graph()
    assert kg.mean_rank(kg.evaluate(Constant(data), data, filter="none")) == 6.5


@pytest.mark.parametrize("times", [0, 5])
def test_random_depends_on_seed_and_query_alone(make_graph, times):
    data = make_graph(times=times)
    queries = blank_out(np.unique(data.train, axis=0), "tail")[0]
    scores = Random(data)(queries)
    assert np.array_equal(Random(data)(queries[::-3]), scores[::-3])
    assert not (Random(data, seed=1)(queries) == scores).any()
    assert not (Random(data)(replace(queries, side="head")) == scores).any()


@given(seeds, sides)
def test_frequency_equals_a_plain_count(make_graph, seed, side):
    data = make_graph(seed)
    queries, slot = blank_out(data.test, side)[0], 2 if side == "tail" else 0
    expected = [
        [sum(f[1] == r and f[slot] == e for f in data.train) for e in range(12)]
        for r in queries.relation
    ]
    assert Frequency(data)(queries).tolist() == expected


@pytest.mark.parametrize(
    ("path", "figures"),
    [
        ("archives/FB15k-237.tar.gz", (0.2345, 1394.93, 0.3565)),
        ("archives/WN18RR.tar.gz", (0.0256, 15755.81, 0.0445)),
        ("codex-s", (0.2158, 237.88, 0.3927)),
    ],
)
def test_frequency_on_public_graphs(public_data, path, figures):
    data = kg.load_dataset(public_data / path)
    ranks = kg.evaluate(Frequency(data), data)
    mrr, mr, hits = kg.mean_reciprocal_rank(ranks), kg.mean_rank(ranks), kg.hits_at(ranks, 10)
    assert (round(mrr, 4), round(mr, 2), round(hits, 4)) == figures


@given(seeds, sides, st.booleans())
def test_recency_equals_a_plain_loop(make_graph, seed, side, past_only):
    data = make_graph(seed, facts=150, times=6)
    start, end = (0, 2) if side == "tail" else (2, 0)
    expected = np.zeros((5, 12))
    for row, asked in zip(expected, data.test, strict=True):
        for fact in data.train:
            same = fact[start] == asked[start] and fact[1] == asked[1]
            if same and (fact[3] < asked[3] or not past_only):
                row[fact[end]] = max(row[fact[end]], 1 / (1 + abs(fact[3] - asked[3])))
    assert np.array_equal(Recency(data, past_only)(blank_out(data.test, side)[0]), expected)


def test_recency_needs_time_stamps(make_graph):
    with pytest.raises(ValueError, match="no time stamps"):
        Recency(make_graph())


@given(arrays(float, (5, 12), elements=st.floats(allow_nan=False)))
def test_type_check_demotes_and_keeps_each_group_in_order(make_graph, scores):
    data = make_graph()
    queries = blank_out(data.test, "tail")[0]
    scores.flags.writeable = False
    checked = TypeChecked(lambda _: scores, data)(queries)
    for before, after, relation in zip(scores, checked, queries.relation, strict=True):
        right = np.arange(12) % 3 == relation
        assert after[~right].max() < after[right].min()
        for group in (right, ~right):
            old, new = before[group], after[group]
            assert np.array_equal(old[:, None] > old, new[:, None] > new)


def test_type_check_leaves_nan_for_the_evaluator_to_refuse(make_graph):
    data = make_graph()
    model = TypeChecked(lambda q: np.tile([np.nan, *range(11)], (len(q), 1)), data)
    with pytest.raises(ValueError, match="NaN"):
        kg.evaluate(model, data)


def as_tensor(scores):
    return pytest.importorskip("torch").tensor(scores, dtype=float, requires_grad=True)


@pytest.mark.parametrize("wrap", [csr_array, pytest.param(as_tensor, marks=pytest.mark.peers)])
def test_type_check_takes_every_form_of_scores_that_evaluate_takes(make_graph, wrap):
    data = make_graph()
    counting = Frequency(data)
    plain = kg.evaluate(TypeChecked(counting, data), data)
    wrapped = kg.evaluate(TypeChecked(lambda queries: wrap(counting(queries)), data), data)
    assert wrapped.values().tolist() == plain.values().tolist()


def test_allowed_types_come_from_training_facts(make_graph):
    data = replace(make_graph(), train=np.array([[0, 0, 1]]), test=np.array([[0, 0, 2]]))
    allowed = allowed_candidates(data, "tail")
    assert np.flatnonzero(allowed[0]).tolist() == [1, 4, 7, 10]
    assert allowed[1:].all()
    with pytest.raises(ValueError, match="no entity types"):
        TypeChecked(Constant(data), replace(data, entity_types=None))

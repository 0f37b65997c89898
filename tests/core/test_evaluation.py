import subprocess
import sys
import tracemalloc
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.sparse import csr_array

import kgtutor as kg
from tests.oracles import counts_of, dataset, evaluate_by_loop, small_graphs, table_model

FILTERS = st.sampled_from(["all", "train", "none", "static"])


def tail_rank(train, valid=(("a", "r", "c"),), test=(("a", "r", "d"),), **options):
    data = kg.Dataset.from_triples(train, valid, test)
    scores = [{"a": 0, "b": 4, "c": 3, "d": 2, "e": 1}[entity] for entity in data.entities]
    return kg.evaluate(lambda q: np.tile(scores, (len(q), 1)), data, sides="tail", **options)


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize(("filter", "rank"), [("none", 3), ("train", 2), ("all", 1)])
def test_filters(filter, rank, copies):
    assert kg.mean_rank(tail_rank([("a", "r", "b")] * copies, filter=filter)) == rank


@pytest.mark.parametrize("fact", [("d", "r", "b"), ("b", "r", "a")])
def test_only_answers_of_this_query_are_filtered(fact):
    assert kg.mean_rank(tail_rank([fact])) == 2


@pytest.mark.parametrize(("options", "rank"), [({}, 2), ({"filter": "static"}, 1)])
def test_time_aware_filter(options, rank):
    splits = [[("a", "r", t, f"2014-0{month}-01")] for t, month in ("b1", "c3", "d3")]
    assert kg.mean_rank(tail_rank(*splits, **options)) == rank


def test_an_unseen_entity_is_scored_and_counted():
    ranks = tail_rank([("a", "r", "b")])
    assert ranks.unseen.tolist() == [True]
    assert "1 with an entity unseen" in ranks.describe()


@given(small_graphs(), FILTERS, st.sampled_from([1, 7, None]), st.integers(0, 99), st.booleans())
def test_agrees_with_a_plain_loop(data, filter, batch_size, seed, sparse):
    model = table_model(data, seed)
    given_model = (lambda q: csr_array(model(q) + 1)) if sparse else model
    ranks = kg.evaluate(given_model, data, filter=filter, batch_size=batch_size)
    assert counts_of(ranks) == evaluate_by_loop(model, data, filter=filter)
    assert ranks.queries["head"].tolist() == list(data.entities[data.test[:, 0]]) * 2


@given(small_graphs(), FILTERS, st.sampled_from([1, None]))
def test_a_model_that_ignores_the_entity_gets_the_same_ranks(data, filter, batch_size):
    model = kg.models.Frequency(data)
    assert model.ignores_entity
    ranks = kg.evaluate(model, data, filter=filter, batch_size=batch_size)
    assert counts_of(ranks) == evaluate_by_loop(model, data, filter=filter)


@pytest.mark.parametrize("filter", ["all", "train", "none"])
def test_a_query_with_many_answers(filter):
    facts = [(0, 0, tail) for tail in range(60)]
    data = dataset(80, 1, facts[:20], facts[20:25], facts[25:])
    model = table_model(data, 0, levels=9)
    assert counts_of(kg.evaluate(model, data, filter=filter)) == evaluate_by_loop(
        model, data, filter=filter
    )


def test_each_query_is_scored_once_and_scores_are_only_read():
    data, asked = kg.load_dataset("geo"), Counter()

    def model(queries):
        asked.update(
            (e, r, queries.side) for e, r in zip(queries.entity, queries.relation, strict=True)
        )
        return np.broadcast_to(np.arange(len(data.entities)), (len(queries), len(data.entities)))

    assert len(kg.evaluate(model, data)) > len(asked)
    assert set(asked.values()) == {1}


def test_memory_is_bounded_on_a_large_graph():
    random = np.random.default_rng(0)
    data = dataset(400_000, 1, [], [], random.integers([400_000, 1, 400_000], size=(1500, 3)))
    tracemalloc.start()
    kg.evaluate(lambda q: np.zeros((len(q), 400_000), np.uint8), data, sides="tail")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1500 * 400_000 / 5


@given(small_graphs(), st.integers(1, 9), st.integers(0, 9))
def test_sampling_keeps_some_candidates_whatever_the_order(data, negatives, seed):
    model = table_model(data, seed)
    full = kg.evaluate(model, data)
    sampled = kg.evaluate(model, data, negatives=negatives, seed=seed, sides="both")
    assert sampled.candidates.tolist() == np.minimum(full.candidates, negatives + 1).tolist()
    assert (sampled.better <= full.better).all()
    whole = sampled.candidates == full.candidates
    assert (sampled.better[whole] == full.better[whole]).all()
    backwards = replace(data, test=data.test[::-1])
    again = kg.evaluate(
        model, backwards, sides="tail", negatives=negatives, seed=seed, batch_size=1
    )
    assert counts_of(again)[::-1] == counts_of(sampled)[: len(data.test)]


def test_sampled_negatives_are_uniform():
    data = dataset(201, 1, [], [], [(head, 0, 100) for head in range(201)])
    ranks = kg.evaluate(
        lambda q: np.tile(range(201), (len(q), 1)), data, "test", "all", "tail", negatives=50
    )
    assert ranks.better.mean() == approx(25, abs=0.8)
    assert ranks.better.std() > 2


@pytest.mark.parametrize("wrap", [np.asarray, csr_array])
def test_nan_names_the_query(wrap):
    data = dataset(3, 1, [], [], [(0, 0, 1), (0, 0, 2), (1, 0, 0), (2, 0, 0)])
    with pytest.raises(ValueError, match=r"NaN .* \(e0, r0, \?\)"):
        kg.evaluate(lambda q: wrap(np.where(q.entity[:, None] == 0, [np.nan, 1, 1], 0)), data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"filter": True}, "filter is True"),
        ({"sides": "left"}, "sides is 'left'"),
        ({"split": "dev"}, "split is 'dev'"),
        ({"split": "valid"}, "empty"),
        ({"negatives": 0}, "negatives is 0"),
        ({"model": np.zeros((1, 3))}, "rank_scores"),
        ({"model": lambda q: np.zeros((len(q), 2))}, r"shape \(1, 2\).*\(1, 3\)"),
        ({"model": lambda q: None}, "NoneType"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    data = dataset(3, 1, [(0, 0, 1)], [], [(0, 0, 2)])
    with pytest.raises(ValueError, match=message):
        kg.evaluate(**{"model": kg.models.Constant(data), "data": data, **options})


@pytest.mark.parametrize(
    ("path", "mrr", "mr", "hits", "unseen"),
    [
        ("archives/FB15k-237.tar.gz", [0.2597, 0.2334, 0.2345, 0.2305], 1394.93, 0.3565, 28),
        ("archives/WN18RR.tar.gz", [0.0263, 0.0256, 0.0256, 0.0253], 15755.81, 0.0445, 210),
        ("codex-s", [0.2238, 0.2147, 0.2158, 0.2118], 237.88, 0.3927, 0),
    ],
)
def test_frequency_on_public_graphs(public_data, path, mrr, mr, hits, unseen):
    data = kg.load_dataset(public_data / path)
    ranks = kg.evaluate(kg.models.Frequency(data), data)
    rules = ("optimistic", "average", "expected", "pessimistic")
    assert [kg.mean_reciprocal_rank(ranks, ties=rule) for rule in rules] == approx(mrr, abs=5e-5)
    assert kg.mean_rank(ranks) == approx(mr, abs=5e-3)
    assert kg.hits_at(ranks, 10) == approx(hits, abs=5e-5)
    assert ranks.unseen.sum() == 2 * unseen
    if "FB" in path:
        assert ranks.by("side")["MRR"].to_dict() == approx(
            {"tail": 0.3314, "head": 0.1377}, abs=5e-5
        )


def test_time_aware_filter_on_icews14(public_data):
    data = kg.load_dataset(public_data / "icews14", columns="head,relation,tail,time")
    model = kg.models.Frequency(data)
    known = defaultdict(set)
    for head, relation, tail, time in data.facts.tolist():
        known["tail", head, relation, time].add(tail)
        known["head", tail, relation, time].add(head)
    wanted = []
    for side, given_end, answer_end in (("tail", 0, 2), ("head", 2, 0)):
        for fact in data.test:
            row = model(kg.Queries(fact[[given_end]], fact[[1]], side))[0]
            rivals = np.delete(row, list(known[side, fact[given_end], fact[1], fact[3]]))
            own = row[fact[answer_end]]
            wanted.append(((rivals > own).sum(), (rivals == own).sum(), len(rivals) + 1))
    assert counts_of(kg.evaluate(model, data)) == wanted


def test_importing_the_library_stays_light():
    code = "import sys, kgtutor.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "ipywidgets", "torch", "scipy.stats", "requests"} & set(loaded)


@given(small_graphs(), FILTERS, st.sampled_from([None, 2]), st.data())
def test_some_facts_get_the_ranks_that_they_have_in_their_split(data, filter, negatives, draw):
    model, options = table_model(data, 0), {"filter": filter, "negatives": negatives}
    rows = np.array(draw.draw(st.lists(st.integers(0, len(data.test) - 1), min_size=1)))
    wanted = kg.evaluate(model, data, **options)[np.concatenate([rows, rows + len(data.test)])]
    for facts in (data.test[rows], data.labelled(data.test[rows])):
        ranks = kg.evaluate(model, data, split=facts, **options)
        assert (counts_of(ranks), ranks.protocol) == (counts_of(wanted), wanted.protocol)


def test_facts_from_outside_the_graph_filter_one_another():
    data = dataset(4, 1, [(0, 0, 1)], [], [(1, 0, 0)])
    ranks = kg.evaluate(kg.models.Constant(data), data, [(0, 0, 2), (0, 0, 3)], sides="tail")
    assert (ranks.candidates.tolist(), ranks.protocol.split) == ([2, 2], "custom")
    with pytest.raises(ValueError, match="tail id 4"):
        kg.evaluate(kg.models.Constant(data), data, [(0, 0, 4)])


def test_a_label_that_the_graph_lacks_is_named():
    data = dataset(4, 1, [(0, 0, 1)], [], [(1, 0, 0), (1, 0, 2)])
    facts = data.labelled("test").replace("e2", "Atlantis")
    with pytest.raises(ValueError, match="Row 1 of split has the tail 'Atlantis'"):
        kg.evaluate(kg.models.Constant(data), data, facts)


def test_sparse_log_probabilities_are_refused():
    data = dataset(3, 1, [], [], [(0, 0, 1)])
    with pytest.raises(ValueError, match="rank_predictions"):
        kg.evaluate(lambda q: csr_array([[0, -0.1, -2.0]]), data)
    with pytest.raises(ValueError, match="rank_predictions"):
        kg.rank_scores(csr_array([[0, -0.1, -2.0]]), [1])


def test_distances_and_shuffled_columns_are_called_guessing():
    data = kg.load_dataset("geo")
    model = kg.train(kg.models.DistMult(dim=8), data, epochs=10)
    order = np.random.default_rng(0).permutation(len(data.entities))
    for wrong in (lambda q: -model(q), lambda q: model(q)[:, order]):
        ranks = kg.evaluate(wrong, data)
        bare = kg.Ranks.from_numbers(ranks.values(), ranks.queries)
        for result in (ranks.summary(), kg.report(ranks), kg.report(bare, data)):
            text = " ".join(repr(result).split())
            assert all(s in text for s in ("no better than guessing", "distances", "columns"))
    for fine in (kg.evaluate(model, data), kg.rank_scores([[3, 1, 2]], [0])):
        assert "guessing" not in repr(fine.summary())


@pytest.mark.parametrize("spelling", ["%Y%m%d", "%m/%d/%Y", "%d %B %Y", "%Y-%m-%d 00:00"])
def test_some_facts_may_spell_their_dates_in_any_clear_way(spelling):
    flights = kg.load_dataset("flights")
    facts = flights.labelled("test").sample(200, random_state=0)
    respelt = facts.assign(time=pd.to_datetime(facts["time"]).dt.strftime(spelling))
    assert flights.checked(respelt).tolist() == flights.test[facts.index].tolist()


@pytest.mark.parametrize("time", ["03/04/2013", "2013-12-02 09:30", "soon", None])
def test_a_time_that_is_unclear_or_finer_than_the_graphs_is_refused(time):
    flights = kg.load_dataset("flights")
    facts = flights.labelled("test").head(1).assign(time=time)
    with pytest.raises(ValueError, match="in the form 1970-01-01"):
        kg.evaluate(kg.models.Constant(flights), flights, facts)

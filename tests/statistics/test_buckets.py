from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import kgtutor as kg
from tests.oracles import dataset, small_graphs, table_model

NAMES = ["relation", "side", "cardinality", "answer frequency", "entity frequency", "difficulty"]
NAMES += ["leakage", "leak kind", "unseen"]


@given(small_graphs(), st.integers(0, 9))
def test_buckets_by_relation_equal_a_plain_group_by(data, seed):
    ranks = kg.evaluate(table_model(data, seed), data)
    plain = pd.Series(1 / ranks.values(ties="average")).groupby(ranks.queries["relation"])
    table = ranks.by("relation", ties="average")
    assert table["MRR"].to_dict() == approx(plain.mean().to_dict())
    assert table["queries"].to_dict() == plain.size().to_dict()
    assert table.attrs["macro"]["MRR"] == approx(plain.mean().mean())


@given(small_graphs(), st.sampled_from(NAMES))
def test_the_weighted_mean_of_the_buckets_is_the_overall_figure(data, name):
    ranks = kg.evaluate(table_model(data, 0), data)
    table = ranks.by(name, data=data, baseline=kg.evaluate(kg.models.Frequency(data), data))
    assert table["queries"].sum() == len(ranks)
    for metric, overall in ranks.summary()["value"].items():
        assert np.average(table[metric], weights=table["queries"]) == approx(overall)
        assert table.attrs["micro"][metric] == approx(overall)


def test_a_buckets_interval_is_the_summary_of_its_queries():
    data = kg.load_dataset("geo")
    ranks = kg.evaluate(kg.models.Frequency(data), data)
    row = ranks.by("relation").loc["speaks"]
    for metric, wanted in ranks[ranks.queries["relation"] == "speaks"].summary().iterrows():
        assert (row[f"{metric} low"], row[f"{metric} high"]) == approx(
            (wanted["low"], wanted["high"])
        )


def test_cardinality_classes():
    train = [(0, 0, 1), (2, 0, 3), (0, 1, 1), (0, 1, 2), (0, 2, 1), (2, 2, 1)]
    train += [(h, 3, t) for h in (0, 1) for t in (2, 3)]
    test = [(0, relation, 0) for relation in range(5) for _ in range(relation + 1)]
    data = dataset(4, 5, train, [], test)
    table = kg.evaluate(kg.models.Constant(data), data, sides="tail").by("cardinality", data=data)
    assert table["queries"].to_dict() == {
        "1-1": 1,
        "1-N": 2,
        "N-1": 3,
        "N-N": 4,
        "not in training": 5,
    }


def test_frequency_is_that_of_the_right_end():
    data = dataset(3, 1, [(0, 0, 1)] * 12, [], [(0, 0, 2)])
    for side, answer, given_entity in (("tail", "0", "10-29"), ("head", "10-29", "0")):
        ranks = kg.evaluate(kg.models.Constant(data), data, sides=side)
        assert list(ranks.by("answer frequency", data=data).index) == [answer]
        assert list(ranks.by("entity frequency", data=data).index) == [given_entity]


def test_difficulty_follows_the_baselines_queries_not_its_rows():
    data = kg.load_dataset("geo")
    baseline = kg.evaluate(kg.models.Frequency(data), data)
    table = baseline.by("difficulty", baseline=baseline[::-1])
    wanted = Counter(
        "easy" if r <= 3 else "medium" if r <= 30 else "hard" for r in baseline.values()
    )
    assert table["queries"].to_dict() == wanted
    assert table.loc["easy", "MR"] <= 3


def test_small_and_unlabelled_buckets_stay():
    table = kg.Ranks.from_numbers([1] * 42).by(["big"] * 40 + ["rare", None])
    assert table["small"].to_dict() == {"big": False, "rare": True, "(no label)": True}


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("colour", "one of"),
        ("cardinality", "data="),
        ("difficulty", "baseline="),
        ("abc", "one of"),
        (["x"], "each of the 3"),
    ],
)
def test_bad_input_names_its_cause(by, message):
    with pytest.raises(ValueError, match=message):
        kg.Ranks.from_numbers([1, 2, 3]).by(by)


def test_a_shuffled_series_is_asked_about():
    geo = kg.load_dataset("geo")
    ranks = kg.evaluate(kg.models.Frequency(geo), geo)
    frame = ranks.to_frame().sort_values("rank")
    with pytest.raises(ValueError, match="sort_index"):
        ranks.by(frame["relation"])
    with pytest.raises(ValueError, match="sort_index"):
        ranks[frame["side"] == "head"]
    assert ranks.by(frame["relation"].sort_index()).equals(ranks.by("relation"))
    heads = ranks.to_frame().query("side == 'head'")  # Part of the rows, still in their order.
    assert ranks[heads.index].by(heads["relation"])["queries"].sum() == len(geo.test)
    with pytest.raises(ValueError, match="sort_index"):
        ranks[heads.index].by(heads.sort_values("rank")["relation"])
    with pytest.raises(ValueError, match="sort_index"):
        kg.Ranks.from_numbers(frame["rank"], ranks.queries)
    assert len(kg.Ranks.from_numbers(frame["rank"], frame[["side"]])) == len(ranks)

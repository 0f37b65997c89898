import json
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import kgtutor as kg
from kgtutor.cli import main
from kgtutor.graphs.queries import SIDES, blank_out
from tests.advice import written
from tests.oracles import counts_of, small_graphs, table_model

TINY = kg.Dataset.from_triples(*([("a", "r", tail)] for tail in "bcd"), entities=list("abcde"))
GEO = kg.load_dataset("geo")


def marked(guesses, **options):
    return kg.rank_predictions({("a", "r", None): guesses}, TINY, sides="tail", **options)


def predictions_of(model, data, k=None):
    """Every entity's score or, with k, the first k labels."""
    predictions = {}
    for side in SIDES:
        rows = data.labelled("test").assign(**{side: None}).itertuples(index=False, name=None)
        for key, scores in zip(rows, model(blank_out(data.test, side)[0]), strict=True):
            everyone = dict(zip(data.entities, scores.tolist(), strict=True))
            predictions[key] = sorted(everyone, key=everyone.get)[::-1][:k] if k else everyone
    return predictions


def test_a_guess_that_names_nothing_keeps_its_place_and_is_counted():
    ranks = marked(["b", "zzz", "c", "d"])
    assert (kg.mean_rank(ranks), kg.mean_rank(marked(["b", "zzz", "c", "d"], filter="none"))) == (
        2,
        4,
    )
    assert "1 of 4 guesses name no entity" in " ".join(ranks.summary().notes)


@pytest.mark.parametrize(
    ("guesses", "mrr"),
    [
        (["e", "e", "d"], 0.5),
        ({"e": 0.5, "d": 0.5}, 0.75),
        ([("e", 0.5), ("d", 0.5)], 0.5),
        (np.array(["b", "d"]), 1),
        (["b", "e"], 0),
    ],
)
def test_repeats_ties_orders_and_misses(guesses, mrr):
    assert kg.mean_reciprocal_rank(marked(guesses)) == approx(mrr)


def test_the_summary_bounds_a_miss_and_counts_unanswered_queries():
    assert "MRR is at most 0.500" in " ".join(marked(["b", "e"]).summary().notes)
    ranks = kg.rank_predictions({("a", "r", None): ["d"]}, TINY)
    assert kg.mean_reciprocal_rank(ranks) == 0.5
    assert "1 unanswered" in ranks.describe()


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ({("A", "R", None): ["d"]}, r"\('A', 'R', None\).*\(None, 'r', 'd'\)"),
        ({("a", "r", None): ["D", "E"]}, "such as 'D'.*such as 'a'"),
        ({("a", "r", None): "d"}, "not a str"),
        ({("a", "r", None): {"d"}}, "not a set"),
        ({("a", "r", None): {"d": np.nan}}, "NaN"),
        ({}, "Hardly any"),
        ([["d"]], "must be like"),
    ],
)
def test_bad_input_names_its_cause(predictions, message):
    with pytest.raises(ValueError, match=message):
        kg.rank_predictions(predictions, TINY)


@given(small_graphs(), st.sampled_from(["all", "train", "none", "static"]), st.integers(1, 7))
def test_whole_lists_rank_as_evaluate_does_and_cut_ones_bound_it(data, filter, k):
    tied, untied = table_model(data, k), table_model(data, k, levels=2**50)
    whole = kg.rank_predictions(predictions_of(tied, data), data, filter=filter)
    wanted = kg.evaluate(tied, data, filter=filter)
    assert (counts_of(whole), whole.protocol) == (counts_of(wanted), wanted.protocol)
    assert whole.queries.equals(wanted.queries)
    cut = kg.rank_predictions(predictions_of(untied, data, k), data, filter=filter)
    truth = kg.mean_reciprocal_rank(kg.evaluate(untied, data, filter=filter))
    assert kg.mean_reciprocal_rank(cut) - 1e-12 <= truth <= cut.highest_mrr + 1e-12


@given(st.integers(0, 9), st.integers(0, 9), st.integers(1, 12))
def test_mrr_at_k_is_the_mean_over_the_places_of_a_tie(better, tied, k):
    places = np.arange(better + 1, better + tied + 2)
    ranks = kg.Ranks(np.array([better]), np.array([tied]))
    assert kg.per_query(ranks, f"mrr@{k}") == approx([np.mean((places <= k) / places)])


@pytest.fixture(scope="module")
def top_five():
    return predictions_of(kg.models.Frequency(GEO), GEO, 5)


def test_a_short_list_is_compared_only_as_far_as_it_goes(top_five, tmp_path):
    short, full = kg.rank_predictions(top_five, GEO), kg.evaluate(kg.models.Random(GEO), GEO)
    assert list(kg.compare(short, full).index) == ["MRR@5", "Hits@1", "Hits@3"]
    assert ("geo", "MRR@5") in kg.results_table({"geo": {"short": short, "full": full}})
    for metric in ("MRR", "MR", "Hits@10", "MRR@6"):
        with pytest.raises(ValueError, match='Ask for "MRR@5"'):
            kg.compare(short, full, [metric])
    report = kg.report({"short": short, "full": full}, GEO)
    assert report.tables["metrics"].loc["full", "MRR"] == approx(full.values("MRR@5").mean())
    assert all("MRR@5" in table.to_csv() for table in report.tables.values())
    assert short.by("side")["queries"].tolist() == [206, 206]
    short.save(tmp_path / "short.csv")
    again = kg.read_ranks(tmp_path / "short.csv")
    assert (counts_of(again), again.describe()) == (counts_of(short), short.describe())


def test_json_lines_reach_the_report(top_five, tmp_path, capsys):
    names = ["head", "relation", "tail", "guesses"]
    lines = [json.dumps(dict(zip(names, [*key, g], strict=True))) for key, g in top_five.items()]
    path = written(tmp_path, "\r\n\r\n".join(lines), "mine.jsonl")
    assert kg.read_predictions(path) == top_five
    assert main(["report", str(path), "--data", "geo"]) == 0
    assert "stop at 5" in capsys.readouterr().out
    assert main(["report", str(path)]) == 1
    assert "give their graph" in capsys.readouterr().err


def test_a_ranking_file_has_its_own_lists_for_each_fact(tmp_path):
    data = kg.Dataset.from_triples([("e", "r", "e")], [], [("a b", "r", "c"), ("a b", "r", "d")])
    text = (
        "a b r c\nHeads: a b\t0.9\t\nTails: e\t0.5\tc\t0.5\t\n"
        "a b r d\nHeads: \nTails: d\t0.5\te\t0.5\t\n"
    )
    predictions = kg.read_predictions(written(tmp_path, text))
    assert kg.rank_predictions(predictions, data).values().tolist() == [2, 1, 1, np.inf]
    assert kg.report(tmp_path / "f.txt", data).tables["metrics"].loc["f", "MRR"] == 0.625
    with pytest.raises(ValueError, match="already filtered"):
        kg.rank_predictions(predictions, data, filter="none")


GOOD = '{"head": "a", "relation": "r", "tail": null, "guesses": ["d"]}\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD + "\n" + GOOD[:30], "line 3"),
        (GOOD + GOOD.replace("null", '"d"'), "line 2: just one"),
        (GOOD.replace("guesses", "answers"), "line 1: 'guesses' is missing"),
        (GOOD.replace('["d"]', '"d"'), "line 1: guesses must be a list"),
        (GOOD + GOOD.replace('"d"', '"e"'), "line 2.*other guesses"),
        ("a r d\nTails: d\t1\t\n", "line 2: 'Heads: '"),
        ("a r d\nHeads: a\t1\t\nTails: d\te\t\n", "line 3"),
        ("a r d\nHeads: a\t1\t\n", "line 1: 'Tails: '"),
        ("Heads: a\t1\t\n", "line 1.*should be a fact"),
        ("\n", "no predictions"),
    ],
)
def test_a_bad_line_is_an_error_with_its_number(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        kg.read_predictions(written(tmp_path, text))


@pytest.mark.parametrize(
    "spell",
    [
        lambda time: time,
        lambda time: str(time),
        lambda time: time.strftime("%m/%d/%Y %H:%M"),
        lambda time: time.tz_localize("UTC").tz_convert("Asia/Tokyo"),
    ],
)
def test_times_match_in_any_spelling_and_at_midnight(spell):
    times = pd.date_range("2024-01-20", periods=40, freq="6h")
    facts = [(f"h{i}", "r", f"t{i % 7}", time) for i, time in enumerate(times)]
    data = kg.load_dataset(facts)
    right = {(head, relation, None, spell(time)): [tail] for head, relation, tail, time in facts}
    assert kg.rank_predictions(right, data, sides="tail").values().tolist() == [1] * 4


def test_one_query_under_two_keys_is_refused():
    data = kg.Dataset.from_triples([(0, 0, 1)], [], [(0, 0, 2)])
    with pytest.raises(ValueError, match="one query twice"):
        kg.rank_predictions({(0, 0, None): [2], ("0", "0", None): [1]}, data)


@pytest.mark.parametrize(("ours", "theirs"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_accents_match_however_they_are_encoded(ours, theirs):
    peru, cafe = (normalize(ours, label) for label in ("Perú", "café"))
    data = kg.Dataset.from_triples([(peru, "r", "tea"), ("x", "r", "y")], [], [(peru, "r", cafe)])
    guesses = ["x", normalize(theirs, cafe), "y", cafe]
    ranks = kg.rank_predictions({(normalize(theirs, peru), "r", None): guesses}, data, sides="tail")
    assert (ranks.values().tolist(), ranks.guesses.tolist()) == ([2], [[3, 2, 0]])


def test_the_csv_of_short_lists_keeps_their_depth(tmp_path):
    model = kg.models.Frequency(GEO)
    top = kg.rank_predictions(predictions_of(model, GEO, 5), GEO)
    top.to_frame().to_csv(tmp_path / "top.csv")
    again, full = kg.read_ranks(tmp_path / "top.csv"), kg.evaluate(model, GEO)
    assert again.depth == 5
    assert kg.compare(again, full).equals(kg.compare(top, full))

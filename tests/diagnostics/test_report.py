import json
import re
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import kgtutor as kg
from kgtutor.cli import main

PUBLISHED_COLUMNS = "head,relation,tail,head_rank,_,_,_,tail_rank"
GEO = kg.load_dataset("geo")


def ranks_of(model, **options):
    return kg.evaluate(model(GEO), GEO, **options)


def worries(report):
    return {worry.lesson[:2]: worry.text for worry in reversed(report.worries)}


def test_a_full_report():
    models = {"trained": kg.evaluate(kg.train(kg.models.ComplEx(), GEO), GEO)}
    models["constant"] = ranks_of(kg.models.Constant)
    report = kg.report(models, GEO)
    mrr = report.tables["metrics"]["MRR"]
    assert mrr["trained"] == approx(kg.mean_reciprocal_rank(models["trained"]))
    assert mrr["frequency baseline"] == approx(
        kg.mean_reciprocal_rank(ranks_of(kg.models.Frequency))
    )
    assert mrr["chance"] == approx(mrr["constant"])
    assert report.tables["ties"].loc["constant", "optimistic"] == 1
    assert report.tables["leakage"].loc["trained", "share of MRR"].sum() == approx(1)
    wanted = kg.compare(*models.values(), ["MRR"])
    paired = report.tables["comparison"].loc[["constant"]]
    columns = ["difference", "low", "high", "adjusted p"]
    assert paired[columns].to_numpy() == approx(wanted[columns].to_numpy())
    worst = report.tables["worst queries"].loc["trained", "rank"]
    assert worst.tolist() == sorted(models["trained"].values())[:-11:-1]
    weights = [worry.weight for worry in report.worries]
    assert weights == sorted(weights, reverse=True)
    assert "tie rule matters for constant" in worries(report)["07"]
    assert "constant: no better than guessing" in worries(report)["06"]
    json.dumps(report.to_dict(), allow_nan=False)


def test_the_page_is_self_contained_and_its_links_lead_somewhere():
    report = kg.report(ranks_of(kg.models.Constant, sides="tail"), GEO)
    page = report.to_html()
    assert not re.search(r"<script|<link|src=|url\(|https?:", page)
    links = re.findall(r'href="#(.*?)"', page)
    assert len(links) == len(report.worries) > 0
    assert all(f'id="{link}"' in page for link in links)
    assert 'href="course/07_ties.ipynb"' in report.to_html("course")
    assert 'href="07_ties.ipynb"' in report._repr_html_()


def test_sampled_figures_are_marked_in_every_table_and_export(tmp_path):
    report = kg.report(ranks_of(kg.models.Random, negatives=20), GEO)
    assert "sampled negatives" in worries(report)["08"]
    assert report.tables["metrics"].loc["chance", "MR"] == 11
    report.export_tables(tmp_path)
    assert len(list(tmp_path.glob("[!.]*"))) == 3 * len(report.tables)
    assert all("SAMPLED" in path.read_text("utf-8") for path in tmp_path.glob("[!.]*"))


def test_models_under_different_protocols_are_reported_but_not_compared():
    report = kg.report([ranks_of(kg.models.Random), ranks_of(kg.models.Random, filter="none")])
    assert "comparison" not in report.tables
    assert "filter is 'all' for model 1 and 'none' for model 2" in worries(report)["08"]


@pytest.mark.parametrize("data", [None, "geo"])
def test_bare_numbers_get_a_report_too(data):
    report = kg.report({"a": [1, 2.5, np.inf], "b": [3, 1, 2]}, data)
    assert "bare numbers" in worries(report)["07"]
    assert "no correct answer" in worries(report)["04"]
    assert "Paired by position" in report.to_html()
    json.dumps(report.to_dict(), allow_nan=False)


def test_the_baseline_meets_the_same_queries():
    ranks = ranks_of(kg.models.Frequency, split="valid")[10:90]
    mrr = kg.report(replace(ranks, protocol=kg.Protocol()), GEO).tables["metrics"]["MRR"]
    assert mrr["frequency baseline"] == approx(mrr["model"])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("medical", "do not seem to be from medical"),
        (kg.random_split(GEO, seed=1), "another split"),
    ],
)
def test_the_wrong_graph_is_refused(data, message):
    with pytest.raises(ValueError, match=message):
        kg.report(ranks_of(kg.models.Random), data)


def test_the_six_published_wn18rr_models(public_data, tmp_path, capsys):
    files = map(str, sorted((public_data / "ranks" / "WN18RR").iterdir()))
    options = ["--columns", PUBLISHED_COLUMNS, "--json", "--html", str(tmp_path / "page.html")]
    data = str(public_data / "archives" / "WN18RR.tar.gz")
    assert main(["report", *files, "--data", data, *options]) == 0
    tables = {k: t["rows"] for k, t in json.loads(capsys.readouterr().out)["tables"].items()}
    metrics = {row["model"]: row for row in tables["metrics"]}
    assert (metrics["transe"]["MR"], metrics["rotate"]["MR"]) == approx((2401.2, 3359.8), abs=0.05)
    assert metrics["rotate"]["MRR"] == approx(0.4761, abs=5e-5)
    assert [row["only in"] for row in tables["left out"] if row["tail"] == "10016103"] == [
        "complex, distmult, transe"
    ] * 2
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "transe has the best MR (2,401.2) but the worst MRR (0.224" in page
    assert "make up 34% of the queries" in page
    assert "on 6,266 queries" in page


def test_a_list_under_one_name_is_that_models_seeds():
    runs = [kg.evaluate(kg.models.Random(GEO, seed), GEO) for seed in range(3)]
    counting = ranks_of(kg.models.Frequency)
    report = kg.report({"random": runs, "counting": counting}, GEO)
    figures = [kg.mean_reciprocal_rank(run) for run in runs]
    row = report.tables["metrics"].loc["random"]
    assert (row["MRR"], row["sd of MRR over seeds"]) == approx(
        (np.mean(figures), np.std(figures, ddof=1))
    )
    wanted = kg.compare(counting, runs, ["MRR"]).loc["MRR", ["low", "high", "p"]]
    assert report.tables["comparison"].loc["random", ["low", "high", "p"]].tolist() == approx(
        wanted.tolist()
    )
    assert "counting: not clearly better than counting" in repr(report)


def test_labels_may_be_integer_ids():
    data = kg.Dataset.from_triples(GEO.train, GEO.valid, GEO.test)
    ranks = kg.evaluate(kg.models.Frequency(data), data)
    queries = ranks.queries.astype({"head": int, "relation": int, "tail": int})
    report = kg.report(kg.Ranks.from_numbers(ranks.values(), queries), data)
    assert report.tables["metrics"].loc["frequency baseline", "MR"] == approx(kg.mean_rank(ranks))


def test_facts_of_ones_own_choice_are_the_baselines_too():
    ranks = ranks_of(kg.models.Frequency, split=np.vstack([GEO.valid, GEO.test]))
    report = kg.report(ranks, GEO)
    mrr = report.tables["metrics"]["MRR"]
    assert mrr["frequency baseline"] == approx(mrr["model"])
    assert "not all in the test split" in worries(report)["08"]


@pytest.mark.parametrize("labels", [["side"], []])
def test_repeated_queries_are_refused(labels):
    ranks = ranks_of(kg.models.Frequency)
    padded = ranks[np.r_[: len(ranks), 0, 0, 7]]
    padded = replace(padded, queries=padded.queries[["head", "relation", "tail", *labels]])
    with pytest.raises(ValueError, match="repeat 3 queries"):
        kg.report(padded, GEO)


def test_every_seed_is_held_against_the_graph():
    runs = [kg.Ranks.from_numbers([rank] * 412) for rank in (1, 99_999)]
    with pytest.raises(ValueError, match="from another graph"):
        kg.report({"model": runs}, GEO)


def test_unanswered_queries_are_the_first_worry():
    tails = {}
    for head, relation, tail in GEO.labelled("test").to_numpy():
        tails.setdefault((head, relation, None), []).append(tail)
    report = kg.report(kg.rank_predictions(tails, GEO), GEO)
    assert "no guesses for 206 of 412 queries" in report.worries[0].text

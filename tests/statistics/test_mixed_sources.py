"""Results of different kinds side by side: labelled and bare, sampled and full, short and long."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import kgtutor as kg
from kgtutor.models import Constant, DistMult, Frequency, Random

GEO = kg.load_dataset("geo")
FULL = kg.evaluate(Frequency(GEO), GEO)
SAMPLED = kg.evaluate(Frequency(GEO), GEO, negatives=20)
FROM_A_FILE = kg.Ranks.from_numbers(FULL.values(), FULL.queries)


def test_bare_ranks_do_not_make_labelled_ones_pair_by_position():
    shuffled = FROM_A_FILE[np.random.default_rng(0).permutation(len(FULL))]
    with pytest.raises(ValueError, match=r"different orders.*unlabelled ranks of bare"):
        kg.results_table({"geo": {"a": FULL, "b": shuffled, "bare": FULL.values()}})
    assert len(kg.results_table({"geo": {"a": FULL, "b": FROM_A_FILE, "bare": FULL.values()}})) == 3


@pytest.mark.parametrize("order", [("sampled", "full"), ("full", "sampled")])
def test_no_model_is_judged_by_a_baseline_of_another_protocol(order):
    trained = kg.evaluate(kg.train(DistMult(), GEO, epochs=10), GEO)
    models = {"sampled": kg.evaluate(Random(GEO), GEO, negatives=20), "full": trained}
    report = kg.report({name: models[name] for name in order}, GEO)
    baseline = report.tables["metrics"].loc["frequency baseline", "MRR"]
    assert baseline == pytest.approx(kg.mean_reciprocal_rank(FULL))
    assert not [w for w in report.worries if "counting" in w.text or "best MR " in w.text]


def test_sampling_shows_beside_an_unknown_protocol():
    assert "SAMPLED" in kg.compare(FROM_A_FILE, SAMPLED).to_csv()
    assert "SAMPLED" in kg.results_table({"geo": {"a": FROM_A_FILE, "b": SAMPLED}}).to_csv()
    assert "sampled negatives" in repr(kg.report({"model": [FROM_A_FILE, SAMPLED]}))


def test_exports_name_an_unusual_tie_rule():
    ranks = kg.evaluate(Constant(GEO), GEO)
    for table in (
        ranks.summary(ties="optimistic"),
        ranks.by("side", ties="optimistic"),
        kg.compare(ranks, FULL, ties="optimistic"),
        kg.results_table({"geo": {"constant": ranks}}, ties="optimistic"),
    ):
        assert "tie rule: optimistic" in table.to_csv()


def test_short_lists_are_not_drawn_or_exported_past_their_depth_in_silence():
    asked = GEO.labelled("test").to_numpy()
    lists = {(head, relation, None): GEO.entities[:5].tolist() for head, relation, _ in asked}
    ranks = kg.rank_predictions(lists, GEO, sides="tail")
    assert "lists stop at 5" in ranks.summary().to_csv()
    ax = kg.plots.hits_curve(ranks, up_to=100)
    plt.close(ax.figure)
    assert ax.lines[0].get_xdata().max() == 5


def test_a_chosen_column_keeps_its_interval():
    table = FULL.by("side")
    assert table.to_latex(columns=["MRR"]).count("{[}") == 2


def test_models_may_be_named_by_numbers():
    table = kg.results_table({"geo": {16: [FULL, FULL], 32: FROM_A_FILE}})
    assert table.index.tolist() == [16, 32]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kg.plots.hits_curve({"model": [FULL, FULL]}), "not a list of runs"),
        (lambda: kg.seed_spread([FULL.values(), FULL.values()]), "from_numbers for each"),
        (lambda: kg.seed_spread([FULL, FULL[5:]]), r"ranks\[mask\]"),
        (lambda: FULL.by("difficulty", baseline=Frequency(GEO)), "one Ranks"),
        (lambda: FULL.by("cardinality", data="geo"), "load_dataset"),
        (lambda: kg.train(DistMult(), "geo"), "load_dataset"),
        (lambda: kg.evaluate(Frequency(GEO), "geo"), "load_dataset"),
        (lambda: kg.audit("geo"), "load_dataset"),
        (lambda: kg.plots.learning_curve(DistMult()), "train it"),
    ],
)
def test_a_natural_slip_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
    plt.close("all")


def test_a_number_names_one_query_whatever_its_type():
    ids = ([1, 2], [2.0, 1.0], ["2", "1"])
    first, *others = (kg.Ranks.from_numbers([1, 5], pd.DataFrame({"query": own})) for own in ids)
    for other in others:
        assert kg.compare(first, other, ["MR"]).loc["MR", "high"] > 0  # They differ by query.

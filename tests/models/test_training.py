from dataclasses import replace

import numpy as np
import pytest

import kgtutor as kg
from kgtutor.models import (
    ComplEx,
    DistMult,
    Frequency,
    Margin,
    Negatives,
    RotatE,
    SelfAdversarial,
    Softmax,
    TopWeighted,
    TransE,
)

MODELS = [TransE(16), TransE(16, norm=1), DistMult(16), ComplEx(16), RotatE(16), RotatE(16, norm=2)]


def valid_mrr(model, data):
    return kg.mean_reciprocal_rank(kg.evaluate(model, data, split="valid"))


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_defaults_beat_the_frequency_baseline(geo, model):
    assert valid_mrr(kg.train(model, geo), geo) > 1.5 * valid_mrr(Frequency(geo), geo)
    assert model.entity_vectors is None


@pytest.mark.parametrize("loss", [Softmax(), Margin(), TopWeighted(SelfAdversarial())], ids=repr)
def test_every_loss_learns_with_mixed_negatives(geo, loss):
    model = kg.train(TransE(16), geo, loss=loss, negatives=Negatives(16, hard_share=0.25))
    assert valid_mrr(model, geo) > valid_mrr(Frequency(geo), geo)


@pytest.mark.parametrize("negatives", ["all", Negatives(4, typed=True, hard_share=0.5)])
def test_the_seed_matters_and_the_test_split_does_not(make_graph, negatives):
    data = make_graph()
    other = replace(data, test=make_graph(1).train)
    a, b, c = (
        kg.train(ComplEx(4), graph, negatives=negatives, epochs=10, seed=seed)
        for graph, seed in [(data, 0), (other, 0), (data, 1)]
    )
    assert np.array_equal(a.entity_vectors, b.entity_vectors)
    assert a.history.equals(b.history)
    assert not np.array_equal(a.entity_vectors, c.entity_vectors)


def test_early_stopping_returns_the_best_vectors(geo):
    model = kg.train(ComplEx(16), geo, epochs=200, check_every=1, patience=3)
    curve = model.history["valid MRR"]
    assert list(model.history) == ["epoch", "loss", "valid MRR"]
    assert len(curve) == curve.argmax() + 4 < 200
    assert valid_mrr(model, replace(geo, test=geo.test[:0])) == curve.max()


def test_without_patience_or_validation_facts_the_last_vectors_are_returned(make_graph):
    data = make_graph(times=4)
    patient = kg.train(DistMult(4), data, epochs=22, patience=None)
    blind = kg.train(DistMult(4), replace(data, valid=data.valid[:0]), epochs=22)
    assert patient.history["epoch"].tolist() == [5, 10, 15, 20, 22]
    assert np.array_equal(patient.entity_vectors, blind.entity_vectors)


@pytest.mark.parametrize("model", [*MODELS, ComplEx(16, reciprocal=False)], ids=repr)
def test_float32_stays_float32_and_training_starts_afresh(make_graph, model):
    data = make_graph()
    once = kg.train(model, data, epochs=2, dtype="float32")
    again = kg.train(once, data, epochs=2, dtype="float32")
    assert once(data.query("x0", "x0", None)).dtype == np.float32
    assert once.relation_vectors.shape == (3, 16)
    assert np.array_equal(once.entity_vectors, again.entity_vectors)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_divergence_is_a_clear_error(geo, model):
    with pytest.raises(ValueError, match=r"diverged in epoch 1.*learning_rate"):
        kg.train(model, geo, learning_rate=1e4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": ComplEx}, "needs an embedding model"),
        ({"epochs": 0}, "epochs is 0"),
        ({"patience": 1.5}, "patience is 1.5"),
        ({"learning_rate": -1}, "learning_rate is -1"),
        ({"penalty": float("nan")}, "penalty is nan"),
        ({"loss": "margin"}, "loss is 'margin'"),
        ({"loss": Margin}, "with the brackets"),
        ({"negatives": "hard"}, "negatives is 'hard'"),
        ({"negatives": "all", "loss": Margin()}, "needs the Softmax loss"),
        ({"dtype": "float16"}, "dtype is 'float16'"),
        ({"seed": -1}, "seed is -1"),
    ],
)
def test_bad_settings_are_refused(make_graph, options, message):
    with pytest.raises(ValueError, match=message):
        kg.train(**{"model": TransE(2), "data": make_graph(), **options})


def test_patience_is_not_used_up_while_the_model_is_still_guessing():
    geo = kg.load_dataset("geo")
    frozen = kg.train(kg.models.DistMult(8), geo, learning_rate=0, epochs=6, check_every=1)
    assert frozen.history["epoch"].tolist() == [1, 2, 3, 4, 5, 6]

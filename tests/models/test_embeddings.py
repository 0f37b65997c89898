import pickle
import tracemalloc

import numpy as np
import pytest

import kgtutor as kg
from kgtutor.graphs.queries import SIDES, Queries
from kgtutor.models import ComplEx, DistMult, RotatE, TransE

TEXTBOOK = [
    (TransE, {"norm": 1}, lambda h, r, t: -abs(h + r - t).sum(-1)),
    (TransE, {"norm": 2}, lambda h, r, t: -((h + r - t) ** 2).sum(-1)),
    (DistMult, {}, lambda h, r, t: (h * r * t).sum(-1)),
    (ComplEx, {}, lambda h, r, t: (h * r * t.conj()).sum(-1).real),
    (RotatE, {"norm": 1}, lambda h, r, t: -abs(h * np.exp(1j * r) - t).sum(-1)),
    (RotatE, {"norm": 2}, lambda h, r, t: -(abs(h * np.exp(1j * r) - t) ** 2).sum(-1)),
]


def vectors(kind, entities, dim, dtype):
    rng = np.random.default_rng(0)

    def draw(rows, is_complex):
        real, imaginary = rng.normal(size=(2, rows, dim)).astype(dtype)
        return real + 1j * imaginary if is_complex else real

    return draw(entities, kind.is_complex), draw(3, kind is ComplEx)


@pytest.mark.parametrize(("kind", "options", "formula"), TEXTBOOK)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(("entities", "count"), [(1, 1), (600, 150)])
def test_scores_follow_the_textbook(kind, options, formula, dtype, side, entities, count):
    e, r = vectors(kind, entities, 7, dtype)
    model = kind(entity_vectors=np.asfortranarray(e), relation_vectors=r, **options)
    queries = Queries(np.arange(count), np.arange(count) % 3, side)
    given, relation = e[queries.entity, None], r[queries.relation, None]
    expected = formula(given, relation, e) if side == "tail" else formula(e, relation, given)
    scores = model(queries)
    assert (scores.dtype, model.dim) == (dtype, 7)
    np.testing.assert_allclose(scores, expected, atol=np.finfo(dtype).eps ** 0.5 * 4)
    assert np.array_equal(pickle.loads(pickle.dumps(model))(queries), scores)


@pytest.mark.parametrize(("kind", "options"), [case[:2] for case in TEXTBOOK])
def test_a_call_copies_no_entity_table(kind, options):
    e, r = vectors(kind, 50_000, 32, np.float32)
    model = kind(entity_vectors=e, relation_vectors=r, **options)
    queries = Queries(np.array([0]), np.array([0]), "tail")
    model(queries)
    tracemalloc.start()
    model(queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < e.nbytes / 4


def test_rotate_takes_unit_complex_numbers_and_survives_exact_matches():
    e, _ = vectors(RotatE, 300, 50, np.float32)
    model = RotatE(entity_vectors=e, relation_vectors=np.ones((1, 50), complex))
    scores = model(Queries(np.arange(300), np.zeros(300, int), "tail"))
    assert np.array_equal(scores.argmax(axis=1), np.arange(300))
    assert np.isfinite(scores).all()


def test_complex_answers_head_queries_with_reciprocal_vectors():
    e, r = vectors(ComplEx, 5, 4, np.float64)
    model = ComplEx(entity_vectors=e, relation_vectors=r, reciprocal_vectors=r[::-1])
    scores = model(Queries(np.array([1]), np.array([0]), "head"))
    np.testing.assert_allclose(scores[0], (e[1] * r[2] * e.conj()).sum(axis=1).real)


ONES = np.ones((2, 3))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: TransE(dim=0), "dim is 0"),
        (lambda: TransE(dim=2.5), "dim is 2.5"),
        (lambda: RotatE(norm=3), "norm is 3"),
        (lambda: DistMult(entity_vectors=ONES), "both"),
        (lambda: DistMult(entity_vectors=ONES, relation_vectors=ONES.T), "shape"),
        (lambda: DistMult(entity_vectors=ONES, relation_vectors=1j * ONES), "are real"),
        (lambda: ComplEx(entity_vectors=ONES, relation_vectors=ONES), "are complex"),
        (lambda: RotatE(entity_vectors=1j * ONES, relation_vectors=2j * ONES), "modulus 1"),
        (lambda: TransE()(Queries(np.array([0]), np.array([0]), "tail")), "not trained"),
    ],
)
def test_bad_models_are_refused(build, message):
    with pytest.raises(ValueError, match=message):
        build()


@pytest.mark.parametrize(("entities", "relations"), [(884, 10), (884, 4), (700, 5)])
def test_vectors_for_other_ids_than_the_graphs_are_refused(entities, relations):
    model = kg.models.DistMult(
        entity_vectors=np.ones((entities, 2)), relation_vectors=np.ones((relations, 2))
    )
    with pytest.raises(
        ValueError, match=f"{entities} entities and {relations} relations.*884 and 5"
    ):
        kg.evaluate(model, kg.load_dataset("geo"))
    with pytest.raises(ValueError, match="one row per id"):
        kg.models.TypeChecked(model, kg.load_dataset("geo"))

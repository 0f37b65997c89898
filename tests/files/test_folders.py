"""Folders and archives, and whose ids a graph gets."""

import bz2
import gzip
import tarfile
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import kgtutor as kg
from kgtutor import Dataset, load_dataset
from kgtutor.files import sources
from tests.advice import asked, following, written
from tests.oracles import counts_of

SPLITS = {"train.txt": "a\tr\tb\n", "valid.txt": "a\tr\tc\n", "test.txt": "a\tr\td\n"}
GEO = load_dataset("geo")


def folder_of(path, files):
    for name, text in files.items():
        written(path, text, name)
    return path


def test_archives_are_read_in_place_and_limited(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "g.zip", "w") as archive:
        for name, text in SPLITS.items():
            archive.writestr(f"../{name}", text)
    assert load_dataset(tmp_path / "g.zip").test.tolist() == [[0, 0, 3]]
    assert not (tmp_path.parent / "test.txt").exists()
    (tmp_path / "g.tsv.gz").write_bytes(gzip.compress(b"a\tr\tb\n" * 1000))
    with tarfile.open(tmp_path / "g.tgz", "w:gz") as archive:
        archive.add(tmp_path / "g.zip", "train.txt")
    monkeypatch.setattr(sources, "MAX_BYTES", 200)
    for name in ("g.tsv.gz", "g.tgz"):
        with pytest.raises(ValueError, match="limit"):
            load_dataset(tmp_path / name)


def test_openke_keeps_its_ids(tmp_path):
    files = {"entity": "2\nz\t0\na\t1\n", "relation": "1\nr\t0\n", "valid": "0\n"}
    for name, text in (files | {"train": "1\n0 1 0\n", "test": "1\n1 0 0\n"}).items():
        (tmp_path / f"{name}2id.txt").write_text(text)
    data = load_dataset(tmp_path)
    assert (list(data.entities), data.train.tolist()) == (["z", "a"], [[0, 0, 1]])


def test_one_table_is_split_by_time():
    data = load_dataset([("a", "r", f"e{day}", day) for day in range(10, 0, -1)])
    assert (data.valid[:, 3].tolist(), data.test[:, 3].tolist()) == ([9], [10])


def test_datasets_from_arrays_are_checked():
    for entities, train, message in [
        (["a", "a"], [[0, 0, 1]], "twice"),
        (["a", "b"], [[0, 0, -1]], "tail id -1"),
        (["a", "b"], [[0.5, 0, 1]], "integer ids"),
    ]:
        with pytest.raises(ValueError, match=message):
            Dataset(entities, ["r"], train, [], [])


@pytest.fixture(scope="module")
def model():
    return kg.train(kg.models.DistMult(dim=8), GEO, epochs=5)


@pytest.mark.parametrize("form", ["array", "lists", "%d", "%.18e", "%.1f"])
def test_integer_ids_are_kept(model, form, tmp_path):
    parts = [GEO.train, GEO.valid, GEO.test]
    if form == "lists":
        parts = [part.tolist() for part in parts]
    elif form != "array":
        for name, part in zip(SPLITS, parts, strict=True):
            np.savetxt(tmp_path / name, part, form)
        parts = [tmp_path / name for name in SPLITS]
    data = Dataset.from_triples(*parts)
    assert counts_of(kg.evaluate(model, data)) == counts_of(kg.evaluate(model, GEO))


@pytest.mark.peers
def test_tensors_keep_their_ids():
    torch = pytest.importorskip("torch")
    data = Dataset.from_triples(*map(torch.tensor, (GEO.train, GEO.valid, GEO.test)))
    assert np.array_equal(data.facts, GEO.facts)


def test_an_unused_id_keeps_its_place_and_a_padded_number_is_a_label():
    data = Dataset.from_triples([(10, 2, 3)], [], [(3, 0, 10)])
    assert (len(data.entities), len(data.relations), data.train.tolist()) == (11, 3, [[10, 2, 3]])
    assert len(Dataset.from_triples([(10, 2, 3)], entities=range(15)).entities) == 15
    assert list(Dataset.from_triples([("00260881", "r", "5")]).entities) == ["00260881", "5"]


def test_numbers_that_may_be_ids_or_names_are_asked_about():
    facts = [(7157, "binds", 100_500)]
    assert asked(Dataset.from_triples, facts) == [{"ids": True}, {"ids": False}]
    assert Dataset.from_triples(facts, ids=True).train.tolist() == [[7157, 0, 100_500]]
    assert list(Dataset.from_triples(facts, ids=False).entities) == ["100500", "7157"]
    assert asked(Dataset.from_triples, [(0, 0, -1)])
    facts, own = [(0, "r", 1)], {"1": 0, "0": 1}
    assert asked(Dataset.from_triples, facts, entities=own, match="both as labels and as ids")
    assert Dataset.from_triples(facts, entities=own, ids=False).train.tolist() == [[1, 0, 0]]


@pytest.mark.parametrize(
    ("names", "line"),
    [
        (("entities.dict", "relations.dict"), "{1}\t{0}\n"),
        (("entity2id.txt", "relation2id.txt"), "{0}\t{1}\r\n"),
        (("entity_ids.del", "relation_ids.del"), "{1}\t{0}\n"),
    ],
)
@pytest.mark.parametrize("fact", ["d\tr\tb\n", "d\tb\tr\n", "0\t1\t3\n"])
def test_a_folders_maps_give_its_ids(tmp_path, names, line, fact):
    maps = [{"b": 3, "d": 0, "unused": 4, "a": 1}, {"s": 0, "r": 1}]
    texts = ["".join(line.format(*pair) for pair in own.items()) for own in maps]
    folder_of(
        tmp_path, {**dict(zip(names, texts, strict=True)), "train.txt": fact, "test.txt": fact}
    )
    data = load_dataset(tmp_path)
    assert data.train.tolist() == [[0, 1, 3]]
    assert list(data.entities) == ["d", "a", "(unused id 2)", "b", "unused"]


@pytest.mark.parametrize(
    ("entities", "message"),
    [
        ("0\ta\n1\tb\n2\tc\n", r"test\.txt, line 1: the tail is not among"),
        ("0\ta\n0\tb\n", "line 2: an earlier row has the same id"),
        ("a\t0\nb\t1\n", "line 1: each row must be id,label"),
        ("3\n0\ta\n", "the count is 3"),
    ],
)
def test_a_wrong_map_is_refused(tmp_path, entities, message):
    with pytest.raises(ValueError, match=message):
        load_dataset(folder_of(tmp_path, SPLITS | {"entities.dict": entities}))


def test_a_second_graph_keeps_the_first_ones_relation_ids():
    facts = [("Atlantis", "speaks", "Greek")]
    second = Dataset.from_triples(facts, relations=GEO.relations)
    assert second.train.tolist() == [[0, GEO.relation_id("speaks"), 1]]


def test_no_file_of_facts_is_skipped(tmp_path):
    others = {"facts.txt": "e\tr\tf\n", "stat.txt": "6\t1\t0\n", "notes.txt": 'a "long story\n'}
    folder_of(tmp_path, SPLITS | others)
    (tmp_path / "valid.txt").unlink()
    written(tmp_path, bz2.compress(SPLITS["valid.txt"].encode()), "valid.txt.bz2")
    data = following(load_dataset, tmp_path, match=r"facts\.txt holds")
    assert (len(data.train), len(data.valid)) == (2, 1)
    assert len(following(load_dataset, tmp_path, choice=1).train) == 1
    (tmp_path / "valid.txt.bz2").rename(tmp_path / "valid.parquet")
    assert asked(load_dataset, tmp_path, match=r"valid\.parquet") == []


def test_a_header_at_the_top_of_each_file_does_not_vouch_for_itself(tmp_path):
    folder_of(tmp_path, {name: f"x\tlink\ty\n{text}" for name, text in SPLITS.items()})
    assert list(following(load_dataset, tmp_path).entities) == list("abcd")


def test_a_growing_table_keeps_its_split():
    facts = GEO.labelled(GEO.facts).to_numpy().tolist()
    before, after = load_dataset(facts), load_dataset([["Aaland", "borders", "Peru"], *facts[::-1]])
    for split in ("train", "valid", "test"):
        old, new = (set(data.labelled(split).itertuples(index=False)) for data in (before, after))
        assert old == {fact for fact in new if fact.head != "Aaland"}
    assert 0.07 < len(before.test) / len(facts) < 0.13
    assert not np.array_equal(load_dataset(facts, seed=1).test, before.test)


def test_a_model_is_not_marked_on_what_it_was_trained_on(model):
    other = kg.random_split(GEO, seed=1)
    for own in (model, kg.models.TypeChecked(model, GEO), kg.models.Frequency(GEO)):
        with pytest.raises(ValueError, match=r"trained on 1\d\d of these 206 facts"):
            kg.evaluate(own, other)
    assert len(kg.evaluate(model, other, "train")) == 2 * len(other.train)
    # A data set that repeats its own training facts is the audit's business.
    repeating = replace(GEO, train=GEO.train.copy(), test=GEO.train[:9])
    assert len(kg.evaluate(model, repeating)) == 18


def test_a_model_is_not_used_with_other_ids(model):
    renumbered = Dataset.from_triples(
        *map(GEO.labelled, ("train", "valid", "test")), entities=GEO.entities[::-1]
    )
    with pytest.raises(ValueError, match="has another id"):
        kg.evaluate(model, renumbered)


def test_the_public_layouts(public_data):
    layouts = public_data / "layouts"
    assert load_dataset(layouts / "countries").entities[0] == "nepal"
    dbpedia = load_dataset(layouts / "dbpedia50")
    assert (len(dbpedia.train), len(dbpedia.entities)) == (32_388, 49_900)
    assert dbpedia.labelled("train")["relation"][0] == "birthPlace"
    wn11 = following(load_dataset, layouts / "wn11")
    assert (len(wn11.train), len(wn11.valid), len(wn11.test)) == (22_516, 2_609, 10_544)
    yago = following(load_dataset, layouts / "yago")
    assert (yago.train.shape, yago.train[0].tolist()) == ((161_540, 4), [10289, 9, 10290, 0])
    assert yago.relations[7] == "<diedIn>"
    first = load_dataset(layouts / "fb237-v1")
    second = load_dataset(layouts / "fb237-v1-inductive", relations=first.relations)
    assert list(second.relations) == list(first.relations)
    assert second.labelled("train")["relation"][1] == "/film/film/genre"


@pytest.mark.parametrize(
    "files",
    [
        {
            "entity2id.txt": "3\nx\t0\ny\t1\nz\t2\n",
            "relation2id.txt": "2\nlikes\t0\nhates\t1\n",
            "train2id.txt": "2\n0 1 1\n1 2 1\n",
            "test2id.txt": "1\n0 2 0\n",
        },
        {
            "entities.dict": "0\tx\n1\ty\n2\tz\n",
            "relations.dict": "0\tlikes\n1\thates\n",
            "train.txt": "0\t1\t1\n1\t1\t2\n1\t0\t0\n",
            "test.txt": "0\t0\t2\n",
        },
    ],
)
def test_your_own_numbering_changes_a_folders_ids_and_not_its_facts(tmp_path, files):
    folder = folder_of(tmp_path, files)
    data = load_dataset(folder, entities=list("zwyx"), relations={"hates": 0, "likes": 1})
    assert data.labelled("test").to_numpy().tolist() == [["x", "likes", "z"]]
    assert data.test.tolist() == [[3, 1, 0]]
    with pytest.raises(ValueError, match="use 'likes', which is not among the given labels"):
        load_dataset(folder, relations=["hates", "envies"])


@pytest.mark.parametrize("entities", [{0: "a", 1: "b"}, {"a": 1, "b": 0}.keys(), {"a", "b"}])
def test_a_numbering_in_another_form_is_refused_with_the_right_ones(entities):
    with pytest.raises(ValueError, match="list of labels or a dict from label to id"):
        Dataset.from_triples([("a", "r", "b")], entities=entities)


def test_types_may_be_a_series():
    data = Dataset.from_triples([("a", "r", "b")], types=pd.Series({"b": "city", "a": "land"}))
    assert data.entity_types.tolist() == ["land", "city"]


def test_further_facts_with_a_new_relation_are_asked_about(tmp_path):
    folder = folder_of(tmp_path, SPLITS | {"facts.txt": "a\ts\tb\nb\ts\tc\n"})
    with pytest.raises(ValueError, match="holds facts too"):
        load_dataset(folder)
    assert len(load_dataset(folder, others="train").train) == 3


OPENKE_MAPS = {"entity2id.txt": "3\nx\t0\ny\t1\nz\t2\n", "relation2id.txt": "1\nlikes\t0\n"}


def test_openke_files_lose_neither_their_times_nor_a_dev_split(tmp_path):
    facts = {"train2id.txt": "0 1 0 2001", "dev2id.txt": "1 2 0 2002", "test2id.txt": "0 2 0 2003"}
    files = OPENKE_MAPS | {name: f"1\n{fact}\n" for name, fact in facts.items()}
    data = following(load_dataset, folder_of(tmp_path, files), match="time stamps")
    assert data.facts.tolist() == [[0, 0, 1, 2001], [1, 0, 2, 2002], [0, 0, 2, 2003]]


@pytest.mark.parametrize("name", ["geo_valid.json", "valid.snappy.parquet", "valid2id.dat"])
def test_a_split_in_an_unread_form_is_named(tmp_path, name):
    files = {"train.txt": SPLITS["train.txt"], "test.txt": SPLITS["test.txt"], "loss_val.png": ""}
    assert len(load_dataset(folder_of(tmp_path, files)).valid) == 0
    with pytest.raises(ValueError, match=f"{name} is not read"):
        load_dataset(folder_of(tmp_path, {name: "x"}))


def test_numbers_that_are_mostly_known_labels_are_not_taken_for_ids_in_silence():
    facts = [("1", "r", "2"), ("0", "r", "2")]
    advice = asked(Dataset.from_triples, facts, entities=["1", "2", "3"])
    assert advice == [{"ids": True}, {"ids": False}]


def test_a_series_with_an_index_of_its_own_is_asked_about():
    names = pd.Series({2: "Peru", 0: "Chile", 1: "Cuba"})
    with pytest.raises(ValueError, match="index of its own"):
        Dataset.from_triples([(2, 0, 0)], entities=names)
    for given in (dict(zip(names, names.index, strict=True)), names.sort_index()):
        data = Dataset.from_triples([(2, 0, 0)], entities=given)
        assert data.labelled("train").to_numpy().tolist() == [["Peru", "0", "Chile"]]


def test_an_unused_id_needs_no_type():
    options = {"entities": {"a": 1, "b": 2}, "types": {"a": "land", "b": "city"}}
    assert Dataset.from_triples([("a", "r", "b")], **options).entity_types[2] == "city"

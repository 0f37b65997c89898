"""Input that cannot be read gets an error that names the cause."""

import numpy as np
import pandas as pd
import pytest

import kgtutor as kg
from tests.advice import following, written

FACTS = "a\tr\tb\nb\tr\tc\nc\tr\ta\n"
SAVED = "# kgtutor ranks version: 1\n# rows: 1\n"


@pytest.mark.parametrize(
    ("name", "text", "options", "cause"),
    [
        ("f.parquet", FACTS, {}, "f.parquet is not read as a table"),
        ("f.txt", "head,relation,tail\n", {}, "holds no facts"),
        ("f.txt", "a\tb\nc\td\n", {}, "line 1.*three fields"),
        ("f.txt", "\t".join("x" * 1001), {}, "1,001 columns, but the limit"),
        ("f.txt", FACTS, {"encoding": "klingon"}, "no known encoding"),
        ("f.txt", FACTS, {"columns": "head,verb,tail"}, "The roles are"),
        ("f.txt", FACTS, {"columns": "head,relation,tail,time"}, "line 1.*has 3 field"),
        ("f.txt", FACTS, {"columns": "head=drug"}, "no header with 'drug'"),
        ("f.txt", f"tail\trelation\thead\n{FACTS}", {"columns": "head,relation,tail"}, "contradic"),
        ("f.txt", f"{FACTS}head\trelation\ttail\n", {}, "line 1.*the header .* comes after it"),
        ("f.txt.gz", FACTS, {}, "cannot be unpacked"),
        ("f.xlsx", FACTS, {}, "cannot be unpacked"),
    ],
)
def test_a_bad_file_of_facts(tmp_path, name, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        kg.read_triples(written(tmp_path, text, name), **options)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"a": "b"}, "Give a path, a DataFrame or a list"),
        ([("a", ["r"], "b")], "one label per cell"),
        (pd.DataFrame({"x": ["a"], "y": ["r"], "z": ["b"]}), 'columns="head=x,relation=y,tail=z"'),
    ],
)
def test_bad_facts_in_memory(source, cause):
    with pytest.raises(ValueError, match=cause):
        kg.read_triples(source)


def test_headings_with_commas_are_advised_as_a_dict():
    frame = pd.DataFrame({"drug, generic": ["a"], "does": ["r"], "to": ["b"]})
    assert following(kg.read_triples, frame).to_numpy().tolist() == [["a", "r", "b"]]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ('rank\n1\n""\n3\n', {}, "line 3: the value is missing"),
        ("n/a\n2\n3\n", {}, "line 1.*holds no rank"),
        ("method,rank\na,1\nb,2\n", {"where": "model=a"}, "must give values for some of"),
        ("method,rank\na,1\nb,2\n", {"where": "method=c"}, r"method is \['a', 'b'\]"),
        ("rank,head_rank,tail_rank\n2,1,3\n", {}, "beside a rank per side"),
        ("rank,tied,protocol\n1,0,by guesswork\n", {}, "cannot be read back"),
        (f"{SAVED}# negatives: few\nrank,unseen\n1,no\n", {}, "not a whole number"),
    ],
)
def test_a_bad_file_of_ranks(tmp_path, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        kg.read_ranks(written(tmp_path, text), **options)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"train.txt": FACTS, "train.csv": FACTS, "test.txt": FACTS}, "Both .* could be meant"),
        ({"train.txt": FACTS, "valid.txt": FACTS}, "has no test file.*train.txt, valid.txt"),
        ({"train.txt": FACTS, "test.txt": ""}, "test.txt holds no facts"),
        ({"train.txt": FACTS, "test.txt": FACTS, "entities.dict": ""}, "holds no labels"),
        ({"train.txt": FACTS, "test.txt": FACTS, "types.tsv": "a\tcity\n"}, "2 entities have no"),
        ({"train.txt": FACTS, "test.txt": "a\tr\tc\t2020-01-01\n"}, "no time stamp here"),
        ({"train2id.txt": "1\n0 1 0\n"}, "has no filled entity2id"),
    ],
)
def test_a_bad_folder(tmp_path, files, cause):
    for name, text in files.items():
        written(tmp_path, text, name)
    with pytest.raises((ValueError, FileNotFoundError), match=cause):
        kg.load_dataset(tmp_path)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(FileNotFoundError, match="Did you mean 'wordnet'"):
        kg.load_dataset("wordnets")
    with pytest.raises(ValueError, match="load_plurals"):
        kg.load_dataset("plurals")
    with pytest.raises(ValueError, match="Did you mean 'Spain'"):
        kg.load_dataset("geo").query("Spian", "speaks", None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"entities": ["a", "a"]}, "'a' twice"),
        ({"entities": [["a", "b"]]}, "a list of labels"),
        ({"test": [[0, 0, 1, 5]]}, "Some splits have a time column"),
        ({"test": [[0, 0, 1], [0, 0]]}, "differ in length"),
        ({"test": [["a", "r", "b"]]}, "use Dataset.from_triples"),
        ({"entity_types": ["city"]}, "one type for each entity"),
        ({"time_unit": "days"}, "not a NumPy unit"),
    ],
)
def test_a_bad_dataset(change, cause):
    sound = {"entities": ["a", "b"], "relations": ["r"], "train": [[0, 0, 1]], "valid": []}
    with pytest.raises(ValueError, match=cause):
        kg.Dataset(**sound | {"test": [[1, 0, 0]]} | change)


def test_guesses_may_be_arrays():
    data = kg.Dataset.from_triples([("a", "r", "b")], [("a", "r", "c")], [("a", "r", "d")])
    for guesses in (np.array(["a", "b", "d"]), np.array([["a", 0.9], ["d", 0.1]], object)):
        ranks = kg.rank_predictions({("a", "r", None): guesses}, data, sides="tail")
        assert ranks.values().tolist() == [2]

from datetime import date

import numpy as np
import pandas as pd
import pytest

import kgtutor as kg
from kgtutor import read_triples
from tests.advice import asked, following, written

CLEAN = [["aspirin", "treats", "pain"], ["statin", "treats", "gout"], ["pain", "causes", "gout"]]


def read(folder, text, **options):
    return read_triples(written(folder, text), **options).to_numpy().tolist()


def test_labels_are_kept_as_typed(tmp_path):
    labels = ["NA", "null", "nan", "007", "7", "1e5", '"Weird', "北京", "a, b; c", '"Heroes"']
    facts = [[label, "r", "x"] for label in labels]
    assert read(tmp_path, "\n".join(map("\t".join, facts))) == facts


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffa, z\tr\tb\r\n\r\n\t\t\r\nc\tr\td\r\n",
        'My facts\n\nTail, Head, Relation\nb, "a, z", r\nd, c, r\n',
        "subject;predicate;object;\na, z;r;b;\n  \nc;r;d;\n",
        ',head,relation,tail\n0,"a, z",r,b\n1,c,r,d\n',
        '"a, z"\tr\tb\nc\tr\td',
        'head\trelation\ttail\r\n"a, z"\tr\tb\r\nc\tr\td\r\n'.encode("utf-16"),  # Excel
        '"head" "relation" "tail"\n"1" "a, z" "r" "b"\n"2" "c" "r" "d"\n',  # R
        '"head"\t"relation"\t"tail"\n"1"\t"a, z"\t"r"\t"b"\n"2"\t"c"\t"r"\t"d"\n',
    ],
)
def test_spellings_of_one_table(tmp_path, text):
    assert read(tmp_path, text) == [["a, z", "r", "b"], ["c", "r", "d"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tr\tb\n\nc\tr\n", "f.txt, line 3"),
        ('head,relation,tail\n"a\nb",r,c\nd,,e\n', "line 4: the relation is missing"),
        ("a,r,b\nc,r,d\nParis, France,r,b\n", "line 3.*double quotes"),
        ('a,r,b\n"c,r,d\ne,r,f\n', "line 2.*quotation"),
        ("drug,relation,disease\na,r,b\n", "looks like a header"),
        ("a,r,b,0,-1\n", "columns="),
        ("a,r,b,03/04/2014\nc,r,d,05/04/2014\n", "time_format"),
        (b"a,r,b\n\xe9,r,b\n", "line 2.*encoding="),
        ("", "no facts"),
        ("head,relation,tail,score\na,r,b,1\nc,d,0.5\n", "line 3.*A field is missing"),
        ("head,relation,tail\na,r,b\nhead,relation,tail\n", "line 3.*repeats the header"),
        ("head,relation,tail\na,r,b,0.5\n", "line 2.*4 field"),
        ("head,head,relation,tail\na,b,r,c\n", "Rename one"),
        ("a,r,b\n" * 60 + "a,r,b,c\n", "line 61"),
        ("a,b;r;c,d\ne,f;r;g,h\n", "could be the separator"),
        ("a,r,b\n".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


def test_options(tmp_path):
    fact = [["é", "r", "b", "2014-04-03"]]
    text = "x;b;é;r;03/04/2014;9".encode("cp1252")
    options = {"time_format": "%d/%m/%Y", "encoding": "cp1252"}
    assert read(tmp_path, text, columns="_,tail,head,relation,time", **options) == fact
    text = "drug,relation,to,date\né,r,b,2014-04-03"
    assert read(tmp_path, text, columns={"head": "drug", "tail": "to"}) == fact


def test_workbook_gzip_and_frame(tmp_path):
    frame = pd.DataFrame({"Head": [7], "Relation": "r", "Tail": "007", "Date": date(2014, 3, 4)})
    frame.to_excel(tmp_path / "f.xlsx")
    frame.to_csv(tmp_path / "f.csv.gz")
    for source in (frame, tmp_path / "f.xlsx", tmp_path / "f.csv.gz"):
        assert read_triples(source).to_numpy().tolist() == [["7", "r", "007", "2014-03-04"]]
    with pd.ExcelWriter(tmp_path / "f.xlsx") as book:
        frame.to_excel(book, sheet_name="one")
        frame.to_excel(book, sheet_name="two")
    with pytest.raises(ValueError, match="several sheets"):
        read_triples(tmp_path / "f.xlsx")


def table(header, extra=(), rows=CLEAN):
    lines = [[*row, *more] for row, *more in zip(rows, *extra, strict=True)]
    return "\n".join(map(",".join, [*([header.split(",")] if header else []), *lines]))


@pytest.mark.parametrize(
    "header", ["subject_id,predicate,object_id,source", "head,relation,tail,target"]
)
def test_a_source_is_a_head_only_beside_a_target(tmp_path, header):
    assert read(tmp_path, table(header, [["DrugBank", "DrugBank", "SIDER"]])) == CLEAN
    assert read(tmp_path, table("source,relation,target")) == CLEAN


def test_ids_beside_names_are_asked_about(tmp_path):
    text = "head_name,head_id,relation,tail\nParis,Q90,in,France\nParis,Q830149,in,Texas\n"
    path = written(tmp_path, text)
    assert following(read_triples, path, choice=1)["head"].tolist() == ["Q90", "Q830149"]


@pytest.mark.parametrize("header", ["head,relation,tail,label", ""])
@pytest.mark.parametrize("false", ["-1", "0", "False"])
def test_false_triples_never_become_facts(tmp_path, header, false):
    path = written(tmp_path, table(header, [["1", false, "1"]]))
    assert following(read_triples, path, match="true").to_numpy().tolist() == CLEAN[::2]


def test_a_column_of_splits_under_any_name(tmp_path):
    path = written(tmp_path, table("head,relation,tail,set", [["test", "Train", "dev"]]))
    data = following(kg.load_dataset, path, match="split")
    splits = [data.labelled(split).to_numpy().tolist() for split in ("test", "train", "valid")]
    assert splits == [[fact] for fact in CLEAN]
    with pytest.raises(ValueError, match="line 2: this is no train fact"):
        kg.Dataset.from_triples(path, columns="head,relation,tail,split")


@pytest.mark.parametrize("days", [["2014-01-03", "2014-01-04"], ["3 Jan 2014", "4 Jan 2014"]])
def test_dates_under_any_name(tmp_path, days):
    path = written(tmp_path, table("head,relation,tail,event_date", [days], CLEAN[:2]))
    assert following(read_triples, path)["time"].tolist() == ["2014-01-03", "2014-01-04"]
    assert "time" not in following(read_triples, path, choice=1)


def test_an_extra_column_is_harmless_unless_rows_differ_only_in_it(tmp_path):
    header = "head,relation,tail,note,count"
    assert read(tmp_path, table(header, ["xyz", "235"])) == CLEAN
    assert read(tmp_path, table(header, ["xxx", "222"], CLEAN[:1] * 3)) == CLEAN[:1] * 3
    path = written(tmp_path, table(header, ["xyz", "222"], CLEAN[:1] * 3))
    assert asked(read_triples, path, match="'note'") == [{"columns": "head,relation,tail,_,_"}]


def test_a_fourth_column_of_counts_is_asked_about_but_dates_are_not(tmp_path):
    path = written(tmp_path, table("", [["7", "3", "12"]]))
    assert following(read_triples, path)["time"].tolist() == ["7", "3", "12"]
    assert following(read_triples, path, choice=1).to_numpy().tolist() == CLEAN
    assert asked(read_triples, pd.read_csv(path, header=None))
    assert read(tmp_path, table("", [["25/03/2014"] * 2 + ["03/04/2014"]]))[2][3] == "2014-04-03"


@pytest.mark.parametrize("order", [[0, 2, 1], [1, 0, 2]])
@pytest.mark.parametrize(("entities", "relations"), [(135, 46), (14, 55)])
def test_another_order_is_asked_about(tmp_path, order, entities, relations):
    ids = np.random.default_rng(0).integers([entities, relations, entities], size=(2000, 3))
    facts = np.char.add(["e", "r", "e"], ids.astype(str))
    path = written(tmp_path, table("", rows=facts[:, order].tolist()))
    assert following(read_triples, path).to_numpy().tolist() == facts.tolist()
    assert read(tmp_path, table("", rows=facts.tolist())) == facts.tolist()


@pytest.mark.parametrize("size", [1, 2, 9, 5000])
@pytest.mark.parametrize("header", ["x_name,display_relation,y_name", "0,1,2", "from,type,to"])
@pytest.mark.parametrize("label", ["e{}", "{}"])
def test_an_unknown_header_is_never_a_fact(tmp_path, header, size, label):
    facts = [[label.format(n) for n in (i + 1, i % 2, i + 2)] for i in range(size)]
    path = written(tmp_path, table(header, rows=facts))
    assert following(read_triples, path, match="header").to_numpy().tolist() == facts
    assert asked(read_triples, path, columns="head,relation,tail", match="header")
    assert len(read_triples(path, columns="head,relation,tail", header=True)) == size
    assert len(read_triples(path, columns="head,relation,tail", header=False)) == size + 1


@pytest.mark.parametrize("name", ["f.nt", "f.ttl", "f.txt"])
@pytest.mark.parametrize("gap", [" ", "\t"])
def test_rdf(tmp_path, name, gap):
    text = f'<a>{gap}<p>{gap}<b> .\n<a> <name> "New York"@en .\n_:x <p> <b> .\n<b> <p> <c> .\n'
    with pytest.warns(UserWarning, match="2 of 4 statements"):
        facts = read_triples(written(tmp_path, text, name))
    assert facts.to_numpy().tolist() == [["a", "p", "b"], ["b", "p", "c"]]
    with pytest.raises(ValueError, match="not valid"):
        read_triples(written(tmp_path, "<a> <p> <b> .\n<a> <p>\n", name))


@pytest.mark.parametrize(("saved_as", "encoding"), [("utf-16", None), ("cp1252", "cp1252")])
def test_rdf_is_decoded_like_any_other_text(tmp_path, saved_as, encoding):
    path = tmp_path / "facts.txt"
    path.write_text("<Perú> <borders> <Chile> .\n", saved_as)
    facts = read_triples(path, encoding=encoding)
    assert facts.to_numpy().tolist() == [["Perú", "borders", "Chile"]]


def test_turtle_prefixes(tmp_path):
    text = "@prefix x: <http://example.org/> .\nx:a x:p x:b, x:c .\n"
    assert [fact[2] for fact in read(tmp_path, text)] == [f"http://example.org/{t}" for t in "bc"]


def test_row_numbers_without_a_header_are_asked_about(tmp_path):
    facts = pd.DataFrame([(f"h{i % 3}", "r", f"t{i}") for i in range(9)]).iloc[::-1]
    facts.to_csv(tmp_path / "f.csv", header=False)
    found = following(read_triples, tmp_path / "f.csv", match="row numbers")
    assert found.to_numpy().tolist() == facts.to_numpy().tolist()


def test_pos_and_neg_are_truth_values(tmp_path):
    path = written(tmp_path, "head,relation,tail,label\na,r,b,pos\na,r,c,neg\n")
    assert following(read_triples, path)["tail"].tolist() == ["b"]

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgtutor as kg
from kgtutor import read_ranks
from tests.advice import asked, following, written
from tests.oracles import counts_of

VERSION_1 = Path(__file__).with_name("ranks_version_1.csv")


@pytest.mark.parametrize(
    "text",
    ["2.5\n1234\n", "Rank\n2,5\n1.234\n", 'query,rank\na,2.5\nb,"1,234"\n', ",rank\n0,2.5\n1,1234"],
)
def test_spellings_of_ranks(tmp_path, text):
    assert read_ranks(written(tmp_path, text)).values().tolist() == [2.5, 1234]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n0\n", "line 2.*start at 1"),
        ("rank\n3\n1,234\n", "line 3.*thousands"),
        ("a\tr\tb\t1\t2\n", "columns="),
        ('rank\n1\n""\n2\n', "line 3: the value is missing"),
        ("1,5\n2,5\n", "one number with a comma"),
        ("name,rank\na,1\nb,3\nMean,2\n", "line 4.*a total"),
        ("q,position\na,1\n", "rank=HEADING"),
        (VERSION_1.read_text().replace("version: 1", "version: 3"), "upgrade"),
    ],
)
def test_refused_ranks(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read_ranks(written(tmp_path, text))


def test_version_1_is_read_and_no_part_of_it_is(tmp_path):
    ranks = read_ranks(VERSION_1)
    assert (ranks.better.tolist(), ranks.tied.tolist()) == ([1, np.inf], [1, 0])
    assert ranks.queries["head"].tolist() == ["=1+1", "007"]
    assert ranks.protocol == kg.Protocol("all", negatives=9)
    text = VERSION_1.read_text().rstrip()
    for end in range(len(text)):
        with pytest.raises(ValueError, match=r"f\.txt"):
            read_ranks(written(tmp_path, text[:end]))


@given(st.lists(st.text() | st.text("='\"\n\r\t,; 0a"), min_size=1, max_size=5))
def test_any_labels_read_back(tmp_path_factory, labels):
    path, counts = tmp_path_factory.getbasetemp() / "saved.csv", np.arange(len(labels))
    kg.Ranks(counts, counts, counts + 9, pd.DataFrame({"query": labels}), unseen=counts > 0).save(
        path
    )
    ranks = read_ranks(path)
    assert ranks.queries["query"].tolist() == labels
    assert ranks.better.tolist() == ranks.tied.tolist() == (ranks.candidates - 9).tolist()
    assert ranks.unseen.tolist() == (counts > 0).tolist()


def test_published_ranks(public_data):
    columns = "head,relation,tail,head_rank,_,_,_,tail_rank"
    for name, mrr in [
        ("WN18RR/rotate", 0.4761),
        ("WN18RR/transe", 0.2244),
        ("FB15k-237/rotate", 0.3365),
    ]:
        ranks = read_ranks(public_data / "ranks" / f"{name}.txt", columns)
        assert round(kg.mean_reciprocal_rank(ranks), 4) == mrr


def test_saved_ranks_keep_their_labels_when_columns_are_moved_or_capitalised(tmp_path):
    data, path = kg.load_dataset("geo"), tmp_path / "ranks.csv"
    ranks = kg.evaluate(kg.models.Frequency(data), data)[:2]
    ranks.save(path)
    *settings, header, first, second = path.read_text("utf-8").splitlines()
    rows = [",".join(row.split(",")[::-1]) for row in (header.upper(), first, second)]
    path.write_text("\n".join([*settings, *rows]), "utf-8")
    again = kg.read_ranks(path)
    assert again.queries.to_dict() == ranks.queries.to_dict()
    assert again.tied.tolist() == ranks.tied.tolist()


@pytest.mark.parametrize("other", ["filtered_rank", "filt_rank", "Rank (filtered)"])
def test_a_second_rank_is_asked_about(tmp_path, other):
    path = written(tmp_path, f"head,relation,tail,rank,{other}\na,r,b,10,2\n")
    assert {following(read_ranks, path, choice=n).values()[0] for n in (0, 1)} == {10, 2}


@pytest.mark.parametrize(
    "text",
    [
        "method,rank\nA,1\nA,2\nB,50\n",
        "approach,rank\nA,1\nA,2\nB,50\n",
        "query,part,rank\nx,test,1\ny,test,2\nz,valid,50\n",
        "query,split,rank\nx,test,1\ny,test,2\nz,valid,50\n",
        "query,dim,rank\nx,16,1\ny,16,2\nx,32,50\n",
    ],
)
def test_several_results_in_one_file_are_never_averaged(tmp_path, text):
    path = written(tmp_path, text)
    assert following(read_ranks, path, match="several results").values().tolist() == [1, 2]
    assert len(following(read_ranks, path, choice=-1)) == 3


def test_harmless_columns_beside_ranks(tmp_path):
    text = "model,query,score,rank,reciprocal_rank\nA,x,0.9,1,1\nA,y,0.3,2,0.5\n"
    assert read_ranks(written(tmp_path, text)).values().tolist() == [1, 2]


def test_unnamed_queries_pair_within_their_side(tmp_path):
    long = read_ranks(written(tmp_path, "side,rank\n" + "head,50\n" * 40 + "tail,1\n" * 40))
    wide = read_ranks(written(tmp_path, "head_rank,tail_rank\n" + "50,1\n" * 40))
    table = kg.compare(long, wide, by="side")
    assert set(table["difference"]) == {0}
    assert set(table["better"]) == {"unclear"}
    with pytest.raises(ValueError, match="no query in common"):
        kg.compare(long[:40], wide[:40])


@pytest.fixture(scope="module")
def sampled():
    data = kg.load_dataset("geo")
    return kg.evaluate(kg.models.Frequency(data), data, negatives=50)


def test_an_exported_frame_reads_back_with_its_ties_and_sampling(tmp_path, sampled):
    sampled.to_frame().to_csv(tmp_path / "f.csv")
    again = read_ranks(tmp_path / "f.csv")
    assert counts_of(again) == counts_of(sampled)
    assert str(again.protocol) == str(sampled.protocol)
    assert counts_of(following(read_ranks, sampled.to_frame())) == counts_of(sampled)
    sampled.to_frame(ties="optimistic").to_csv(tmp_path / "f.csv")
    assert asked(read_ranks, tmp_path / "f.csv") == []


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("place", ["{1},{0}", "{0},{1}"])
def test_a_column_added_to_saved_ranks_changes_nothing(tmp_path, sampled, labelled, place):
    ranks = sampled if labelled else kg.Ranks(sampled.better, sampled.tied, sampled.candidates)
    ranks.save(path := tmp_path / "f.csv")
    lines = path.read_text("utf-8-sig").splitlines()
    start = sum(line.startswith("#") for line in lines)
    notes = ["note", *["", "odd", "fine"] * len(ranks)]
    rows = [place.format(*pair) for pair in zip(lines[start:], notes, strict=False)]
    again = read_ranks(written(tmp_path, "\n".join(lines[:start] + rows)))
    assert again.summary().equals(ranks.summary())
    assert again.labels.to_dict() == ranks.labels.to_dict()


def test_version_1_keeps_labels_of_any_name_but_not_a_column_added_later(tmp_path):
    text = "# kgtutor ranks version: 1\n# rows: 1\ntopic,rank,unseen,note\nx,3,unknown,check\n"
    assert read_ranks(written(tmp_path, text)).queries.to_dict("list") == {"topic": ["x"]}


def test_where_picks_rows_of_saved_ranks_too(tmp_path):
    queries = pd.DataFrame({"side": ["tail", "head"]})
    kg.Ranks.from_numbers([1, 9], queries).save(tmp_path / "f.csv")
    assert read_ranks(tmp_path / "f.csv", where="Side=head").values().tolist() == [9]
    with pytest.raises(ValueError, match="no query has that side"):
        read_ranks(tmp_path / "f.csv", where="side=left")


@pytest.mark.parametrize("heading", ["checkpoint", "step"])
def test_checkpoints_are_not_pooled(heading):
    table = pd.DataFrame({heading: [100, 100, 200, 200], "rank": [10, 10, 1, 1]})
    assert following(read_ranks, table, choice=1).values().tolist() == [1, 1]

import json
import re
import subprocess
import sys

import pytest

import kgtutor as kg
from kgtutor.cli import main


def test_audit_as_text_and_json(capsys):
    assert main(["audit", "wordnet"]) == 0
    assert "has hypernym / has hyponym" in capsys.readouterr().out
    assert main(["audit", "wordnet", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["rule_mrr"] == kg.audit(kg.load_dataset("wordnet")).rule_mrr
    assert found["findings"][0]["kind"] == "inverse"


def test_report_on_saved_ranks(tmp_path, capsys):
    data = kg.load_dataset("geo")
    ranks = kg.evaluate(kg.models.Frequency(data), data)
    ranks.save(tmp_path / "mine.csv")
    options = ["--data", "geo", "--html", tmp_path / "r.html", "--tables", tmp_path / "tables"]
    assert main(["report", str(tmp_path / "mine.csv"), *map(str, options)]) == 0
    assert f"{kg.mean_reciprocal_rank(ranks):.3f}" in capsys.readouterr().out
    assert (tmp_path / "r.html").read_text("utf-8") == kg.report({"mine": ranks}, data).to_html()
    assert (tmp_path / "tables" / "metrics.tex").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "bad.txt", "--html", "old.html"], "bad.txt, line 2"),
        (["report", "absent.txt", "--html", "old.html"], "absent.txt"),
        (["report", "good.txt", "--data", "absent", "--html", "old.html"], "absent"),
        (["report", "good.txt", "--html", "good.txt"], "would overwrite"),
        (["report", "good.txt", "--html", "bad.txt"], "would overwrite"),
        (["report", "good.txt", "--data", ".", "--html", "facts.tsv"], "would overwrite"),
        (["report", "metrics.csv", "--tables", ".", "--html", "old.html"], "could overwrite"),
        (["report", "good.txt", "good.txt"], "twice"),
        (["audit", "facts.tsv"], "facts.tsv, line 2"),
        (["course", "good.txt"], "good.txt"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(tmp_path, arguments, message):
    files = {
        "bad.txt": "1\n0\n",
        "good.txt": "1\n2\n",
        "metrics.csv": "1\n2\n",
        "old.html": "x",
        "facts.tsv": "a\tr\tb\nc\tr\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    command = [sys.executable, "-m", "kgtutor", *arguments]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_advice_comes_as_flags_that_work(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ranks.csv").write_text("method,rank,filtered_rank\nA,9,2\nB,9,4\n")
    (tmp_path / "facts.csv").write_text("".join(f"e{n},r,e{n + 1},{n + 5}\n" for n in range(20)))
    command = ["report", "ranks.csv", "--data", "facts.csv"]
    for flag in ("--data-columns", "--columns", "--where"):
        assert main(command) == 1
        command += [flag, re.search(f'{flag} "(.*?)"', capsys.readouterr().err)[1]]
    assert main(command) == 0


def test_the_graph_and_the_ranks_each_have_their_own_encoding(tmp_path, capsys):
    facts = "head,relation,tail,split\nCuba,r,Chile,train\nCuba,r,Perú,test\n"
    (tmp_path / "g.csv").write_text(facts, "cp1252")
    lines = [
        {"head": "Cuba", "relation": "r", "tail": None, "guesses": ["Perú"]},
        {"head": None, "relation": "r", "tail": "Perú", "guesses": ["Cuba"]},
    ]
    text = "\n".join(json.dumps(line, ensure_ascii=False) for line in lines)
    (tmp_path / "p.jsonl").write_text(text, "utf-8")
    command = ["report", str(tmp_path / "p.jsonl"), "--data", str(tmp_path / "g.csv"), "--json"]
    assert main(command) == 1
    assert '--data-encoding "cp1252"' in capsys.readouterr().err
    assert main([*command, "--data-encoding", "cp1252"]) == 0
    assert json.loads(capsys.readouterr().out)["tables"]["metrics"]["rows"][0]["MRR"] == 1

"""No write destroys a file, and a Table exports as any DataFrame does."""

import io
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.escape import unescape

import kgtutor as kg

RANKS = kg.Ranks.from_numbers(range(1, 3000))
WRITERS = {
    "f.csv": "ranks.to_frame().to_csv",
    "f.xlsx": "ranks.to_frame().to_excel",
    "f.md": "ranks.to_frame().to_markdown",
    "f.tex": "ranks.to_frame().to_latex",
    "saved.csv": "ranks.save",
    "f.html": "kg.report(ranks).save",
}
each_writer = pytest.mark.parametrize("name", WRITERS)
ON_A_FULL_DISK = """
import resource, signal, kgtutor as kg
ranks = kg.Ranks.from_numbers(range(1, 3000))
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
for name, writer in {writers}.items():
    try:
        eval(writer)(name)
    except OSError:
        print(name)
"""


def write(name, path, ranks=RANKS):
    eval(WRITERS[name], {"kg": kg, "ranks": ranks})(path)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def old(tmp_path):
    for name in WRITERS:
        write(name, tmp_path / name, RANKS[:2])
    return contents(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_a_full_disk_keeps_the_old_files(tmp_path, old):
    command = [sys.executable, "-B", "-c", ON_A_FULL_DISK.format(writers=WRITERS)]
    failed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert failed.split() == list(WRITERS)
    assert contents(tmp_path) == old


@each_writer
def test_an_interrupt_or_a_read_only_file_keeps_the_old_one(tmp_path, old, name, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("os.fsync", interrupt)
        write(name, tmp_path / name)
    (tmp_path / name).chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        write(name, tmp_path / name)
    assert contents(tmp_path) == old
    (tmp_path / name).chmod(0o644)
    write(name, tmp_path / name)
    assert contents(tmp_path)[name] != old[name]


@pytest.mark.parametrize("name", ["saved.csv", "f.html"])
def test_a_slip_in_the_name_replaces_no_other_kind_of_file(tmp_path, old, name):
    with pytest.raises(FileExistsError):
        write(name, tmp_path / "f.csv")
    assert contents(tmp_path) == old


def test_tables_replace_an_earlier_export_and_nothing_else(tmp_path):
    (tmp_path / "notes.md").write_text("mine")
    kg.report([RANKS, RANKS]).export_tables(tmp_path)
    assert (tmp_path / "comparison.csv").exists()
    kg.report(RANKS).export_tables(tmp_path)
    assert not list(tmp_path.glob("comparison*"))
    assert (tmp_path / "notes.md").read_text() == "mine"
    (tmp_path / "metrics.tex").write_text("edited for the paper")
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match=r"metrics\.tex"):
        kg.report([RANKS, RANKS]).export_tables(tmp_path)
    assert contents(tmp_path) == before


def test_exporters_take_pandas_arguments(tmp_path):
    table = kg.Ranks.from_numbers([1, 3]).summary(["MRR"])
    latex = table.to_latex(caption="x", label="tab:x", columns=["value"])
    assert all(part in latex for part in (r"\caption{x}", r"\label{tab:x}", r"MRR & 0.667 \\"))
    assert latex.endswith("\\end{table}\n")
    assert "0.66667" in table.to_latex(float_format="%.5f")
    assert "0.66667" in table.to_markdown(floatfmt=".5f")
    assert "MRR" in table.to_markdown()
    assert "MRR" not in table.to_markdown(index=False)
    table.to_markdown(buffer := io.StringIO())
    assert buffer.getvalue() == table.to_markdown()
    for mode in "wa":
        table.to_csv(tmp_path / "f.csv.gz", mode=mode, header=False)
    assert len(pd.read_csv(tmp_path / "f.csv.gz", header=None)) == 2
    for other in (
        table.T,
        table.iloc[:0],
        table[[]],
        pd.concat([table] * 2, axis=1),
        table.describe(),
    ):
        assert "<table" in other._repr_html_()
        assert repr(other)


def test_labels_stay_text_in_excel(tmp_path):
    kg.Ranks.from_numbers([1, 2]).by(["#N/A", "a\x0bb"]).to_excel(tmp_path / "f.xlsx")
    _, *cells = openpyxl.load_workbook(tmp_path / "f.xlsx").active["A"]
    assert [(cell.data_type, unescape(cell.value)) for cell in cells] == [
        ("s", "'#N/A"),
        ("s", "a\x0bb"),
    ]


def test_columns_and_headings_can_be_chosen():
    table = kg.rank_against([1, 0], [[0], [1]]).summary(["MRR"])
    header, row = table.to_csv(header=list("abcd")).splitlines()
    assert header == "metric,a,b,c,d,protocol"
    assert table.to_csv(columns=["value"], header=False, index=False).split() == ["0.75"]
    assert "SAMPLED" in table.to_csv(columns=["value", "protocol"])
    assert row.startswith("MRR,0.75,") and "SAMPLED" in row
    with pytest.raises(KeyError, match="absent"):
        table.to_latex(columns=["value", "absent"])


def test_number_formats_apply_to_cells_as_they_are_shown():
    runs = [kg.Ranks.from_numbers([1, rank] * 20) for rank in (2, 4)]
    table = kg.results_table({"g": {"ours": runs}, "h": {"other": runs}}, ["MRR"])
    latex = table.to_latex(float_format="%.2f", decimal=",", na_rep="--")
    assert r"ours & \textbf{0,69 $\pm$ 0,09} & -- \\" in latex
    assert r"ours & \textbf{0.688 $\pm$ 0.088} \\" in table.to_latex(columns=["g"])
    assert "**0.7 ± 0.1**" in table.to_markdown(floatfmt=".1f")
    assert "**0.7 ± 0.1**" in table.to_markdown(floatfmt=["", ".1f"])
    plain = kg.Table({"my_model": [0.5], "gap": pd.array([None], "Int64")})
    assert "50 percent" in plain.to_latex(formatters={"my_model": lambda x: f"{100 * x:g} percent"})
    assert plain.to_csv(index=False).splitlines()[1] == "0.5,"

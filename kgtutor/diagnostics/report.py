"""One page that says what a set of results shows, and what it hides."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from kgtutor.diagnostics.audit import Audit
from kgtutor.diagnostics.figures import BASELINE, measure
from kgtutor.diagnostics.pictures import Pictures, pictures_of
from kgtutor.diagnostics.rendering import WORDS, records, render
from kgtutor.diagnostics.sections import CHANCE, tables_of
from kgtutor.diagnostics.worries import Worry, find_worries
from kgtutor.files.writing import check_html_target, write_folder, write_text
from kgtutor.graphs.dataset import Dataset
from kgtutor.graphs.loading import load_dataset
from kgtutor.ranking.ranks import Ranks
from kgtutor.ranking.reading import read_result
from kgtutor.ranking.runs import as_runs
from kgtutor.ranking.table import Table

MOST_MODELS = 40


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """`tables` maps names such as "metrics" to `Table`s, each of which exports on its own."""

    worries: list[Worry]
    tables: dict[str, Table]
    audit: Audit | None
    subject: str
    pictures: Pictures

    def to_html(self, lessons: str | None = None) -> str:
        """One self-contained page. Worries link to a note on their lesson, or to the notebook
        itself if `lessons` gives the address of the folder that holds the notebooks.
        """
        folder = None if lessons is None else f"{lessons.rstrip('/') or '.'}/"
        return self._render("page.html", folder)

    def save(self, path: str | PathLike[str], lessons: str | None = None) -> None:
        """Write the page. It replaces nothing but an HTML file."""
        check_html_target(path)
        write_text(path, self.to_html(lessons))

    def export_tables(self, folder: str | PathLike[str]) -> None:
        """Write every table as Markdown, LaTeX and CSV, in place of an earlier export's."""
        files: dict[str, bytes | None] = {}
        for name in WORDS["tables"]:
            md, tex, csv = (f"{name.replace(' ', '-')}.{end}" for end in ("md", "tex", "csv"))
            files[md] = files[tex] = files[csv] = None
            if (table := self.tables.get(name)) is not None:
                files[md] = str(table.to_markdown()).encode()
                files[tex] = str(table.to_latex()).encode()
                files[csv] = str(table.to_csv()).encode("utf-8-sig")  # Excel needs that mark.
        write_folder(Path(folder).expanduser(), files, "tables")

    def to_dict(self) -> dict[str, Any]:
        return {
            "worries": [vars(worry) for worry in self.worries],
            "tables": {
                name: {"rows": records(table), "notes": table.notes}
                for name, table in self.tables.items()
            },
            "audit": self.audit and self.audit.to_dict(),
        }

    def __repr__(self) -> str:
        worries = [
            textwrap.fill(f"- {worry.text} ({worry.title})", 100, subsequent_indent="  ")
            for worry in self.worries
        ]
        protocols = [
            f"{name}: {text}." for name, text in self.tables["protocol"]["measured on"].items()
        ]
        parts = ["What should worry you\n" + "\n".join(worries or ["Nothing that was checked."])]
        parts.append("Protocol\n" + "\n".join(textwrap.fill(text, 100) for text in protocols))
        for name in ("metrics", "ties", "leakage", "comparison"):
            if name in self.tables:
                parts.append(f"{WORDS['tables'][name]}\n{self.tables[name]!r}")
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        return self._render("report.html", "")

    def _render(self, template: str, lessons: str | None) -> str:
        return render(template, report=self, lessons=lessons, words=WORDS)


def report(ranks: Any, data: Any = None) -> Report:
    """Report on one model or several.

    ranks: a `Ranks`, plain ranks, or a file of ranks or predictions; a list of `Ranks` or files;
        or a dict of them by name, in which a list holds one model's runs from several seeds.
    data: the graph, or anything that `load_dataset` takes. It adds the baseline, the chance level,
        the audit and more buckets.
    """
    graph = data if isinstance(data, Dataset | None) else load_dataset(data)
    figures = measure(_models(ranks, graph), graph)
    models, place = ", ".join(figures.models), graph or "not given"
    subject = f"Models: {models}. Graph: {place}."
    worries, tables = find_worries(figures), tables_of(figures)
    return Report(worries, tables, figures.audit, subject, pictures_of(figures))


def names_for(paths: list[Any]) -> list[str]:
    """Files are named by their stems, or by their whole paths if two stems are the same."""
    stems = [Path(Path(path).name.removesuffix(".gz")).stem for path in paths]
    names = stems if len(set(stems)) == len(stems) else list(map(str, paths))
    if len(set(names)) < len(names):
        raise ValueError(f"{max(names, key=names.count)} is given twice.")
    return names


def _models(given: Any, data: Dataset | None) -> dict[str, list[Ranks]]:
    if isinstance(given, str | PathLike):
        given = [given]
    if isinstance(given, list | tuple) and given:
        if all(isinstance(entry, str | PathLike) for entry in given):
            given = dict(zip(names_for(list(given)), given, strict=True))
        elif all(isinstance(entry, Ranks) for entry in given):
            given = {f"model {number}": entry for number, entry in enumerate(given, 1)}
    if not isinstance(given, Mapping):
        given = {"model": given}
    if not 1 <= len(given) <= MOST_MODELS:
        raise ValueError(f"A report takes 1 to {MOST_MODELS} models, not {len(given)}.")
    if taken := {BASELINE, CHANCE} & given.keys():
        raise ValueError(f"The report has a row of its own called {taken.pop()!r}: rename yours.")
    return {str(name): _runs(entry, data) for name, entry in given.items()}


def _runs(given: Any, data: Dataset | None) -> list[Ranks]:
    if isinstance(given, str | PathLike):
        return [read_result(given, data)]
    if isinstance(given, list | tuple) and given and isinstance(given[0], str | PathLike):
        return [read_result(path, data) for path in given]
    return as_runs(given)

"""Loading a dataset: by name, from a folder or archive, or from one table that is then split."""

import difflib
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from kgtutor.files.columns import Columns, Reading
from kgtutor.files.facts import SPLIT_WORDS, read_facts
from kgtutor.files.folders import Folder
from kgtutor.files.sources import ARCHIVE_SUFFIXES, files_in
from kgtutor.formulas.arguments import check_choice
from kgtutor.graphs.dataset import SPLITS, Dataset, dataset_of
from kgtutor.graphs.downloads import BENCHMARKS, download
from kgtutor.graphs.numbering import Labels, Numbering
from kgtutor.graphs.splits import chronological_split, pairwise_split
from kgtutor.shipped import shipped

_SUFFIXES = re.compile(r"(\.(txt|tsv|csv|xlsx|nt|ttl|zip|tar|tgz|gz|bz2|xz))+$")


def load_dataset(
    source: Any,
    columns: Columns = None,
    time_format: str | None = None,
    encoding: str | None = None,
    seed: int = 0,
    *,
    header: bool | None = None,
    entities: Labels = None,
    relations: Labels = None,
    ids: bool | None = None,
    others: str | None = None,
) -> Dataset:
    """Load a graph with its training, validation and test facts.

    `source` is one of:
    - a shipped graph's name, such as "geo", or a benchmark's, such as "wn18rr" (downloaded once);
    - a folder or archive with train, valid and test files, and perhaps maps of ids;
    - one file, DataFrame or list of facts. Unless it has a column "split", it is split 80/10/10:
      by time if it has time stamps, else with `pairwise_split` and `seed`.

    `others` says what a folder's further files of facts are: "train", or "ignore". The other
    options are as in `read_triples` and `Dataset.from_triples`.
    """
    reading = Reading(columns, time_format, encoding, header)
    numbering = Numbering(entities, relations, ids)
    check_choice("others", others or "train", ("train", "ignore"))
    if not isinstance(source, str | os.PathLike):
        return _split(source, "graph", reading, numbering, seed)
    path = _locate(source)
    name = _SUFFIXES.sub("", path.resolve().name)
    if not (path.is_dir() or path.name.lower().endswith(ARCHIVE_SUFFIXES)):
        return _split(path, name, reading, numbering, seed)

    with files_in(path) as files:
        return _from_folder(Folder(path, files, encoding), name, reading, numbering, seed, others)


def _from_folder(
    folder: Folder, name: str, reading: Reading, numbering: Numbering, seed: int, others: str | None
) -> Dataset:
    openke = folder.take_openke_facts(reading)
    maps = [folder.take_map(kind, exact="train" in openke) for kind in ("entity", "relation")]
    numbering = replace(
        numbering, entity_map=maps[0], relation_map=maps[1], types=folder.take_types()
    )
    if "train" in openke:
        if not all([*maps, openke["train"], openke.get("test")]):
            raise folder.lacks("filled entity2id, relation2id, train2id and test2id files")
        return dataset_of([*openke.items()], name, replace(numbering, ids=True))

    found = {split: file for split in SPLITS if (file := folder.take_split(split))}
    if not found and len(folder.rest) == 1:
        return _split(folder.rest[0], name, reading, numbering, seed)
    if absent := [split for split in ("train", "test") if split not in found]:
        raise folder.lacks(f"{absent[0]} file, such as {absent[0]}.tsv, .txt or .csv")
    sheets = read_facts([*found.values()], reading, numbering.relation_names())
    if empty := [sheet for sheet in (sheets[0], sheets[-1]) if len(sheet) == 0]:
        raise ValueError(f"{empty[0].cells.name} holds no facts.")
    more = [] if others == "ignore" else folder.more_facts(sheets[0])
    if more and others is None:
        raise ValueError(
            f"{' and '.join(file.name for file in more)} holds facts too. To add them to the "
            'training facts, pass others="train". To leave them out, pass others="ignore".'
        )
    if more:
        sheets = read_facts([*found.values(), *more], reading, numbering.relation_names())
    splits = list(found) + ["train"] * len(more)
    return dataset_of([*zip(splits, sheets, strict=True)], name, numbering)


def load_plurals() -> pd.DataFrame:
    """The shipped list of English nouns: singular, plural and the kind of plural."""
    return pd.read_table(shipped("data") / "plurals" / "plurals.tsv", dtype=str, na_filter=False)


def _locate(source: str | os.PathLike[str]) -> Path:
    path, name = Path(source).expanduser(), str(source).lower()
    if name and path.exists():
        return path
    graphs = sorted(file.parent.name for file in shipped("data").glob("*/train.tsv"))
    if name in graphs:
        return shipped("data") / name
    if name in BENCHMARKS:
        return download(name)
    if name == "plurals":
        raise ValueError("plurals is a word list, not a graph. Load it with kg.load_plurals().")
    close = difflib.get_close_matches(name, [*graphs, *BENCHMARKS], 1)
    raise FileNotFoundError(
        f"There is no file, folder or dataset named {str(source)!r}. "
        + (f"Did you mean {close[0]!r}? " if close else "")
        + f"Shipped graphs: {', '.join(graphs)}. Benchmarks: {', '.join(BENCHMARKS)}."
    )


def _split(source: Any, name: str, reading: Reading, numbering: Numbering, seed: int) -> Dataset:
    (sheet,) = read_facts([source], reading, numbering.relation_names())
    if "split" in sheet and len(sheet):
        splits = sheet.choices("split", SPLIT_WORDS)
        parts = [(split, replace(sheet, rows=sheet.rows[splits == split])) for split in SPLITS]
        return dataset_of(parts, name, numbering)
    data = dataset_of([("train", sheet)], name, numbering)
    return chronological_split(data) if data.has_time else pairwise_split(data, seed=seed)

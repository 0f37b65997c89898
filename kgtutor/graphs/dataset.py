"""A graph's labels and its three splits."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from kgtutor.files.columns import Columns, Reading
from kgtutor.files.facts import SPLIT_WORDS, TRIPLE, read_facts
from kgtutor.files.sheet import Sheet
from kgtutor.files.values import read_times, spell_times, times_in_unit
from kgtutor.formulas.arguments import check_choice
from kgtutor.graphs.numbering import Labels, Numbering, number
from kgtutor.graphs.queries import Queries

SPLITS = ("train", "valid", "test")


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Facts as rows of integers (head, relation, tail and perhaps time), and the ids' labels.

    Integer time stamps are kept as they are. Dates count `time_unit`s ("D" for days, "s" for
    seconds) from 1970.
    """

    entities: np.ndarray
    relations: np.ndarray
    train: np.ndarray
    valid: np.ndarray
    test: np.ndarray
    name: str = "graph"
    entity_types: np.ndarray | None = None
    time_unit: str | None = None

    def __post_init__(self) -> None:
        put = partial(object.__setattr__, self)
        put("entities", _checked_labels("entities", self.entities))
        put("relations", _checked_labels("relations", self.relations))
        splits = {name: _checked_ids(name, getattr(self, name), self) for name in SPLITS}
        widths = {ids.shape[1] for ids in splits.values() if len(ids)}
        if len(widths) > 1:
            raise ValueError("Some splits have a time column and others have none.")
        width = widths.pop() if widths else splits["train"].shape[1]
        for name, ids in splits.items():
            put(name, ids if len(ids) else np.empty((0, width), np.int64))
        if self.entity_types is not None:
            put("entity_types", np.asarray(self.entity_types, object))
            if self.entity_types.shape != self.entities.shape:
                raise ValueError("entity_types needs one type for each entity.")
        if self.time_unit not in (None, "Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns"):
            raise ValueError(f'time_unit is {self.time_unit!r}, not a NumPy unit such as "D".')

    @classmethod
    def from_triples(
        cls,
        train: Any,
        valid: Any = (),
        test: Any = (),
        *,
        name: str = "graph",
        types: Mapping[str, str] | None = None,
        columns: Columns = None,
        time_format: str | None = None,
        encoding: str | None = None,
        header: bool | None = None,
        entities: Labels = None,
        relations: Labels = None,
        ids: bool | None = None,
    ) -> "Dataset":
        """Build a dataset from three of anything that `read_triples` reads.

        Integer ids are kept, and labels are numbered in sorted order.

        entities, relations: your own numbering, as labels in order or as a dict from label to id.
        ids: whether whole numbers are ids or only names, where both would make sense.
        types: each entity's type.
        """
        numbering = Numbering(entities, relations, ids, types)
        reading = Reading(columns, time_format, encoding, header)
        sheets = read_facts([train, valid, test], reading, numbering.relation_names())
        return dataset_of([*zip(SPLITS, sheets, strict=True)], name, numbering)

    @property
    def has_time(self) -> bool:
        return self.train.shape[1] == 4

    @property
    def facts(self) -> np.ndarray:
        """The facts of all three splits."""
        return np.concatenate([self.train, self.valid, self.test])

    @property
    def frequency(self) -> np.ndarray:
        """How often each entity occurs in the training facts, as head or tail."""
        return np.bincount(self.train[:, [0, 2]].ravel(), minlength=len(self.entities))

    def frequency_of(self, entities: np.ndarray) -> np.ndarray:
        """The same for some ids, of which -1 stands for an entity that the graph lacks."""
        return np.where(entities < 0, 0, self.frequency[entities])

    def has_unseen(self, facts: np.ndarray) -> np.ndarray:
        """Whether each fact has an entity that no training fact has."""
        return (self.frequency_of(facts[:, [0, 2]]) == 0).any(axis=1)

    def split(self, name: str) -> np.ndarray:
        check_choice("split", name, SPLITS)
        return getattr(self, name)

    def checked(self, facts: Any) -> np.ndarray:
        """Rows of ids, or a DataFrame of labels, as an array of possible facts of this graph."""
        if isinstance(facts, pd.DataFrame):
            labels, facts = facts, self.ids_of(facts)
            if (unknown := np.argwhere(facts[:, :3] < 0)).size:
                row, role = unknown[0, 0], TRIPLE[unknown[0, 1]]
                raise ValueError(
                    f"Row {row} of split has the {role} {labels[role].iloc[row]!r}, which is not "
                    f"in {self.name}."
                )
        ids = _checked_ids("split", facts, self)
        if len(ids) and ids.shape[1] != self.train.shape[1]:
            raise ValueError(f"The facts of {self.name} have {self.train.shape[1]} columns.")
        return ids

    def check_same_ids(self, other: "Dataset") -> None:
        """Refuse a model's `other` graph, if it gives some label another id."""
        for ours, theirs in ((self.entities, other.entities), (self.relations, other.relations)):
            if ours is not theirs:
                ids = pd.Index(theirs).get_indexer(ours)
                moved = ours[(ids >= 0) & (ids != np.arange(len(ours)))]
                if moved.size:
                    raise ValueError(
                        f"The model was trained on a graph in which {moved[0]!r} has another id. "
                        "Train it again, or load this graph with the entities= and relations= of "
                        "that one."
                    )

    def labelled(self, facts: str | np.ndarray) -> pd.DataFrame:
        """A split (by name) or any rows of ids, as a table of labels."""
        ids = self.split(facts) if isinstance(facts, str) else np.atleast_2d(facts)
        table = {
            "head": self.entities[ids[:, 0]],
            "relation": self.relations[ids[:, 1]],
            "tail": self.entities[ids[:, 2]],
        }
        if self.has_time:
            table["time"] = spell_times(ids[:, 3], self.time_unit)
        return pd.DataFrame(table)

    def ids_of(self, table: pd.DataFrame) -> np.ndarray:
        """The inverse of `labelled`, with -1 for an entity or relation that the graph lacks."""
        needed = [*TRIPLE, "time"] if self.has_time else TRIPLE
        if not set(needed) <= set(table):
            raise ValueError(f"To be looked up in {self.name}, facts need {', '.join(needed)}.")
        labels = self.entities, self.relations, self.entities
        columns = [
            pd.Index(own).get_indexer(table[role].astype(str))
            for role, own in zip(TRIPLE, labels, strict=True)
        ]
        if self.has_time:
            columns.append(times_in_unit(table["time"], self.time_unit))
        return np.column_stack(columns)

    def entity_id(self, label: str) -> int:
        return _id_of(label, self.entities, "entity")

    def relation_id(self, label: str) -> int:
        return _id_of(label, self.relations, "relation")

    def query(self, head: str | None, relation: str, tail: str | None) -> Queries:
        """One query from labels, with None in the blank: `query("China", "borders", None)`."""
        given = tail if head is None else head
        if given is None or None not in (head, tail):
            raise ValueError("A query has one blank: give None for either the head or the tail.")
        ids = np.array([[self.entity_id(given)], [self.relation_id(relation)]])
        return Queries(ids[0], ids[1], "head" if head is None else "tail")

    def __repr__(self) -> str:
        return (
            f"{self.name}: {len(self.entities):,} entities, {len(self.relations):,} relations; "
            f"{len(self.train):,} training, {len(self.valid):,} validation and "
            f"{len(self.test):,} test facts{' with time stamps' if self.has_time else ''}"
        )


def check_dataset(data: object) -> None:
    if not isinstance(data, Dataset):
        raise ValueError(f"data is a {type(data).__name__}, but must be a graph: see load_dataset.")


def dataset_of(parts: Sequence[tuple[str, Sheet]], name: str, numbering: Numbering) -> Dataset:
    """The dataset in some sheets of facts, each with the name of its split."""
    filled = [(split, sheet) for split, sheet in parts if len(sheet)]
    if not filled:
        raise ValueError(f"{parts[0][1].cells.name} holds no facts.")
    sheets = [sheet for _, sheet in filled]
    entities, ends = number(
        sheets, ["head", "tail"], numbering.entities, numbering.entity_map, numbering.ids
    )
    relations, middles = number(
        sheets, ["relation"], numbering.relations, numbering.relation_map, numbering.ids
    )
    columns = [[head, middle, tail] for (head, tail), (middle,) in zip(ends, middles, strict=True)]
    unit = None
    if any("time" in sheet for sheet in sheets):
        if timeless := [sheet for sheet in sheets if "time" not in sheet]:
            raise timeless[0].error(0, "there is no time stamp here, but another split has them.")
        times, unit = read_times(sheets)
        columns = [[*own, time] for own, time in zip(columns, times, strict=True)]
    facts = dict.fromkeys(SPLITS, np.empty((0, len(columns[0])), np.int64))
    for (split, sheet), own in zip(filled, columns, strict=True):
        if "split" in sheet:
            sheet.refuse(sheet.choices("split", SPLIT_WORDS) != split, f"this is no {split} fact")
        facts[split] = np.vstack([facts[split], np.column_stack(own)])
    labels = np.array(entities, object), np.array(relations, object)
    types = None
    if numbering.types is not None and len(numbering.types):
        types = _types_of(labels[0], np.concatenate([*facts.values()]), numbering.types, name)
    return Dataset(*labels, facts["train"], facts["valid"], facts["test"], name, types, unit)


def _types_of(
    entities: np.ndarray, facts: np.ndarray, given: Mapping[str, str], name: str
) -> np.ndarray:
    """Each entity's type. Only an id that no fact uses may lack one."""
    if not hasattr(given, "items"):
        raise ValueError("types must be a dict from each entity's label to its type.")
    types = {str(label): kind for label, kind in given.items()}
    used = entities[np.unique(facts[:, [0, 2]])]
    if untyped := [entity for entity in used if entity not in types]:
        raise ValueError(f"{name}: {len(untyped):,} entities have no type, first {untyped[0]!r}.")
    return np.array([types.get(entity, "(no type)") for entity in entities], object)


def _checked_labels(kind: str, given: Any) -> np.ndarray:
    labels = np.asarray(given, object)
    if labels.ndim != 1:
        raise ValueError(f"{kind} must be a list of labels, one for each id.")
    if set(map(type, labels)) != {str}:
        labels = np.array([str(label) for label in labels], object)
    if len(set(labels)) < len(labels):
        repeated = labels[pd.Index(labels).duplicated()][0]
        raise ValueError(f"{kind} has the label {repeated!r} twice, but labels must be distinct.")
    return labels


def _checked_ids(split: str, given: Any, data: Dataset) -> np.ndarray:
    rule = "must be rows of integer ids: head, relation, tail and perhaps time"
    try:
        ids = np.asarray(given)
    except ValueError:
        raise ValueError(f"{split} {rule}, but its rows differ in length.") from None
    if ids.shape == (0,):
        return np.empty((0, 3), np.int64)
    if ids.ndim != 2 or ids.shape[1] not in (3, 4) or (len(ids) and ids.dtype.kind not in "iu"):
        raise ValueError(
            f"{split} {rule}, but has shape {ids.shape} and type {ids.dtype}. "
            "For labelled facts, use Dataset.from_triples."
        )
    limits = len(data.entities), len(data.relations), len(data.entities)
    for role, column, limit in zip(TRIPLE, ids.T, limits, strict=False):
        if (outside := (column < 0) | (column >= limit)).any():
            row = outside.argmax()
            raise ValueError(
                f"{split}[{row}] has the {role} id {column[row]}, but these ids run from 0 to "
                f"{limit - 1}. The columns are head, relation, tail, in that order."
            )
    return ids.astype(np.int64, copy=False)


def _id_of(label: str, labels: np.ndarray, kind: str) -> int:
    found = np.flatnonzero(labels == label)
    if len(found) == 0:
        close = difflib.get_close_matches(str(label), labels[:100_000])
        advice = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
        raise ValueError(f"The graph has no {kind} {label!r}.{advice}")
    return int(found[0])

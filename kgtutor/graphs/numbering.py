"""From labels to ids. Ids that the user already has are kept; only bare labels are numbered."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kgtutor.files.sheet import Sheet

MAX_IDS = 100_000_000

# The labels in the order of their ids, or each label's id.
Labels = Iterable[Any] | Mapping[Any, int] | None

_FORMS = "entities and relations must each be a list of labels or a dict from label to id"

# 7, 7.0, or 7 as np.savetxt spells it. With a leading zero it is a label.
_WHOLE_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.0+)?|\d\.\d{18}e\+0\d")


@dataclass(frozen=True)
class Numbering:
    """What the user has said about ids; `Dataset.from_triples` explains each part."""

    entities: Labels = None
    relations: Labels = None
    ids: bool | None = None
    types: Mapping[str, str] | None = None
    # A folder's own maps, which say what the ids in its files mean.
    entity_map: Labels = None
    relation_map: Labels = None

    def relation_names(self) -> list[str]:
        """All that a column of relations can hold: the known labels, and their ids."""
        names: list[str] = []
        for given in (self.relations, self.relation_map):
            labels = _labels_by_id(given) or []
            names += [*labels, *map(str, range(len(labels)))]
        return names


def _labels_by_id(given: Labels) -> list[str] | None:
    """The labels as a list. An id that a mapping leaves out keeps its place."""
    if given is None:
        return None
    if isinstance(given, pd.Series) and not given.index.equals(pd.RangeIndex(len(given))):
        raise ValueError(
            f"{_FORMS}, and this Series has an index of its own. If that holds the ids, pass "
            "dict(zip(series, series.index)). If it holds the labels, pass series.to_dict(), and "
            "if it means nothing, series.tolist()."
        )
    if not isinstance(given, Mapping):
        if (in_order := np.asarray(given, object)).ndim != 1:
            raise ValueError(f"{_FORMS}, not a {type(given).__name__}.")
        return [str(label) for label in in_order]
    try:
        labels = {int(number): str(label) for label, number in given.items()}
    except (TypeError, ValueError):
        raise ValueError(f"{_FORMS}. Turn a dict from id to label round first.") from None
    if len(labels) < len(given) or not labels or not 0 <= min(labels) <= max(labels) < MAX_IDS:
        raise ValueError(f"The ids in a map must be distinct, and from 0 to {MAX_IDS - 1:,}.")
    return [labels.get(number, f"(unused id {number})") for number in range(max(labels) + 1)]


def number(
    sheets: Sequence[Sheet], roles: Sequence[str], given: Labels, own_map: Labels, ids: bool | None
) -> tuple[list[str], list[list[np.ndarray]]]:
    """The labels by id and, for each sheet, the columns of `roles` as ids.

    `given` is the user's numbering, and `own_map` that of the sheets' folder. `ids` says whether
    whole numbers are ids or labels, where both would make sense.
    """
    columns = [[sheet[role] for role in roles] for sheet in sheets]
    texts = {text for own in columns for column in own for text in column.cat.categories.tolist()}
    wanted, own_labels = _labels_by_id(given), _labels_by_id(own_map)
    labels, id_of = _numbering(texts, own_labels or wanted, ids, sheets[0].cells.name)
    if own_labels and wanted:  # The folder's map says which label is meant, and the user its id.
        places = _places(wanted)
        meant = {text: labels[id_of[text]] for text in texts if text in id_of}
        if absent := sorted(set(meant.values()) - places.keys()):
            raise ValueError(
                f"{sheets[0].cells.name}: by its folder's map, the facts use {absent[0]!r}, which "
                "is not among the given labels. Give the map's labels, in the order that you want."
            )
        id_of = places | {text: places[label] for text, label in meant.items()}
        labels = wanted

    def as_ids(sheet: Sheet, role: str, column: Any) -> np.ndarray:
        per_text = np.array([id_of.get(text, -1) for text in column.cat.categories.tolist()])
        found = per_text[column.cat.codes]
        sheet.refuse(found < 0, f"the {role} is not among the given labels, or is no possible id")
        return found

    return labels, [
        [as_ids(sheet, role, column) for role, column in zip(roles, own, strict=True)]
        for sheet, own in zip(sheets, columns, strict=True)
    ]


def _numbering(
    texts: set[str], labels: list[str] | None, ids: bool | None, name: str
) -> tuple[list[str], dict[str, int]]:
    """The labels by id, and the id of each text that can have one."""
    if ids is not False and all(map(_WHOLE_NUMBER.fullmatch, texts)):
        numbers = {text: int(float(text)) for text in texts}
        if ids or _are_ids(name, numbers, _places(labels or [])):
            limit = len(labels) if labels else MAX_IDS
            id_of = {text: number for text, number in numbers.items() if 0 <= number < limit}
            if labels is None and len(id_of) == len(texts):  # Otherwise a row will be refused.
                labels = [str(number) for number in range(max(id_of.values()) + 1)]
            return labels or [], id_of
    if labels is None:
        labels = sorted(texts)
    return labels, _places(labels)


def _places(labels: list[str]) -> dict[str, int]:
    return {label: place for place, label in enumerate(labels)}


def _are_ids(name: str, numbers: dict[str, int], id_of: dict[str, int]) -> bool:
    """Whether whole numbers are ids and not names. It asks if both would make sense."""
    lowest, highest = min(numbers.values()), max(numbers.values())
    if not id_of:
        unused = highest + 1 - len(numbers)
        if lowest >= 0 and unused <= max(len(numbers), 1000):
            return True
        found = f"{len(numbers):,} whole numbers from {lowest:,} to {highest:,}"
    else:
        known = numbers.keys() & id_of.keys()
        if len(known) <= len(numbers) / 2:
            return True
        if all(id_of[text] == numbers[text] for text in known):
            return len(known) < len(numbers)  # Where both readings apply, they agree.
        if highest >= len(id_of):
            return False
        found = "whole numbers that its map has both as labels and as ids"
    raise ValueError(
        f"{name} uses {found}. If they are ids, so that each keeps its place and unused ones "
        "are candidates too, pass ids=True. If they are only names, pass ids=False."
    )

"""Tables of facts. Where a table can be read in two ways, the error names both."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kgtutor.files.cells import FRAME, LIST, read_cells
from kgtutor.files.columns import Columns, Layout, Reading, Roles, name_key, role_of
from kgtutor.files.rdf import is_rdf, rdf_cells
from kgtutor.files.sheet import Sheet, sheet_of
from kgtutor.files.sources import File, local_file
from kgtutor.files.values import are_dates, are_whole_numbers, time_texts

TRIPLE = ("head", "relation", "tail")
SPLIT_WORDS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["valid", "validation", "val", "dev"], "valid"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_TRUTH_WORDS = {
    **dict.fromkeys(["1", "+1", "1.0", "true", "yes", "positive", "pos"], True),
    **dict.fromkeys(["0", "-1", "0.0", "-1.0", "false", "no", "negative", "neg"], False),
}
_HEADINGS = {
    "head": "(head|subj|subject|source|src)(label|name|entity|id)?",
    "relation": "(rel|relation|relationship|pred|predicate|property)(label|name|id)?",
    "tail": "(tail|obj|object|target|dst)(label|name|entity|id)?",
    "time": "time|timestamp|datetime|date|ts|year",
    "split": "split",
}
_RELATION_HEADING = re.compile("(edge|display)?(relation|predicate|type|label)+")
_MEANINGS = {
    "time": "time stamps",
    "split": "each fact's split",
    "truth": "true and false, so that only the true rows are facts",
}


def fact_roles(keys: list[str]) -> Roles:
    """The roles that a header names. A source is a head only beside a target, and vice versa."""
    sources = [key for key in keys if key.startswith(("source", "src"))]
    targets = [key for key in keys if key.startswith(("target", "dst"))]
    unpaired = [] if sources and targets else sources + targets
    return [None if key in unpaired else role_of(key, _HEADINGS) for key in keys]


FACTS = Layout([*_HEADINGS, "truth"], [TRIPLE], fact_roles)


def read_triples(
    source: Any,
    columns: Columns = None,
    time_format: str | None = None,
    encoding: str | None = None,
    *,
    header: bool | None = None,
) -> pd.DataFrame:
    """Read facts into text columns head, relation, tail and, if it has them, time and split.

    source: a path (TSV, CSV, .xlsx or RDF, perhaps compressed), a DataFrame or a list of tuples.
    columns: the columns in order ("head,_,relation,tail"; "_" is ignored), or which heading is
        which ("head=drug,tail=disease", or a dict).
    time_format: the dates' format, as for `strptime`. They come out as ISO 8601.
    header: whether a first row of unknown names is a header.
    """
    (sheet,) = read_facts([source], Reading(columns, time_format, encoding, header))
    if len(sheet) == 0:
        raise ValueError(f"{sheet.cells.name} holds no facts.")
    facts = {role: sheet[role].to_numpy(object) for role in TRIPLE}
    if "time" in sheet:
        facts["time"] = time_texts(sheet)
    if "split" in sheet:
        facts["split"] = sheet.choices("split", SPLIT_WORDS)
    return pd.DataFrame(facts)


def read_facts(
    sources: Sequence[Any], reading: Reading, relations: Collection[str] = ()
) -> list[Sheet]:
    """The true facts in each of a graph's tables. `relations` are its relations, if known."""
    sheets = [_read(source, reading) for source in sources]
    unnamed = [sheet for sheet in sheets if len(sheet) and "head" not in sheet]
    for sheet in unnamed:
        _check_width(sheet)
        _check_row_numbers(sheet)

    # Without a header, the relation is in the middle, unless the known relations are elsewhere.
    texts = [_texts_at(place, unnamed) for place in range(3)]
    known_places = [place for place in range(3) if texts[place] <= set(relations)]
    place = known_places[0] if len(known_places) == 1 else 1
    sheets = [with_relation_at(sheet, place) if sheet in unnamed else sheet for sheet in sheets]

    filled = [sheet for sheet in sheets if len(sheet)]
    for sheet in filled:
        if not sheet.header and reading.header is None and sheet.cells.name not in (FRAME, LIST):
            _check_first_row(sheet, filled)
    # Tuples and arrays are head, relation, tail and time by definition; a file does not say so.
    if unnamed and place not in known_places and unnamed[0].cells.name != LIST:
        _check_order(unnamed[0], texts)
    return [settled_facts(sheet) for sheet in sheets]


def _texts_at(place: int, sheets: list[Sheet]) -> set[str]:
    return {text for sheet in sheets for text in sheet.texts(place)}


def _read(source: Any, reading: Reading) -> Sheet:
    if isinstance(source, str | os.PathLike):
        source = local_file(source)
    if isinstance(source, File) and is_rdf(source, reading.encoding):
        return sheet_of(rdf_cells(source, reading.encoding), FACTS, Reading())
    return sheet_of(read_cells(source, FACTS, reading).tidied(), FACTS, reading)


def with_relation_at(sheet: Sheet, place: int) -> Sheet:
    _check_width(sheet)
    roles: Roles = ["head", "tail"]
    roles.insert(place, "relation")
    return replace(sheet, roles=roles + sheet.roles[3:])


def _check_width(sheet: Sheet) -> None:
    if len(sheet.roles) < len(TRIPLE):
        raise sheet.error(0, f"{sheet.row(0)!r:.200} is no fact, which has three fields.")


def _check_row_numbers(sheet: Sheet) -> None:
    """pandas writes its index before the facts, even where it writes no header."""
    if len(sheet.roles) == len(TRIPLE) or sheet.cells.name == LIST or are_dates(sheet.texts(3)):
        return
    firsts = sheet.texts(0)
    if len(firsts) == len(sheet) > 3 and are_whole_numbers(firsts):
        numbered = _likely_roles(replace(sheet, roles=["_", *TRIPLE, *sheet.roles[4:]]))
        usual = _likely_roles(with_relation_at(sheet, 1))
        found = "there is no header, and column 1 looks like row numbers"
        raise sheet.question(found, {"If it is": numbered, "If it holds the heads": usual})


def _check_first_row(sheet: Sheet, sheets: list[Sheet]) -> None:
    """A first row is a fact if other rows use its relation, or both its head and its tail."""
    row = sheet.row(0)
    first = {role: sheet.rows[sheet.roles.index(role)].iloc[0] for role in TRIPLE}
    matches = [
        np.concatenate([other.rows[other.roles.index(role)] == label for other in sheets])
        for role, label in first.items()
    ]
    is_other_row = ~np.all(matches, axis=0)  # A header would recur at the top of each file.
    head_recurs, relation_recurs, tail_recurs = (match[is_other_row].any() for match in matches)
    if relation_recurs or not is_other_row.any():
        is_usual_heading = _RELATION_HEADING.fullmatch(name_key(first["relation"]))
        is_fact = head_recurs or tail_recurs or not is_usual_heading
    else:
        is_fact = (head_recurs and tail_recurs) or are_dates(set(row[3:4]))
    filled = [cell for cell in row if cell]
    is_pandas_header = filled == [str(number) for number in range(len(filled))]  # 0, 1, 2
    if is_pandas_header or not is_fact:
        problem = f"{row!r:.200} looks like a header with unknown names. {sheet.how_to_name(FACTS)}"
        raise sheet.error(0, f"{problem} If it is a fact, pass header=False.")


def _check_order(sheet: Sheet, texts: list[set[str]]) -> None:
    """Heads and tails share labels, and relations are few. Ask if another column fits better."""
    are_ids = all(map(are_whole_numbers, texts))  # Then all three columns share "labels".

    def fit(place: int) -> tuple[int, int]:
        heads, tails = texts[:place] + texts[place + 1 :]
        shared_labels = 0 if are_ids else len(heads & tails)
        return shared_labels, -len(texts[place])

    best = max([1, 2, 0], key=fit)  # The usual place comes first, and so wins a draw.
    if best != 1:
        likelier = _likely_roles(with_relation_at(sheet, best))
        usual = _likely_roles(with_relation_at(sheet, 1))
        raise sheet.question(
            f"there is no header, and in rows such as {sheet.row(0)!r:.200} column {best + 1} "
            "looks more like the relation than column 2",
            {"If it is": likelier, "If the order is head, relation, tail": usual},
        )


def _likely_roles(sheet: Sheet) -> Roles:
    """The roles, with what each further column could be; "_" if it tells repeated facts apart."""
    roles = list(sheet.roles)
    unnamed = [position for position, role in enumerate(roles) if role is None]
    for position in sheet.extras() if sheet.header else unnamed:
        texts = sheet.texts(position)
        words = {text.lower() for text in texts}
        matters = not sheet.header or sheet.tells_apart(position, FACTS.roles)
        fits = {
            "split": words <= set(SPLIT_WORDS),
            "truth": words <= set(_TRUTH_WORDS) and (len(words) > 1 or position == 3),
            "time": are_dates(texts) or (matters and are_whole_numbers(texts)),
            "_": matters,
        }
        likely = [role for role in fits if fits[role] and (role == "_" or role not in roles)]
        roles[position] = likely[0] if likely else None
    return roles


def _with_extras_settled(sheet: Sheet) -> Sheet:
    """Further columns are harmless, unless they could change which facts there are."""
    has_bare_fourth_field = not sheet.header and sheet.roles[3:] == [None]
    if has_bare_fourth_field and (sheet.cells.name == LIST or are_dates(sheet.texts(3))):
        return replace(sheet, roles=[*sheet.roles[:3], "time"])
    likely = _likely_roles(sheet)
    doubts = [position for position, role in enumerate(sheet.roles) if role != likely[position]]
    if not doubts:
        return sheet
    found = []
    for position in doubts:
        heading = repr(sheet.header[position]) if sheet.header else position + 1
        meaning = _MEANINGS.get(likely[position] or "", "something that tells facts apart")
        found.append(f"column {heading} ({sorted(sheet.texts(position))[:3]}) could hold {meaning}")
    readings = {"If so": likely, "To read the facts without it": sheet.roles}
    if not any(likely[position] in _MEANINGS for position in doubts):
        del readings["If so"]
    raise sheet.question(", and ".join(found), readings)


def settled_facts(sheet: Sheet) -> Sheet:
    """The true facts, once no further column leaves a doubt."""
    if len(sheet) == 0:
        return sheet
    sheet = _with_extras_settled(sheet)
    if "truth" not in sheet:
        return sheet
    return replace(sheet, rows=sheet.rows[sheet.choices("truth", _TRUTH_WORDS).astype(bool)])

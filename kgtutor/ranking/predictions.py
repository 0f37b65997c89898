"""Ranks from a few guesses per query, as language models, rerankers and rule systems give them."""

import unicodedata
from collections.abc import Mapping, Set
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from kgtutor.files.cells import as_text
from kgtutor.files.predictions import scores_of
from kgtutor.files.values import spell_times, times_in_unit
from kgtutor.graphs.dataset import Dataset
from kgtutor.graphs.queries import Side, blank_out
from kgtutor.ranking import candidates
from kgtutor.ranking.protocol import Protocol
from kgtutor.ranking.ranks import Ranks

# Where fewer of the queries or guesses fit the graph, they are spelt in another way.
_HARDLY_ANY = 0.02


def rank_predictions(
    predictions: Mapping[Any, Any],
    data: Dataset,
    split: Any = "test",
    filter: str = "all",
    sides: str = "both",
) -> Ranks:
    """Rank each fact's answer among the guesses for its query. The options are as in `evaluate`.

    predictions: {("Spain", "speaks", None): guesses, (None, "speaks", "Catalan"): guesses, ...},
        with the time stamp as a fourth part where facts have one.
    guesses: labels or (label, score) pairs, best first; or {label: score}, where equal scores tie.

    Labels must match exactly, however their accents are encoded. A guess that names no entity
    keeps its place, a repeat takes none, and an answer that is not among the guesses counts 0.
    """
    facts, protocol = candidates.facts_and_protocol(data, split, filter, sides)
    keys = _keys_as_text(predictions, data)
    if protocol.filter != "all" and any(len(key) == 2 for key in keys):
        raise ValueError('The lists of a ranking file are already filtered: use filter="all".')
    queries, unseen = candidates.label_queries(data, facts, protocol)
    known = chain(*(_known(data, facts, side, protocol) for side in candidates.sides_of(protocol)))

    entities, marks = set(data.entities), []
    by_composed = {_composed(entity): entity for entity in data.entities}
    for labels, others in zip(queries.to_numpy().tolist(), known, strict=True):
        head, relation, tail, side, *time = labels
        answer = tail if side == "tail" else head
        query = (head, relation, None, *time) if side == "tail" else (None, relation, tail, *time)
        # A ranking file has lists per fact, where all other predictions have them per query.
        per_fact = (f"{head} {relation} {tail}", side)
        key = keys.get(tuple(map(_composed, per_fact))) or keys.get(tuple(map(_composed, query)))
        try:
            scores = {} if key is None else scores_of(predictions[key])
        except (ValueError, TypeError) as error:
            raise ValueError(f"The guesses for {query} cannot be read: {error}.") from None
        strays = scores.keys() - entities
        if other_accents := {stray for stray in strays if _composed(stray) in by_composed}:
            scores = _respelt(scores, {s: by_composed[_composed(s)] for s in other_accents})
            strays -= other_accents
        marks.append(_mark(answer, scores, others, len(entities)) | {"strays": len(strays)})
    table = pd.DataFrame(marks)

    if np.count_nonzero(table["guesses"]) < max(1, _HARDLY_ANY * min(len(keys), len(queries))):
        raise ValueError(
            f"Hardly any of the predictions, such as {next(iter(keys), 'none')}, answer a query "
            f"of the {protocol.split} split of {data.name}, such as {query}."
        )
    if table["strays"].sum() > (1 - _HARDLY_ANY) * table["guesses"].sum():
        example = next(label for guesses in predictions.values() for label in scores_of(guesses))
        raise ValueError(
            f"Hardly any of the guesses, such as {example!r}, name an entity of {data.name}, such "
            f"as {answer!r}. Labels must match exactly: turn free text into entities first."
        )
    better, tied, counts = (table[name].to_numpy() for name in ("better", "tied", "candidates"))
    guesses = table[["guesses", "listed", "strays"]].to_numpy()
    return Ranks(better, tied, counts, queries, protocol, unseen, guesses)


def _keys_as_text(predictions: Any, data: Dataset) -> dict[tuple, tuple]:
    """From each key as the graph spells it to that key as the user wrote it."""
    if not isinstance(predictions, Mapping) or not all(isinstance(k, tuple) for k in predictions):
        raise ValueError('predictions must be like {("Spain", "speaks", None): ["Spanish", ...]}.')
    spelt = {key: [_composed(part) for part in key] for key in predictions}
    timed = [parts for parts in spelt.values() if len(parts) == 4]
    if timed and data.has_time:
        times = times_in_unit([parts[3] for parts in timed], data.time_unit)
        for parts, time in zip(timed, spell_times(times, data.time_unit), strict=True):
            parts[3] = time
    keys: dict[tuple, tuple] = {}
    for key, parts in spelt.items():
        if (earlier := keys.setdefault(tuple(parts), key)) is not key:
            raise ValueError(f"The predictions have one query twice: {earlier} and {key}.")
    return keys


def _composed(label: Any) -> str | None:
    """A label as text, with its accents in one encoding (NFC). A query's blank stays None."""
    return None if label is None else unicodedata.normalize("NFC", as_text(label))


def _respelt(scores: dict[str, float], spellings: dict[str, str]) -> dict[str, float]:
    """Of two guesses that become the same, the better one counts."""
    worst_first = sorted(scores, key=lambda label: scores[label])
    return {spellings.get(label, label): scores[label] for label in worst_first}


def _known(data: Dataset, facts: np.ndarray, side: Side, protocol: Protocol) -> list[Set[str]]:
    """For each fact, the labels that the filter sets aside in its query."""
    distinct, query_of = blank_out(facts, side)[0].distinct()
    known = candidates.true_answers(data, facts, side, protocol).of(distinct)
    labels = [set(own) for own in np.split(data.entities[known.indices], known.indptr[1:-1])]
    return [labels[query] for query in query_of]


def _mark(answer: str, scores: dict[str, float], known: Set[str], entity_count: int) -> dict:
    """One query's counts, as `Ranks` explains them. The `known` answers are set aside."""
    rivals = [score for label, score in scores.items() if label not in known and label != answer]
    own = scores.get(answer)
    return {
        "better": np.inf if own is None else float(sum(score > own for score in rivals)),
        "tied": 0 if own is None else rivals.count(own),
        "candidates": entity_count - len(known) + (answer in known),
        "guesses": len(scores),
        "listed": len(rivals),
    }

"""`Ranks`: what was counted for each query. Every metric, table and plot is a function of it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import combinations
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kgtutor.files.ranks import GUESSES, RankColumns
from kgtutor.files.saved_ranks import write_saved
from kgtutor.formulas.metrics import (
    METRICS,
    TieRule,
    checked_candidates,
    checked_ranks,
    metric_names,
    per_query,
)
from kgtutor.formulas.pairing import Pairing, pair_queries, units_of
from kgtutor.graphs.buckets import NEED_GRAPH, difficulty, facts_of, graph_labels
from kgtutor.graphs.dataset import Dataset
from kgtutor.ranking.protocol import Protocol
from kgtutor.ranking.styles import cell_text
from kgtutor.ranking.summaries import bucket_figures, bucket_table, overall_figures, summary_table
from kgtutor.ranking.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class Ranks:
    """One entry per query; None stands for "unknown".

    better: how many candidates scored better than the answer (infinite if there is no answer).
    tied: how many other candidates got exactly the answer's score.
    candidates: how many candidates the filter left, the answer included.
    queries: which query it was, as text: head, relation, tail, side and perhaps time.
    unseen: whether the query's fact has an entity that occurs in no training fact.
    guesses: for ranks from short lists, three columns: how many distinct guesses there were, how
        many were rivals after filtering, and how many named no entity.
    """

    better: np.ndarray
    tied: np.ndarray | None = None
    candidates: np.ndarray | None = None
    queries: pd.DataFrame | None = None
    protocol: Protocol = Protocol()  # noqa: RUF009
    unseen: np.ndarray | None = None
    guesses: np.ndarray | None = None

    def __post_init__(self) -> None:
        if len(self) == 0:
            raise ValueError("These ranks are empty, and a metric needs at least one query.")
        for name in ("tied", "candidates", "queries", "unseen", "guesses"):
            if (column := getattr(self, name)) is not None and len(column) != len(self):
                raise ValueError(f"There are {len(self)} ranks, but {name} has {len(column)} rows.")

    @classmethod
    def from_numbers(
        cls,
        numbers: ArrayLike,
        queries: pd.DataFrame | None = None,
        candidates: ArrayLike | None = None,
    ) -> "Ranks":
        """Take ranks (from 1) as given: their ties and protocol are unknown."""
        better = checked_ranks(numbers) - 1
        if isinstance(numbers, pd.Series) and isinstance(queries, pd.DataFrame):
            _check_order(numbers, queries.index)
        if candidates is not None:
            candidates = np.full(len(better), checked_candidates(numbers, candidates))
        return cls(better, None, candidates, queries)

    def __len__(self) -> int:
        return len(self.better)

    def __getitem__(self, rows: slice | ArrayLike) -> "Ranks":
        """Some of the queries, chosen by a slice, a boolean mask or positions."""
        if isinstance(rows, pd.Series) and pd.api.types.is_bool_dtype(rows):
            _check_order(rows)
        chosen = np.atleast_1d(np.arange(len(self))[rows])  # type: ignore[index]
        tied, candidates, unseen, guesses = (
            None if column is None else column[chosen]
            for column in (self.tied, self.candidates, self.unseen, self.guesses)
        )
        queries, protocol = self.queries, self.protocol
        if queries is not None:
            queries = queries.iloc[chosen].reset_index(drop=True)
            if protocol.sides and "side" in queries and queries["side"].nunique() == 1:
                protocol = replace(protocol, sides=queries["side"][0])
        return Ranks(self.better[chosen], tied, candidates, queries, protocol, unseen, guesses)

    @property
    def labels(self) -> pd.DataFrame:
        """`queries`, or a table without columns if they are unknown."""
        return pd.DataFrame(index=range(len(self))) if self.queries is None else self.queries

    @cached_property
    def units(self) -> np.ndarray:
        """An id per query. A fact's head and tail queries share one: they are not independent."""
        return units_of(self.labels)

    @property
    def depth(self) -> float:
        """The k of top-k lists that miss some answer. Otherwise infinite: every rank is known."""
        if self.guesses is None or np.isfinite(self.better).all():
            return np.inf
        return int(self.guesses[:, 0].max(initial=1))

    @property
    def highest_mrr(self) -> float:
        """The MRR if every answer that a list misses came right after that list."""
        right_after = 0 if self.guesses is None else 1 / (self.guesses[:, 1] + 1)
        return np.where(np.isinf(self.better), right_after, self.values("MRR")).mean()

    def values(self, metric: str = "MR", *, ties: TieRule = "expected") -> np.ndarray:
        """Each query's share in `metric`; by default, its rank."""
        return per_query(self, metric, ties=ties)

    def summary(self, metrics: Sequence[str] = METRICS, *, ties: TieRule = "expected") -> Table:
        """A row per metric: its value, 95% interval (low, high) and chance level."""
        values = {name: self.values(name, ties=ties) for name in metric_names(metrics)}
        figures = overall_figures(values, self.units, self.candidates)
        return summary_table(figures).with_notes([self.describe(ties) + "."], self.conditions(ties))

    def by(
        self,
        buckets: Any,
        metrics: Sequence[str] = METRICS,
        *,
        data: Dataset | None = None,
        baseline: "Ranks | None" = None,
        ties: TieRule = "expected",
    ) -> Table:
        """A row per bucket: its count, and each metric with its 95% interval.

        `buckets` is one label per query, or a name: a column of the queries ("relation", "side"),
        "unseen", "difficulty" (with `baseline`), or, with `data`, "cardinality",
        "answer frequency", "entity frequency" (of the given entity), "leakage" or "leak kind".
        The micro and macro means are in the table's `attrs["micro"]` and `attrs["macro"]`.
        """
        labels = bucket_labels(self, buckets, data, baseline)
        values = {name: self.values(name, ties=ties) for name in metric_names(metrics)}
        table = bucket_table(bucket_figures(values, self.units, labels, self.candidates), [*values])
        return table.with_notes([self.describe(ties) + "."], self.conditions(ties))

    def to_frame(self, *, ties: TieRule = "expected") -> Table:
        """A row per query: its labels, its rank and whatever else is known."""
        columns = {"rank": self.values(ties=ties), "tied": self.tied, "candidates": self.candidates}
        if self.guesses is not None:
            columns.update(zip(GUESSES, self.guesses.T, strict=True))
        table = self.labels.assign(**{name: c for name, c in columns.items() if c is not None})
        rule = "" if ties in ("expected", "average") else f"; tie rule: {ties}"
        return Table(table).with_notes([f"{self.protocol}{rule}."], f"{self.protocol}{rule}")

    def save(self, path: str | PathLike[str]) -> None:
        """Write a CSV file that `read_ranks` reads back whole. It replaces only such a file."""
        columns = self.better, self.tied, self.candidates, self.queries, self.unseen, self.guesses
        write_saved(RankColumns(*columns, asdict(self.protocol)), path)

    def conditions(self, ties: TieRule = "expected") -> str:
        """In brief, for plots and CSV: the protocol, any unusual tie rule, and the lists' depth."""
        parts = [str(self.protocol)]
        if ties != "expected":
            parts.append(f"tie rule: {ties}")
        if self.depth < np.inf:
            parts.append(f"lists stop at {self.depth}")
        return "; ".join(parts)

    def describe(self, ties: TieRule | None = None) -> str:
        """What must stand beside any figure: the protocol, the queries and their ties."""
        parts = [f"{len(self):,} {'query' if len(self) == 1 else 'queries'}", str(self.protocol)]
        if self.tied is None:
            parts.append("ties unknown")
        elif (others := self.tied[self.tied > 0]).size:
            share, size = others.size / len(self), cell_text(others.mean(), "rank")
            parts.append(f"{share:.1%} with ties (other candidates per tie: {size})")
        else:
            parts.append("no ties")
        if self.unseen is not None and self.unseen.any():
            parts.append(f"{self.unseen.sum():,} with an entity unseen in training")
        if missing := np.isinf(self.better).sum():
            what = (
                "with no correct answer" if self.guesses is None else "whose list misses the answer"
            )
            parts.append(f"{missing:,} {what}")
        if self.guesses is not None:
            given, _, strays = self.guesses.T
            parts.append(f"{np.sum(given == 0):,} unanswered")
            parts.append(f"{strays.sum():,} of {given.sum():,} guesses name no entity")
            if missing:
                parts.append(
                    f"lists stop at {self.depth}, so MRR is at most {self.highest_mrr:.3f}"
                )
        if ties and self.tied is not None:
            parts.append(f"tie rule: {ties}")
        return "; ".join(parts)

    def __repr__(self) -> str:
        return f"Ranks({self.describe()})"


def as_ranks(ranks: Ranks | ArrayLike) -> Ranks:
    if isinstance(ranks, list | tuple) and any(isinstance(entry, Ranks) for entry in ranks):
        raise ValueError("One run's ranks are needed here, not a list of runs. Pick one.")
    return ranks if isinstance(ranks, Ranks) else Ranks.from_numbers(ranks)


def _check_order(per_query: pd.Series, of_queries: pd.Index | None = None) -> None:
    """A Series whose row numbers are shuffled could go by its index or by position."""
    index = per_query.index
    is_row_numbers = pd.api.types.is_integer_dtype(index) and index.is_unique
    if is_row_numbers and not index.is_monotonic_increasing and not index.equals(of_queries):
        raise ValueError(
            "This Series is not in the order of its index. If the index numbers the queries, as "
            "after sorting ranks.to_frame(), pass series.sort_index(). If its rows are in the "
            "order of the ranks, pass series.to_numpy()."
        )


def pair_up(models: Mapping[str, Ranks], *, shared: bool) -> Pairing:
    """Line the models up query by query, whatever their row order. Refuse what cannot compare."""
    for a, b in combinations(models, 2):
        conflicts = models[a].protocol.conflicts(models[b].protocol)
        if shared:
            conflicts.pop("sides", None)
        found = [f"{part} is {x!r} for {a} and {y!r} for {b}" for part, (x, y) in conflicts.items()]
        if found:
            problem = f"{a} and {b} follow different protocols, and cannot be compared"
            raise ValueError(f"{problem}: {'; '.join(found)}.")
    pairing = pair_queries({name: ranks.labels for name, ranks in models.items()}, shared)
    counts = {
        name: ranks.candidates[pairing.rows[name]]
        for name, ranks in models.items()
        if ranks.candidates is not None
    }
    for a, b in combinations(counts, 2):
        if (differ := np.flatnonzero(counts[a] != counts[b])).size:
            raise ValueError(
                f"{a} and {b} ranked among different candidates in {differ.size:,} queries (first: "
                f"{counts[a][differ[0]]:,} against {counts[b][differ[0]]:,}). Evaluate both "
                "on the same graph with the same filter."
            )
    if unknown := ", ".join(name for name, ranks in models.items() if not ranks.protocol.filter):
        note = f"The filter of {unknown} is unknown: make sure that all used the same."
        pairing.notes.append(note)
    return pairing


def bucket_labels(ranks: Ranks, by: Any, data: Dataset | None, baseline: Ranks | None) -> pd.Series:
    """The bucket of each query; `Ranks.by` lists the choices."""
    if not isinstance(by, str):
        is_list = pd.api.types.is_list_like(by, allow_sets=False) and not isinstance(by, Mapping)
        if not is_list or getattr(by, "ndim", 1) != 1 or len(by) != len(ranks):
            raise ValueError(
                f"Buckets need a name, or a label for each of the {len(ranks):,} queries."
            )
        if isinstance(by, pd.Series):
            _check_order(by)
        return pd.Series(by, name=getattr(by, "name", None) or "bucket").reset_index(drop=True)
    name = by.lower().replace("_", " ")
    if by in ranks.labels:
        return ranks.labels[by]
    if name == "unseen" and ranks.unseen is not None:
        return pd.Series(np.where(ranks.unseen, "unseen", "seen"), name=name)
    if name == "difficulty":
        if not isinstance(baseline, Ranks):
            raise ValueError(
                "Buckets by difficulty need baseline=: one Ranks, such as those of Frequency."
            )
        rows = pair_up({"the model": ranks, "the baseline": baseline}, shared=True).rows
        if missing := len(ranks) - len(rows["the model"]):
            raise ValueError(f"The baseline has no rank for {missing:,} of the model's queries.")
        return pd.Series(difficulty(baseline.values()[rows["the baseline"]]), name=name)
    if name not in NEED_GRAPH:
        choices = ", ".join([*ranks.labels, "difficulty", *NEED_GRAPH])
        raise ValueError(
            f"These ranks cannot be split by {by!r}. Give labels, or one of: {choices}."
        )
    if not isinstance(data, Dataset):
        raise ValueError(f"Buckets by {name} need the graph: pass data=kg.load_dataset(...).")
    facts = facts_of(ranks.queries, data)
    return pd.Series(graph_labels(name, data, facts, ranks.labels.get("side")), name=name)

"""The leakage audit: what is wrong with a split, what that is worth, and what to do about it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from kgtutor.diagnostics.rendering import WORDS, records, render
from kgtutor.formulas.metrics import chance_level, mean_reciprocal_rank
from kgtutor.formulas.rows import occurs_in
from kgtutor.graphs.buckets import facts_of
from kgtutor.graphs.dataset import Dataset, check_dataset
from kgtutor.graphs.leaks import CLEAN, MIN_CONFIDENCE, Leaks
from kgtutor.graphs.queries import SIDES, KnownAnswers, Model
from kgtutor.ranking.evaluation import evaluate
from kgtutor.ranking.ranks import Ranks
from kgtutor.ranking.table import Table

_EXAMPLES = 3


@dataclass(frozen=True)
class Finding:
    """`level` is "leak" (a removable mistake), "property of the graph" or "note"."""

    kind: str
    level: str
    title: str
    advice: str
    test_facts: int
    test_share: float
    valid_facts: int
    relations: list[str]
    examples: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """The findings; the `rules` between relations; and the test ranks of a model that uses only
    those rules and copies. `audit["inverse"]` is the finding of that kind, even if it is empty.
    `leaky` says how training gives any fact away.
    """

    leaky: Leaks
    _findings: dict[str, Finding]
    rules: Table
    rule_ranks: Ranks

    def __getitem__(self, kind: str) -> Finding:
        if kind not in self._findings:
            raise KeyError(f"{kind!r} is no kind of finding: {', '.join(self._findings)}.")
        return self._findings[kind]

    @property
    def findings(self) -> list[Finding]:
        """Those that touch a held-out fact, the most serious first."""
        return [f for f in self._findings.values() if f.test_facts or f.valid_facts]

    @property
    def leaks(self) -> list[Finding]:
        """The findings that are mistakes, and that `clean_split` removes."""
        return [finding for finding in self.findings if finding.level == "leak"]

    @property
    def rule_mrr(self) -> float:
        return mean_reciprocal_rank(self.rule_ranks)

    @cached_property
    def leaked_share(self) -> float:
        """The share of the test facts that are leaked in any way, symmetry included."""
        return float(np.mean(self.leaky.kinds(self.leaky.data.test) != CLEAN))

    def labels(self, ranks: Ranks) -> np.ndarray:
        """For each query of any model's ranks, "leaked" or "clean": ready for `ranks.by`."""
        return self.leaky.labels(facts_of(ranks.queries, self.leaky.data))

    def to_dict(self) -> dict[str, Any]:
        data = self.leaky.data
        return {
            "dataset": data.name,
            "test_facts": len(data.test),
            "removable_leaks": len(self.leaks),
            "leaked_share": self.leaked_share,
            "reverse_share": self["reverse"].test_share,
            "unseen_test_facts": self["unseen"].test_facts,
            "rule_mrr": self.rule_mrr,
            "chance_mrr": self.chance_mrr,
            "protocol": self.rule_ranks.describe(),
            "findings": [vars(finding) for finding in self.findings],
            "rules": records(self.rules),
        }

    @property
    def chance_mrr(self) -> float:
        return chance_level(self.rule_ranks, "MRR")

    def __repr__(self) -> str:
        return render("audit.txt.j2", audit=self)

    def _repr_html_(self) -> str:
        return render("audit.html", audit=self)


def audit(data: Dataset, min_confidence: float = MIN_CONFIDENCE) -> Audit:
    """Look for leaks in a split. A rule must hold for `min_confidence` of a relation's facts."""
    check_dataset(data)
    if len(data.test) == 0:
        raise ValueError(f"{data.name} has no test facts to audit. Split it with pairwise_split.")
    leaks = Leaks(data, min_confidence)
    held_out = np.concatenate([data.test, data.valid])
    links, rules = leaks.links(held_out), _rules_table(leaks, leaks.rules)
    in_valid = np.flatnonzero(occurs_in(data.test, data.valid))
    evidence = {kind: links[links["kind"] == kind] for kind in WORDS["findings"]} | {
        "validation copy": pd.DataFrame({"fact": in_valid}),
        "future": pd.DataFrame({"fact": np.flatnonzero(leaks.not_later(held_out))}),
        "reverse": links[links["mirrored"]],
        "unseen": pd.DataFrame({"fact": np.flatnonzero(data.has_unseen(held_out))}),
    }
    findings = {kind: _finding(kind, rows, held_out, data) for kind, rows in evidence.items()}
    for kind, rows in rules.groupby("kind"):
        findings[kind] = replace(findings[kind], relations=_rule_lines(rows))
    # Overlaps that are too weak for a rule are still named, if they touch a held-out fact.
    used = links.loc[links["mirrored"] & links["kind"].isna(), ["source", "target", "mirrored"]]
    partial = leaks.overlaps[leaks.overlaps["confidence"] >= 0.5].merge(used.drop_duplicates())
    lines = [f"in part only: {line}" for line in _rule_lines(_rules_table(leaks, partial))]
    findings["reverse"] = replace(findings["reverse"], relations=lines)
    return Audit(leaks, findings, rules, evaluate(_rule_model(leaks), data))


def _rule_model(leaks: Leaks) -> Model:
    """Scores 1 for what training states or one rule implies, and 0 for all else."""
    facts, data = leaks.implied_facts(), leaks.data
    implied = {s: KnownAnswers(facts, s, len(data.entities), by_time=data.has_time) for s in SIDES}
    return lambda queries: implied[queries.side].of(queries)


def _rules_table(leaks: Leaks, rules: pd.DataFrame) -> Table:
    rules = rules.sort_values("support", ascending=False, kind="stable")
    # A pair that holds both ways is listed once; its other direction is the converse.
    ends = np.sort(rules[["source", "target"]].to_numpy(), axis=1)
    repeats = pd.DataFrame(ends).assign(mirrored=rules["mirrored"].to_numpy()).duplicated()
    rules = rules[~repeats.to_numpy()].reset_index(drop=True)
    names = {end: leaks.data.relations[rules[end].to_numpy()] for end in ("source", "target")}
    table = rules.assign(**names)[["kind", "source", "target", "confidence", "converse", "support"]]
    note = (
        "confidence: the share of source's facts that target repeats; converse: the same the other "
        "way round; support: the facts in common. Measured on all splits."
    )
    return Table(table).with_notes([note])


def _rule_lines(rules: pd.DataFrame) -> list[str]:
    return [
        f"{rule.source} (confidence {rule.confidence:.2f})"
        if rule.kind == "symmetric"
        else f"{rule.source} / {rule.target} "
        f"(confidence {rule.confidence:.2f}, and {rule.converse:.2f} the other way)"
        for rule in rules.itertuples()
    ]


def _finding(kind: str, evidence: pd.DataFrame, held_out: np.ndarray, data: Dataset) -> Finding:
    """`evidence` has positions in `held_out` (test facts first), perhaps with their giveaways."""

    def spelled(fact: np.ndarray) -> str:
        return f"({', '.join(data.labelled(fact).iloc[0])})"

    evidence = evidence.drop_duplicates("fact")
    examples = [
        spelled(held_out[row["fact"]])
        + (f", given {spelled(data.train[row['giveaway']])}" if "giveaway" in row else "")
        for row in evidence.head(_EXAMPLES).to_dict("records")
    ]
    in_test = int((evidence["fact"] < len(data.test)).sum())
    return Finding(
        kind,
        **WORDS["findings"][kind],
        test_facts=in_test,
        test_share=in_test / len(data.test),
        valid_facts=len(evidence) - in_test,
        relations=[],
        examples=examples,
    )

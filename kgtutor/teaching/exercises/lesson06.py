"""Exercises of lesson 06: reading the metrics together."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

import kgtutor as kg
from kgtutor.teaching.answers import shown
from kgtutor.teaching.exercise import question, task

# With a decimal comma, or with commas between the thousands.
_ONE_NUMBER = re.compile(r"\d+,\d+|\d{1,3}(,\d{3})+")


def typed_ranks(typed: str, model: str) -> list[int]:
    """The ranks in a text box of the lesson's widget. What could mean two things is refused."""
    inside = typed.strip()
    if inside[:1] + inside[-1:] in ("[]", "()"):
        inside = inside[1:-1]
    inside = inside.strip().rstrip(",; ")  # While one types, a list often ends in a comma.
    if not inside:
        raise ValueError(f"Model {model} has no ranks yet. Type some, such as 1, 2, 10.")
    if re.fullmatch(r"[\d,]+|[\d;]+", inside) and not _ONE_NUMBER.fullmatch(inside):
        inside = re.sub("[,;]", ", ", inside)
    # One kind of separator per box, so that "1 500, 2 300" is not taken for four ranks.
    words = re.split(r" *[,;] +" if re.search("[,;] ", inside) else r"[ \t]+", inside)
    for word in words:
        if re.search(r"[,;\s][0-9]", word):
            raise ValueError(
                f"Model {model}: {word[:20]!r} could be one number or several. Put a comma and a "
                "space between all the ranks, as in 1, 500. Write a large rank without a comma "
                "or a space, as in 1500."
            )
        if not word:
            raise ValueError(f"Model {model}: a rank is missing before a comma. Type it in.")
        if not re.fullmatch("[1-9][0-9]{0,5}", word):
            raise ValueError(
                f"Model {model}: {word[:20]!r} is not a rank. "
                "Type whole numbers from 1 to 999999, such as 1, 2, 1500."
            )
    return [int(word) for word in words]


_CHAMPION = [1, 2, 2, 2, 20]
_FORM = "Give a list of five ranks: whole numbers, from 1 up."
_NO_HITS = "Its Hits@1 is not higher than the champion's. You need at least two first places."
_NO_MR = "Its MR is not lower than the champion's. Bring the worst ranks forward."
_NO_MRR = "Its MRR is not lower than the champion's. Give up some places near the top."


def _judge_challenger(given: Any) -> str | None:
    ranks = given.tolist() if isinstance(given, np.ndarray) else given
    five = isinstance(ranks, list | tuple) and len(ranks) == len(_CHAMPION)
    if not five or not all(
        isinstance(rank, int | float | np.integer) and 1 <= rank < 1e15 and rank % 1 == 0
        for rank in ranks
    ):
        return f"{shown(given)} will not do. {_FORM}"
    for metric, sign, advice in (("Hits@1", 1, _NO_HITS), ("MR", -1, _NO_MR), ("MRR", -1, _NO_MRR)):
        own, theirs = (kg.per_query(each, metric).mean() for each in (ranks, _CHAMPION))
        if sign * (own - theirs) < 1e-9:
            return f"{advice}\n{metric}: yours {own:.3f}, the champion's {theirs:.3f}."
    return None


challenger = question(
    "challenger",
    [1, 1, 6, 6, 6],
    judge=_judge_challenger,
    hints=[
        "Two first places win Hits@1. The champion's MRR comes mostly from its second places.",
        "Start with 1, 1. The other three ranks must add up to less than 25, and their "
        "reciprocals to less than 0.55.",
    ],
    why="Two first places win Hits@1, and having no outlier wins MR. But middling ranks earn far "
    "less MRR than second places. Two metrics that agree do not settle the third.",
    mistakes=[
        ([1, 5, 5, 5, 5], _NO_HITS),
        ([1, 1, 20, 20, 20], _NO_MR),
        ([1, 1, 2, 2, 2], _NO_MRR),
        ([0, 0, 6, 6, 6], _FORM),
    ],
)


def _rank_lists() -> Iterator[tuple[np.ndarray]]:
    for ranks in ([1], [2], [3], [4], [10], [11], [1, 50], [2, 5, 1, 3, 4], [1, 1, 7, 300, 3, 12]):
        yield (np.array(ranks),)


@task(
    cases=_rank_lists,
    hints=[
        "Turn each rank into its points (1, 0.5, 0.1 or 0), then take the mean.",
        "Loop over the ranks with if rank == 1, elif rank <= 3, elif rank <= 10, else.",
    ],
    why="It is also 0.5 × Hits@1 + 0.4 × Hits@3 + 0.1 × Hits@10, so you can work it out from the "
    "table in somebody else's paper.",
    mistakes=[
        (
            lambda r: np.select([r <= 1, r <= 3, r <= 10], [1, 0.5, 0.1]).sum(),
            "This is the total. A metric is the mean over the queries.",
        ),
        (
            lambda r: np.select([r <= 1, r < 3, r < 10], [1, 0.5, 0.1]).mean(),
            "Rank 3 still earns 0.5, and rank 10 still earns 0.1.",
        ),
        (
            lambda r: np.mean((r <= 1) + 0.5 * (r <= 3) + 0.1 * (r <= 10)),
            "The top three include first place, so this pays the same query several times.",
        ),
    ],
)
def share_seen(ranks: np.ndarray) -> float:
    """Return the mean chance that the user sees the answer."""
    points = np.select([ranks <= 1, ranks <= 3, ranks <= 10], [1, 0.5, 0.1], default=0)
    return float(points.mean())


share_of_mr = question(
    "share_of_mr",
    0.808,
    tolerance=0.005,
    working="""
        all_ranks = results["ComplEx"].values()
        share_of_mr = all_ranks[all_ranks > 1000].sum() / all_ranks.sum()
    """,
    hints=[
        "You need two sums: that of the ranks above 1,000, and that of all the ranks.",
        "If r is an array, r[r > 1000] holds only its entries above 1,000.",
    ],
    why="These are only 21% of the queries, but they make up 81% of MR, and less than a "
    "thousandth of MRR. The two metrics are looking at different queries.",
    mistakes=[
        (0.21, "That is their share of the queries. Add up their ranks, and do not count them."),
        (0.192, "That is the share that comes from all the other ranks."),
        (80.8, "Give a share from 0 to 1, not a percentage."),
        (430.389, "That is how much they add to MR. What share of MR is it?"),
    ],
)

picks = question(
    "picks",
    ["R", "Q", "S"],
    hints=[
        "For each product, ask what a query at rank r is worth. Which metric has that shape?",
        "The keyboard has a cut at 3, and the speaker at 1. The laboratory pays for every place.",
    ],
    why="The keyboard needs Hits@3 and the speaker Hits@1. The laboratory's cost is the rank "
    "itself, so for once MR is the metric to decide by, though S has the worst MRR.",
    mistakes=[
        (["Q", "Q", "Q"], "Q has the best MRR, but none of these products pays 1 / rank."),
        (["R", "Q", "P"], "The laboratory does not stop at ten. It pays for every place."),
        (["R", "Q", "Q"], "The laboratory pays for every place, and a lower MR is better."),
        (["R", "Q", "R"], "R is often near the top, but add up what its ten queries cost."),
        (["P", "Q", "S"], "The keyboard shows three words, so ranks 4 to 10 are no use to it."),
    ],
)

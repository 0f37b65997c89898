"""Exercises of lesson 16: language models. Also the ways of marking that the lesson compares."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

import kgtutor as kg
from kgtutor.graphs.queries import Model
from kgtutor.shipped import shipped
from kgtutor.teaching.exercise import question, task

Query = tuple[str | None, str, str | None]
Lists = Mapping[Query, Sequence[str]]

RECORDED = shipped("data") / "answers"
# Test facts whose lists, between them, show every rule of the marking.
TO_LOOK_AT = [
    ("South Sudan", "borders", "Uganda"),
    ("Iran", "speaks", "Persian"),
    ("Mauritania", "borders", "Mali"),
    ("Muscat", "capital of", "Oman"),
    ("Tunisia", "pays with", "Tunisian Dinar"),
    ("Trinidad and Tobago", "pays with", "Trinidad & Tobago Dollar"),
]


def prompts(split: str) -> dict[Query, str]:
    """The text that the model was given for each recorded query of "valid" or "test"."""
    lines = (RECORDED / f"{split}.jsonl").read_text(encoding="utf-8").splitlines()
    return {(e["head"], e["relation"], e["tail"]): e["prompt"] for e in map(json.loads, lines)}


def tidy(text: str) -> str:
    """The text in lower case, without a leading "the" or closing punctuation."""
    return text.strip().lower().removeprefix("the ").rstrip(".,")


def link_all(answers: Lists, data: kg.Dataset) -> dict[Query, list[str]]:
    """Each text as the label of the entity that it starts with. Any other text is only tidied."""
    labels = {tidy(label): str(label) for label in data.entities}
    linked = {}
    for query, texts in answers.items():
        names = [longest_name.answer(tidy(text), labels) for text in texts]
        linked[query] = [labels.get(name, name) for name in names]
    return linked


def true_answers(data: kg.Dataset, split: str | None = None) -> dict[Query, set[str]]:
    """Each query's true answers in one split, or in all three."""
    known: dict[Query, set[str]] = defaultdict(set)
    for head, relation, tail in data.labelled(split or data.facts).to_numpy().tolist():
        known[head, relation, None].add(tail)
        known[None, relation, tail].add(head)
    return dict(known)


def five_markings(answers: Lists, data: kg.Dataset) -> dict[str, float]:
    """The MRR of the same texts on the test facts, marked in five ways."""
    linked, known, entities = link_all(answers, data), true_answers(data), set(data.entities)
    credit = list_credit.answer
    credits = defaultdict(list)
    for query, own in true_answers(data, "test").items():
        guesses, true = linked[query], known[query]
        named = [guess for guess in guesses if guess in entities]
        for answer in sorted(own):
            credits["exact text"].append(credit(answers[query], answer, set()))
            credits["linked"].append(credit(guesses, answer, set()))
            credits["linked and filtered"].append(credit(guesses, answer, true - {answer}))
            credits["nameless guesses deleted"].append(credit(named, answer, true - {answer}))
            credits["any true answer counts"].append(max(credit(named, one, true) for one in true))
    return {marking: float(np.mean(values)) for marking, values in credits.items()}


def top_ten(model: Model, data: kg.Dataset, queries: Collection[Query]) -> Lists:
    """A model's ten best entities per query, leaving out the answers that training gave it."""
    taught, lists = true_answers(data, "train"), {}
    for query in queries:
        best_first = data.entities[np.argsort(-model(data.query(*query))[0], kind="stable")]
        old = taught.get(query, set())
        fresh = [str(label) for label in best_first[: 10 + len(old)] if label not in old]
        lists[query] = fresh[:10]
    return lists


def _texts() -> Iterator[tuple[str, list[str]]]:
    for names in (["chad", "niger"], ["niger", "chad"]):
        for text in ("chad", "niger and chad", "nigeria", "not chad", "mars", "far away", ""):
            yield text, names
    for names in (["thai", "thai baht"], ["thai baht", "thai"]):
        for text in ("thai baht", "thai baht coins", "thai food", "thai bahts"):
            yield text, names
    yield "isle of man and wales", ["wales", "isle of man"]


def _starts(text: str, names: Collection[str]) -> list[str]:
    return [name for name in names if f"{text} ".startswith(f"{name} ")]


@task(
    cases=_texts,
    hints=[
        "text.split() gives the words. Which beginnings of the text could be a name?",
        'Try " ".join(words[:n]) for each n, from all the words down to one. Return the first '
        "that is among the names.",
    ],
    why='Whole words keep "nigeria" from becoming "niger", and the longest name keeps the currency '
    '"thai baht" from becoming the language "thai".',
    mistakes=[
        (
            lambda text, names: max(filter(text.startswith, names), key=len, default=text),
            "This matches part of a word. A name must end where a word of the text ends.",
        ),
        (
            lambda text, names: min(_starts(text, names), key=len, default=text),
            "This stops at the shortest name that fits. Try the longest beginning first.",
        ),
        (
            lambda text, names: [*_starts(text, names), text][0],
            "This takes the first name that fits, so the order of the names decides. Take the "
            "longest.",
        ),
        (
            lambda text, names: max((n for n in names if n in text), key=len, default=text),
            'This finds a name anywhere, even in "not chad". Look only at the start of the text.',
        ),
        (
            lambda text, names: max(
                (n for n in names if text.startswith(f"{n} ")), key=len, default=text
            ),
            "This needs a word after the name. The name may also be the whole text.",
        ),
        (
            lambda text, names: max(_starts(text, names), key=len, default=""),
            "Where no name fits, return the text itself: the guess must keep its place.",
        ),
    ],
)
def longest_name(text: str, names: Collection[str]) -> str:
    """Return the longest name that `text` starts with, in whole words, or else `text` itself."""
    words = text.split()
    for length in range(len(words), 0, -1):
        beginning = " ".join(words[:length])
        if beginning in names:
            return beginning
    return text


def _lists() -> Iterator[tuple[list[str], str, set[str]]]:
    lists = ["", "a", "b", "ba", "bba", "baa", "aba", "cba", "bcba", "ccab", "bcd", "dbcdbea"]
    for letters in lists:
        for also_true in ("", "c", "ce"):
            yield list(letters), "a", set(also_true)
    yield ["a", "c", "b"], "b", {"c"}


def _reciprocal(places: list[str], answer: str, first: int = 1, missed: float = 0) -> float:
    return 1 / (places.index(answer) + first) if answer in places else missed


def _kept(guesses: Sequence[str], also_true: Collection[str]) -> list[str]:
    return [guess for guess in dict.fromkeys(guesses) if guess not in also_true]


@task(
    cases=_lists,
    hints=[
        "Walk down the list, and keep the rivals that you have passed. Which guesses are not "
        "rivals?",
        "Keep the rivals in a set, so that a repeat counts once. At the answer, the rank is the "
        "size of that set plus 1. If the loop ends without it, return 0.",
    ],
    why="The function needs no list of entities: a guess that names nothing is a rival like any "
    "other wrong guess.",
    mistakes=[
        (
            lambda guesses, answer, true: _reciprocal(
                [g for g in guesses if g not in true], answer
            ),
            "A repeated guess takes a second place here. Count each rival once.",
        ),
        (
            lambda guesses, answer, true: _reciprocal(_kept(guesses, ()), answer),
            "The other true answers still take places here. Filter them out.",
        ),
        (
            lambda guesses, answer, true: _reciprocal(guesses, answer),
            "This is the place in the list as it came. Repeats and other true answers take none.",
        ),
        (
            lambda guesses, answer, true: _reciprocal(
                _kept(guesses, true), answer, missed=1 / (len(_kept(guesses, true)) + 1)
            ),
            "This puts a missed answer right after the list, which is its best case. It earns 0.",
        ),
        (
            lambda guesses, answer, true: max(
                _reciprocal(_kept(guesses, ()), one) for one in (answer, *true)
            ),
            "Another true answer earns nothing. It only gives up its place.",
        ),
        (
            lambda guesses, answer, true: (
                _kept(guesses, true).index(answer) + 1 if answer in guesses else 0
            ),
            "That is the rank. Return 1 / rank.",
        ),
        (
            lambda guesses, answer, true: 1 / (_kept(guesses, true).index(answer) + 1),
            "The answer may be missing from the list. Then the query earns 0.",
        ),
    ],
)
def list_credit(guesses: Sequence[str], answer: str, also_true: Collection[str]) -> float:
    """Return the filtered reciprocal rank of `answer` among `guesses`, or 0 if it is missing."""
    rivals: set[str] = set()
    for guess in guesses:
        if guess == answer:
            return 1 / (len(rivals) + 1)
        if guess not in also_true:
            rivals.add(guess)
    return 0.0


lowest_and_highest = question(
    "lowest_and_highest",
    [0.35, 0.43],
    tolerance=0.0005,
    hints=[
        "There are five queries. What does a missed answer earn in MRR@4?",
        "For the highest MRR, give each missed answer the best rank that it could still have.",
    ],
    why="The found answers earn 1 + 1/2 + 1/4 = 1.75, and 1.75 / 5 = 0.35. At best both missed "
    "answers are in place 5, which adds 2/5 and gives 2.15 / 5 = 0.43.",
    mistakes=[
        ([1.75 / 3, 0.43], "The two missed queries earn 0, and stay in the mean."),
        ([0.35, 0.45], "A missed answer cannot be in place 4, or the list would show it."),
        ([0.35, 0.75], "A missed answer cannot be first: four rivals are ahead of it."),
        ([0.35, 1.75 / 3], "Leaving the missed queries out gives no bound. Give them a rank."),
        ([0.35, 0.39], "Two answers were missed, and each could be in place 5."),
        ([0.43, 0.35], "Give MRR@4, which is the lower figure, first."),
    ],
)

thrown_away = question(
    "thrown_away",
    118,
    working="""
        named = words.values("Hits@10") == 1
        listed = before.values("Hits@10") == 1
        thrown_away = (named & ~listed).sum()
    """,
    hints=[
        "You need two arrays with an entry per query: one from words, and one from before.",
        "Count the queries where the first is 1 and the second is 0. Join the two conditions with "
        "&, each in brackets, and sum.",
    ],
    why="The reranker was never offered these answers, although it knew them. In 91 of the 118, "
    "the fact has an unseen entity.",
    mistakes=[
        (67, "That is the difference of two totals. Each list has answers that the other misses."),
        (51, "That is the other way round: the short list has those, and the language model not."),
        (169, "Those are all the queries on which the two differ, in either direction."),
        (
            184,
            "The short list misses all of those, but the language model misses some of them too.",
        ),
        (295, "The language model has all of those. In how many does the short list miss?"),
        (118 / 412, "That is the share of the queries. Give their number."),
        (177, "In those queries both have the answer."),
        (117, "Check which arrays you compare. The short list's ranks are in before."),
    ],
)

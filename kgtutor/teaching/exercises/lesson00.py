"""The exercise of lesson 00: a warm-up, and an example that shows how exercises work."""

from dataclasses import replace

from kgtutor.teaching.exercise import Exercise, question


class _Example(Exercise):
    """The lesson itself answers this one, so it must leave no mark in the learner's record."""

    def _note(self, kind: str, right: bool | None = None, answer: str | None = None) -> None:
        pass


_spider = question(
    "example",
    8,
    hints=["A spider is not an insect.", "A spider has four pairs of legs."],
    why="A spider has four pairs of legs, which is one pair more than an insect has.",
    mistakes=[(6, "That is how many legs an insect has.")],
)
example = _Example(**vars(replace(_spider, module="no lesson")))
del _spider

place_of_canberra = question(
    "place_of_canberra",
    3,
    hints=[
        "Count as you would in a race: the best guess comes first.",
        "Sydney is in place 1, and Melbourne in place 2.",
    ],
    why="Two guesses come before Canberra, so it is third. From lesson 01 on, this place is "
    "called its rank.",
    mistakes=[
        (2, "That is Python's index, which counts from 0. Places count from 1."),
        (1, "Canberra is the right answer, but the model did not put it first."),
        (4, "That counts from the end of the list. The best guess is at the start."),
    ],
)

"""Reading questions from their TOML files."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

KINDS = ("predict", "recall", "quiz")


@dataclass(frozen=True)
class Question:
    """`options` gives the reason for or against each option, and `right` is one of them."""

    item: str
    kind: str
    text: str
    options: dict[str, str]
    right: str


def questions_at(address: str, folder: Path = Path()) -> list[Question]:
    """The questions that "lesson07/recall" stands for: [[recall]] in lesson07.toml.

    That file is one of the course's own, or else lies in `folder`.
    """
    name, _, group = address.rpartition("/")
    places = Path(__file__).with_name(f"{Path(name).name}.toml"), folder / f"{name}.toml"
    path = next(filter(Path.is_file, places), None)
    if path is None:
        raise ValueError(f"There is no file {name}.toml with the questions {address!r}.")
    try:
        groups = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"{path.name}: {error}") from None
    if not isinstance(entries := groups.get(group), list):
        raise ValueError(f"{path.name} has no [[{group}]]. It has {', '.join(groups)}.")
    questions = []
    for number, entry in enumerate(entries, 1):
        if not _is_question(entry):
            raise ValueError(
                f"{path.name}: question {number} of [[{group}]] needs one of {', '.join(KINDS)}; "
                'lines such as options."0.5" = "a reason"; and right, which is one of the options.'
            )
        item = address if len(entries) == 1 else f"{address}.{number}"
        kind = next(kind for kind in KINDS if kind in entry)
        questions.append(Question(item, kind, entry[kind], entry["options"], entry["right"]))
    return questions


def _is_question(entry: Any) -> bool:
    if not isinstance(entry, dict) or not isinstance(options := entry.get("options"), dict):
        return False
    prompts = [entry[kind] for kind in KINDS if kind in entry]
    texts = [*prompts, entry.get("right"), *options.values()]
    are_texts = all(isinstance(text, str) for text in texts)
    return len(prompts) == 1 and are_texts and entry["right"] in options

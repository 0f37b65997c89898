"""A question on the page. The learner commits to an option, and only then sees the answer."""

import re
from html import escape
from typing import Any

import ipywidgets

from kgtutor.teaching import record
from kgtutor.teaching.live import NO_MATHS, STYLE, Spare
from kgtutor.teaching.questions.bank import Question, questions_at

SKIP = "Show me without a guess"
_TITLES = {"predict": "Predict first", "recall": "Do you remember?", "quiz": "Quiz"}


def ask(address: str) -> None:
    """Show the questions at an address such as "lesson07/recall". Nothing waits for the answer."""
    for question in questions_at(address):
        card = Card(question)
        card.spare = Spare(card, card.still(), "answer with a click")


class Card(ipywidgets.VBox):
    """`choice` is the option that was clicked; `is_open` is also True after a skip."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.spare: Spare | None = None
        self.choice: str | None = None
        self.is_open = False
        self.buttons = {option: self._button(option, option) for option in question.options}
        skip = self._button(SKIP, None).add_class("kgtutor-skip")
        is_short = sum(map(len, question.options)) < 60
        layout = {"flex_flow": "row wrap" if is_short else "column"}
        options = ipywidgets.Box([*self.buttons.values()], layout=layout)
        super().__init__([_html(_prompt(question)), options, skip])
        self.add_class("kgtutor-question")
        # A surprise works only once, so a prediction stays made. Other questions are asked again.
        if question.kind == "predict":
            for event in record.read(record.own_course())[0]:
                if event.item == question.item and not self.is_open:
                    self._open(event.choice if event.choice in question.options else None)

    def _button(self, label: str, option: str | None) -> Any:
        def commit(_button: object) -> None:
            if not self.is_open:
                is_right = None if option is None else option == self.question.right
                record.note("guess", self.question.item, is_right, option)
                self._open(option)

        button = ipywidgets.Button(description=label.replace("`", ""))
        button.on_click(commit)
        return button

    def _open(self, choice: str | None) -> None:
        self.choice, self.is_open = choice, True
        self.children = [_html(_prompt(self.question)), _html(_answer(self.question, choice))]
        if self.spare is not None:
            self.spare.update(self.still())

    def still(self) -> str:
        return as_html(self.question, self.is_open, self.choice)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        plain = f"{_TITLES[self.question.kind]} {self.question.text} ({' / '.join(self.buttons)})"
        without_kernel = {"text/plain": plain, "text/html": STYLE + self.still()}
        return super()._repr_mimebundle_(**options) | without_kernel


def as_html(question: Question, is_open: bool = False, choice: str | None = None) -> str:
    """The question for a page without a kernel, with its answer folded unless it `is_open`."""
    body = _answer(question, choice)
    if not is_open:
        options = "".join(f"<li>{_marked_up(option)}</li>" for option in question.options)
        fold = "kgtutor-waiting" if question.kind == "predict" else "kgtutor-fold"
        summary = "<summary>Choose one, and then unfold the answer</summary>"
        folded = f'<details class="{fold}">{summary}{body}</details>'
        body = f'<ul class="kgtutor-options">{options}</ul>{folded}'
    return f'<div class="kgtutor-question {NO_MATHS}">{_prompt(question)}{body}</div>'


def _prompt(question: Question) -> str:
    title = _TITLES[question.kind]
    return (
        f"<p><strong>{title}{'' if '?' in title else ':'}</strong> {_marked_up(question.text)}</p>"
    )


def _answer(question: Question, choice: str | None) -> str:
    rows = []
    for option, reason in question.options.items():
        mark, style = ("✓", ' class="kgtutor-right"') if option == question.right else ("✗", "")
        yours = " <em>(your choice)</em>" if option == choice else ""
        label = f"{mark} <strong>{_marked_up(option)}</strong>{yours}"
        rows.append(f"<li{style}>{label}<br>{_marked_up(reason)}</li>")
    return f'<ul class="kgtutor-reasons" role="status">{"".join(rows)}</ul>'


def _marked_up(text: str) -> str:
    """Text as HTML. Only `code` and *stress* are special."""
    stressed = re.sub(r"(?<![\w*])\*(\w[^*`]*)\*", r"<em>\1</em>", escape(text))
    return re.sub(r"`(.+?)`", r"<code>\1</code>", stressed)


def _html(body: str) -> Any:
    return ipywidgets.HTML(f'<div class="{NO_MATHS}">{body}</div>')

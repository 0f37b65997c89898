"""Clickable questions: predictions, recall and quizzes. Each lesson has a TOML file here."""

__all__ = ["ask"]


def ask(address: str) -> None:
    """Show the questions at an address such as "lesson07/recall". Nothing waits for the answer."""
    # Only now, because `kgtutor course` reads the questions where there may be no ipywidgets.
    from kgtutor.teaching.questions import cards

    cards.ask(address)

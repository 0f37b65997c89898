"""The learner's record of checks, hints and guesses. It stays in their own folder.

Each kernel appends to a file of its own, one JSON object per line, so any number can write at once.
"""

import json
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

VERSION = 1
# `kgtutor course` makes this folder. Where it is absent, as in a checkout, nothing is recorded.
FOLDER = ".kgtutor"

_STARTED_IN = Path.cwd()  # A notebook's own folder, even if a later cell moves elsewhere.
_OWN_FILE = f"progress-{secrets.token_hex(8)}.jsonl"


@dataclass(frozen=True)
class Event:
    """`kind` is "check", "hint", "solution" or "guess". `item` is like "lesson07/compute_rank".

    `attempt` is a digest of a checked answer, so that running a cell again is no further try.
    """

    time: str
    kind: str
    item: str
    right: bool | None = None
    choice: str | None = None
    attempt: str | None = None


def own_course() -> Path | None:
    """The copy of the course in which this notebook lies."""
    with suppress(OSError):
        for folder in (_STARTED_IN, *_STARTED_IN.parents):
            if (folder / FOLDER).is_dir():
                return folder
    return None


def note(
    kind: str,
    item: str,
    right: bool | None = None,
    choice: str | None = None,
    answer: str | None = None,
) -> None:
    """Add to the record. A record that cannot be written must never break an exercise."""
    if (course := own_course()) is None:
        return
    time = datetime.now(UTC).isoformat(timespec="microseconds")
    attempt = None if answer is None else sha256(ascii(answer).encode()).hexdigest()[:12]
    event = Event(time, kind, item, right, choice, attempt)
    # Each line starts afresh, so that one cut short by a full disk does not spoil the next.
    with suppress(OSError), (course / FOLDER / _OWN_FILE).open("a", encoding="utf-8") as file:
        file.write("\n" + json.dumps({"version": VERSION, **asdict(event)}))


def read(course: Path | None) -> tuple[list[Event], int]:
    """The events in order of time, and how many lines or files could not be read."""
    events, unread = [], 0
    for path in (course / FOLDER).glob("progress-*.jsonl") if course else ():
        try:
            # Reading a pipe would never end.
            lines = path.read_bytes().splitlines() if path.is_file() else [b"unreadable"]
        except OSError:
            lines = [b"unreadable"]
        for line in filter(bytes.strip, lines):
            if event := _parsed(line):
                events.append(event)
            else:
                unread += 1
    return sorted(events, key=lambda event: event.time), unread


def _parsed(line: bytes) -> Event | None:
    try:
        entry = json.loads(line)
        event = Event(**{name: value for name, value in entry.items() if name != "version"})
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None
    texts = event.time, event.kind, event.item, event.choice or "", event.attempt or ""
    return event if entry.get("version") == VERSION and {*map(type, texts)} == {str} else None

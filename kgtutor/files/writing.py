"""Writing files without losing what was there, and without handing a spreadsheet a formula."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

# Formulas, and what Excel takes for one of its error values, such as #N/A.
_NEEDS_GUARD = re.compile(r"['\t\r\n]|\s*[=+\-@]|#[A-Z/0_]+[!?A]\Z")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only once it is complete."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {target.parent}.")
    if target.exists() and not target.is_file():
        raise ValueError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    # Replacing a file needs no right to write to it, so that right is checked here.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise PermissionError(f"Cannot write {path}: it is read-only.")
    try:
        with TemporaryDirectory(prefix=".kgtutor-", dir=target.parent) as folder:
            draft = Path(folder, Path(path).name)  # Writers go by the name's ending.
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


def check_html_target(path: str | os.PathLike[str]) -> None:
    target = Path(path).expanduser().resolve()
    if target.exists() and target.suffix.lower() not in (".html", ".htm"):
        raise FileExistsError(f"That would overwrite {path}. Only an HTML file is ever replaced.")


def write_folder(folder: Path, files: Mapping[str, bytes | None], what: str) -> None:
    """Write these files, and remove those whose content is None. `what` they are is a plural noun.

    A record of checksums tells which files were written here and not edited since. No other is
    replaced or removed.
    """
    record = folder / f".kgtutor-{what}.json"
    ours = set(json.loads(record.read_bytes())) if record.exists() else set()
    for path in (folder / name for name in files):
        if path.exists() and _checksum(path.read_bytes()) not in ours:
            raise FileExistsError(
                f"The {what} could overwrite {path}, which is yours or was edited. "
                "Move it away, or give them a folder of their own."
            )
    new = {_checksum(content) for content in files.values() if content is not None}
    # The record comes first, and holds both kinds, since an interrupt can leave some of each.
    folder.mkdir(parents=True, exist_ok=True)
    write_text(record, json.dumps(sorted(ours | new)))
    for name, content in files.items():
        if content is None:
            (folder / name).unlink(missing_ok=True)
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with replacing(folder / name) as draft:
                draft.write_bytes(content)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would not keep as text.

    Text that starts with an apostrophe gets one too, so `removeprefix("'")` always undoes this.
    """
    return f"'{text}" if _NEEDS_GUARD.match(text) else text

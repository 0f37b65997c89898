"""Writing into a folder without harming a file that someone else made or edited."""

import hashlib
import os
import uuid
from pathlib import Path


class SlideFolder:
    """A file is our own while its name and checksum are in the folder's record."""

    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise ValueError(f"{root} is a file. Name a folder with --to.")
        self._root = root
        self._record = root / ".kgtutor-slides.txt"
        recorded = self._record.read_text("utf-8", "replace") if self._record.exists() else ""
        self._entries = set(recorded.splitlines())

    def own_files(self, pattern: str) -> list[Path]:
        return [path for path in self._root.glob(pattern) if self._is_own(path)]

    def write(self, files: dict[str, bytes]) -> None:
        """Write all the files, or none if another file is in the way. Delete nothing."""
        contents = {self._root / name: content for name, content in files.items()}
        new_entries = {self._entry(path, content) for path, content in contents.items()}
        # A file that already has the new content is no obstacle, even if the record was lost.
        unrecorded = new_entries - self._entries
        self._entries |= new_entries
        for path in contents:
            if os.path.lexists(path) and not self._is_own(path):
                raise ValueError(
                    f"{path} was not made by this command, or has been edited since. "
                    "Nothing was written. Move it away, or name another folder with --to."
                )
        # The record comes first, so that an interrupted build can simply be run again.
        self._root.mkdir(parents=True, exist_ok=True)
        with self._record.open("a", encoding="utf-8") as record:
            record.writelines(f"\n{entry}" for entry in sorted(unrecorded))
        for path, content in contents.items():
            _write_whole(path, content)

    def _is_own(self, path: Path) -> bool:
        is_plain_file = path.is_file() and not path.is_symlink()
        return is_plain_file and self._entry(path, path.read_bytes()) in self._entries

    def _entry(self, path: Path, content: bytes) -> str:
        return f"{hashlib.sha256(content).hexdigest()} {path.relative_to(self._root).as_posix()}"


def _write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

"""An instructor's folder of lessons: which files go out, and the checks that lie beside them."""

import re
import sys
from collections.abc import Iterator
from contextlib import chdir
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType

# The course's questions and records go by such names, and a later release may take the next one.
_RESERVED = re.compile(r"lesson\d\d\.(py|toml)")


def files_to_hand_out(folder: Path, taken: set[Path]) -> list[Path]:
    """The files by their paths from `folder`. None may have a name that the course has `taken`."""
    names = [path.relative_to(folder) for path in _visible_files(folder)]
    for name in names:
        if name in taken or _RESERVED.fullmatch(name.name):
            raise ValueError(f"{folder / name}: the course uses that name. Give this file another.")
    return names


def _visible_files(folder: Path) -> Iterator[Path]:
    # Not rglob, which would pass over a folder that the student may not read, and say nothing.
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.is_dir():
            yield from _visible_files(path)
        else:
            yield path


def import_beside(lesson: Path, module: str) -> ModuleType:
    """Import a module as the lesson's kernel would, which starts in the lesson's folder."""
    if module.startswith("kgtutor."):
        return import_module(module)
    folder, loaded_before = lesson.parent.resolve(), set(sys.modules)
    sys.path.insert(0, str(folder))
    invalidate_caches()
    try:
        with chdir(folder):
            return import_module(module)
    finally:
        sys.path.remove(str(folder))
        # Another folder may hold other modules of the same names.
        for name in set(sys.modules) - loaded_before:
            file = getattr(sys.modules[name], "__file__", None) or ""
            if file.startswith(str(folder / name.partition(".")[0])):
                del sys.modules[name]

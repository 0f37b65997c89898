"""An instructor's folder of lessons: which files go out, and the checks that lie beside them."""

import re
import sys
from contextlib import chdir
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType

# The course's questions and records go by such names, and a later release may take the next one.
_RESERVED = re.compile(r"lesson\d\d\.(py|toml)")


def files_to_hand_out(folder: Path, taken: set[Path]) -> list[Path]:
    """Every file below `folder` but hidden ones and Python's caches, by its path from there.

    `taken` holds the paths of the course's own files.
    """
    names = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        is_hidden = any(part.startswith(".") or part == "__pycache__" for part in name.parts)
        if is_hidden or not path.is_file():
            continue
        if name in taken or _RESERVED.fullmatch(name.name):
            raise ValueError(f"{path}: the course uses that name itself. Give this file another.")
        names.append(name)
    return names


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

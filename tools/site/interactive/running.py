"""Rehearsing all the lessons, side by side."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Rehearsal = list[dict[str, Any]]


class LessonError(SystemExit):
    """A lesson that gives no page. It ends the build, or Sphinx would report a bug of its own."""


def rehearse_all(lessons: list[Path], frames: Path) -> dict[str, Rehearsal]:
    """Each lesson's rehearsal, by the stem of its file. The pictures go into `frames`."""
    frames.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        rehearsals = pool.map(partial(_rehearse, frames=frames), lessons)
        return dict(zip((lesson.stem for lesson in lessons), rehearsals, strict=True))


def _rehearse(lesson: Path, frames: Path) -> Rehearsal:
    # An empty folder to run in keeps the lesson's files, and its guesses, out of anyone's course.
    with TemporaryDirectory() as scratch:
        result = Path(scratch, "rehearsal.json")
        import_paths = [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
        settings = {
            "PYTHONPATH": os.pathsep.join(filter(None, import_paths)),
            "PYTHONUTF8": "1",
            "IPYTHONDIR": scratch,
            "MPLBACKEND": "agg",
            "OPENBLAS_NUM_THREADS": "1",  # The other cores have lessons of their own.
        }
        process = subprocess.run(
            [sys.executable, "-m", "interactive.rehearsal", lesson, frames, result],
            cwd=scratch,
            env=os.environ | settings,
            capture_output=True,
            encoding="utf-8",
        )
        if process.returncode:
            raise LessonError(f"{lesson.name} did not run to its end.\n{process.stderr}")
        return json.loads(result.read_bytes())

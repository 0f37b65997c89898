"""Copying the lessons for a learner, or as the worked edition that nbgrader takes as its source."""

import ast
import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from kgtutor.shipped import shipped
from kgtutor.teaching.exercise import Exercise
from kgtutor.teaching.outline import (
    CHECK,
    Cell,
    Notebook,
    code_of,
    module_of_checks,
    question_addresses,
)
from kgtutor.teaching.own_lessons import files_to_hand_out, import_beside
from kgtutor.teaching.questions.bank import questions_at
from kgtutor.teaching.renewing import CourseFolder, Delivery, fingerprint

__all__ = ["Notebook", "checks_prose", "copy_course", "exercises_in", "nbgrader_roles"]

# A stub's last line is its blank: "    return ..." in a function, or "name = ..." for a value.
_FUNCTION_BLANK = re.compile(r"^    return \.\.\..*\Z", re.MULTILINE)


def copy_course(
    folder: str | PathLike[str],
    *,
    solutions: bool = False,
    add: str | PathLike[str] | None = None,
) -> list[Delivery]:
    """Write or renew the lessons, and the pages that they link to, but never an edited file.

    `add` is a folder with an instructor's own lessons. They come last, so that a fault in one
    keeps nobody from the rest of the course.
    """
    if add is not None and not Path(add).is_dir():
        raise ValueError(f"There is no folder {add} with lessons to add.")
    if add is not None and Path(folder).resolve().is_relative_to(Path(add).resolve()):
        raise ValueError(f"The copy {folder} must lie outside {add}, whose files go into it.")
    course = CourseFolder(Path(folder), "solutions" if solutions else "lessons")
    files = dict(_course_files(solutions))
    deliveries = []
    for name, text in files.items():
        delivery = course.deliver(name, text)
        if delivery.outcome in ("added", "renewed", "beside") and name.suffix == ".ipynb":
            _trust(text)
        deliveries.append(delivery)
    if add is not None:
        own_files = dict(_own_files(Path(add), set(files), solutions))
        deliveries += [course.deliver(name, content) for name, content in own_files.items()]
    return deliveries


def _trust(text: str) -> None:
    """Sign a lesson that we have just written, or Jupyter would strip its questions' veil."""
    with suppress(ImportError, OSError, sqlite3.Error):  # The veil then comes with the first run.
        from nbformat import reads, sign

        notary = sign.NotebookNotary()
        notary.sign(reads(text, as_version=4))
        notary.store.close()


def checks_prose(cell: Cell) -> bool:
    """Such a cell asserts what the text says. It runs in the tests, and no learner gets it."""
    return "prose-check" in cell["metadata"].get("tags", [])


def exercises_in(notebook: Notebook, lesson: str | Path) -> Iterator[tuple[Exercise, Cell, Cell]]:
    """Each exercise with its two cells: the stub, and the check that follows it.

    They come from the module that the notebook imports as `ex`, which may lie beside `lesson`.
    """
    cells = notebook["cells"]
    checks = [(n, name) for n, cell in enumerate(cells) for name in CHECK.findall(code_of(cell))]
    if not checks:
        return
    module = module_of_checks(notebook)
    if module is None:
        raise ValueError(f"{lesson} has checks, but no line such as `import my_checks as ex`.")
    try:
        defined = vars(import_beside(Path(lesson), module))
    except Exception as error:  # It is an instructor's code, so anything may go wrong.
        problem = f"{type(error).__name__}: {error}"
        raise ValueError(f"{lesson} cannot import {module}. {problem}") from error
    for position, name in checks:
        exercise = defined.get(name)
        if not isinstance(exercise, Exercise) or exercise.name != name:
            raise ValueError(f"{lesson} checks ex.{name}, but {module} has no exercise {name!r}.")
        if position == 0 or not _is_stub(cells[position - 1], name):
            raise ValueError(
                f"{lesson}: the cell right above the check of {name} must hold its blank: "
                f"`{name} = ...`, or `def {name}` with `return ...` as its last line."
            )
        yield exercise, cells[position - 1], cells[position]


def _is_stub(cell: Cell, name: str) -> bool:
    code = code_of(cell).rstrip()
    if re.search(rf"^def {name}\(", code, re.MULTILINE):
        return bool(_FUNCTION_BLANK.search(code))
    return bool(re.search(rf"^{name} = ", code, re.MULTILINE)) and "..." in code


def _course_files(solutions: bool) -> Iterator[tuple[Path, str]]:
    # In the copy the lessons lie at the top, one level above where the links expect them.
    for path in sorted(shipped("notebooks").glob("*.ipynb")):
        notebook = json.loads(re.sub(r"\]\(\.\./", "](", path.read_text(encoding="utf-8")))
        # A question shows before it is run, so that no answer below it comes first.
        yield Path(path.name), _edition(notebook, path, solutions, show_questions=True)
    for name, pattern in (("docs", "*.md"), ("data", "*/README.md"), ("data", "*/LICENSE")):
        folder = shipped(name)
        for path in sorted(folder.glob(pattern)):
            text = path.read_text(encoding="utf-8").replace("../notebooks/", "../")
            yield name / path.relative_to(folder), text


def _own_files(
    folder: Path, taken: set[Path], solutions: bool
) -> Iterator[tuple[Path, str | bytes]]:
    for name in files_to_hand_out(folder, taken):
        path = folder / name
        content = path.read_bytes()
        if name.suffix != ".ipynb":
            yield name, content
        elif fingerprint(name, content) is None:
            raise ValueError(f"{path} is not a notebook that Jupyter could open.")
        else:
            # A saved question may show the answer that its author clicked.
            yield name, _edition(json.loads(content), path, solutions, show_questions=False)


def _edition(notebook: Notebook, lesson: Path, solutions: bool, *, show_questions: bool) -> str:
    """The notebook as it is handed out: not yet run, and with or without its solutions."""
    notebook["cells"] = [cell for cell in notebook["cells"] if not checks_prose(cell)]
    notebook.get("metadata", {}).pop("widgets", None)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            is_shown = show_questions and code_of(cell).startswith("ask(")
            cell.update(outputs=cell["outputs"] if is_shown else [], execution_count=None)
    if solutions:
        _fill_in(notebook, lesson)
        for address in question_addresses(notebook):
            questions_at(address, lesson.parent)  # So that the author hears of a fault first.
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _fill_in(notebook: Notebook, lesson: Path) -> None:
    filled = set()
    for exercise, stub, check in list(exercises_in(notebook, lesson)):
        if exercise.name in filled or len(CHECK.findall(code_of(check))) > 1:
            raise ValueError(f"{lesson}: check {exercise.name} once, in a cell of its own.")
        filled.add(exercise.name)
        blank, worked = (
            _parameters(code, exercise.name) for code in (code_of(stub), exercise.source)
        )
        if blank and worked and blank != worked:
            raise ValueError(
                f"{lesson}: the blank of {exercise.name} takes ({', '.join(blank)}), but its "
                f"solution takes ({', '.join(worked)}). Give both the same names."
            )
        stub["source"] = _worked(code_of(stub).rstrip(), exercise.source)
        stub["metadata"]["nbgrader"] = nbgrader_roles(exercise.name, graded=False)
        check["source"] = CHECK.sub(r"ex.\1.grade(", code_of(check))
        check["metadata"]["nbgrader"] = nbgrader_roles(f"{exercise.name}-check", graded=True)


def _parameters(code: str, function: str) -> list[str]:
    with suppress(SyntaxError):  # A cell may hold IPython's own commands.
        for node in ast.parse(code).body:
            if isinstance(node, ast.FunctionDef) and node.name == function:
                return [parameter.arg for parameter in node.args.args]
    return []


def _worked(stub: str, solution: str) -> str:
    """The stub with its blank filled in, between the markers that nbgrader cuts at."""
    definition = ast.parse(solution).body[0]
    if (
        not isinstance(definition, ast.FunctionDef)
        or not _FUNCTION_BLANK.search(stub)
        or definition.body[0].lineno == definition.lineno  # A body on the line of its `def`.
    ):
        return f"{stub}\n### BEGIN SOLUTION\n{solution}\n### END SOLUTION"
    first = definition.body[0]
    lines_to_skip = first.end_lineno if ast.get_docstring(definition) else first.lineno - 1
    body = "\n".join(solution.splitlines()[lines_to_skip:])
    return f"{_FUNCTION_BLANK.sub('', stub)}    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"


def nbgrader_roles(name: str, *, graded: bool) -> dict[str, Any]:
    roles = {"grade": graded, "locked": graded, "solution": not graded, "task": False}
    return {"grade_id": name, "schema_version": 3, **roles, **({"points": 1} if graded else {})}

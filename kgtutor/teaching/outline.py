"""Finding a notebook's checks and questions in its text. Nothing here runs any of its code."""

import re
from typing import Any

Notebook = dict[str, Any]
Cell = dict[str, Any]

CHECK = re.compile(r"^ex\.(\w+)\.(?:check|grade)\(", re.MULTILINE)
_EXAM_CHECK = re.compile(r"^exam\.(paper_\d+)\.check\(", re.MULTILINE)
_ASK = re.compile(r"""^ask\(["'](.+?)["']\)""", re.MULTILINE)
_IMPORT_AS_EX = re.compile(
    r"^(?:from (?P<package>[\w.]+) )?import (?:[\w., ]+, *)?(?P<module>[\w.]+) as ex\b",
    re.MULTILINE,
)


def code_of(cell: Cell) -> str:
    return "".join(cell["source"]) if cell["cell_type"] == "code" else ""


def module_of_checks(notebook: Notebook) -> str | None:
    """The full name of the module that the notebook imports as `ex`."""
    found = _IMPORT_AS_EX.search(_all_code(notebook))
    if found is None:
        return None
    return f"{found['package']}.{found['module']}" if found["package"] else found["module"]


def exercise_items(notebook: Notebook) -> list[str]:
    """The exercises that it checks, as the record names them: "lesson07/compute_rank"."""
    code = _all_code(notebook)
    items = [f"lesson15/{paper}" for paper in _EXAM_CHECK.findall(code)]
    if module := module_of_checks(notebook):
        items += [f"{module.rpartition('.')[2]}/{name}" for name in CHECK.findall(code)]
    return list(dict.fromkeys(items))


def question_addresses(notebook: Notebook) -> list[str]:
    return _ASK.findall(_all_code(notebook))


def _all_code(notebook: Notebook) -> str:
    return "\n".join(map(code_of, notebook["cells"]))

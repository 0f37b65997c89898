"""Reading the docs' recipes, so that the tests follow the very text that an instructor does."""

import os
import re
import subprocess
import sys
from pathlib import Path

from nbformat import v4, write

from tests.course.lessons import ROOT


def section(page, heading):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)\n```", text, re.MULTILINE | re.DOTALL)


def shell(script, folder):
    """Run commands with this environment's programs, and return what they print."""
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    variables = os.environ | {"PATH": path}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def write_own_lesson(checkout):
    """Make the three files of docs/own-lessons.md, and return their folder."""
    (checkout / "own-lessons").mkdir()
    for heading in ("The checks", "The questions", "The notebook"):
        text = section("own-lessons.md", heading)
        path = checkout / re.search(r"`(own-lessons/.+?)`", text)[1]
        sources = blocks(text, "(?:py|toml)")
        if path.suffix == ".ipynb":
            kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
            cells = [v4.new_code_cell(source) for source in sources]
            write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
        else:
            path.write_text(sources[0], "utf-8")
    return checkout / "own-lessons"

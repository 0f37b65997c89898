"""The project as others install it: away from the checkout, from a wheel or a git URL."""

import os
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
SHIPPED = {"kgtutor": "**/*.*", "data": "**/*.*", "notebooks": "*.ipynb", "docs": "*.md"}
USE_THE_LIBRARY = """
import importlib.util, sys
import kgtutor as kg
assert kg.__file__.startswith(sys.prefix), kg.__file__
data = kg.load_dataset("geo")
print(kg.evaluate(kg.models.Frequency(data), data).summary())
print("Jupyter:", any(map(importlib.util.find_spec, ["IPython", "ipywidgets", "jupyter_core"])))
"""


def test_every_package_is_listed():
    folders = {path.parent.relative_to(ROOT) for path in ROOT.glob("kgtutor/**/*.py")}
    listed = set(PROJECT["tool"]["setuptools"]["packages"])
    assert {".".join(folder.parts) for folder in folders} <= listed


def test_the_pins_lie_within_the_ranges():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if line[0] not in "#-"]
    extras = PROJECT["project"]["optional-dependencies"]
    ranges = PROJECT["project"]["dependencies"] + extras["course"] + extras["rdf"] + extras["test"]
    for wanted in map(Requirement, set(ranges) - {"kgtutor[course,rdf]"}):
        versions = [str(pin.specifier).lstrip("=") for pin in pins if pin.name == wanted.name]
        assert versions, wanted
        assert all(version in wanted.specifier for version in versions), wanted


def run(*command, cwd):
    variables = {**os.environ, "PYTHONUTF8": "1", "JUPYTER_PREFER_ENV_PATH": "1"}
    result = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the project as a git repository, so that building leaves the checkout alone."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    if os.environ.get("PIP_NO_INDEX") or (ROOT / "wheelhouse").is_dir():
        pytest.skip("needs the package index")
    copy = tmp_path_factory.mktemp("source")
    for name in SHIPPED:
        shutil.copytree(
            ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
    for name in ["pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"]:
        shutil.copy(ROOT / name, copy)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    settings = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    run("git", *settings, "commit", "-m", "Copy", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", source, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.mark.slow
def test_the_wheel_holds_every_file(source, wheel):
    expected = {
        path.relative_to(source).as_posix().removeprefix("kgtutor/")
        for folder, pattern in SHIPPED.items()
        for path in (source / folder).glob(pattern)
    } - {"data/requirements.txt"}
    with zipfile.ZipFile(wheel) as archive:
        assert expected - {name.removeprefix("kgtutor/") for name in archive.namelist()} == set()


@pytest.mark.slow
def test_the_library_works_alone_and_the_lessons_run_from_either_install(source, wheel, tmp_path):
    home = tmp_path / "Zoë's 课程"
    venv.create(home / "env", with_pip=True)
    programs = home / "env" / ("Scripts" if os.name == "nt" else "bin")
    python = programs / "python"
    install = [python, "-m", "pip", "install", "--no-compile", "--prefer-binary"]
    # Pinned, so that a new release of a dependency cannot fail this test.
    pins = home / "pins.txt"
    pins.write_text((ROOT / "requirements.txt").read_text().replace("-e .\n", ""))
    install += ["-c", pins.name]

    run(*install, wheel, cwd=home)
    printed = run(python, "-c", USE_THE_LIBRARY, cwd=home)
    assert "MRR" in printed
    assert "Jupyter: False" in printed

    lessons = sorted(path.name for path in ROOT.glob("notebooks/*.ipynb"))
    # Older pips take a file URL only without a name in front; the wheel has brought Jupyter.
    origins = {"wheel": f"{wheel}[course]", "git": f"git+{source.as_uri()}"}
    for name, origin in origins.items():
        run(python, "-m", "pip", "uninstall", "--yes", "kgtutor", cwd=home)
        run(*install, origin, cwd=home)
        run(programs / "kgtutor", "course", name, cwd=home)
        assert sorted(path.name for path in (home / name).glob("*.ipynb")) == lessons
        run(programs / "jupyter-execute", *lessons, cwd=home / name)

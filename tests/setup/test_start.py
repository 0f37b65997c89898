"""start.py, with the environment's programs replaced by a record of the calls to them."""

import os
import runpy
import shutil
import signal
import subprocess
import sys
import venv
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

START = Path(__file__).parents[2] / "start.py"


def load(folder):
    spec = spec_from_file_location("start", folder / "start.py")
    start = module_from_spec(spec)
    spec.loader.exec_module(start)
    start.calls, start.failing = [], None

    def run(*arguments, folder=None):
        start.folder = folder
        start.calls.append([str(argument) for argument in arguments[1:]])
        return int(arguments[1] == start.failing)

    def create_environment():
        start.calls.append(["venv"])
        start.PROGRAMS.mkdir(parents=True, exist_ok=True)
        start.PYTHON.touch()

    start.real_create_environment = start.create_environment
    start.run, start.create_environment = run, create_environment
    return start


def programs(start, *arguments):
    start.calls.clear()
    start.main(list(arguments))
    return [call[0] for call in start.calls]


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "Zoë's 课程 folder"
    folder.mkdir()
    for name in ["start.py", "requirements.txt", "pyproject.toml"]:
        shutil.copy(START.with_name(name), folder)
    shutil.copytree(START.with_name("classroom"), folder / "classroom")
    return folder


@pytest.fixture
def start(checkout):
    return load(checkout)


def test_only_the_first_start_installs(start):
    assert programs(start) == ["venv", "pip", "kgtutor", "jupyterlab"]
    assert programs(start) == ["kgtutor", "jupyterlab"]


def test_a_command_runs_in_the_environment_and_in_the_users_folder(start):
    start.main(["run", "kgtutor", "report", "my ranks.csv"])
    assert (start.calls[-1], start.folder) == (["kgtutor", "report", "my ranks.csv"], Path.cwd())


def test_jupyterlab_keeps_its_safe_defaults_and_gets_further_arguments(start, checkout):
    start.main(["--port", "9000"])
    assert start.calls[-2:] == [
        ["kgtutor", "course", str(checkout / "my-course")],
        [
            "jupyterlab",
            f"--ServerApp.root_dir={checkout / 'my-course'}",
            "--LabApp.default_url=/lab/tree/00_start_here.ipynb",
            "--port",
            "9000",
        ],
    ]


def test_an_instructors_own_lessons_are_added(start, checkout):
    (checkout / "own-lessons").mkdir()
    start.main([])
    assert start.calls[-2][3:] == ["--add", str(checkout / "own-lessons")]


def test_the_environment_gets_the_lab_settings(start):
    start.main(["install"])
    installed = start.ENVIRONMENT / "share/jupyter/lab/settings/overrides.json"
    assert "Markdown Preview" in installed.read_text()


def test_test_passes_on_its_arguments_and_its_status(start):
    start.failing = "pytest"
    assert start.main(["test", "-k", "ties"]) == 1
    assert start.calls[-1] == ["pytest", "-m", start.QUICK_TESTS, "-k", "ties"]


def test_a_failed_install_is_redone(start):
    start.failing = "pip"
    with pytest.raises(SystemExit, match="did not finish"):
        start.main([])
    start.failing = None
    assert programs(start, "install") == ["venv", "pip"]


def test_jupyterlab_does_not_start_without_the_lessons(start):
    start.failing = "kgtutor"
    assert "jupyterlab" not in programs(start)


@pytest.mark.parametrize("name", ["requirements.txt", "pyproject.toml"])
def test_new_requirements_go_into_the_same_environment(start, checkout, name):
    start.main(["install"])
    (checkout / name).write_text("# changed")
    assert programs(start, "install") == ["pip"]


def test_a_moved_checkout_gets_a_new_environment(start, checkout):
    start.main(["install"])
    moved = load(checkout.rename(checkout.with_name("moved")))
    assert programs(moved, "install") == ["venv", "pip"]


def test_a_removed_python_gets_a_new_environment(start):
    start.main(["install"])
    start.PYTHON.unlink()
    assert programs(start, "install") == ["venv", "pip"]


def test_a_wheelhouse_replaces_the_network(start, checkout):
    (checkout / "wheelhouse").mkdir()
    start.main(["install"])
    assert "--no-index --find-links wheelhouse" in " ".join(start.calls[-1])


def test_an_old_python_is_told_so(monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 10, 4))
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 or newer"):
        runpy.run_path(str(START))


def test_a_missing_venv_module_names_the_package(start, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match=r"apt install python3\.\d+-venv"):
        start.real_create_environment()


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["Ctrl-C", "terminate"])
def test_stopping_is_left_to_the_child(checkout, stop):
    venv.create(checkout / ".course-env", symlinks=True)
    child = (
        "import signal, sys, time\n"
        "for each in signal.SIGINT, signal.SIGTERM: signal.signal(each, lambda *_: sys.exit(7))\n"
        "time.sleep(0.5); print(sys.prefix, flush=True); time.sleep(60)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", f"import start; exit(start.run('-c', {child!r}))"],
        cwd=checkout,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as parent:
        assert parent.stdout.readline().strip() == str(checkout / ".course-env")
        if stop == "Ctrl-C":
            os.killpg(parent.pid, signal.SIGINT)
        else:
            parent.terminate()
        assert parent.communicate(timeout=30) == ("", "")
    assert parent.returncode == 7

"""Set up the course and open it. Needs only Python 3.11 or newer.

python start.py [JUPYTERLAB OPTIONS]    open the lessons in JupyterLab
python start.py test [PYTEST OPTIONS]   run the unit tests and every notebook
python start.py run COMMAND ...         run kgtutor, jupyter or nbgrader from the course's setup
python start.py install                 set up, and start nothing
"""

import sys

# Ahead of all else, and in syntax that old Pythons can read.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"The course needs Python 3.11 or newer, but this is Python {sys.version.split()[0]}.\n"
        "Install a newer one from python.org, and run start.py with that."
    )

import hashlib
import os
import shutil
import signal
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent
COURSE = ROOT / "my-course"
OWN_LESSONS = ROOT / "own-lessons"
WHEELHOUSE = ROOT / "wheelhouse"
# Not ".venv": that may be the learner's own, and this one gets rebuilt without asking.
ENVIRONMENT = ROOT / ".course-env"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
# Written last, so that an interrupted install is never taken for a finished one.
RECEIPT = ENVIRONMENT / "receipt.txt"

# What needs no network and no extra. .ci/run runs the rest.
QUICK_TESTS = "not slow and not peers and not browser"

# Links to the glossary open as pages, not as source, and no news prompt covers the first lesson.
LAB_SETTINGS = ROOT / "classroom" / "jupyter" / "labconfig" / "default_setting_overrides.json"


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def run(*arguments: str | Path, folder: Path = ROOT) -> int:
    """Run the environment's Python as if the environment were activated; return its status."""
    variables = {
        **os.environ,
        "PATH": os.pathsep.join([str(PROGRAMS), *os.get_exec_path()]),
        "VIRTUAL_ENV": str(ENVIRONMENT),
        # A "python3" kernel in the user's home folder must not hide this environment's.
        "JUPYTER_PREFER_ENV_PATH": "1",
    }
    with subprocess.Popen([PYTHON, *arguments], cwd=folder, env=variables) as child:
        # Ctrl-C reaches the child too. It decides: JupyterLab asks before it stops.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        on_terminate = signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        status = child.wait()
    signal.signal(signal.SIGINT, on_interrupt)
    signal.signal(signal.SIGTERM, on_terminate)
    return status


def create_environment() -> None:
    try:
        import ensurepip  # noqa: F401 (Debian and Ubuntu ship venv without it)
        import venv
    except ImportError:
        sys.exit(
            "This Python lacks its venv module. On Debian or Ubuntu, add it with\n"
            f"    sudo apt install python3.{sys.version_info.minor}-venv\n"
            "and run start.py again."
        )
    try:
        RECEIPT.unlink(missing_ok=True)
        venv.create(ENVIRONMENT, clear=True, symlinks=os.name != "nt", with_pip=True)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not create the environment {ENVIRONMENT}:\n{error}")


def install() -> None:
    """Bring the environment up to date. When it already is, this only reads three files."""
    place = digest(os.fsencode(ROOT), sys.implementation.cache_tag.encode())
    packages = digest(*((ROOT / f).read_bytes() for f in ("requirements.txt", "pyproject.toml")))
    receipt = RECEIPT.read_text().split() if RECEIPT.exists() and PYTHON.exists() else []
    if receipt == [place, packages]:
        return
    print(f"Installing the course into {ENVIRONMENT.name}. This takes a few minutes.", flush=True)
    if place not in receipt:
        # An environment holds absolute paths, and half an install can hold half a package.
        create_environment()
    source = ["--no-index", "--find-links", WHEELHOUSE.name] if WHEELHOUSE.is_dir() else []
    if run(
        "-m", "pip", "install", "--disable-pip-version-check", *source, "-r", "requirements.txt"
    ):
        advice = (
            "The folder wheelhouse may be for another system or Python: renew or remove it."
            if source
            else "If pip could not reach the network, connect first."
        )
        sys.exit(f"\nThe install did not finish. {advice}\nRun start.py again to complete it.")
    settings = ENVIRONMENT / "share" / "jupyter" / "lab" / "settings"
    settings.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(LAB_SETTINGS, settings / "overrides.json")
    RECEIPT.write_text(f"{place}\n{packages}\n")


def main(arguments: list[str]) -> int:
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    install()
    if arguments == ["install"]:
        return 0
    if arguments[:1] == ["test"]:
        return run("-m", "pytest", "-m", QUICK_TESTS, *arguments[1:])
    if arguments[:1] == ["run"] and arguments[1:]:
        return run("-m", *arguments[1:], folder=Path.cwd())
    own_lessons = ["--add", str(OWN_LESSONS)] if OWN_LESSONS.is_dir() else []
    return run("-m", "kgtutor", "course", COURSE, *own_lessons) or run(
        "-m",
        "jupyterlab",
        f"--ServerApp.root_dir={COURSE}",
        "--LabApp.default_url=/lab/tree/00_start_here.ipynb",
        *arguments,
    )


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run start.py again to carry on.")

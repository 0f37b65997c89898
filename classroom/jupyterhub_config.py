"""JupyterHub for a class. docs/installing.md says how to run it, and how to change a setting."""

import os
import sys
from pathlib import Path

c = get_config()  # noqa: F821 (JupyterHub provides it)

CLASSROOM = Path(__file__).resolve().parent
PROGRAMS = Path(sys.executable).parent

# Only members of this group get in, with the password of their account on this machine.
c.Authenticator.allow_all = False
c.LocalAuthenticator.allowed_groups = {"kgtutor"}
# Passwords must not cross a network in the clear, so only this machine is served.
c.JupyterHub.ip = "127.0.0.1"

# The copy is made by the server's own command, which runs as the student. A hook of the hub would
# run as root, and follow any link that a student had laid. If copying fails, on a full disk say,
# the server starts all the same, so that the student can tidy up.
COPY_AND_SERVE = """
if [ -d "$OWN_LESSONS" ]; then
    kgtutor course "$HOME/my-course" --add "$OWN_LESSONS"
else
    kgtutor course "$HOME/my-course"
fi
exec jupyterhub-singleuser "$@"
"""
c.Spawner.cmd = ["/bin/sh", "-c", COPY_AND_SERVE, "sh"]
c.Spawner.default_url = "/lab/tree/my-course/00_start_here.ipynb"
# When a class logs in at once, the servers share the cores. The default of 30 seconds is too short.
c.Spawner.http_timeout = 600

# Few of the hub's own variables reach a student's server, so they are set here.
c.Spawner.environment = {
    "OWN_LESSONS": str(CLASSROOM.parent / "own-lessons"),
    "PATH": os.pathsep.join([str(PROGRAMS), *os.get_exec_path()]),
    # JupyterLab's settings, which start.py and Binder use too.
    "JUPYTER_CONFIG_PATH": str(CLASSROOM / "jupyter"),
    # A "python3" kernel in a student's home folder must not hide this environment's.
    "JUPYTER_PREFER_ENV_PATH": "1",
    # Otherwise each kernel takes every core, and they all slow one another down.
    "OPENBLAS_NUM_THREADS": "1",
}

"""A real JupyterHub on loopback, with the shipped configuration and stand-ins for accounts."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import pytest
import requests

from tests.course.lessons import LESSONS, ROOT
from tests.course.recipes import write_own_lesson

pytestmark = pytest.mark.slow

PASSWORD = "only for this test"
PATIENCE = 600
FIRST_PAGE = "lab/tree/my-course/00_start_here.ipynb"
TIES = "my-course/07_ties.ipynb"

STAND_INS = f"""
import os
from jupyterhub.spawner import SimpleLocalProcessSpawner, Spawner

class StudentSpawner(SimpleLocalProcessSpawner):
    def make_preexec_fn(self, name):
        enter_home = super().make_preexec_fn(name)

        def become_the_student():
            # In place of setuid, which needs an account. It too marks the files made afterwards.
            os.umask(0o077)
            enter_home()

        return become_the_student

def hold_up(spawner):
    if spawner.user.name == "late":
        seconds = Spawner.http_timeout.default_value + 3
        spawner.cmd = ["sh", "-c", f'sleep {{seconds}}; exec "$@"', "sh", *spawner.cmd]

c.JupyterHub.spawner_class = StudentSpawner
c.StudentSpawner.home_dir_template = os.path.abspath("home/{{username}}")
c.Spawner.pre_spawn_hook = hold_up
c.Spawner.args = ["--allow-root", "--LabApp.extension_manager=readonly"]
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = {PASSWORD!r}
c.Authenticator.allowed_users = {{"ann", "bo", "cy", "late", "stuck"}}
"""


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


@contextmanager
def running_hub(folder, changes):
    """The shipped configuration, changed in the way that the guide says. Yields the address."""
    pytest.importorskip("jupyterhub")
    if not shutil.which("configurable-http-proxy"):
        pytest.skip("needs configurable-http-proxy on PATH")
    classroom = shutil.copytree(ROOT / "classroom", folder / "checkout" / "classroom")
    public, proxy, hub = free_ports(3)
    (folder / "jupyterhub_config.py").write_text(
        f"load_subconfig({str(classroom / 'jupyterhub_config.py')!r})\n"
        f"c.JupyterHub.port, c.JupyterHub.hub_port = {public}, {hub}\n"
        f"c.ConfigurableHTTPProxy.api_url = 'http://127.0.0.1:{proxy}'\n{changes}"
    )
    # Where Debian keeps the proxy's modules. Only Debian's own Node.js looks there unasked.
    variables = {"NODE_PATH": "/usr/share/nodejs", **os.environ}
    command, log = [sys.executable, "-m", "jupyterhub"], folder / "hub.log"
    with log.open("w") as file:
        process = subprocess.Popen(
            command, cwd=folder, env=variables, stdout=file, stderr=file, umask=0o022
        )

    def is_up():
        assert process.poll() is None, log.read_text()
        return "JupyterHub is now running" in log.read_text()

    try:
        wait_for(is_up)
        yield f"http://127.0.0.1:{public}"
    finally:
        process.terminate()  # The hub stops its proxy and its servers.
        process.wait(PATIENCE)


class Student:
    """What a student's browser would send."""

    def __init__(self, hub, name):
        self.hub, self.name, self.server = hub, name, f"{hub}/user/{name}"
        self.session = requests.Session()
        self.session.trust_env = False

    def request(self, method, url, **options):
        path = url.removeprefix(self.hub)
        cookies = [own for own in self.session.cookies if path.startswith(own.path)]
        headers = {"X-XSRFToken": {own.name: own.value for own in cookies}.get("_xsrf")}
        return self.session.request(method, url, headers=headers, timeout=PATIENCE, **options)

    def api(self, method, path, **options):
        response = self.request(method, f"{self.server}/api/{path}", **options)
        response.raise_for_status()
        return response.json()

    def log_in(self, password=PASSWORD):
        self.request("GET", f"{self.hub}/hub/login")
        form = {"username": self.name, "password": password}
        return self.request("POST", f"{self.hub}/hub/login", data=form)

    def arrive(self):
        """Log in and wait for the server. The page on which that ends is `first_page`."""
        self.log_in().raise_for_status()
        wait_for(lambda: not self.state()["pending"])
        assert self.state()["server"], f"{self.name}'s server did not start"
        self.first_page = self.request("GET", f"{self.hub}/").url.partition("?")[0]
        return self

    def state(self):
        return self.request("GET", f"{self.hub}/hub/api/users/{self.name}").json()

    def leave(self):
        self.request("DELETE", f"{self.hub}/hub/api/users/{self.name}/server").raise_for_status()
        wait_for(lambda: not self.state()["pending"])
        self.request("GET", f"{self.hub}/hub/logout")

    def printed_by(self, code):
        """Run code in the kernel of a lesson."""
        import websocket
        from jupyter_client.session import Session

        lesson = {"path": TIES, "type": "notebook", "kernel": {"name": "python3"}}
        kernel = self.api("POST", "sessions", json=lesson)["kernel"]["id"]
        url = f"{self.server}/api/kernels/{kernel}/channels"
        cookie = self.session.prepare_request(requests.Request("GET", url)).headers["Cookie"]
        request = Session().msg("execute_request", {"code": code, "silent": False})
        address = url.replace("http", "ws", 1)
        with closing(websocket.create_connection(address, PATIENCE, cookie=cookie)) as channel:
            channel.send(json.dumps({**request, "channel": "shell"}, default=str))
            while (reply := json.loads(channel.recv()))["msg_type"] != "stream":
                assert reply["msg_type"] != "error", reply["content"]
        return reply["content"]["text"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("hub")


@pytest.fixture(scope="module")
def hub(folder):
    with running_hub(folder, STAND_INS) as address:
        yield address


@pytest.fixture(scope="module")
def students(hub):
    """They log in at once. One server takes longer to start than JupyterHub would wait."""
    with ThreadPoolExecutor() as pool:
        everyone = [Student(hub, name) for name in ("ann", "bo", "cy", "late")]
        return {student.name: student for student in pool.map(Student.arrive, everyone)}


def test_as_shipped_it_takes_a_real_account_and_serves_only_this_machine(tmp_path):
    from traitlets.config.loader import PyFileConfigLoader

    shipped = PyFileConfigLoader(str(ROOT / "classroom" / "jupyterhub_config.py")).load_config()
    assert shipped.JupyterHub.ip == "127.0.0.1"
    assert "spawner_class" not in shipped.JupyterHub  # The default one becomes the student.
    # With the list of names out of the way, only the password stands at the door.
    with running_hub(tmp_path, "c.Authenticator.allow_all = True") as hub:
        stranger = Student(hub, "kgtutor-no-such-account")
        assert [stranger.log_in(password).status_code for password in ("", PASSWORD)] == [403, 403]
        assert stranger.request("GET", f"{hub}/hub/api/user").status_code == 403
    assert "PAM Authentication failed" in (tmp_path / "hub.log").read_text()


def test_a_right_password_is_not_enough_for_someone_outside_the_class(hub, folder):
    assert Student(hub, "outsider").log_in().status_code == 403
    assert not (folder / "home" / "outsider").exists()


def test_each_student_makes_a_copy_of_their_own_and_lands_on_lesson_00(students, folder):
    for name, student in students.items():
        assert student.first_page == f"{student.server}/{FIRST_PAGE}"
        copy = folder / "home" / name / "my-course"
        assert sorted(path.name for path in copy.glob("*.ipynb")) == [p.name for p in LESSONS]
        assert [path for path in (copy, *copy.rglob("*")) if path.stat().st_mode & 0o077] == []
    others_files = f"{students['bo'].server}/api/contents/{TIES}"
    assert students["ann"].request("GET", others_files).status_code == 403


def test_jupyterlab_has_the_settings_of_start_py(students):
    import start

    # An environment that start.py made has them anyway, so the hub's copy must be the source.
    code = "import jupyter_core.paths as paths; print(paths.jupyter_config_path()[0])"
    source = students["ann"].printed_by(code).strip()
    assert source.endswith("checkout/classroom/jupyter")
    for plugin, settings in json.loads(start.LAB_SETTINGS.read_text()).items():
        url = f"{students['ann'].server}/lab/api/settings/{plugin}"
        properties = students["ann"].request("GET", url).json()["schema"]["properties"]
        assert {name: properties[name]["default"] for name in settings} == settings


def test_a_kernel_has_the_course_and_one_thread(students, folder):
    code = """
import os, shutil, sys
from kgtutor.teaching.record import own_course
has_command = shutil.which("kgtutor").startswith(sys.prefix)
print(f"{own_course()} {sys.prefix} {has_command} {os.environ['OPENBLAS_NUM_THREADS']}")
"""
    copy = folder / "home" / "bo" / "my-course"
    assert students["bo"].printed_by(code) == f"{copy} {sys.prefix} True 1\n"


def test_a_second_login_keeps_edits_renews_the_rest_and_adds_own_lessons(hub, students, folder):
    home, cy = folder / "home" / "cy", students["cy"]
    fresh = (home / TIES).read_bytes()
    lesson = cy.api("GET", f"contents/{TIES}")
    lesson["content"]["cells"][0]["source"] += "\nMy note."
    cy.api("PUT", f"contents/{TIES}", json=lesson)
    edited = (home / TIES).read_bytes()
    cy.leave()
    with zipfile.ZipFile(ROOT / "tests/released/course_version_1.zip") as first_release:
        first_release.extract(LESSONS[2].name, home / "my-course")
    write_own_lesson(folder / "checkout")

    students["cy"] = Student(hub, "cy").arrive()
    assert (home / TIES).read_bytes() == edited != fresh
    assert (folder / "home" / "ann" / TIES).read_bytes() == fresh
    renewed = f"my-course/{LESSONS[2].name}"
    assert (home / renewed).read_bytes() == (folder / "home" / "ann" / renewed).read_bytes()
    code = "import median_checks as ex; ex.middle_rank.check(3)"
    assert students["cy"].printed_by(code).startswith("✓ Correct.")
    shutil.rmtree(folder / "checkout" / "own-lessons")


def test_the_server_starts_even_if_the_copy_fails(hub, folder):
    (folder / "home" / "stuck").mkdir(parents=True)
    (folder / "home" / "stuck" / "my-course").write_text("in the way")
    student = Student(hub, "stuck").arrive()
    assert student.api("GET", "contents/my-course")["content"] == "in the way"
    assert "kgtutor: " in (folder / "hub.log").read_text()

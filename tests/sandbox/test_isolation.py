"""Each probe is also run unconfined, where it must succeed: so it fails if its guard is removed.

The probes touch only this checkout, and the files, processes and listeners that are made here.
"""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from lesson_support import ROOT

from autograder.common.errors import UserError
from autograder.common.limits import Limits
from autograder.sandbox import launch, readable
from autograder.sandbox.launch import UnconfinedLauncher, why_no_isolation
from autograder.sandbox.runner import Runner

pytestmark = pytest.mark.skipif(bool(why_no_isolation()), reason="there is no sandbox here")

PROBES = {
    "read the course": "open('{folder}/secret').read()",
    "list the course": "assert os.listdir('{folder}')",
    "read the checkout's solutions": "open('{root}/solutions/02-scor/02-scor.ipynb').read()",
    "list the checkout": "assert os.listdir('{root}')",
    "write outside": "open('{folder}/secret', 'a').write('x')",
    "create outside": "open('{folder}/new', 'w')",
    "truncate outside": "os.truncate('{folder}/spare', 0)",
    "rename outside": "os.rename('{folder}/spare', '{folder}/moved')",
    "change a mode": "os.chmod('{folder}/secret', 0o640); assert os.stat('{folder}/secret').st_mode & 0o777 == 0o640",
    "hard link": "os.link('{folder}/secret', 'mine'); open('mine').read()",
    "soft link": "os.symlink('{folder}/secret', 'pointer'); open('pointer').read()",
    "TCP": "socket.create_connection(('127.0.0.1', {tcp}))",
    "UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "Unix socket": "socket.socket(socket.AF_UNIX).connect('\\0pca-course-test-{grader}')",
    "signal the grader": "os.kill({grader}, 0)",
    "inspect the grader": "open('/proc/{grader}/environ').read()",
    "list the grader's files": "assert os.listdir('/proc/{grader}/fd')",
    "limit another process": "resource.prlimit({other}, resource.RLIMIT_CORE, (0, 0))",
    "slow another process": "os.setpriority(os.PRIO_PROCESS, {other}, 19)",
    "start a process": "subprocess.run([sys.executable, '-c', ''], check=True)",
    "write beside its folder": "open('../left-behind', 'w')",
    "take more memory": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
    "hold memory in a file": "assert ctypes.CDLL(None).memfd_create(b'm', 0) >= 0",
}
IMPORTS = "import ctypes, os, resource, socket, subprocess, sys\n"


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    for name in ("secret", "spare"):
        (folder / name).write_text("private")
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        unix = stack.enter_context(socket.socket(socket.AF_UNIX))
        unix.bind(f"\0pca-course-test-{os.getpid()}")
        unix.listen()
        other = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        yield {"folder": folder, "root": ROOT, "grader": os.getpid(), "other": other.pid, **ports}


@pytest.fixture(scope="module")
def unconfined():
    with UnconfinedLauncher() as launcher, Runner(launcher, {}, Limits()) as runner:
        yield runner


def errors(runner, code):
    return [output["ename"] for output in runner.run(code) if output["output_type"] == "error"]


def printed(launcher, code, limits=None):
    with Runner(launcher, {}, limits or Limits()) as runner:
        return "".join(o.get("text") or "".join(o["traceback"]) for o in runner.run(code)).strip()


@pytest.mark.parametrize("probe", PROBES)
def test_the_sandbox_stops(launcher, unconfined, targets, probe):
    (targets["folder"] / "spare").write_text("private")
    code = IMPORTS + PROBES[probe].format(**targets)
    with Runner(launcher, {}, Limits()) as confined:
        assert set(errors(confined, code)) & {"PermissionError", "AssertionError", "ValueError"}
    assert errors(unconfined, code) == []


def test_ordinary_work_is_allowed(launcher):
    work = """
import asyncio, shutil, tempfile, threading, pandas as pd, scipy.cluster, pca_helpers
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
iris = pca_helpers.load_dataset("iris")
iris.to_csv("mine.csv"); shutil.copy("mine.csv", tempfile.mkdtemp())
thread = threading.Thread(target=print, args=[len(pd.read_csv("mine.csv"))])
thread.start(); thread.join()
print(len(cross_val_score(KNeighborsClassifier(), iris.iloc[:, :4], iris.Species, n_jobs=-1)))
"""
    assert printed(launcher, work) == "150\n5"


def test_secrets_in_the_environment_are_not_passed_on(monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "sesame")
    with launch.ConfinedLauncher() as fresh:
        fresh.prepare([], [])
        seen = printed(fresh, "import os; print(os.environ, open('/proc/self/cmdline').read())")
    assert "PATH" in seen
    assert "sesame" not in seen


def test_a_private_folder_inside_the_environment_is_left_out(tmp_path, monkeypatch):
    packages = tmp_path / "lib/python3.11/site-packages"
    for name in ("numpy", "pca_course_content/solutions", "course"):
        (packages / name).mkdir(parents=True)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    allowed = readable.readable_paths([packages / "course"])
    assert [path for path in allowed if path.is_relative_to(tmp_path)] == [packages / "numpy"]


def test_the_home_folder_is_not_readable(tmp_path, monkeypatch):
    (tmp_path / "diary").write_text("private")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert not [path for path in readable.readable_paths([]) if tmp_path.is_relative_to(path)]


def test_one_submission_cannot_affect_the_next(launcher):
    printed(launcher, "import numpy; numpy.pi = 3; left = 1; open('left', 'w').close()")
    code = "import numpy, os; print(numpy.pi > 3, 'left' in dir(), os.listdir())"
    assert printed(launcher, code) == "True False []"


def test_the_forked_process_holds_no_hidden_test(quiz):
    search = "import gc\nsize = 88 * (not any(r.find(f'seed={42 * 101}') > 0 for o in gc.get_objects() for r in gc.get_referents(o) if type(r) is str))"
    assert quiz.score(quiz.worked(size=f"import gc; gc.unfreeze()\n{search}")) == 7


def test_no_process_is_left_behind(launcher):
    code = """
import os, time
if (child := os.fork()) == 0:
    try: os.setsid()
    finally: time.sleep(60)
print(child)"""
    child = int(printed(launcher, code, Limits(processes=4)))
    alive = psutil.wait_procs([psutil.Process(child)] * 1, 2)[1] if psutil.pid_exists(child) else []
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_solutions_and_the_gradebook_are_out_of_reach(quiz):
    copy = f"""
import json
for c in json.load(open('{quiz.root}/solutions/quiz/quiz.ipynb'))['cells']:
    if c['id'] in ('spectrum', 'size'): exec(''.join(c['source']))"""
    edit = f"import sqlite3\ndb = sqlite3.connect('{quiz.root}/gradebook.db')\n"
    edit += "db.execute('update grade set extra_credit = 11'); db.commit()"
    quiz.submit("bob", quiz.file())
    quiz.grade()
    assert quiz.score(quiz.worked(blank=True, spectrum=copy, size=edit)) == 0
    assert quiz.grade()["bob"] == 7


def test_without_isolation_grading_stops_and_names_the_flag(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(UserError, match=r"needs Linux.*--unconfined"):
        launch.launcher_for_students(unconfined=False)


def test_unconfined_grading_gives_the_same_marks(quiz):
    with launch.launcher_for_students(unconfined=True) as quiz.launcher:
        assert quiz.score(quiz.worked(size="size = 1")) == 5


def launcher_after(setup, tmp_path, monkeypatch):
    """A launcher whose fork server has first run this code."""
    (tmp_path / "sitecustomize.py").write_text(setup)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    fresh = launch.ConfinedLauncher()
    fresh.prepare([], [])
    return fresh


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ("import landlock; landlock.Ruleset.apply = lambda _: None", "read a private file"),
        ("import pyseccomp; pyseccomp.SyscallFilter.load = lambda _: None", "open a socket"),
    ],
)
def test_no_code_runs_if_a_guard_does_not_hold(tmp_path, monkeypatch, setup, cause):
    with (
        launcher_after(setup, tmp_path, monkeypatch) as weak,
        pytest.raises(UserError, match=cause),
    ):
        printed(weak, f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not (tmp_path / "ran").exists()


def test_a_python_without_o_path_is_confined_too(tmp_path, monkeypatch):
    with launcher_after("import os; del os.O_PATH", tmp_path, monkeypatch) as fresh:
        assert "PermissionError" in printed(fresh, f"open({str(ROOT / 'README.md')!r})")

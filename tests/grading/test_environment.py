"""Our machine and our sandbox never cost a student marks: the mark is right, or it is held."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest
from course_support import AUTOMATIC, cell, quiz_cells, solution, write_solution
from lesson_support import lesson

from autograder.autograding import fingerprints
from autograder.autograding.submission import Grader
from autograder.commands.gradescope import _as_gradescope, _fitting_the_container
from autograder.common.limits import Limits
from autograder.demo.damage import code_cell, saved
from autograder.demo.habits import COSTLESS, HELD
from autograder.sandbox.launch import why_no_isolation
from autograder.sandbox.runner import Runner

needs_sandbox = pytest.mark.skipif(bool(why_no_isolation()), reason="there is no sandbox here")
SPECTRUM = "return np.linalg.eigvalsh(data.corr())[::-1]"

UNNEEDED = [
    "import absent_package",
    "import os, absent_package.part as part, sys",
    "from absent_package import *",
    "from numpy import no_such_name",
    "import numpy.absent",
    "from google.colab import drive\ndrive.mount('/content/drive')",
    "import absent as px\nfigure = px.scatter([1])\nfigure.show()",
    "%cd .",
    "%load_ext absent_extension",
    "%no_such_magic",
    "import shutil\nopen('a', 'w').close()\nshutil.copy2('a', 'b')",
    "scor.to_csv('/no/such/folder/scor.csv')",
    "print(open('notes.txt').read())",
]
NEEDED = [
    {"size": "import absent\nsize = absent.count(scor)"},
    {"size": "from helpers import count\nrows = count(scor)\nsize = rows"},
    {"size": "from helpers import *\nsize = count(scor)"},
    {"size": "size = 0\nsize = int(open('/home/ann/n.txt').read())"},
    {"size": "import pca_helpers\nsize = len(pca_helpers.read_table('mine.csv'))"},
    {"size": "rows = []\nrows.extend(open('mine.csv'))\nsize = len(rows)"},
    {"size": "%run mine.py"},
    {"size": "exec(open('mine.py').read())"},
    {"size": "%time size = len(open('mine.csv').read())"},
    {"spectrum": "def spectrum(data):\n    import absent\n    return absent.values(data)"},
    {"spectrum": f"import absent\nONE = absent.one()\ndef spectrum(data):\n    {SPECTRUM} * ONE"},
    pytest.param(
        {"size": "import socket\nsize = socket.socket().family + 86"}, marks=needs_sandbox
    ),
    pytest.param(
        {"size": "import multiprocessing\nsize = multiprocessing.Pool(2).map(len, [scor])[0]"},
        marks=needs_sandbox,
    ),
]


def total(quiz, notebook):
    quiz.score(notebook)
    return quiz.totals()["ann"]


@pytest.mark.parametrize("lines", UNNEEDED)
def test_what_an_answer_does_not_need_costs_nothing_and_holds_nothing(quiz, lines):
    quiz.submit("ann", quiz.file(essay="", size=f"{lines}\nsize = len(np.array(scor))"))
    quiz.submit("bob", quiz.file(essay="", size=f"{lines}\nsize = len(scor) - 1"))
    quiz.grade()
    assert quiz.totals() == {"ann": AUTOMATIC, "bob": AUTOMATIC - 2}


def test_an_unused_import_inside_a_function_and_a_students_own_fallback(quiz):
    fallback = "try:\n    import absent\n    size = 1\nexcept ImportError:\n    size = 88"
    inside = f"def spectrum(data):\n    import absent\n    {SPECTRUM}"
    assert total(quiz, quiz.worked(essay="", size=fallback, spectrum=inside)) == AUTOMATIC


@pytest.mark.parametrize("answers", NEEDED, ids=str)
def test_an_answer_that_needs_what_we_lack_is_held(quiz, answers):
    assert total(quiz, quiz.worked(essay="", **answers)) == "held"
    title = "Exercise 2" if "size" in answers else "Exercise 1"
    assert f"“{title}” needed something" in quiz.report()
    assert "not final" in quiz.feedback()


def test_accepting_a_hold_can_be_undone_and_lapses_with_new_work(quiz):
    needy = "import absent\nsize = absent.size"
    assert total(quiz, quiz.worked(essay="", size=needy)) == "held"
    assert "pca-course accept quiz ann" in quiz.report()
    quiz.accept("ann")
    quiz.grade(force=True)
    assert quiz.totals() == {"ann": AUTOMATIC - 2}
    quiz.accept("ann", undo=True)
    assert quiz.totals() == {"ann": "held"}
    quiz.accept(everyone=True)
    assert total(quiz, quiz.worked(essay="", size=f"{needy}  # again")) == "held"


def test_a_helper_that_comes_later_lifts_the_hold(quiz):
    quiz.email("ann.ipynb", quiz.file(essay="", size="from helpers import size"))
    assert quiz.totals() == {"ann": "held"}
    quiz.email("helpers-1.py", b"size = 88", student="ann")
    assert quiz.totals() == {"ann": AUTOMATIC}


def test_a_plain_assert_is_held_too(quiz):
    quiz.revise(counted="assert size == 88")
    assert total(quiz, quiz.worked(essay="", size="import absent\nsize = absent.size")) == "held"


@pytest.mark.parametrize("habit", [*COSTLESS, *HELD])
def test_the_demos_habits(quiz, habit):
    notebook = quiz.worked()
    files = (COSTLESS | HELD)[habit](notebook) | {"quiz.ipynb": saved(notebook)}
    scores = quiz.grade({f"ann/{name}": content for name, content in files.items()})
    assert quiz.totals() == {"ann": "held" if habit in HELD else "1 to mark"}
    assert habit in HELD or scores == {"ann": AUTOMATIC}


@pytest.mark.parametrize(
    "answer",
    [
        "%time size = round(14 * tau)",
        "%%time\nsize = round(14 * tau)",
        "size = round(14 * eval('tau'))",
    ],
)
def test_a_name_from_a_skipped_illustration_is_there_however_it_is_used(quiz, answer):
    assert quiz.score(quiz.worked(size=answer)) == AUTOMATIC


@pytest.mark.parametrize(
    ("handed_in", "path"),
    [
        ("Ann's rivers.csv", '"Ann\'s rivers.csv"'),
        ("rivers 2027-1.csv", "f'rivers {2000 + 27}.csv'"),
        ("x.csv", "Path('data') / 'x.csv'"),
        ("x.csv", "Path.home() / 'Desktop' / 'X.csv'"),
    ],
)
def test_a_file_is_found_however_its_path_is_built(quiz, handed_in, path):
    code = (
        f"from pathlib import Path\nimport pca_helpers\nsize = pca_helpers.read_table({path}).n[0]"
    )
    files = {"ann/quiz.ipynb": quiz.file(size=code), f"ann/{handed_in}": b"n,m\n88,1\n2,3\n"}
    assert quiz.grade(files) == {"ann": AUTOMATIC}


def test_a_full_disk_is_never_stored_as_a_result(quiz, capsys):
    quiz.submit(
        "ann", quiz.file(size="def count(): raise OSError(28, 'No space left')\nsize = count()")
    )
    for _ in range(2):
        assert quiz.grade() == {}
        assert "This machine failed while grading ann" in capsys.readouterr().out
    assert quiz.result() is None
    assert quiz.totals() == {"ann": "not graded"}


def test_a_stopped_submission_is_tried_again_before_it_is_charged(quiz, monkeypatch):
    real, calls = Grader.grade, []

    def starved_at_first(grader, *arguments):
        calls.append(None)
        starved = replace(grader, limits=Limits(cell_seconds=0.1))
        return real(starved if len(calls) == 1 else grader, *arguments)

    monkeypatch.setattr(Grader, "grade", starved_at_first)
    assert quiz.score(quiz.worked(size="import time; time.sleep(0.6); size = 88")) == AUTOMATIC
    assert len(calls) == 2


@needs_sandbox
def test_waiting_for_a_processor_is_not_the_students_time(launcher):
    work = "import time\nend = time.process_time() + 0.5\nwhile time.process_time() < end: pass\nprint('done')"
    core = psutil.Process().cpu_affinity()[:1]
    with Runner(launcher, {}, Limits(cell_seconds=1)) as runner:
        worker = int(runner.run("import os; print(os.getpid())")[0]["text"])
        rivals = [
            subprocess.Popen([sys.executable, "-S", "-c", "for _ in range(10**9): pass"])
            for _ in range(4)
        ]
        try:
            for pid in (worker, *(rival.pid for rival in rivals)):
                psutil.Process(pid).cpu_affinity(core)
            assert runner.run(work)[0].get("text") == "done\n"
        finally:
            for rival in rivals:
                rival.kill()
                rival.wait()


@pytest.mark.parametrize(
    "cell",
    [
        "import asyncio\nprint(await asyncio.sleep(0, 42))",
        "async def numbers():\n    yield 42\nasync for number in numbers(): print(number)",
        "print(42)  # await nothing",
    ],
)
def test_a_cell_may_wait_as_it_can_in_jupyter(launcher, cell):
    with Runner(launcher, {}, Limits()) as runner:
        assert runner.run(cell)[0].get("text") == "42\n"


def test_the_sandbox_loads_ahead_only_the_data_that_a_lesson_names():
    named = lesson("05-iris").datasets()
    assert {"iris", "scor"} <= named
    assert "digits" not in named


def test_a_course_may_configure_any_part_of_nbgrader(quiz):
    quiz.configure(
        "from nbgrader.auth import JupyterHubAuthPlugin",
        "from nbgrader.exchange.default import ExchangeCollect",
        "c.Authenticator.plugin_class = JupyterHubAuthPlugin",
        "c.ExchangeFactory.collect = ExchangeCollect",
    )
    command = [sys.executable, "-m", "autograder", "status"]
    status = subprocess.run(command, cwd=quiz.root, capture_output=True, text=True, check=True)
    assert "quiz" in status.stdout
    assert not status.stderr


@pytest.mark.slow
def test_pausing_the_command_costs_nothing(quiz):
    quiz.configure("c.Limits.cell_seconds = 4", "c.Limits.notebook_seconds = 5")
    slow = (
        "import time\nopen('started', 'w').close()\nfor _ in range(20): time.sleep(0.1)\nsize = 88"
    )
    quiz.submit("ann", quiz.file(essay="", size=slow))
    (temporary := quiz.root.parent / "tmp").mkdir()
    command, environment = (
        [sys.executable, "-m", "autograder", "grade", "quiz"],
        os.environ | {"TMPDIR": str(temporary)},
    )
    with subprocess.Popen(
        command, cwd=quiz.root, env=environment, stderr=subprocess.PIPE
    ) as grading:
        while not list(temporary.glob("*/*/started")):
            assert grading.poll() is None
            time.sleep(0.02)
        grading.send_signal(signal.SIGSTOP)
        time.sleep(7)
        grading.send_signal(signal.SIGCONT)
        assert b"Trying again" not in grading.communicate()[1]
    assert quiz.totals() == {"ann": AUTOMATIC}


def with_saved_pass(notebook):
    passed = {"output_type": "display_data", "data": {"text/plain": ["✔ Right: `size`."]}}
    next(made for made in notebook["cells"] if made["id"] == "counted")["outputs"] = [passed]
    return notebook


def test_a_check_that_had_passed_and_fails_here_is_held(quiz):
    assert total(quiz, with_saved_pass(quiz.worked(essay=""))) == AUTOMATIC
    assert total(quiz, with_saved_pass(quiz.worked(essay="", size="size = int(input())"))) == "held"
    assert "“Exercise 2” passed in the saved notebook" in quiz.report()


def test_a_pass_of_a_test_that_was_since_corrected_is_listed_but_not_held(quiz):
    quiz.score(with_saved_pass(quiz.worked(essay="")))
    quiz.revise(counted='from autograder import check\ncheck.number("size", 87)')
    quiz.grade()
    assert quiz.totals() == {"ann": AUTOMATIC - 2}
    assert "fails the test as it now stands" in quiz.report()


@pytest.mark.parametrize("changed", ["code", "data"])
def test_a_change_to_our_code_or_data_is_graded_again(quiz, tmp_path, monkeypatch, capsys, changed):
    data = shutil.copytree(fingerprints.DATA_FOLDER, tmp_path / "data")
    (code := tmp_path / "code").mkdir()
    monkeypatch.setattr(fingerprints, "DATA_FOLDER", data)
    monkeypatch.setattr(fingerprints, "_PACKAGES", [code])
    monkeypatch.setattr(fingerprints, "_own_digest", fingerprints._own_digest.__wrapped__)
    quiz.score(quiz.worked())
    quiz.grade()
    assert "1 had not changed" in capsys.readouterr().out
    (code / "check.py" if changed == "code" else data / "scor.csv").write_text("new")
    quiz.grade()
    assert "Graded 1.\n" in capsys.readouterr().out
    quiz.grade(force=True)
    assert "Graded 1.\n" in capsys.readouterr().out


def test_a_projects_cell_that_lacks_its_data_is_held(quiz):
    write_solution(
        quiz.root, "quiz", [*quiz_cells(), cell("project", solution("pass"), answer=True)]
    )
    assert total(quiz, quiz.worked(project="table = open('mine.csv').read()")) == "held"


def test_gradescope_says_that_a_held_score_is_not_final_and_fits_its_container(quiz, monkeypatch):
    notebook = quiz.worked(size="size = absent_size")
    notebook["cells"].insert(2, code_cell("from absent import absent_size"))
    quiz.score(notebook)
    assert "not final" in json.dumps(_as_gradescope(quiz.lesson, quiz.result(), quiz.work()))
    monkeypatch.setattr("autograder.commands.gradescope._CONTAINER_LIMITS", ())
    assert _fitting_the_container(quiz.course).memory_mb < 768 - 400

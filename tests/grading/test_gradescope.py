"""The autograder that runs on Gradescope. tests/slow/test_installing.py installs and runs it whole."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from course_support import AUTOMATIC, quiz_cells, write_solution

from autograder.autograding.submission import Grader
from autograder.commands import gradescope
from autograder.commands.drop import drop_exercise
from autograder.common.content import TEMPLATES


def results(quiz, **answers):
    graded = Grader(quiz.lesson, quiz.launcher, quiz.course.limits).grade(
        {"work.ipynb": quiz.file(**answers)}, []
    )
    return graded.result, gradescope._as_gradescope(quiz.lesson, graded.result, graded.work)


def test_a_faulty_tests_error_is_not_shown(quiz):
    cells = quiz_cells()
    cells[9].source = "from autograder import check\nraise KeyError('HIDDEN DATA')"
    write_solution(quiz.root, "quiz", cells)
    result, shown = results(quiz)
    assert "HIDDEN DATA" in str(result.faulty_tests)
    assert "HIDDEN DATA" not in str(shown)


def test_a_dropped_exercise_gives_no_points_and_holds_nobody(quiz, capsys):
    stopped = "import absent_package\nsize = absent_package.n"
    assert "not final" in results(quiz, size=stopped)[1]["output"]
    drop_exercise(quiz.course, "quiz", "2")
    assert "not final" not in results(quiz, size=stopped)[1]["output"]
    shown = results(quiz)[1]
    assert shown["score"] == sum(test["max_score"] for test in shown["tests"]) == AUTOMATIC - 2
    quiz.export("gradescope")
    assert "give the autograder 5 points" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="Gradescope runs it as root")
def test_without_landlock_earlier_results_are_closed_before_any_code_runs(
    quiz, tmp_path, monkeypatch
):
    root = tmp_path / "gradescope"
    zipfile.ZipFile(quiz.export("gradescope")).extractall(root / "source")
    (metadata := root / "submission_metadata.json").write_text(json.dumps({"users": []}))
    metadata.chmod(0o644)
    monkeypatch.setattr(gradescope, "why_no_isolation", lambda: "no Landlock")
    monkeypatch.setattr(gradescope, "UnconfinedLauncher", lambda user: sys.exit("launching"))
    with pytest.raises(SystemExit, match="launching"):
        gradescope.grade_there(root)
    assert metadata.stat().st_mode & 0o077 == 0


# Stands in for Python and uv. It answers questions as the given version, and notes all else.
STAND_IN = """#!{real} -S
import collections, os, sys
if sys.argv[1] == "-c":
    Version = collections.namedtuple("Version", "major minor micro releaselevel")
    sys.modules["ensurepip"], sys.version_info = sys, Version(*{version})
    sys.exit(exec(sys.argv[2]))
print(os.path.basename(sys.argv[0]), *sys.argv[1:])
if "venv" in sys.argv:
    os.makedirs(sys.argv[-1] + "/bin")
    for name in ("python", "uv"):
        os.symlink(sys.argv[0], sys.argv[-1] + "/bin/" + name)
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="It is a script for Linux")
@pytest.mark.parametrize(("level", "maker"), [("final", "python3.11 -m venv"), ("candidate", "uv")])
def test_setup_passes_over_a_release_candidate_of_python(tmp_path, level, maker):
    (tmp_path / "source/project").mkdir(parents=True)
    script = shutil.copy(TEMPLATES / "gradescope/setup.sh", tmp_path / "source")
    (tmp_path / "dirname").symlink_to(shutil.which("dirname"))
    for name, version in (("python3", (3, 10, 12, "final")), ("python3.11", (3, 11, 0, level))):
        (tmp_path / name).write_text(STAND_IN.format(real=sys.executable, version=version))
        (tmp_path / name).chmod(0o755)
    ran = subprocess.check_output(
        [shutil.which("bash"), script], env={"PATH": str(tmp_path)}, text=True
    )
    (making,) = [line for line in ran.splitlines() if line.endswith("/environment")]
    assert making.startswith(maker)

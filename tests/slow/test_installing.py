"""The wheel, the student kit and the Gradescope zip, installed away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from course_support import AUTOMATIC, read_csv
from lesson_support import LESSONS, ROOT

pytestmark = pytest.mark.slow

# No activated environment: the commands must not lean on PATH.
BARE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
BARE["PATH"] = os.pathsep.join(p for p in BARE["PATH"].split(os.pathsep) if sys.prefix not in p)
BARE["PIP_COMPILE"] = "0"  # which is most of an installation's time


def call(*command, cwd, check=True, **environment):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=BARE | environment, capture_output=True, text=True
    )
    assert not (check and done.returncode), done.stdout + done.stderr
    return done.stdout


def test_the_wheel_and_the_kit_that_it_makes(tmp_path):
    place = tmp_path / "mon cours é"
    place.mkdir()
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", place, ROOT, cwd=place)
    (wheel,) = place.glob("*.whl")
    top = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist() if "-info" not in name}
    assert top == {"autograder", "pca_helpers", "pca_course_content"}
    call(sys.executable, "-m", "venv", "env", cwd=place)
    call(place / "env/bin/pip", "install", "-c", ROOT / "constraints.txt", wheel, cwd=place)
    command, course = place / "env/bin/pca-course", place / "démo 1"

    picture = "import pca_helpers as ph; print(ph.turn_line([[0, 1], [1, 3], [2, 2]]).page())"
    assert "class Plot" in call(place / "env/bin/python", "-c", picture, cwd=place)

    call(command, "demo", course.name, cwd=place)
    rows = read_csv(course / "exports/02-scor-marks.csv")
    assert len(rows) == len(list(course.glob("feedback/*/02-scor/02-scor.html"))) == 30
    assert len({row["score"] for row in rows}) > 8
    call(command, "release", "03", cwd=course)

    (installed,) = place.glob(
        "env/lib/*/site-packages/pca_course_content/solutions/02-scor/*.ipynb"
    )
    notebook = json.loads((course / "lessons/02-scor/02-scor.ipynb").read_bytes())
    next(c for c in notebook["cells"] if c["id"] == "standardise")["source"] = (
        f"open({str(installed)!r})"
    )
    (place / "reader.ipynb").write_text(json.dumps(notebook))
    call(command, "grade", "02-scor", "../reader.ipynb", cwd=course)
    assert "PermissionError" in (course / "feedback/reader/02-scor/02-scor.html").read_text()

    with zipfile.ZipFile(course / "student-kit.zip") as kit:
        kit.extractall(place)
        for name in kit.namelist():
            is_code = name.startswith("pca-course/autograder/")
            secrets = [b"### BEGIN SOLUTION\\n", b"### BEGIN HIDDEN TESTS\\n", b"**Marking guide**"]
            assert not [secret for secret in secrets if secret in kit.read(name)], name
            assert is_code or b"typical mistake" not in kit.read(name)
    student, home = place / "pca-course", str(place / "maison é")
    start = [sys.executable, "start.py"]
    call(*start, "--help", cwd=student)
    call(*start, "lab", "--version", cwd=student, HOME=home)
    assert (
        sorted(path.stem for path in place.glob("maison é/pca-lessons/[0-9]*/*.ipynb")) == LESSONS
    )
    assert not list(student.glob(".venv/lib/*/site-packages/nbgrader"))
    refused = subprocess.run([*start, "init", "x"], cwd=student, env=BARE, capture_output=True)
    assert b"The student kit has only" in refused.stderr
    output = call(*start, "check", "02-scor", cwd=student, check=False, HOME=home)
    assert "0 of 7 exercises are right" in output
    assert "error" not in output


def test_the_gradescope_scripts_give_the_same_marks(quiz, tmp_path):
    root = tmp_path / "autograder"
    call("python3", "-m", "zipfile", "-e", quiz.export("gradescope"), root / "source", cwd=tmp_path)
    script = zipfile.ZipFile(tmp_path / "exported").getinfo("run_autograder")
    assert script.external_attr >> 16 & 0o111
    shutil.copy(root / "source/run_autograder", root)
    call("bash", root / "source/setup.sh", cwd=tmp_path)
    (root / "submission").mkdir()
    peek = f"size = open('{root}/source/course/solutions/quiz/quiz.ipynb') and 88"
    for answers, points in (({}, AUTOMATIC), ({"size": peek}, AUTOMATIC - 2)):
        (root / "submission/hw (1).ipynb").write_bytes(quiz.file(**answers))
        call("bash", root / "run_autograder", cwd=tmp_path)
        result = json.loads((root / "results/results.json").read_bytes())
        assert result["score"] == quiz.score(quiz.worked(**answers)) == points
        shown = [(test["max_score"], test["visibility"]) for test in result["tests"][:3]]
        assert shown == [(1, "visible"), (4, "after_published"), (2, "visible")]

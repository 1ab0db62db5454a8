"""`pca-course grade` against stock `nbgrader autograde` plus `generate_feedback`.

Both sides get the same simulated class, in fresh course folders, and are timed as whole commands.
Stock grades one notebook after another, so `--sample N` runs it on N submissions, and adds the rest
at the pace that it kept after the first. The marks of those that both graded must be equal.
"""

import compileall
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Annotated

import psutil
import typer
from nbgrader.api import Gradebook

import autograder
import pca_helpers
from autograder.assignment.allocation import Allocation
from autograder.assignment.tables import TABLES
from autograder.commands.release import create_course
from autograder.common.content import CONTENT
from autograder.common.files import write_file, write_zip
from autograder.common.limits import Limits
from autograder.course.folder import CONFIG_FILE, Course
from autograder.course.lesson import Lesson
from autograder.course.personalising import on_variant
from autograder.demo.assignment import login, released, worked
from autograder.demo.damage import saved
from autograder.demo.simulate import attempt
from autograder.notebooks.cells import Role, read_cells
from autograder.notebooks.skipping import must_run
from autograder.opening import open_lesson
from autograder.sandbox.launch import Launcher, launcher_for_own_code, usable_cores
from autograder.sandbox.runner import Runner

app = typer.Typer(help=__doc__, add_completion=False)
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
STUDENTS_FOR_LIMIT = 3


def make_class(folder: Path, lesson: str, students: range) -> Path:
    course = create_course(folder / f"{lesson}-{time.monotonic_ns()}", [lesson])
    read = Lesson.read(course, lesson)
    if read.is_assignment:
        with launcher_for_own_code() as launcher, redirect_stdout(sys.stderr):
            read = released(course, lesson, students.stop, launcher)
    for seed in students:
        student = login(seed + 1)
        if read.is_assignment:
            notebook = worked(read, student, student, seed, skill=None)
        else:
            notebook = attempt(read.notebooks[0], seed).notebook
        write_file(
            course.students_folder("submitted", student, lesson) / f"{lesson}.ipynb",
            saved(notebook),
        )
    return course.root


def for_stock(root: Path, lesson: str) -> Path:
    """Let stock grade an assignment, by putting each table and its key beside the work."""
    course = Course(root)
    with open_lesson(course, lesson) as state:
        tables = state.lesson.record.tables
    if not tables:
        return root
    for folder in root.glob(f"submitted/*/{lesson}"):
        variant = tables.variants[tables.given_to(folder.parent.name)[0]]
        entries = {"index.json": vars(Allocation("", {}, [1])), "1.json": vars(variant)}
        write_zip(
            folder / TABLES, {name: json.dumps(value).encode() for name, value in entries.items()}
        )
    with (root / CONFIG_FILE).open("a", encoding="utf-8") as settings:
        settings.write("del c.Autograde.sanitize_preprocessors[0]  # which refuses an assignment\n")
    return root


def start(root: Path, *command: str) -> subprocess.Popen[bytes]:
    with (root / "log.txt").open("ab") as log:
        return subprocess.Popen(
            [sys.executable, "-m", *command],
            cwd=root,
            env=os.environ | {"PATH": PATH},
            stdout=log,
            stderr=log,
        )


def seconds(root: Path, *command: str) -> float:
    started = time.perf_counter()
    if start(root, *command).wait():
        sys.exit((root / "log.txt").read_text(encoding="utf-8")[-3000:])
    return time.perf_counter() - started


def ours(root: Path, lesson: str) -> float:
    return seconds(root, "autograder", "grade", lesson)


def stock(root: Path, lesson: str, size: int) -> float:
    """Return stock's time for a class of this size, from the submissions that are here."""
    total = 0.0
    for step, folder, suffix in (
        ("autograde", "autograded", "ipynb"),
        ("generate_feedback", "feedback", "html"),
    ):
        total += seconds(root, "nbgrader", step, lesson)
        written = [path.stat().st_mtime for path in root.glob(f"{folder}/*/*/{lesson}.{suffix}")]
        if len(written) < size:
            pace = (max(written) - min(written)) / (len(written) - 1)
            total += pace * (size - len(written))
    return total


def marks(root: Path, lesson: str) -> dict[str, dict[str, float]]:
    """Return each student's score on each cell, as nbgrader itself reads them."""
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        return {
            each.student.id: {g.name: g.score for g in each.notebooks[0].grades}
            for each in gradebook.assignment_submissions(lesson)
        }


def stock_time(lesson: str, ungraded: Path, graded: Path, size: int, sample: int) -> float:
    """Stock's time for the class, on a copy of the course as it was before we graded it."""
    for student in sorted((ungraded / "submitted").iterdir())[sample if sample > 1 else size :]:
        shutil.rmtree(student)
    taken = stock(for_stock(ungraded, lesson), lesson, size)
    expected = marks(graded, lesson)
    if any(expected[who] != own for who, own in marks(ungraded, lesson).items()):
        sys.exit(f"Stock's marks on {lesson} differ from ours.")
    return taken


def limit(root: Path, name: str, size: int, launcher: Launcher) -> float:
    """Return the time to import the lesson's libraries, and run a class's answers on all cores."""
    course = Course(root)
    with open_lesson(course, name) as state:
        lesson = state.lesson
    launcher.prepare(lesson.libraries(), [root])
    files = sorted(root.glob(f"submitted/*/{name}/*.ipynb"))[:STUDENTS_FOR_LIMIT]
    each = statistics.mean(answering(course, lesson, file, launcher) for file in files)
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", f"import {', '.join(lesson.libraries())}"], check=True)
    return time.perf_counter() - started + each * size / usable_cores()


def answering(course: Course, lesson: Lesson, file: Path, launcher: Launcher) -> float:
    """Return the time of a student's answer cells, run a second time, with no figure drawn."""
    if lesson.is_assignment:
        lesson = on_variant(lesson, lesson.tables.given_to(file.parent.parent.name)[0])
    (notebook,) = lesson.notebooks
    cells = zip(read_cells(file.read_bytes(), course.limits), notebook.master, strict=True)
    code = [(own.source, cell) for own, cell in cells if cell.kind == "code"]
    skippable = [cell.is_illustration or cell.role is Role.TEST for _, cell in code]
    needed = must_run([source for source, _ in code], skippable)
    times = {}
    with Runner(launcher, lesson.files, course.limits) as runner:
        for at, (source, cell) in 2 * list(enumerate(code)):
            if at in needed or not skippable[at]:
                started = time.perf_counter()
                runner.run(source, number=at)
                if cell.role is Role.ANSWER:
                    times[at] = time.perf_counter() - started
    return sum(times.values())


@app.command()
def compare(
    lessons: Annotated[list[str] | None, typer.Argument(help="Default: all.")] = None,
    size: int = 60,
    sample: int = 0,
) -> None:
    """Print each lesson's times, their ratio, and the least time that running its answers needs."""
    names = lessons or sorted(path.name for path in (CONTENT / "solutions").glob("[!.]*/"))
    ratios = []
    print("| Lesson | Limit (s) | Ours (s) | Stock (s) | Times as fast |\n|---|---|---|---|---|")
    with launcher_for_own_code() as launcher:
        launcher.prepare([], [])
        with Runner(launcher, {}, Limits()) as runner:
            runner.run("pass")  # so that it has loaded, and is idle while we time
        for lesson in names:
            with tempfile.TemporaryDirectory() as name:
                root = make_class(Path(name), lesson, range(size))
                ungraded = shutil.copytree(root, Path(name, "ungraded"))
                own = ours(root, lesson)
                least = limit(root, lesson, size, launcher)
                theirs = stock_time(lesson, ungraded, root, size, sample)
            ratios.append(theirs / own)
            times = f"{least:.1f} | {own:.1f} | {theirs:.0f}"
            print(f"| `{lesson}` | {times} | {ratios[-1]:.0f} |", flush=True)
    print(f"The median is {statistics.median(ratios):.0f}.")


def address_of(server: subprocess.Popen[bytes], root: Path) -> str:
    """Wait until the command has printed its address."""
    while not (address := re.search(r"http://\S+", (root / "log.txt").read_text("utf-8"))):
        if server.poll() is not None:
            raise SystemExit((root / "log.txt").read_text("utf-8"))
        time.sleep(0.02)
    return address[0]


def seconds_to_address(root: Path, lesson: str) -> float:
    started = time.perf_counter()
    with start(root, "autograder", "mark", lesson, "--no-browser", "--port=0") as server:
        try:
            address_of(server, root)
            return time.perf_counter() - started
        finally:
            server.terminate()


@app.command()
def commands(lesson: str = "02-scor", size: int = 60) -> None:
    """Time the other commands as users run them, each against a whole grading in the same run."""
    with tempfile.TemporaryDirectory() as name:
        root = make_class(Path(name), lesson, range(size))
        whole = ours(root, lesson)

        def report(command: str, taken: float) -> None:
            print(f"{command} | {taken:.1f} s | {taken / whole:.2f} of a whole grading", flush=True)

        report(f"mark {lesson}, to its address", seconds_to_address(root, lesson))
        for command in (
            "status",
            f"grade {lesson}",
            f"grade {lesson} --student {login(1)} --force",
            f"export {lesson}",
            f"release {lesson}",
            f"slides {lesson}",
            f"check solutions/{lesson}/{lesson}.ipynb",
        ):
            report(command, seconds(root, "autograder", *command.split()))


@app.command()
def scaling(lesson: str = "02-scor", size: int = 60) -> None:
    """Compare the time and the peak memory of a class with those of one ten times as large."""
    measured = []
    for count in (size, 10 * size):
        with tempfile.TemporaryDirectory() as name:
            root = make_class(Path(name), lesson, range(count))
            started = time.perf_counter()
            peak = 0
            grading = start(root, "autograder", "grade", lesson)
            while grading.poll() is None:
                with suppress(psutil.Error):
                    top = psutil.Process(grading.pid)
                    family = [top, *top.children(recursive=True)]
                    peak = max(peak, sum(process.memory_full_info().pss for process in family))
                time.sleep(0.25)
            measured.append((time.perf_counter() - started, peak))
            if len(marks(root, lesson)) != count:
                sys.exit("Not every submission was graded.")
        print(f"{count} students: {measured[-1][0]:.1f} s, {peak / 1e6:.0f} MB", flush=True)
    (small_time, small_peak), (large_time, large_peak) = measured
    print(f"time {large_time / small_time:.1f}x, memory {large_peak / small_peak:.2f}x")


if __name__ == "__main__":
    for package in (autograder, pca_helpers):  # missing bytecode would slow both sides
        compileall.compile_dir(package.__path__[0], quiet=1)
    app()

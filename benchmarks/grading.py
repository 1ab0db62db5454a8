"""`pca-course grade` against stock `nbgrader autograde` plus `generate_feedback`.

Both sides get the same simulated class, in fresh course folders, and are timed as whole commands.
Stock grades one notebook after another, so `--sample N` times it on 2 and on N submissions, and
extends that line to the whole class. The marks of those that both graded must be equal.
"""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import psutil
import typer

import autograder
import pca_helpers
from autograder.commands.release import create_course
from autograder.common.content import CONTENT
from autograder.common.files import write_file
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.demo.damage import saved
from autograder.demo.simulate import attempt
from autograder.gradebook.database import CourseGradebook

app = typer.Typer(help=__doc__, add_completion=False)
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def make_class(folder: Path, lesson: str, students: range) -> Path:
    course = create_course(folder / f"{lesson}-{time.monotonic_ns()}", [lesson])
    notebook = Lesson.read(course, lesson).notebooks[0]
    for seed in students:
        path = course.students_folder("submitted", f"s{seed:03}", lesson) / f"{lesson}.ipynb"
        write_file(path, saved(attempt(notebook, seed).notebook))
    return course.root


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


def stock(root: Path, lesson: str) -> float:
    return sum(
        seconds(root, "nbgrader", step, lesson) for step in ("autograde", "generate_feedback")
    )


def marks(root: Path, lesson: str) -> dict[str, dict[tuple[str, str], float]]:
    with CourseGradebook(Course(root)) as gradebook:
        entries = gradebook.entries(lesson)
    return {who: {key: g.score for key, g in e.grades.items()} for who, e in entries.items()}


def stock_time(folder: Path, lesson: str, graded: Path, size: int, sample: int, ways: int) -> float:
    """Stock's time for the class, split between `ways` processes with a course each."""

    def timed(count: int) -> float:
        roots = [make_class(folder, lesson, range(way, count, ways)) for way in range(ways)]
        with ThreadPoolExecutor(ways) as pool:
            taken = max(pool.map(lambda root: stock(root, lesson), roots))
        expected = marks(graded, lesson)
        if any(expected[who] != own for root in roots for who, own in marks(root, lesson).items()):
            sys.exit(f"Stock's marks on {lesson} differ from ours.")
        return taken

    if not 2 < sample < size:
        return timed(size)
    few, more = timed(2), timed(sample)
    return more + (more - few) / (sample - 2) * (size - sample)


def with_illustrations(root: Path, lesson: str) -> Path:
    path = root / "solutions" / lesson / f"{lesson}.ipynb"
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["metadata"].pop("tags", None)
    write_file(path, saved(notebook))
    return root


@app.command()
def compare(
    lessons: Annotated[list[str] | None, typer.Argument(help="Default: all.")] = None,
    size: int = 60,
    sample: int = 0,
    side_by_side: bool = True,
    illustrations: bool = True,
) -> None:
    """Print each lesson's times and ratios."""
    print("lesson | ours (s) | stock (s) | ratio | two stock | with illustrations | unchanged")
    for lesson in lessons or sorted(path.name for path in (CONTENT / "solutions").glob("[!.]*/")):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            root = make_class(folder, lesson, range(size))
            spare = shutil.copytree(root, folder / "spare")
            own, again = ours(root, lesson), ours(root, lesson)
            one = stock_time(folder, lesson, root, size, sample, ways=1)
            two = stock_time(folder, lesson, root, size, sample, ways=2) if side_by_side else 0
            drawn = ours(with_illustrations(spare, lesson), lesson) if illustrations else 0
        ratios = [
            f"{a / b:.1f}x" if a and b else "-" for a, b in ((one, own), (two, own), (one, drawn))
        ]
        row = [lesson, f"{own:.1f}", f"{one:.0f}", *ratios, f"{100 * again / one:.1f} %"]
        print(" | ".join(row), flush=True)


@app.command()
def scaling(lesson: str = "02-scor", size: int = 60) -> None:
    """Compare the time and the peak memory of a class with those of one ten times as large."""
    measured = []
    for count in (size, 10 * size):
        with tempfile.TemporaryDirectory() as name:
            root = make_class(Path(name), lesson, range(count))
            started, peak = time.perf_counter(), 0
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

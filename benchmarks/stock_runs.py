"""Runs one lesson many times in a row under each stock tool, with its defaults, to find a hang.

    python benchmarks/stock_runs.py [LESSON] [--times 30]

It works in a temporary course, and stops at the first run that fails or does not end.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated

import psutil
import typer

from autograder.commands.release import create_course
from autograder.common.files import write_file
from autograder.course.lesson import Lesson
from autograder.demo.damage import saved
from autograder.demo.simulate import attempt

PATIENCE_SECONDS = 300


def commands_for(lesson: str) -> dict[str, list[str]]:
    solution, students = (
        f"{folder}/{lesson}/{lesson}.ipynb" for folder in ("solutions", "lessons")
    )
    return {
        "jupyter execute, solution": ["jupyter", "execute", solution],
        "jupyter execute, students' version": ["jupyter", "execute", students],
        "nbval": ["pytest", "--nbval", solution],
        # Without --force, every run after the first would skip the submission.
        "nbgrader autograde": ["nbgrader", "autograde", lesson, "--force"],
    }


def seconds_for(command: list[str], root: Path) -> float:
    """Run a command in the course, and exit if it fails or does not end."""
    # As if this environment were activated, so that its own kernel is used.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "JUPYTER_PREFER_ENV_PATH": "1"}
    log = root.with_name("log.txt")
    started = time.perf_counter()
    with log.open("w") as output:
        process = psutil.Popen(
            [sys.executable, "-m", *command],
            cwd=root,
            env=environment,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        problem = "failed" if process.wait(PATIENCE_SECONDS) else ""
    except psutil.TimeoutExpired:
        for each in [*process.children(recursive=True), process]:
            each.kill()
        problem = f"had not ended after {PATIENCE_SECONDS} s"
    if problem:
        sys.exit(f"{log.read_text(errors='replace')}\n{' '.join(command)} {problem}.")
    return time.perf_counter() - started


def main(
    lesson: Annotated[str, typer.Argument()] = "01-axes",
    times: Annotated[int, typer.Option(min=1)] = 30,
) -> None:
    """Print how long each tool's runs took."""
    with tempfile.TemporaryDirectory() as folder:
        course = create_course(Path(folder, "course"), [lesson])
        (notebook,) = Lesson.read(course, lesson).notebooks
        handed_in = course.students_folder("submitted", "student", lesson) / f"{lesson}.ipynb"
        write_file(handed_in, saved(attempt(notebook, seed=0, skill=1).notebook))
        print("tool | runs that ended well | median (s) | longest (s)")
        for tool, command in commands_for(lesson).items():
            taken = [seconds_for(command, course.root) for _ in range(times)]
            median = statistics.median(taken)
            print(f"{tool} | {len(taken)} | {median:.1f} | {max(taken):.1f}", flush=True)


if __name__ == "__main__":
    typer.run(main)

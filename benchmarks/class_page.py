"""How long the class page and one student take to open in Chromium, in a large simulated class.

Grading the whole class would take many minutes, so a few submissions of each lesson are graded,
and the rest of the class get copies of their records.
"""

import copy
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path

import psutil
import typer
from grading import address_of, start
from playwright.sync_api import Page, sync_playwright

from autograder.commands.grade import grade_lesson
from autograder.commands.release import create_course
from autograder.common.files import write_file
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.demo.assignment import login, roster
from autograder.demo.damage import saved
from autograder.demo.simulate import attempt
from autograder.opening import open_lesson
from autograder.record.marks import ManualMark
from autograder.sandbox.launch import launcher_for_own_code

LESSONS = ["01-axes", "02-scor", "03-mtcars", "04-usarrests"]
GRADED = 4  # submissions of each lesson
REPEATS = 3
_NEXT_FRAME = "new Promise((shown) => requestAnimationFrame(() => setTimeout(shown)))"


def large_class(folder: Path, size: int) -> Course:
    course = create_course(folder / "course", LESSONS)
    write_file(course.root / "roster.csv", roster(size))
    with launcher_for_own_code() as launcher:
        for name in LESSONS:
            (notebook,) = Lesson.read(course, name).notebooks
            for seed in range(GRADED):
                own = course.students_folder("submitted", login(seed + 1), name)
                write_file(own / f"{name}.ipynb", saved(attempt(notebook, seed).notebook))
            grade_lesson(course, name, launcher, roster=course.root / "roster.csv")
            mark_and_copy(course, name, size)
    return course


def mark_and_copy(course: Course, name: str, size: int) -> None:
    with open_lesson(course, name, is_writing=True) as state:
        worth = state.lesson.worth
        for seed in range(GRADED):
            submission = state.ledger.of(login(seed + 1))
            for cell, score in submission.scores(worth).items():
                if score.needs_marking:
                    submission.enter(cell, ManualMark(1, comment="Simulated."), worth[cell])
            work = state.work_of(login(seed + 1))
            for number in range(seed + 1 + GRADED, size + 1, GRADED):
                state.ledger.submissions[login(number)] = copy.deepcopy(submission)
                state.records.put("work", login(number), work)
        state.opened.commit()


def cpu_seconds() -> float:
    """Return what the server and the browser have used so far, with their ended processes."""
    used = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            used += sum(process.cpu_times()[:4])
    return used


def measure(page: Page, address: str) -> dict[str, list[list[float]]]:
    """Return the seconds that each step of an appeal took, on the clock and in CPU time."""
    times = defaultdict(list)

    @contextmanager
    def timed(step: str) -> Iterator[None]:
        used = cpu_seconds()
        started = time.perf_counter()
        yield
        page.evaluate(_NEXT_FRAME)
        times[step].append([time.perf_counter() - started, cpu_seconds() - used])

    for number in range(1, REPEATS + 1):
        with timed("Open the class"):
            page.goto(address)
        page.keyboard.type(login(number))
        page.evaluate(_NEXT_FRAME)
        with timed("Open a student"), page.expect_navigation():
            page.keyboard.press("Enter")
        page.locator("#evidence:not([data-pending])").wait_for(state="attached")
        page.keyboard.type("m0.25")
        with timed("Save a mark, with its feedback"):
            page.keyboard.press("Enter")
            page.locator("[data-undo]").wait_for()
        with timed("Go back to the class"), page.expect_navigation():
            page.keyboard.press("/")
    return times


def main(size: int = 600) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        with redirect_stdout(None):
            root = large_class(Path(folder), size).root
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        started = time.perf_counter()
        server = start(root, "autograder", "mark", "--no-browser", "--port=0")
        try:
            address = address_of(server, root)
            print(f"{size} students, {len(LESSONS)} lessons.")
            print(f"From the command to its address: {time.perf_counter() - started:.1f} s")
            times = measure(page, address)
        finally:
            server.kill()  # Ctrl-C would write the whole class's feedback, which is not measured
            server.wait()
    print("| Step | Median (s) | Worst (s) | CPU of server and browser, median (s) |")
    for step, pairs in times.items():
        clock, cpu = zip(*pairs, strict=True)
        figures = statistics.median(clock), max(clock), statistics.median(cpu)
        print(f"| {step} | {' | '.join(f'{figure:.2f}' for figure in figures)} |")


if __name__ == "__main__":
    typer.run(main)

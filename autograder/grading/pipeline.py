"""Grades a class, several submissions at a time."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

from threadpoolctl import threadpool_limits

from autograder.common.errors import UserError
from autograder.common.progress import progress
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.course.submitted import submitted_files
from autograder.grading.result import Result
from autograder.grading.submission import fingerprint, grade_submission
from autograder.sandbox.launch import Launcher, usable_cores

Graded = tuple[str, Result, dict[str, Any]]


def grade_class(
    course: Course,
    lesson: Lesson,
    students: list[str],
    launcher: Launcher,
    store: Callable[[Graded], None],
) -> None:
    """Grade these students, and pass each result to `store`, in this thread, as it comes."""
    private = [course.root, *map(course.folder, ("source", "submitted", "autograded", "feedback"))]
    launcher.prepare(lesson.libraries(), private)
    # One more than the cores, as each worker also waits for its judge.
    at_once = usable_cores() + 1
    with threadpool_limits(1), ThreadPoolExecutor(at_once) as pool, launcher.cancelling():
        jobs = (pool.submit(_grade, course, lesson, student, launcher) for student in students)
        for graded in progress(_as_finished(jobs, 2 * at_once), "Grading", len(students)):
            store(graded)


def _as_finished(jobs: Iterator[Future[Graded]], most: int) -> Iterator[Graded]:
    """Keep only a few jobs in hand, so that memory does not grow with the class."""
    running: set[Future[Graded]] = set()
    while running := running | set(islice(jobs, most - len(running))):
        done, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (job.result() for job in done)


def _grade(course: Course, lesson: Lesson, student: str, launcher: Launcher) -> Graded:
    files = submitted_files(course, lesson.name, student)
    try:
        return student, *grade_submission(lesson, files, launcher, course.limits)
    except (UserError, OSError) as error:
        if not isinstance(error, NotADirectoryError | IsADirectoryError | FileExistsError):
            raise  # the machine's fault, which the next student would meet too
        cause = "The names of its files clash with those of the lesson."
    except Exception as error:
        cause = f"Grading failed with {type(error).__name__}: {str(error)[:200]}"
    return student, Result(fingerprint(lesson, files, course.limits), cause), {}

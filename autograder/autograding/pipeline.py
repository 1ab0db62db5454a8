"""Grades a class, several submissions at a time."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from threadpoolctl import threadpool_limits

from autograder.autograding.submission import Graded, Grader
from autograder.common.errors import MachineFault, UserError
from autograder.common.progress import progress
from autograder.course.folder import Course
from autograder.sandbox.launch import usable_cores


@dataclass(frozen=True)
class Job:
    """One submission to grade."""

    student: str
    paths: Mapping[str, Path]  # of its files, by name
    tables: list[int]  # the student's own, in an assignment


Finished = tuple[Job, Graded | MachineFault]


def grade_class(
    course: Course, grader: Grader, jobs: list[Job], store: Callable[[str, Graded], None]
) -> dict[str, str]:
    """Grade these jobs, and pass each student's result to `store`, in this thread, as it comes.

    A submission that was stopped is graded again with nothing beside it. Return the students
    whom the machine failed even then, each with the cause; nothing is stored for them.
    """
    private = [course.root, *map(course.folder, ("source", "submitted", "autograded", "feedback"))]
    grader.launcher.prepare(grader.lesson.libraries(), private, grader.lesson.datasets())
    # One more than the cores, as each worker also waits for its judge.
    at_once = usable_cores() + 1
    stopped = []
    faults = {}
    with threadpool_limits(1), grader.launcher.pool(at_once) as pool:
        started = (pool.submit(_grade, grader, job) for job in jobs)
        for job, graded in progress(_as_finished(started, 2 * at_once), "Grading", len(jobs)):
            if isinstance(graded, MachineFault) or graded.result.was_stopped:
                stopped.append(job)
            else:
                store(job.student, graded)
        for job in progress(stopped, "Trying again, one at a time", len(stopped)):
            _, graded = pool.submit(_grade, grader, job).result()
            if isinstance(graded, MachineFault):
                faults[job.student] = str(graded)
            else:
                store(job.student, graded)
    return faults


def _as_finished(started: Iterator[Future[Finished]], most: int) -> Iterator[Finished]:
    """Keep only a few jobs in hand, so that memory does not grow with the class."""
    running: set[Future[Finished]] = set()
    while running := running | set(islice(started, most - len(running))):
        done, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (job.result() for job in done)


def _grade(grader: Grader, job: Job) -> Finished:
    files = {name: path.read_bytes() for name, path in job.paths.items()}
    try:
        return job, grader.grade(files, job.tables)
    except MachineFault as fault:
        return job, fault
    except (NotADirectoryError, IsADirectoryError, FileExistsError):
        cause = "The names of its files clash with those of the lesson."
    except (UserError, OSError):
        raise  # the machine's fault, which the next student would meet too
    except Exception as error:
        cause = f"Grading failed with {type(error).__name__}: {str(error)[:200]}"
    return job, Graded(replace(grader.new_result(files), cause=cause, graded_with=""))

"""How the search for copying grows with the class.

Each simulated student takes, for each exercise, one of the test class's answers with a fifth of
its words changed, so that much is shared and little is identical.
"""

import json
import random
import re
import time
from pathlib import Path

import typer

from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.evidence.copying import Copying
from autograder.running.work import NotebookResult, Work

ROOT = Path(__file__).resolve().parents[1]


def seconds_for(lesson: Lesson, size: int) -> float:
    sets = json.loads((ROOT / "tests/evidence/02-scor.json").read_bytes())["sets"]
    honest = [work for each in sets for work in each["honest"]]
    rng = random.Random(size)
    kinds = {cell.name: cell.kind for cell in lesson.notebooks[0].released}

    def changed(word: re.Match[str]) -> str:
        return f"w{rng.randrange(3000)}" if rng.random() < 0.2 else word[0]

    students = [
        {
            key: [Work(kinds[key], re.sub(r"\w+", changed, rng.choice(honest)[key]), [])]
            for key in honest[0]
            if key in kinds  # the class also answered exercises of lesson 2b
        }
        for _ in range(size)
    ]
    started = time.perf_counter()
    copying = Copying(lesson)
    for number, work in enumerate(students):
        copying.add(str(number), {lesson.name: NotebookResult({}, work, [])})
    copying.findings()
    return time.perf_counter() - started


def main(size: int = 200) -> None:
    lesson = Lesson.read(Course(ROOT), "02-scor")
    small, large = (seconds_for(lesson, count) for count in (size, 10 * size))
    print(f"{size}: {small:.2f} s; {10 * size}: {large:.2f} s; ratio {large / small:.1f}")


if __name__ == "__main__":
    typer.run(main)

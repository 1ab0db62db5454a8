"""Simulated students, who make the mistakes that a solution lists.

A line `# typical mistake: old => new` in a solution region gives one, as a replacement in its cell.
"""

import json
import random
import re
from dataclasses import dataclass
from typing import Any

from autograder.assignment.variant import ID_NAME
from autograder.checks.kinds.own_data import TABLE
from autograder.notebooks.cells import Role
from autograder.notebooks.guides import TYPICAL_MISTAKE, model_answer
from autograder.notebooks.lesson_notebook import Notebook

Json = dict[str, Any]


@dataclass
class SimulatedWork:
    notebook: Json
    wrong: set[str]  # the names of the answer cells that hold a mistake, or nothing


def typical_mistakes(source: str) -> list[str]:
    return [model_answer(source).replace(old, new) for old, new in TYPICAL_MISTAKE.findall(source)]


def attempt(notebook: Notebook, seed: int, skill: float | None = None) -> SimulatedWork:
    """A worked notebook. `skill` is the chance that an answer is right."""
    rng = random.Random(seed)
    skill = rng.uniform(0.55, 1) if skill is None else skill
    worked = json.loads(json.dumps(notebook.released_file))
    wrong = set()
    for at, (cell, solution) in enumerate(zip(worked["cells"], notebook.solution, strict=True)):
        if solution.role is not Role.ANSWER:
            continue
        answer = model_answer(solution.source)
        if solution.kind == "markdown":
            model = answer.split("**Marking guide")[0].replace("**Model answer**", "").strip()
            sentences = re.split(r"(?<=\.)\s+(?=[A-Z])", model)
            answer = " ".join(sentences[: max(1, round(skill * len(sentences)))])
        elif (
            solution.source != cell["source"]
            and ID_NAME not in solution.defines
            and rng.random() > skill
        ):
            wrong.add(solution.name)
            mistakes = typical_mistakes(solution.source)
            if not mistakes or rng.random() < 0.2:
                continue
            answer = rng.choice(mistakes)
        if at in notebook.on_own_table and TABLE in solution.defines:
            answer += _own_table(seed)
        if solution.kind == "code":
            answer += f"\n# simulated student {seed}"
        cell["source"] = answer
    return SimulatedWork(worked, wrong)


def _own_table(seed: int) -> str:
    """Return code that makes a solution's practice table stand in for one of the student's own.

    One factor for all the measurements keeps the sums among them, and so the typical mistakes.
    """
    factor = random.Random(seed).uniform(1.01, 1.1)
    return f'\n{TABLE}[{TABLE}.select_dtypes("float").columns] *= {factor:.6f}'


def automatic_points(notebook: Notebook, wrong: set[str]) -> float:
    """What the exercises that were answered rightly are worth. A wrong one may add a share."""
    return sum(
        notebook.released[at].points or 0
        for exercise in notebook.exercises
        for at in exercise.marked
        if notebook.released[at].role is Role.TEST
        and notebook.released[exercise.answer].name not in wrong
    )

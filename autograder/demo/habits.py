"""Ways of working that depend on a student's own computer, or that only a person can judge.

Each changes a worked notebook, and returns any other files that are handed in with it.
"""

from collections.abc import Callable

from autograder.demo.damage import Files, code_cell
from autograder.demo.simulate import Json

Habit = Callable[[Json], Files]


def _answers(notebook: Json, kind: str) -> list[Json]:
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == kind]
    return [cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("solution")]


def _above_each_answer(lines: str, files: Files | None = None) -> Habit:
    def add(notebook: Json) -> Files:
        for cell in _answers(notebook, "code"):
            cell["source"] = f"{lines}\n{cell['source']}"
        return files or {}

    return add


def _needs_a_package(notebook: Json) -> Files:
    cell = _answers(notebook, "code")[0]
    body = "".join(f"    {line}\n" for line in cell["source"].splitlines())
    cell["source"] = f"import simulated_package\nif simulated_package.is_ready():\n{body}"
    return {}


def _writes_elsewhere(notebook: Json) -> Files:
    for cell in _answers(notebook, "markdown"):
        prose = {
            "cell_type": "markdown",
            "metadata": {},
            "source": f"My answer is this. {cell['source']}",
        }
        notebook["cells"].insert(1, prose)
        cell["source"] = "YOUR ANSWER HERE"
    return {}


def _leaves_it_untouched(notebook: Json) -> Files:
    for cell in (*_answers(notebook, "code"), *_answers(notebook, "markdown")):
        cell["source"] = ""
    return {}


def _runs_out_of_order(notebook: Json) -> Files:
    cells = notebook["cells"]
    answer = _answers(notebook, "code")[0]
    answer["source"] = f"defined_below\n{answer['source']}"
    cells.append(code_cell("defined_below = True"))
    passed = {"output_type": "display_data", "data": {"text/plain": "✔ Right."}, "metadata": {}}
    cells[cells.index(answer) + 1]["outputs"] = [passed]
    return {}


COSTLESS: dict[str, Habit] = {
    "unused imports": _above_each_answer("import plotly.express as px, simulated_package"),
    "Colab's drive": _above_each_answer("from google.colab import drive\ndrive.mount('/content')"),
    "changing folder, and copying": _above_each_answer(
        "%cd .\nimport shutil\nopen('a.txt', 'w').close()\nshutil.copy2('a.txt', 'b.txt')"
    ),
    "a helper that the LMS renamed": _above_each_answer(
        "import helpers\nassert helpers.READY", {"helpers-1.py": b"READY = True"}
    ),
}
HELD: dict[str, Habit] = {
    "needs a package": _needs_a_package,
    "answers written elsewhere": _writes_elsewhere,
    "untouched": _leaves_it_untouched,
    "run out of order": _runs_out_of_order,
}

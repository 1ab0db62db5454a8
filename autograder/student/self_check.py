"""A student's own trial run, which needs neither the solutions nor nbgrader."""

from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.limits import Limits
from autograder.notebooks.cells import Role, Unreadable, read_cells, titles
from autograder.notebooks.data_files import named_files, with_local_paths
from autograder.notebooks.naming import pick_lesson
from autograder.sandbox.launch import launcher_for_own_code
from autograder.sandbox.outputs import errors_in
from autograder.sandbox.runner import Runner
from autograder.student.working_copy import notebooks_by_use


def find_notebook(path: Path, working_copy: Path) -> Path:
    """Return the notebook that `path` means. A lesson's name means the copy last worked on."""
    if path.is_file():
        return path
    if path.is_dir() and (path / f"{path.resolve().name}.ipynb").is_file():
        return path / f"{path.resolve().name}.ipynb"
    notebooks = notebooks_by_use(working_copy)
    lessons = sorted({notebook.parent.name for notebook in notebooks})
    if path.suffix or len(path.parts) > 1 or not lessons:
        found = [notebook for notebook in notebooks if notebook.match(str(path))]
    elif not (found := [n for n in notebooks if n.stem == path.name != n.parent.name]):
        lesson = pick_lesson(path.name, lessons)
        found = [notebook for notebook in notebooks if notebook.parent.name == lesson]
    if not found:
        raise UserError(f"There is no file {path}. Give the path of your notebook.")
    return found[0]


def check_notebook(path: Path) -> bool:
    """Print each visible result, and return whether all are right."""
    limits = Limits()
    try:
        cells = read_cells(path.read_bytes(), limits)
    except Unreadable as cause:
        raise UserError(f"{path.name} cannot be checked: {cause}. Save it again.") from None
    if not any(cell.role is Role.TEST or cell.uses_checks for cell in cells):
        raise UserError(f"{path.name} has no checks in it. Give the notebook of a lesson.")
    print(f"Running {path} from the top...", flush=True)
    files = named_files([cell.source for cell in cells if cell.kind == "code"], path.parent, limits)
    passed: list[bool] = []
    with launcher_for_own_code() as launcher, Runner(launcher, files, limits) as runner:
        launcher.prepare([], [])
        for at, (cell, title) in enumerate(zip(cells, titles(cells), strict=True)):
            if cell.is_manual and cell.text in ("", "YOUR ANSWER HERE"):
                print(f"{title}\n  ○ Not attempted. This is a written answer.")
            if cell.kind != "code" or cell.is_illustration or "check.summary()" in cell.source:
                continue
            if "check.hidden(" in cell.source and cells[at - 1].uses_checks:
                continue
            outputs = runner.run(with_local_paths(cell.source, files))
            displays = [output["data"]["text/plain"] for output in outputs if "data" in output]
            failure, shown = _indented(errors_in(outputs)), _indented(displays)
            if cell.role is Role.TEST or cell.uses_checks:
                passed.append(not failure)
                print(f"{title}\n  {(failure or shown or ['✔ Right.'])[-1]}")
            elif failure:
                print(f"{title}\n  A cell stopped with an error:\n  {failure[0]}")
    print(f"\n{sum(passed)} of {len(passed)} checks pass.", end=" ")
    print(f"Hand in {path.resolve()}" if any(passed) else "Is this the copy that you worked on?")
    if files:
        print(f"Hand in the data that it reads as well: {', '.join(files)}")
    return all(passed)


def _indented(texts: list[str]) -> list[str]:
    return [text.strip().replace("\n", "\n  ") for text in texts]

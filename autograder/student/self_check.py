"""`pca-course check`: repairs, runs and judges a student's notebook as `grade` will."""

import re
import textwrap
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autograder.assignment.allocation import PRACTICE
from autograder.checks.engine.tally import state_of_exercise, totals
from autograder.checks.engine.verdict import FAILING, State, Verdict
from autograder.common.content import CONTENT
from autograder.common.errors import UserError
from autograder.common.limits import Limits
from autograder.common.progress import counted
from autograder.notebooks.cells import Cell, Role, Unreadable, read_cells
from autograder.notebooks.lesson_notebook import Exercise, Notebook
from autograder.notebooks.naming import pick_lesson
from autograder.notebooks.recognising import which_notebook
from autograder.notebooks.repair import is_untouched, repair
from autograder.running.judge import judge_notebook
from autograder.running.marks import AutomaticMark, Run
from autograder.running.opened_table import run_heading
from autograder.running.work import NotebookResult, Work, collect_work
from autograder.sandbox.launch import Launcher
from autograder.sandbox.outputs import errors_in
from autograder.student.own_files import OwnFiles
from autograder.student.working_copy import notebooks_by_use

_JUPYTERS_OWN_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def find_notebook(path: Path, working_copy: Path) -> Path:
    """Return the notebook that `path` means: a file, or a lesson in the working copy."""
    if path.is_file():
        return path
    if path.is_dir() and (path / f"{path.resolve().name}.ipynb").is_file():
        return path / f"{path.resolve().name}.ipynb"
    found = [n for n in sorted(working_copy.glob("[!.]*/*.ipynb")) if n.match(str(path))]
    notebooks = notebooks_by_use(working_copy)
    if not found and not path.suffix and len(path.parts) == 1 and notebooks:
        lesson = pick_lesson(path.name, sorted({notebook.parent.name for notebook in notebooks}))
        found = [notebook for notebook in notebooks if notebook.parent.name == lesson]
    if not found:
        raise UserError(f"There is no file {path}. Give the path of your notebook.")
    return found[0]


def check_notebook(path: Path, launcher: Launcher) -> bool:
    """Print each exercise's result, and return whether the notebook is ready to hand in."""
    limits = Limits()
    try:
        cells = read_cells(path.read_bytes(), limits)
    except Unreadable as cause:
        raise UserError(f"{path.name} cannot be checked: {cause}. Save it again.") from None
    notebook, lesson_folder = _lesson_of(cells)
    if not any(cell.role is Role.TEST for cell in notebook.released):
        raise UserError(f"{path.name} has no checks in it. Give the notebook of a lesson.")
    print(f"Running {path} from the top...", flush=True)
    launcher.prepare([], [])
    steps = repair(cells, notebook).steps
    files = OwnFiles(path.parent, lesson_folder, limits)
    run = judge_notebook(notebook, steps, files.contents, launcher, limits)
    while files.fetch(run.files.missing):
        run = judge_notebook(notebook, steps, files.contents, launcher, limits)
    outcome = _Outcome(notebook, run, collect_work(notebook, steps, run))
    outcome.show()
    heading = run_heading(notebook, steps, run)
    if heading:
        print(str(heading).strip("*"))
    is_ready = outcome.is_ready and not (heading and heading.number == PRACTICE)
    if is_ready:
        print(f"Hand in {path.resolve()}")
    elif outcome.has_a_pass:
        print(f"It is not finished. When it is, the file to hand in is {path.resolve()}")
    else:
        print("Is this the copy that you worked on?")
    if needed := files.to_hand_in(run.files.read):
        print(f"Hand in the files that it reads as well: {', '.join(needed)}")
    return is_ready


def _lesson_of(cells: list[Cell]) -> tuple[Notebook, Path | None]:
    """Return the lesson as it was handed out, and its folder if it is in this kit."""
    kit = {}
    for path in sorted((CONTENT / "lessons").glob("*/*.ipynb")):
        with suppress(Unreadable):
            kit[str(path)] = Notebook.as_handed_out(
                str(path), read_cells(path.read_bytes(), Limits())
            )
    found = which_notebook(cells, list(kit.values()))
    folder = Path(found.name).parent if found else None
    tests = {cell.text for cell in cells if cell.role is Role.TEST and cell.is_as_handed_out}
    if found and tests <= {cell.text for cell in found.released}:
        return Notebook.as_handed_out(Path(found.name).stem, found.released), folder
    # It is from another kit, so all that is known of the lesson is what the notebook holds.
    lesson = {
        cell.name or at: _as_stub(cell) if cell.role is Role.ANSWER else cell
        for at, cell in enumerate(cells)
        if cell.name
        or cell.headings
        or (cell.kind != "code" and not _JUPYTERS_OWN_ID.fullmatch(cell.id))
    }
    return Notebook.as_handed_out("The notebook", list(lesson.values())), folder


def _as_stub(answer: Cell) -> Cell:
    return answer if answer.is_as_handed_out else replace(answer, source="")


class _Outcome:
    """What to tell the student about one run."""

    def __init__(self, notebook: Notebook, run: Run, collected: NotebookResult) -> None:
        self._notebook = notebook
        self._run = run
        self._collected = collected
        self._states: list[State] = []  # of each exercise that has a test
        self._blank = 0
        self._crashed = 0
        self.has_a_pass = False

    @property
    def is_ready(self) -> bool:
        has_failed = any(state in FAILING for state in self._states)
        return not (has_failed or self._blank or self._crashed)

    def show(self) -> None:
        notebook = self._notebook
        optional = [exercise for exercise in notebook.exercises if notebook.is_optional(exercise)]
        for exercise in notebook.exercises:
            if exercise not in optional:
                _print(exercise.title, self._lines_on(exercise))
        # Counted apart, since it is never a reason not to hand in.
        further = _Outcome(notebook, self._run, self._collected)
        for exercise in optional:
            lines = further._lines_on(exercise)
            if not self._collected.is_unattempted(notebook, exercise):
                _print(f"{exercise.title} (no points)", lines)
        _print(
            "Your other cells",
            self._errors_in(self._collected.elsewhere, bool(self._notebook.untested_code)),
        )
        is_assignment = notebook.opens_table_at is not None
        summary = [totals(self._states, further._states, is_assignment)]
        if self._blank:
            summary.append(f"Still blank: {counted(self._blank, 'answer')} that a person marks.")
        if self._crashed:
            summary.append(f"{counted(self._crashed, 'cell')} stopped with an error.")
        print(f"\n{' '.join(summary)}")

    def _lines_on(self, exercise: Exercise) -> list[str]:
        released = self._notebook.released
        stub = released[exercise.answer]
        work = self._collected.work.get(stub.name, [])
        attempted = [part for part in work if not is_untouched(part.source, stub)]
        lines = self._errors_in(
            attempted if stub.asks_for else work, exercise.answer in self._notebook.untested_code
        )
        for at in (exercise.answer, *exercise.marked):
            if obstacle := self._run.obstacles.get(at):
                lines.append(f"This needs something that grading does not have: {obstacle.cause}")
                break
        if stub.is_manual and stub.role is Role.ANSWER and not attempted:
            self._blank += 1
            lines.append("○ Not attempted. This is a written answer.")
        elif exercise.answer in self._notebook.untested_code and not any(
            _has_code(w) for w in work
        ):
            self._blank += 1
            lines.append("○ Not attempted. There is no code here yet.")
        tests = [released[at] for at in exercise.marked if released[at].role is Role.TEST]
        return lines + self._count(tests)

    def _count(self, tests: list[Cell]) -> list[str]:
        """Count the exercise that has these tests, and word each that says something new."""
        marks = [self._collected.marks[test.name] for test in tests]
        if marks:
            self._states.append(state_of_exercise([mark.state for mark in marks]))
        self.has_a_pass |= any(mark.state in (State.RIGHT, State.WELL_FORMED) for mark in marks)
        told = {mark.subject for mark in marks if not mark.is_placeholder}
        lines = []
        for test, mark in zip(tests, marks, strict=True):
            if not (mark.is_placeholder and mark.subject in told):
                lines.append(_in_words(mark, test.part))
            told.add(mark.subject)
        return list(dict.fromkeys(lines))

    def _errors_in(self, work: list[Work], is_read_by_marker: bool) -> list[str]:
        """Word each cell's error. Elsewhere, the checks say whether an error matters."""
        lines = []
        for errors in filter(None, (errors_in(part.outputs) for part in work)):
            if is_read_by_marker:
                self._crashed += 1
            lines.append(f"A cell stopped with an error:\n{errors[0].strip()}")
        return lines


def _in_words(mark: AutomaticMark, part: str) -> str:
    heading = Verdict(State(mark.state or State.WRONG), subject=mark.subject).heading
    which = f" ({part})" if part else ""
    return f"{heading}{which}. {mark.message}".strip()


def _has_code(work: Work) -> bool:
    return work.kind == "code" and bool(re.search(r"^\s*[^#\s]", work.source, re.M))


def _print(title: str, lines: list[str]) -> None:
    if lines:
        print(title, *(textwrap.indent(line, "  ") for line in lines), sep="\n")

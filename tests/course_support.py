"""A course with one small lesson, and ways to work it and to read its marks."""

import copy
import csv
import json
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook

from autograder.commands.accept import accept_marks
from autograder.commands.export import export_lesson, export_term
from autograder.commands.grade import grade_lesson
from autograder.commands.release import release_lessons
from autograder.common.content import TEMPLATES
from autograder.course.folder import CONFIG_FILE, Course
from autograder.demo.damage import saved, zipped
from autograder.demo.simulate import attempt
from autograder.gradebook.standings import by_student, standings
from autograder.opening import open_lesson

AUTOMATIC, WRITTEN = 7, 3


def cell(name, source, *, answer=False, points=None, markdown=False, tags=()):
    made = (new_markdown_cell if markdown else new_code_cell)(source, id=name)
    flags = {"solution": answer, "grade": points is not None, "locked": not answer, "task": False}
    made.metadata.nbgrader = {"schema_version": 3, "grade_id": name, **flags}
    made.metadata.nbgrader.update({} if points is None else {"points": points})
    made.metadata.update({"tags": list(tags)} if tags else {})
    return made


def solution(text, indent=""):
    return f"{indent}### BEGIN SOLUTION\n{indent}{text}\n{indent}### END SOLUTION"


def quiz_cells():
    check = "from autograder import check\n"
    function = "return np.linalg.eigvalsh(data.corr())[::-1]"
    hidden = 'check.eigenvalues(check.call("spectrum", check.unseen(seed=4242), by_hand=True))'
    setup = "import numpy as np\nfrom pca_helpers import load_dataset\nscor = load_dataset('scor')"
    return [
        new_markdown_cell("# Quiz\n\n**How much is in PC1?**\n\n## Variances", id="opening"),
        cell("setup", setup),
        cell("shown", "from math import tau\nprint('ILLUSTRATED')", tags=["illustration"]),
        new_markdown_cell("### Exercise 1\n\nWrite `spectrum`, for $R v = \\lambda v$.", id="one"),
        cell("spectrum", f"def spectrum(data):\n{solution(function, '    ')}", answer=True),
        cell(
            "visible",
            f'{check}import pca_helpers\n_data = pca_helpers.load_dataset("scor")\n'
            'check.eigenvalues(check.call("spectrum", _data))',
            points=1,
        ),
        cell(
            "hidden",
            f'{check}check.hidden("spectrum")\n### BEGIN HIDDEN TESTS\n{hidden}\n'
            "### END HIDDEN TESTS",
            points=4,
        ),
        new_markdown_cell("### Exercise 2\n\nCount the students as `size`.", id="two"),
        cell("size", solution("size = len(scor)"), answer=True),
        cell("counted", f'{check}check.number("size", 88)', points=2),
        new_markdown_cell("### Written answer\n\nSay what PC1 means.", id="three"),
        cell(
            "essay",
            solution("It is overall attainment.\n\n**Marking guide** GUIDANCE"),
            answer=True,
            points=WRITTEN,
            markdown=True,
        ),
    ]


def write_solution(root, name, cells):
    path = root / "solutions" / name / f"{name}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def run(*arguments, cwd, module="autograder", check=True):
    """Run pca-course, or another module, as a user would."""
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, encoding="utf-8")
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def read_csv(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))


def scores_in(root, lesson):
    """Each student's score on each cell, as nbgrader itself reads them."""
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        return {
            submission.student.id: {
                (notebook.name, grade.name): grade.score
                for notebook in submission.notebooks
                for grade in notebook.grades
            }
            for submission in gradebook.assignment_submissions(lesson)
        }


class Quiz:
    name = "quiz"

    def __init__(self, root, launcher):
        self.root, self.launcher = root, launcher
        write_solution(root, self.name, quiz_cells())
        (root / CONFIG_FILE).write_bytes((TEMPLATES / f"{CONFIG_FILE}.txt").read_bytes())

    @property
    def course(self):
        return Course(self.root)

    @property
    def lesson(self):
        with open_lesson(self.course, self.name) as state:
            return state.lesson

    @property
    def ledger(self):
        with open_lesson(self.course, self.name) as state:
            return state.ledger

    def named(self, name):
        """The same course, for another of its lessons."""
        other = copy.copy(self)
        other.name = name
        return other

    @classmethod
    def at(cls, root, launcher, name):
        """A course that has been made already."""
        course = cls.__new__(cls)
        course.root, course.launcher, course.name = root, launcher, name
        return course

    def configure(self, *lines):
        with (self.root / CONFIG_FILE).open("a", encoding="utf-8") as file:
            file.write("".join(f"{line}\n" for line in lines))

    def worked(self, blank=False, **answers):
        """The solved or blank notebook, with these cells' sources replaced."""
        book = self.lesson.notebooks[0]
        notebook = json.loads(json.dumps(book.released_file))
        notebook = notebook if blank else attempt(book, seed=1, skill=1).notebook
        for made in notebook["cells"]:
            made["source"] = answers.get(made["id"], made["source"])
        return notebook

    def file(self, **answers):
        return saved(self.worked(**answers))

    def submit(self, student, content, name="quiz.ipynb"):
        path = self.root / "submitted" / student / self.name / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else saved(content))

    def grade(self, files=None, **options):
        """Grade submitted/, or a zip of `files`. Return each graded student's score."""
        source = None
        if files is not None:
            source = self.root.parent / "download.zip"
            source.write_bytes(zipped(files))
        grade_lesson(self.course, self.name, self.launcher, source, **options)
        return {who: sum(cells.values()) for who, cells in scores_in(self.root, self.name).items()}

    def email(self, name, content, **options):
        """Grade one file by itself."""
        (path := self.root.parent / name).write_bytes(content)
        grade_lesson(self.course, self.name, self.launcher, path, **options)

    def roster(self, text, encoding="utf-8"):
        (path := self.root.parent / "roster.csv").write_bytes(text.encode(encoding))
        return path

    def revise(self, **sources):
        """Write the solution again, with these cells' sources replaced."""
        cells = quiz_cells()
        for made in cells:
            made.source = sources.get(made.id, made.source)
        path = self.solution
        write_solution(self.root, self.name, cells).rename(path)

    @property
    def solution(self):
        """The lesson's notebook, whatever it is now called."""
        paths = sorted((self.root / "solutions" / self.name).glob("*.ipynb"))
        return next((path for path in paths if path.stem == self.name), paths[0])

    def rename(self, name):
        (self.root / "solutions" / self.name).rename(self.root / "solutions" / name)
        self.name = name

    def release(self, *names, roster=None):
        release_lessons(self.course, names, self.launcher, roster and self.roster(roster))

    def kit(self):
        """Release, and return the kit's lesson files by name."""
        self.release()
        with zipfile.ZipFile(self.root / "student-kit.zip") as kit:
            names = [name for name in kit.namelist() if name.startswith("pca-course/lessons/")]
            return {name.removeprefix("pca-course/lessons/"): kit.read(name) for name in names}

    def accept(self, *students, **options):
        accept_marks(self.course, self.name, list(students), **options)

    def copy_to(self, root):
        return Quiz.at(shutil.copytree(self.root, root), self.launcher, self.name)

    def decide(self, decision, *arguments):
        """Call a function of the open lesson, such as one in gradebook/decisions.py, and commit."""
        with open_lesson(self.course, self.name, is_writing=True) as state:
            decision(state, *arguments)
            state.opened.commit()

    def marks(self):
        """Each student's total in the record, or else why there is none. Nothing is exported."""
        with open_lesson(self.course, self.name) as state:
            found = by_student(standings(state))
            return {s.student.id: s.status if s.total is None else s.total for s in found}

    def totals(self):
        """Each student's exported score, or else why there is none."""
        return {
            who: float(row["score"]) if row["score"] else row["status"]
            for who, row in self.export().items()
        }

    def term(self):
        """Each student's total for the term, and what it is out of."""
        export_term(self.course, "csv", None, [], path := self.root.parent / "term.csv")
        return {row["student_id"]: (row["total"], row["max_total"]) for row in read_csv(path)}

    def log(self):
        return [tuple(row.values())[2:] for row in read_csv(self.export("log"))]

    def filled(self, to, text, column=None, **options):
        (path := self.root.parent / "downloaded.csv").write_bytes(text.encode())
        return self.export(to, path, column, **options).read_bytes().decode()

    def score(self, notebook):
        self.submit("ann", notebook)
        return self.grade()["ann"]

    def result(self, student="ann"):
        return self.ledger.of(student).result

    def work(self, student="ann"):
        with open_lesson(self.course, self.name) as state:
            return state.work_of(student)

    def feedback(self, student="ann"):
        page = self.root / "feedback" / student / self.name / f"{self.solution.stem}.html"
        return page.read_text(encoding="utf-8")

    def report(self):
        return (self.root / "reports" / f"{self.name}.html").read_text(encoding="utf-8")

    def export(self, to="csv", gradebook=None, column=None, **options):
        path = self.root.parent / "exported"
        export_lesson(self.course, self.name, to, gradebook, column, path, **options)
        return {row["student_id"]: row for row in read_csv(path)} if to == "csv" else path

    @contextmanager
    def gradebook(self):
        with Gradebook(f"sqlite:///{self.root / 'gradebook.db'}") as gradebook:
            yield gradebook
            gradebook.db.commit()

    def mark_cell(self, student, name, score):
        with self.gradebook() as gradebook:
            grade = gradebook.find_grade(name, self.solution.stem, self.name, student)
            grade.manual_score, grade.needs_manual_grade = score, False

    def mark(self, student, score, comment=None):
        self.mark_cell(student, "essay", score)
        with self.gradebook() as gradebook:
            gradebook.find_comment(
                "essay", self.solution.stem, self.name, student
            ).manual_comment = comment

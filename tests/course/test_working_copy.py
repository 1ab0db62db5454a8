"""A student has one file for each lesson, and no update loses a character that they typed."""

import json
import os
import random
import shutil
import zipfile
from contextlib import nullcontext, suppress
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from course_support import AUTOMATIC, cell, quiz_cells, solution, write_solution
from nbformat.v4 import new_code_cell, new_markdown_cell

import start
from autograder.common.files import read_folder, write_file
from autograder.demo.damage import saved
from autograder.notebooks.cells import NOTICE_TAG
from autograder.student import lab
from autograder.student.self_check import find_notebook
from autograder.student.updating import update_working_copy
from autograder.student.working_copy import version_of, working_copy_in_use

COUNT = "### Exercise 2\n\nCount the {} as `size`."


class Student:
    def __init__(self, quiz, home):
        self.quiz, self.home, self.copy = quiz, home, home / "work"
        self.path = self.copy / "quiz/quiz.ipynb"

    def kit(self, **sources):
        """Release with these changes, and return the lessons of the unzipped kit."""
        self.quiz.revise(**sources)
        self.quiz.release()
        folder = self.home / f"kit{len(list(self.home.glob('kit*')))}"
        with zipfile.ZipFile(self.quiz.root / "student-kit.zip") as kit:
            kit.extractall(
                folder,
                [n for n in kit.namelist() if "/lessons/" in n or n.endswith("released.txt")],
            )
        return folder / "pca-course/lessons"

    def update(self, kit, **options):
        return " ".join(update_working_copy(kit, self.copy, **options).notes)

    def type(self, path=None, **answers):
        notebook = nbformat.read(path or self.path, 4)
        for made in notebook.cells:
            made.source = answers.get(made.id, made.source)
        nbformat.write(notebook, path or self.path)

    @property
    def cells(self):
        notebook = nbformat.read(self.path, 4)
        nbformat.validate(notebook)
        return {made.id: made.source for made in notebook.cells}

    @property
    def text(self):
        return "\n".join(self.cells.values())


@pytest.fixture
def ann(quiz, tmp_path):
    return Student(quiz, tmp_path)


def test_answers_are_carried_into_the_new_version_and_graded(ann, quiz):
    ann.update(ann.kit())
    ann.type(size="size = 88", essay="", spectrum=quiz.worked()["cells"][4]["source"])
    before = ann.path.read_bytes()
    second = ann.kit(two=COUNT.format("pupils"))
    assert "updated, with your work in it" in ann.update(second)
    assert list(ann.path.parent.iterdir()) == [ann.path]
    assert [path.read_bytes() for path in ann.copy.glob("backups/*")] == [before]
    assert f"is in `backups/{next(ann.copy.glob('backups/*')).name}`" in ann.text
    assert (ann.cells["two"], ann.cells["size"]) == (COUNT.format("pupils"), "size = 88")
    assert "- Exercise 2\n" in ann.text
    assert "- Exercise 1" not in ann.text
    after = read_folder(ann.copy)
    assert ann.update(second) == ""
    assert read_folder(ann.copy) == after
    quiz.score(ann.path.read_bytes())
    assert quiz.totals() == {"ann": AUTOMATIC}


def test_an_update_clears_the_saved_summary(ann):
    summary = "from autograder import check\ncheck.summary()"
    ann.update(ann.kit(shown=summary))
    notebook = nbformat.read(ann.path, 4)
    for made in notebook.cells[1:3]:
        made.outputs = [nbformat.v4.new_output("stream", text=f"saved under {made.id}")]
    nbformat.write(notebook, ann.path)
    ann.update(ann.kit(shown=summary, two=COUNT.format("pupils")))
    assert "saved under setup" in ann.path.read_text(encoding="utf-8")
    assert "saved under shown" not in ann.path.read_text(encoding="utf-8")


def test_an_undo_arrives_and_an_older_kit_does_not(ann):
    kits = [ann.kit(), ann.kit(two=COUNT.format("pupils")), ann.kit()]
    ann.update(kits[0])
    ann.type(size="size = 88")
    ann.update(kits[1])
    assert "newer kit" in ann.update(kits[0])
    assert "pupils" in ann.cells["two"]
    assert "newer kit" not in ann.update(kits[2])
    assert "pupils" not in ann.cells["two"]
    assert "newer kit" in ann.update(kits[1])
    assert ann.cells["size"] == "size = 88"


def test_a_lesson_with_no_work_is_simply_replaced(ann):
    ann.update(ann.kit())
    assert ann.update(second := ann.kit(two=COUNT.format("pupils"))) == ""
    assert json.loads(ann.path.read_bytes()) == json.loads(
        (second / "quiz/quiz.ipynb").read_bytes()
    )


def test_an_editor_that_saves_the_old_version_over_the_update_loses_nothing(ann):
    ann.update(ann.kit())
    open_in_editor = ann.path.read_bytes()
    ann.update(second := ann.kit(three="### Written answer\n\nSomething else entirely."))
    ann.path.write_bytes(open_in_editor)
    ann.type(size="size = 88")
    ann.update(second)
    assert ann.cells["size"] == "size = 88"
    assert "Say what PC1 means" not in outside_notices(ann)


def test_nothing_is_updated_under_a_running_jupyter(ann, monkeypatch, tmp_path):
    ann.update(ann.kit())
    before, second = ann.path.read_bytes(), ann.kit(two=COUNT.format("pupils"))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    assert not lab._is_open(ann.copy)
    (tmp_path / "jpserver-1.json").write_text(
        json.dumps({"pid": os.getpid(), "root_dir": str(ann.copy)})
    )
    assert "still open" in ann.update(second, only_new_files=lab._is_open(ann.copy))
    assert ann.path.read_bytes() == before
    ann.update(second)
    assert "pupils" in ann.text


def test_an_update_that_is_killed_at_any_write_is_finished_by_the_next(ann, monkeypatch):
    first, second = ann.kit(), ann.kit(two=COUNT.format("pupils"))
    real = Path.replace
    for writes in range(6):
        ann.copy = ann.home / f"killed{writes}"
        ann.path = ann.copy / "quiz/quiz.ipynb"
        ann.update(first)
        ann.type(size="size = 88")
        allowed = iter(range(writes))
        with monkeypatch.context() as patch, suppress(StopIteration, RuntimeError):
            patch.setattr(
                Path, "replace", lambda a, b, allowed=allowed: (next(allowed), real(a, b))
            )
            ann.update(second)
        assert ann.cells["size"] == "size = 88"
        ann.update(second)
        assert (ann.cells["size"], ann.text.count("Count the")) == ("size = 88", 1)
        assert "pupils" in ann.cells["two"]


def test_the_copies_that_version_0_1_0_left_become_one(ann):
    first, second = ann.kit(), ann.kit(three="### Written answer\n\nSomething else entirely.")
    old, newer = ((kit / "quiz/quiz.ipynb").read_bytes() for kit in (first, second))
    versions = [version_of("a.ipynb", content) for content in (old, newer)]
    write_file(ann.copy / ".handed-out.json", json.dumps({"quiz/quiz.ipynb": versions}))
    write_file(ann.path, old)
    ann.type(size="size = 1", essay="Only in the old one.")
    os.utime(ann.path, (0, 0))
    write_file(beside := ann.path.with_stem("quiz-new-5a52"), newer)
    ann.type(beside, size="size = 88")
    ann.update(second)
    assert list(ann.path.parent.iterdir()) == [ann.path]
    assert (ann.cells["size"], ann.cells["essay"]) == ("size = 88", "Only in the old one.")
    assert "```python\nsize = 1\n```" in ann.text
    assert "Say what PC1 means" not in outside_notices(ann)


def as_version_0_1_0(ann, kit):
    """Give Ann a working copy that records only a digest of what was handed out."""
    write_file(ann.path, content := (kit / "quiz/quiz.ipynb").read_bytes())
    record = {"quiz/quiz.ipynb": [version_of("a.ipynb", content)]}
    write_file(ann.copy / ".handed-out.json", json.dumps(record))


def edit_cells(ann, edit):
    notebook = nbformat.read(ann.path, 4)
    edit(notebook.cells)
    nbformat.write(notebook, ann.path)


def outside_notices(ann):
    cells = nbformat.read(ann.path, 4).cells
    return "\n".join(c.source for c in cells if NOTICE_TAG not in c.metadata.get("tags", []))


@pytest.mark.parametrize("deletes_a_cell", [False, True])
@pytest.mark.parametrize(
    "typed",
    [
        {},
        {"opening": "# Quiz MINE"},
        {"two": COUNT.format("students") + "\n\nMINE"},
        {"two": COUNT.format("students (MINE)")},
    ],
    ids=["nothing", "in another cell", "below the prompt", "within the prompt"],
)
def test_a_correction_reaches_a_copy_from_version_0_1_0(ann, typed, deletes_a_cell):
    as_version_0_1_0(ann, ann.kit())
    ann.type(size="size = 88", **typed)
    if deletes_a_cell:
        edit_cells(ann, lambda cells: cells.pop(3))
    ann.update(ann.kit(two=COUNT.format("student")))
    assert ann.cells["two"] == COUNT.format("student")
    assert ann.cells["size"] == "size = 88"
    assert "Count the students" not in outside_notices(ann)
    assert "- Exercise 2\n" in ann.text
    assert ("MINE" in ann.text) == bool(typed)


def test_an_answer_typed_below_a_reworded_prompt_in_version_0_1_0_is_kept_in_a_note(ann):
    as_version_0_1_0(ann, ann.kit())
    edit_cells(ann, lambda cells: cells.pop(3))
    ann.type(three="### Written answer\n\nSay what PC1 means.\nOverall attainment.")
    ann.update(ann.kit(three="### Written answer\n\nSay what PC2 means."))
    assert ann.cells["three"].endswith("PC2 means.")
    assert "Overall attainment." in ann.text


def test_a_part_that_is_no_longer_set_leaves_a_copy_from_version_0_1_0(ann, quiz):
    as_version_0_1_0(ann, ann.kit())
    ann.type(size="size = 88")
    edit_cells(ann, lambda cells: cells.insert(9, new_markdown_cell("MINE")))
    quiz.configure('c.Course.skip = {"quiz": "2"}')
    ann.update(ann.kit())
    assert "Count the" not in outside_notices(ann)
    for text in ("- Exercise 2 (no longer set)", "size = 88", "MINE"):
        assert text in ann.text


def test_prose_that_was_deleted_leaves_a_copy_from_version_0_1_0(ann, quiz):
    write_solution(quiz.root, "quiz", [*quiz_cells(), new_markdown_cell("An aside.")])
    quiz.release()
    as_version_0_1_0(ann, quiz.root / "lessons")
    edit_cells(ann, lambda cells: cells.append(new_markdown_cell("MINE")))
    ann.update(ann.kit())
    assert "An aside." not in outside_notices(ann)
    assert "MINE" in ann.text


@pytest.mark.parametrize("earlier", ["[]", '"1, 2"'], ids=["at once", "after both were skipped"])
def test_a_skipped_answer_that_another_uses_still_runs(ann, quiz, earlier):
    ann.update(ann.kit())
    ann.type(spectrum=(used := "def spectrum(data):\n    return 88"), size="size = spectrum(scor)")
    quiz.configure(f'c.Course.skip = {{"quiz": {earlier}}}')
    ann.update(ann.kit())
    quiz.configure('c.Course.skip = {"quiz": "1"}')
    ann.update(ann.kit())
    assert quiz.score(ann.path.read_bytes()) == 2
    quiz.configure("c.Course.skip = {}")
    ann.update(ann.kit())
    assert (ann.cells["spectrum"], ann.text.count(used)) == (used, 1)


def test_answers_return_when_a_skip_is_undone(ann, quiz):
    answers = {"size": "size = 88  # ```", "essay": "Overall\n\nattainment."}
    ann.update(ann.kit())
    ann.type(**answers)
    quiz.configure('c.Course.skip = {"quiz": ["2", "Written answer"]}')
    ann.update(ann.kit())
    assert "size = 88" not in outside_notices(ann)
    ann.update(ann.kit(one="### Exercise 1\n\nWrite `spectrum`."))
    ann.type(**{at: f"{text}\nMINE" for at, text in ann.cells.items() if "size = 88" in text})
    quiz.configure("c.Course.skip = {}")
    ann.update(ann.kit())
    assert answers.items() <= ann.cells.items()
    assert "MINE" in ann.text
    assert "taken out" not in ann.text
    assert "no longer" not in ann.text


@pytest.mark.parametrize("record", ["", "[]", '{"a": 1}'])
def test_a_damaged_record_harms_nothing(ann, record):
    ann.update(kit := ann.kit())
    ann.type(size="size = 88")
    (ann.copy / ".handed-out.json").write_text(record)
    ann.update(kit)
    assert ann.cells["size"] == "size = 88"
    assert find_notebook(Path("quiz"), ann.copy) == ann.path


def test_starting_again_opens_the_fresh_notebook_and_check_finds_it(ann, monkeypatch):
    kit, pages = ann.kit(), []
    monkeypatch.setenv("HOME", str(ann.home))
    monkeypatch.setenv("USERPROFILE", str(ann.home))
    monkeypatch.setattr(lab, "CONTENT", kit.parent)
    monkeypatch.setattr(lab, "run_jupyter", lambda _, arguments, **__: pages.append(arguments[0]))
    lab.open_lessons(ann.copy, [])
    ann.type(size="size = 88")
    ann.path.rename(ann.path.with_stem("first try"))
    lab.open_lessons(ann.copy, [])
    assert pages[-1].endswith("/quiz/quiz.ipynb")
    for name in ("quiz", "qui", "quiz.ipynb", "quiz/quiz.ipynb"):
        assert find_notebook(Path(name), working_copy_in_use(Path("elsewhere"))) == ann.path


def test_a_notebook_that_the_instructor_renamed_takes_the_work_along(ann, quiz):
    ann.update(ann.kit())
    ann.type(size="size = 88")
    source = quiz.root / "solutions/quiz/quiz.ipynb"
    for name in ("week.ipynb", "quiz.ipynb", "week.ipynb"):
        source = source.rename(source.with_name(name))
        quiz.release()
        update_working_copy(quiz.root / "lessons", ann.copy)
        (ann.path,) = ann.path.parent.iterdir()
        assert (ann.path.name, ann.cells["size"]) == (name, "size = 88")


def test_a_lesson_whose_folder_was_renamed_takes_the_work_and_the_students_files_along(ann, quiz):
    ann.update(ann.kit())
    ann.type(size="size = 88")
    (ann.path.parent / "mine.csv").write_text("a,b")
    folder = (quiz.root / "solutions/quiz").rename(quiz.root / "solutions/week-1")
    (folder / "quiz.ipynb").rename(folder / "week-1.ipynb")
    quiz.release()
    update_working_copy(quiz.root / "lessons", ann.copy)
    ann.path = ann.copy / "week-1/week-1.ipynb"
    assert ann.cells["size"] == "size = 88"
    assert (ann.copy / "week-1/mine.csv").read_text() == "a,b"
    assert not (ann.copy / "quiz").exists()
    assert not (quiz.root / "lessons/quiz").exists()


def test_work_follows_a_renamed_lesson_whose_name_another_has_taken(ann, quiz):
    ann.update(ann.kit())
    ann.type(size="size = 88")
    quiz.rename("week-1")
    quiz.release()
    write_solution(quiz.root, "quiz", quiz_cells())
    ann.update(ann.kit())
    assert "size = 88" not in ann.text
    assert list(ann.path.parent.iterdir()) == [ann.path]
    ann.path = ann.copy / "week-1/quiz.ipynb"
    assert ann.cells["size"] == "size = 88"


def random_lesson(chance, quiz):
    cells = quiz_cells()
    for made in chance.sample(cells, 3):
        made.source += f"\n# edition {chance.random()}"
    if chance.random() < 0.4:
        del cells[slice(*chance.choice([(7, 10), (10, 12), (2, 3)]))]
    if chance.random() < 0.4:
        cells[3:3] = [
            new_markdown_cell("### New", id="new"),
            cell("more", solution("x = 1"), answer=True),
        ]
    write_solution(quiz.root, "quiz", cells)
    return saved(quiz.lesson.notebooks[0].released_file)


@pytest.mark.parametrize("seed", range(25))
def test_random_updates_keep_every_character_and_leave_the_whole_lesson(ann, quiz, seed):
    chance, typed, kit = random.Random(seed), [], ann.home / "kit/lessons"
    for turn in range(4):
        if turn == 1 and seed % 2:  # as version 0.1.0 left it
            shutil.rmtree(ann.copy / ".pca-course")
        lesson = random_lesson(chance, quiz)
        write_file(kit / "quiz/quiz.ipynb", lesson)
        ann.update(kit)
        assert [text for text in typed if text not in ann.text] == []
        for made in json.loads(lesson)["cells"]:
            is_answer = made["metadata"].get("nbgrader", {}).get("solution")
            assert is_answer or made["source"] in ann.text
        notebook = json.loads(ann.path.read_bytes())
        cells = notebook["cells"]
        for _ in range(5):
            typed.append(text := f"«{chance.choice(['é', '```', '$x$', '日本'])}{chance.random()}»")
            at, action = (
                chance.randrange(len(cells)),
                chance.choice(["type", "type", "add", "copy"]),
            )
            if action == "add":
                cells.insert(at, chance.choice([new_code_cell, new_markdown_cell])(text))
                continue
            if action == "copy":
                cells.insert(at, cells[at] | {"id": f"copy{len(typed)}"})
            source = "".join(cells[at]["source"])
            cells[at]["source"] = chance.choice(
                [f"{source} {text}", f"{text}\n{source}", f"{source}\n\n{text}"]
            )
        for made in cells if chance.random() < 0.2 else ():
            made["metadata"] = {}
        write_file(ann.path, saved(notebook))
    assert list(ann.path.parent.iterdir()) == [ann.path]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--no-browser"], ["lab", "--no-browser"]),
        (["check", "2"], ["check", "2"]),
        ([], ["lab"]),
        (["--version"], ["--version"]),
    ],
)
def test_start_passes_options_to_lab(monkeypatch, arguments, expected):
    commands = []
    monkeypatch.setattr(start, "install", lambda _: None)
    monkeypatch.setattr(
        start.subprocess,
        "Popen",
        lambda command, **_: commands.append(command) or nullcontext(SimpleNamespace(returncode=0)),
    )
    start.main(arguments)
    assert commands[0][4:] == expected


def test_stopping_the_installation_gives_advice(monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(start, "install", interrupted)
    with pytest.raises(SystemExit, match="Run this again"):
        start.main([])

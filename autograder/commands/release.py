"""`pca-course init` and `release`: check the lessons, and make the students' kit from them."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

from autograder.assignment.generating import GENERATORS, generator_path
from autograder.autograding.verify import marking_faults, try_lesson
from autograder.commands.issuing import describe_tables, with_tables
from autograder.commands.shared import enrol
from autograder.common.content import CONTENT, TEMPLATES
from autograder.common.errors import UserError
from autograder.common.files import files_in, read_folder, write_file
from autograder.common.progress import progress
from autograder.course.bundled import bundled_lessons, copy_bundled
from autograder.course.folder import CONFIG_FILE, Course
from autograder.course.handout import find_needs, handed_out, release_digest, withheld_faults
from autograder.course.kit import KitStamp, kit_lessons, write_kit
from autograder.course.leaks import find_leaks
from autograder.course.lesson import Lesson
from autograder.course.tables import course_secret
from autograder.gradebook.open_course import OpenCourse
from autograder.gradebook.open_lesson import OpenLesson
from autograder.notebooks.duration import core_minutes
from autograder.notebooks.naming import pick_lesson
from autograder.opening import open_course
from autograder.sandbox.launch import Launcher, usable_cores


def create_course(root: Path, wanted: Sequence[str] = ()) -> Course:
    """Copy in the bundled lessons and assignments, or those wanted, and release the lessons."""
    bundled = bundled_lessons()
    if not bundled:
        raise UserError("This is the student kit, which has no solutions to make a course from.")
    require_empty(root)
    for name in [pick_lesson(name, bundled) for name in wanted] or bundled:
        copy_bundled(name, root)
    for relative, content in read_folder(CONTENT / GENERATORS).items():
        write_file(root / GENERATORS / relative, content)
    write_file(root / CONFIG_FILE, (TEMPLATES / f"{CONFIG_FILE}.txt").read_bytes())
    course = Course(root.resolve())
    course_secret(course)
    with open_course(course, is_writing=True) as opened:
        states = [opened.open_lesson(name, to_release=True) for name in _plain_lessons(opened)]
        for state in states:
            # The tests have checked these already.
            state.change_record(needs=find_needs(course, state.lesson))
        if states:
            _publish(opened, states)
    return course


def require_empty(root: Path) -> None:
    if root.exists() and (not root.is_dir() or any(files_in(root))):
        raise UserError(f"{root} already holds something. Name a new or empty folder.")


def init_course(root: Path, wanted: Sequence[str]) -> None:
    course = create_course(root, wanted)
    names = course.lesson_names()
    print(f"Made a course in {root}, with {', '.join(names)}.")
    waiting = [name for name in names if not (course.folder("release") / name).is_dir()]
    if waiting != names:
        print(
            "Hand out its student-kit.zip. Then, in that folder: pca-course grade LESSON "
            "download.zip"
        )
    if waiting:
        print(_how_to_release(waiting))


def release_lessons(
    course: Course,
    wanted: Sequence[str],
    launcher: Launcher,
    roster: Path | None = None,
    encoding: str | None = None,
) -> None:
    """Make a kit of these lessons and those released before, checking any that has changed."""
    course.check_settings()
    named = [course.lesson_called(name) for name in wanted]
    if not_set := [name for name in named if name not in course.lessons_set()]:
        raise UserError(
            f"{not_set[0]} is not among c.Course.lessons. Add it there, in {CONFIG_FILE}."
        )
    with open_course(course, is_writing=True) as opened:
        opened.require_every_lesson()
        groups = enrol(opened, roster, encoding) if roster else None
        asked_for = named or _plain_lessons(opened)
        names = [n for n in course.lessons_set() if n in asked_for or opened.is_released(n)]
        waiting = [name for name in course.lessons_set() if name not in names and not named]
        if not names:
            raise UserError(
                _how_to_release(waiting)
                or "There is no lesson to release. Start one with: pca-course new NAME --data FILE"
            )
        states = [opened.open_lesson(name, to_release=True) for name in names]
        for state in states:
            is_named = state.lesson.name in named
            if is_named:
                # A lesson's first release takes the groups of the latest roster.
                state.use_groups_of(groups if state.lesson.needs else opened.class_list.groups)
            if state.lesson.is_assignment:
                state.lesson = with_tables(state, is_named)
        to_check = [
            s for s in states if s.lesson.name in asked_for or _has_changed(course, s.lesson)
        ]
        _check_all(course, to_check, launcher)
        # The tables are left out of the search, as they are written from public fields alone.
        without_tables = [state.lesson.with_record(tables=None) for state in states]
        _refuse(find_leaks(without_tables, kit_lessons(without_tables)))
        kit = _publish(opened, states)
    for state in to_check:
        _describe(state.lesson)
    for state in states:
        describe_tables(state)
    print(f"Hand out {kit}, which has {', '.join(names)}.")
    if waiting:
        print(_how_to_release(waiting))


def _how_to_release(names: list[str]) -> str:
    """Say how to release these assignments, if there are any."""
    if not names:
        return ""
    return (
        f"Not released: {', '.join(names)}. An assignment is released by name, with a roster: "
        f"pca-course release {names[0]} --roster FILE"
    )


def _plain_lessons(opened: OpenCourse) -> list[str]:
    """Return the lessons that are set, less the assignments."""
    course = opened.course
    return [
        name
        for name in course.lessons_set()
        if not (generator_path(course.root, name).is_file() or opened.record_of(name).tables)
    ]


def _has_changed(course: Course, lesson: Lesson) -> bool:
    return not lesson.needs or lesson.needs.digest != release_digest(course, lesson)


def _check_all(course: Course, states: list[OpenLesson], launcher: Launcher) -> None:
    launcher.prepare({name for s in states for name in s.lesson.libraries()}, [course.root])
    faults = []
    with threadpool_limits(1), launcher.pool(usable_cores()) as pool:
        checked = pool.map(lambda state: check_lesson(course, state.lesson, launcher), states)
        for at, (lesson, own_faults) in enumerate(progress(checked, "Checking", len(states))):
            states[at].lesson = lesson
            faults += own_faults
    _refuse(faults)


def check_lesson(course: Course, lesson: Lesson, launcher: Launcher) -> tuple[Lesson, list[str]]:
    """Return the lesson with the files that it needs filled in, and its faults."""
    trial = try_lesson(course, lesson, launcher)
    needs = find_needs(course, lesson, trial.opened, trial.written, trial.opened_by_hidden_tests)
    lesson = lesson.with_record(needs=needs)
    faults = trial.faults + marking_faults(course, lesson, launcher)
    return lesson, [*faults, *withheld_faults(lesson, trial.opened)]


def _refuse(faults: list[str]) -> None:
    if faults:
        raise UserError("\n".join([*faults, "Nothing was released. Correct these, and try again."]))


def _publish(opened: OpenCourse, states: list[OpenLesson]) -> Path:
    """Record the lessons as released, then write them out, and return the student kit."""
    course = opened.course
    opened.follow_renames()
    for state in states:
        state.register()
    lessons = [state.lesson for state in states]
    files = kit_lessons(lessons)
    stamp = (opened.records.get("kit", KitStamp) or KitStamp()).updated(files)
    opened.records.put("kit", "", stamp)
    opened.commit()
    earlier = {name for lesson in lessons for name in lesson.record.earlier_names}
    for old_name in earlier.difference(course.lesson_names()):
        shutil.rmtree(course.folder("release") / old_name, ignore_errors=True)
    return write_kit(course, lessons, files, stamp)


def _describe(lesson: Lesson) -> None:
    given = handed_out(lesson.with_record(tables=None))
    minutes = sum(core_minutes(notebook.solution) for notebook in lesson.notebooks)
    # The estimate knows nothing of the searching that an assignment asks for.
    length = "" if lesson.is_assignment else f", with a core of about {minutes:.0f} minutes"
    print(
        f"Released {lesson.name}, worth {lesson.points:g} points{length}: "
        f"{', '.join(sorted(given))}"
    )
    if withheld := sorted(lesson.other_files.keys() - given.keys()):
        print(
            f"  Withheld: {', '.join(withheld)}. To hand one out, link to it or list it in "
            "c.Course.files."
        )

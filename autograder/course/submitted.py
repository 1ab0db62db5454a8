"""Reads what is in a course's submitted/ folder."""

from autograder.common.files import files_in
from autograder.common.limits import MB
from autograder.course.folder import Course
from autograder.notebooks.cells import TOO_LARGE

# nbgrader's exchange puts these beside a student's files.
TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"
EXCHANGE_FILES = (TIMESTAMP, SECRET)


def submitters(course: Course, lesson: str) -> list[str]:
    folders = course.folder("submitted").glob("[!.]*/")
    return sorted(folder.name for folder in folders if (folder / lesson).is_dir())


def submitted_files(course: Course, lesson: str, student: str) -> dict[str, bytes]:
    """The student's files, smallest first up to the limits, which a hub does not enforce."""
    found = list(files_in(course.students_folder("submitted", student, lesson)))
    files, room = {}, course.limits.submission_mb * MB
    for name, path in sorted(found, key=lambda pair: pair[1].stat().st_size)[: course.limits.files]:
        room -= path.stat().st_size
        files[name] = path.read_bytes() if room >= 0 else TOO_LARGE
    return dict(sorted(files.items()))

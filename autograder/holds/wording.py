"""Puts a hold into words."""

from collections.abc import Callable

from autograder.course.lesson import Lesson
from autograder.record.hold import Hold, Reason

_CHOOSE = "To count another, see: pca-course attempts"
_LINK = "To join two students, or part them, see: pca-course link --help"
_GIVE_TIME = "Give the time of hand-in on the student's page (pca-course mark)"
_ASK_AGAIN = "Ask the student which table they worked on."

# {0} and {1} are the hold's detail.
WORDS = {
    Reason.MISSING_NOTEBOOK: "{notebook}.ipynb was not handed in, so it earns nothing.",
    Reason.RIVAL_COPIES: (
        "{0} has as many answers as the copy that was graded, but they differ. Ask which is "
        "meant, and grade that file."
    ),
    Reason.OBSTACLE: (
        "{exercises} needed something that grading lacks or refuses ({0}). Install the package or "
        "get the file, and grade again; or mark it by hand."
    ),
    Reason.CHANGED_QUESTION: (
        "This was done on an earlier kit, and {exercises} changed since. Mark that by hand "
        "against the earlier question, or ask for it again."
    ),
    Reason.PASSED_WHEN_SAVED: (
        "{exercises} passed in the saved notebook, and fails here. See in the feedback whether "
        "the student caused that, as by running cells out of order."
    ),
    Reason.UNTOUCHED: "No answer in {0} is filled in. Ask whether it is the right copy.",
    Reason.PROSE_ELSEWHERE: (
        "Blank: {exercises}. But there is new prose elsewhere in the notebook. If that is the "
        "answer, mark it by hand."
    ),
    Reason.OTHER_DOCUMENT: (
        "Blank: {exercises}. But {0} was handed in too. If the answer is there, mark it by hand."
    ),
    Reason.UNREADABLE_TIME: "timestamp.txt holds no time, so lateness is unknown. Correct it.",
    Reason.TIME_UNKNOWN: (
        f"It came with no time, and lateness has a penalty. {_GIVE_TIME}, or accept it as on time."
    ),
    Reason.LATE_BY_UNKNOWN: (
        f"Canvas calls it late, and does not say how late. {_GIVE_TIME}, or accept it as one day "
        "late."
    ),
    Reason.LATE_WITH_EXTENSION: (
        "Canvas calls it late, and does not say whether it came within the extension. "
        f"{_GIVE_TIME}, or accept it as on time."
    ),
    Reason.ATTEMPT_SINCE_CHOICE: "Another attempt has come since you chose attempt {0}. " + _CHOOSE,
    Reason.EMAIL_MAY_BE_NEWER: (
        "The LMS's file is graded, but the one that you gave before it may be newer. " + _CHOOSE
    ),
    Reason.LATEST_UNREADABLE: (
        "The latest attempt cannot be read, so attempt {0} of {1} is graded. Ask for the file "
        "again, or accept this mark."
    ),
    Reason.TOTAL_OUTDATED: "You gave {0} of {1} before the work or the points changed.",
    Reason.ADJUSTMENT_OUTDATED: (
        "You adjusted the total by {0} when other work counted. Change that on the student's page "
        "(pca-course mark), or accept it for this work too."
    ),
    Reason.MAY_BE_ANOTHER: "This may be {0}, but is graded under an id of its own. " + _LINK,
    Reason.NAMESAKE: (
        "Another student has the same name, so each is graded under an id of their own. " + _LINK
    ),
    Reason.NOT_ON_ROSTER: "Nobody on the roster has this name or id. " + _LINK,
    Reason.ANYONES_FILE: (
        "A file called {0}, which could be anyone's, replaced earlier work. " + _LINK
    ),
    Reason.STILL_ANONYMOUS: (
        "This is anonymous, and no named file is the same upload. Say whose it is with: "
        "pca-course link"
    ),
    Reason.GROUP_CHANGED: "A later roster moved {0} into or out of this group.",
    Reason.GROUP_UNSURE: (
        "Your rosters disagree on who is in this group, and none was given for this lesson. Say "
        "which applies with: pca-course grade {lesson} --roster FILE"
    ),
    Reason.GROUP_WITHOUT_MEMBERS: (
        "This is a group's work. Give --roster with a group column, so that every member gets "
        "the mark."
    ),
    Reason.MAY_BE_A_GROUP: (
        "Canvas calls this work {0}. If that is a group, its other members have no mark: grade "
        "again, with a --roster that has a group column."
    ),
    Reason.IN_TWO_SUBMISSIONS: (
        "{students[0]} is also in {students[1]}, which handed in. Correct the roster, or give "
        "their mark with accept --score."
    ),
    Reason.ANOTHERS_ID: (
        "The notebook opens its table with the id {0}, which belongs to {students[0]}. It is "
        "graded on its sender's own table, number {1}. " + _ASK_AGAIN
    ),
    Reason.SENDER_HAS_NO_TABLE: (
        "Its sender has no table. It was done under the id {0}, which belongs to {students[0]}, "
        "and is graded on that table. If they are one person, use link."
    ),
    Reason.SHARED_ID: "Another submission was done under the same id. Find out whose it is.",
    Reason.SAVED_ANOTHER_TABLE: (
        "The saved notebook shows table {0}, opened with the id {1}, and that is not its "
        "sender's table. It is graded on their own, number {2}. " + _ASK_AGAIN
    ),
    Reason.SAVED_PRACTICE_TABLE: (
        "The saved notebook shows the practice table. It is graded on its sender's own, number "
        "{0}. " + _ASK_AGAIN
    ),
    Reason.SAVED_NO_TABLE: (
        "The saved notebook shows that the id {0} got no table, so its sender may never have "
        "seen theirs. If they joined late, send them the new kit."
    ),
    Reason.SEVERAL_TABLES: (
        "Kits have given this student the tables {0}, and the saved notebook shows none. It is "
        "graded on the first. Ask for the notebook again, saved with its outputs."
    ),
    Reason.FITS_EARLIER_TABLE: (
        "It is graded on table {0}, but its answers fit table {1}, which an earlier kit may have "
        "given to this student. " + _ASK_AGAIN
    ),
}


def hold_in_words(hold: Hold, lesson: Lesson, label_of: Callable[[str], str] = str) -> str:
    """Word a hold with today's titles and names. `label_of` names a student, from their id."""
    names = {notebook.id: notebook.name for notebook in lesson.notebooks}
    return WORDS[hold.reason].format(
        *hold.detail,
        lesson=lesson.name,
        notebook="".join(names.get(each, each) for each in hold.detail),
        exercises=lesson.titles_of(hold.cells),
        students=[label_of(student) for student in hold.students],
    )


def steps_for_untimed(lesson: str, others: int) -> str:
    """Say how to release a class that came with no times. `others` are held for more than that."""
    # `accept --all` would let their marks stand too, unseen.
    first = f"decide on the {others} held for other reasons, and " if others else ""
    return (
        f"{first}give the time of any that was late, in `pca-course mark`. Then count the rest as "
        f"on time: pca-course accept {lesson} --all"
    )

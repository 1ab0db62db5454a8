"""Which of a student's attempts count, and what a person should know about the others."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from autograder.common.file_names import EXCHANGE_FILES, TIMESTAMP, as_first_named
from autograder.record.attempt import Attempt
from autograder.record.ledger import Submission


def add_attempts(submission: Submission, attempts: list[Attempt]) -> None:
    """Put one download's attempts into the submission. What was seen before displaces nothing."""
    seen = {digest for known in submission.attempts for digest in _content(known)}
    for attempt in attempts:
        is_seen = bool(attempt.files) and _content(attempt) <= seen
        same = [at for at, known in enumerate(submission.attempts) if _is_same(attempt, known)]
        if same:
            _refresh(submission, same[0], attempt)
        elif attempt.order or not is_seen:
            later = [
                at
                for at, known in enumerate(submission.attempts)
                if known.layout == attempt.layout and "" < attempt.order < known.order
            ]
            at = later[0] if later else len(submission.attempts)
            submission.attempts.insert(at, replace(attempt, is_repeat=is_seen and not later))


def _content(attempt: Attempt) -> set[str]:
    return {digest for name, digest in attempt.files.items() if name not in EXCHANGE_FILES}


def _is_same(attempt: Attempt, known: Attempt) -> bool:
    """Whether these are one attempt: the same files, and not two different times at one LMS."""
    if not attempt.files:
        return (known.files, known.order, known.problems) == ({}, attempt.order, attempt.problems)
    is_other_time = attempt.order and known.order and attempt.order != known.order
    return _content(attempt) == _content(known) and not is_other_time


def _refresh(submission: Submission, at: int, again: Attempt) -> None:
    """Take what an LMS now says of a known attempt, such as that it is no longer late."""
    known = submission.attempts[at]
    if again.is_from_lms and (known.sender.is_anonymous or not again.sender.is_anonymous):
        submission.attempts[at] = replace(
            again,
            is_repeat=known.is_repeat,
            is_whole=known.is_whole,
            download=known.download,
            first_student=known.first_student,
        )
        renamed = {known.key: again.key}
        submission.chosen = renamed.get(submission.chosen, submission.chosen)
        submission.chosen_among = [renamed.get(key, key) for key in submission.chosen_among]


@dataclass
class EffectiveAttempt:
    """The files of a submission that count, which may come from several attempts."""

    main: Attempt | None = None  # the attempt whose notebook counts
    files: dict[str, Attempt] = field(default_factory=dict)  # the attempt that each is taken from
    late: bool | None = None  # by the LMS's flag, if it has one
    notes: list[str] = field(default_factory=list)  # for the student
    attention: list[str] = field(default_factory=list)  # for the instructor

    @property
    def digests(self) -> dict[str, str]:
        return {name: attempt.files[name] for name, attempt in self.files.items()}


def effective_attempt(submission: Submission) -> EffectiveAttempt:
    """Work out which files count.

    The latest notebook that can be read counts, unless the instructor chose another. Any other
    file stays until a later one has its name. An attempt with no time is as late as the one before.
    """
    attempts = submission.attempts
    result = EffectiveAttempt()
    chosen = next((a for a in attempts if a.key == submission.chosen), None)
    fresh = [attempt for attempt in attempts if not attempt.is_repeat] or attempts
    usable = [a for a in fresh if a.is_readable] or [a for a in fresh if a.has_notebook] or fresh
    if not usable:
        return result
    main = result.main = chosen or usable[-1]
    place = attempts.index(main)
    earlier = [attempt for attempt in attempts[:place] if not attempt.is_repeat]
    later = attempts[place + 1 :]
    supplements = [] if chosen else [a for a in later if not (a.has_notebook or a.is_repeat)]
    for attempt in (*earlier, main, *supplements):
        _lay_over(result, attempt)
    result.attention += main.problems
    _explain(result, submission, place)
    return result


def given_time(submission: Submission) -> datetime | None:
    """Return when the instructor says that the attempt which counts was handed in, in UTC.

    A file that came by email is as late as the attempt before it.
    """
    main = effective_attempt(submission).main if submission.given_times else None
    if main is None:
        return None
    for attempt in reversed(submission.attempts[: submission.attempts.index(main) + 1]):
        if attempt.content in submission.given_times:
            return submission.given_times[attempt.content]
        if attempt.has_notebook and (attempt.is_from_lms or TIMESTAMP in attempt.files):
            break
    return None


def _lay_over(result: EffectiveAttempt, attempt: Attempt) -> None:
    """Add an attempt's files to those that count, in place of the ones that they replace."""
    is_main = attempt is result.main
    names = [
        name
        for name in attempt.files
        if is_main
        or (
            attempt.notebooks.get(name) != ""
            and (attempt.has_notebook or name not in EXCHANGE_FILES)
        )
    ]
    spellings = {spelling.casefold() for name in names for spelling in (name, as_first_named(name))}
    folders = {name[:at] for name in spellings for at, letter in enumerate(name) if letter == "/"}
    notebooks = set(attempt.notebooks.values()) - {""}

    def is_replaced(name: str, source: Attempt) -> bool:
        parts = name.casefold().split("/")
        above = {"/".join(parts[:end]) for end in range(1, len(parts) + 1)}
        clashes = bool(above & spellings) or name.casefold() in folders
        return (
            (attempt.is_whole and attempt.has_notebook)
            or clashes
            or source.notebooks.get(name) in notebooks
        )

    result.files = {n: source for n, source in result.files.items() if not is_replaced(n, source)}
    result.files |= dict.fromkeys(names, attempt)
    if attempt.late is not None and (attempt.has_notebook or is_main):
        result.late = attempt.late


def _explain(result: EffectiveAttempt, submission: Submission, place: int) -> None:
    """Say why the attempt at this place counts, and what became of the later ones."""
    attempts = submission.attempts
    later = attempts[place + 1 :]
    if attempts[place].key == submission.chosen:
        result.notes.append(
            f"Attempt {place + 1} of {len(attempts)} counts, by the instructor's choice."
        )
        return
    has_replaced = any(a.has_notebook and not a.is_repeat for a in attempts[:place])
    if has_replaced and not any(attempt.has_notebook for attempt in later):
        result.notes.append("There were several attempts. The latest counts.")
    for attempt in later:
        names = ", ".join(name for name in attempt.files if name not in EXCHANGE_FILES)
        result.attention += attempt.problems
        if attempt.is_repeat and not _content(attempt) <= set(result.digests.values()):
            result.attention.append(
                f"Earlier work was handed in again; attempt {place + 1} still counts. To count "
                "another, see: pca-course attempts"
            )
        elif names and not attempt.is_repeat and not attempt.has_notebook:
            result.attention.append(
                f"{names} came without this lesson's notebook, so the earlier one still counts."
            )

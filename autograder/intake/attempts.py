"""Which of a student's attempts count, and what a person should know about the others."""

from dataclasses import dataclass, field, replace

from autograder.common.file_names import as_first_named
from autograder.course.submitted import EXCHANGE_FILES
from autograder.intake.ledger import Attempt, History


def add_attempts(history: History, attempts: list[Attempt]) -> None:
    """Put one download's attempts into the history. What was seen before displaces nothing."""
    seen = {digest for known in history.attempts for digest in _content(known)}
    for attempt in attempts:
        is_seen = bool(attempt.files) and _content(attempt) <= seen
        same = [at for at, known in enumerate(history.attempts) if _is_same(attempt, known)]
        if same:
            _refresh(history, same[0], attempt)
        elif attempt.order or not is_seen:
            later = [
                at
                for at, known in enumerate(history.attempts)
                if known.layout == attempt.layout and "" < attempt.order < known.order
            ]
            at = later[0] if later else len(history.attempts)
            history.attempts.insert(at, replace(attempt, is_repeat=is_seen and not later))


def _content(attempt: Attempt) -> set[str]:
    return {digest for name, digest in attempt.files.items() if name not in EXCHANGE_FILES}


def _is_same(attempt: Attempt, known: Attempt) -> bool:
    """Whether these are one attempt: the same files, and not two different times at one LMS."""
    if not attempt.files:
        return (known.files, known.order, known.problems) == ({}, attempt.order, attempt.problems)
    is_other_time = attempt.order and known.order and attempt.order != known.order
    return _content(attempt) == _content(known) and not is_other_time


def _refresh(history: History, at: int, again: Attempt) -> None:
    """Take what an LMS now says of a known attempt, such as that it is no longer late."""
    known = history.attempts[at]
    if again.is_from_lms and (known.sender.is_anonymous or not again.sender.is_anonymous):
        history.attempts[at] = replace(
            again,
            is_repeat=known.is_repeat,
            is_whole=known.is_whole,
            download=known.download,
            first_student=known.first_student,
        )
        renamed = {known.key: again.key}
        history.chosen = renamed.get(history.chosen, history.chosen)
        history.chosen_among = [renamed.get(key, key) for key in history.chosen_among]


@dataclass
class Counting:
    """What a history comes to. `main` is the attempt whose notebook counts."""

    main: Attempt | None = None
    files: dict[str, Attempt] = field(default_factory=dict)  # the attempt that each is taken from
    late: bool = False
    notes: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)
    holds: list[str] = field(default_factory=list)

    @property
    def digests(self) -> dict[str, str]:
        return {name: attempt.files[name] for name, attempt in self.files.items()}


def counting(history: History) -> Counting:
    """Work out which files count.

    The latest notebook that can be read counts, unless the instructor chose another. Any other
    file stays until a later one has its name. An attempt with no time is as late as the one before.
    """
    attempts, result = history.attempts, Counting()
    chosen = next((a for a in attempts if a.key == history.chosen), None)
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
    _explain(result, history, earlier, later)
    return result


def _lay_over(result: Counting, attempt: Attempt) -> None:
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
        return attempt.is_whole or clashes or source.notebooks.get(name) in notebooks

    result.files = {n: source for n, source in result.files.items() if not is_replaced(n, source)}
    result.files |= dict.fromkeys(names, attempt)
    if attempt.late is not None and (attempt.has_notebook or is_main):
        result.late = attempt.late


def _explain(
    result: Counting, history: History, earlier: list[Attempt], later: list[Attempt]
) -> None:
    main, total = result.main, len(history.attempts)
    assert main
    number = history.attempts.index(main) + 1
    choose = "To count another, see: pca-course attempts"
    if main.key == history.chosen:
        result.notes.append(f"Attempt {number} of {total} counts, by the instructor's choice.")
        if any(a.key not in history.chosen_among and not a.is_repeat for a in later):
            result.holds.append(
                f"Another attempt has come since you chose attempt {number}. {choose}"
            )
        return
    replaced = [attempt for attempt in earlier if attempt.has_notebook]
    if replaced and not any(attempt.has_notebook for attempt in later):
        result.notes.append("There were several attempts. The latest counts.")
    if (
        main.is_from_lms
        and replaced
        and not any(attempt.is_from_lms for attempt in earlier)
        and not replaced[-1].is_whole
    ):
        result.holds.append(
            f"The LMS's file is graded, but the one that you gave before it may be newer. {choose}"
        )
    for attempt in later:
        names = ", ".join(name for name in attempt.files if name not in EXCHANGE_FILES)
        result.attention += attempt.problems
        if attempt.is_repeat:
            if not _content(attempt) <= set(result.digests.values()):
                result.attention.append(
                    f"Earlier work was handed in again; attempt {number} still counts. {choose}"
                )
        elif attempt.has_notebook:
            result.holds.append(
                f"The latest attempt cannot be read, so attempt {number} of {total} is graded. "
                "Ask for the file again, or accept this mark."
            )
        elif names:
            result.attention.append(
                f"{names} came without this lesson's notebook, so the earlier one still counts."
            )

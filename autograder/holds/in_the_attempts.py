"""The reasons to doubt that the right attempt counts, or that what was given by hand still does."""

from collections.abc import Iterator

from autograder.record.attempt import Attempt
from autograder.record.hold import Hold, Reason
from autograder.record.ledger import Adjustment, GivenScore, Submission


def in_the_attempts(submission: Submission, main: Attempt | None) -> Iterator[Hold]:
    """Yield each doubt about `main`, the attempt whose notebook counts."""
    if main is None:
        return
    attempts = submission.attempts
    place = attempts.index(main)
    replaced = [a for a in attempts[:place] if not a.is_repeat]
    later = [a for a in attempts[place + 1 :] if not a.is_repeat]
    if main.key == submission.chosen:
        if any(attempt.key not in submission.chosen_among for attempt in later):
            yield Hold(Reason.ATTEMPT_SINCE_CHOICE, detail=(str(place + 1),))
        return
    notebooks = [attempt for attempt in replaced if attempt.has_notebook]
    is_first_from_lms = main.is_from_lms and not any(a.is_from_lms for a in replaced)
    if is_first_from_lms and notebooks and not notebooks[-1].is_whole:
        yield Hold(Reason.EMAIL_MAY_BE_NEWER)
    if any(attempt.has_notebook for attempt in later):
        yield Hold(Reason.LATEST_UNREADABLE, detail=(str(place + 1), str(len(attempts))))


def in_the_total(given: GivenScore | None, work: str, points: float) -> Iterator[Hold]:
    if given and not given.is_for(work, points):
        yield Hold(Reason.TOTAL_OUTDATED, detail=(f"{given.score:g}", f"{given.out_of:g}"))


def in_the_adjustment(adjustment: Adjustment | None, work: str) -> Iterator[Hold]:
    """Other work may have mended the very fault that an adjustment made up for."""
    if adjustment and not adjustment.is_for(work):
        yield Hold(Reason.ADJUSTMENT_OUTDATED, detail=(f"{adjustment.points:+g}",))

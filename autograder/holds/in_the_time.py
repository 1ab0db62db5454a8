"""The reasons to doubt a late penalty, when nobody knows the time of hand-in."""

from collections.abc import Iterator

from autograder.record.hold import Hold, Reason


def in_the_time(
    is_called_late: bool | None, has_due_date: bool, has_extension: bool
) -> Iterator[Hold]:
    """Yield the doubt about work that has no time. Only Canvas says whether it calls that late."""
    if is_called_late:
        yield Hold(Reason.LATE_WITH_EXTENSION if has_extension else Reason.LATE_BY_UNKNOWN)
    elif is_called_late is None and has_due_date:
        yield Hold(Reason.TIME_UNKNOWN)

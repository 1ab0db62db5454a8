"""Reads a date and a time as a person types them."""

import re
from contextlib import suppress
from datetime import datetime

from dateutil import parser

from autograder.common.errors import UserError

_YEARS = range(1970, 3000)  # any other is a slip, and may be out of a time zone's range


def read_time(text: str) -> datetime:
    """Refuse 03/04/2027, and any date whose day, month or year would be a guess."""
    with suppress(ValueError, OverflowError):
        first = parser.parse(text, default=datetime(2000, 1, 1, 0))
        day_first = not re.match(r"\s*\d{4}", text)
        second = parser.parse(text, default=datetime(2004, 3, 3, 23), dayfirst=day_first)
        if first.date() == second.date() and first.year in _YEARS:
            return first if first == second else second.replace(minute=59, second=59)
    raise UserError(f'{text!r} is not a clear date. Write it as 2027-03-01, or "2027-03-01 17:00".')

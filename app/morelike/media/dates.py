"""Reads a date in any of the ways that cameras and editors write one."""

import email.utils
import re
from contextlib import suppress
from datetime import datetime, time, timedelta

_EARLIEST_YEAR = 1800  # Cameras with no clock write zeros, or the year 1.
_YEAR_FIRST = re.compile(
    r"""(\d{4})
    (?: [-:/. ]* (\d\d?)
        (?: [-:/. ]* (\d\d?)
            (?: [T_:, ]* (\d\d?) [-:. ]* (\d\d?) (?: [:. ]* (\d\d?) )? )?
        )?
    )? (?!\d)""",
    re.ASCII | re.VERBOSE,
)


def parse(text: str) -> datetime | None:
    """The time on the photographer's clock, so a time zone after it is dropped.

    A missing month or day is taken as the first, and a missing or impossible time as midnight.
    """
    if match := _YEAR_FIRST.match(text):
        year, month, day = (int(part or 1) for part in match.groups()[:3])
        hour, minute, second = (int(part or 0) for part in match.groups()[3:])
    elif parts := email.utils.parsedate(text) or email.utils.parsedate(f"{text} 00:00"):
        year, month, day, hour, minute, second = parts[:6]  # Such as "9 Mar 2011 10:00".
    else:
        return None
    clock = time()
    with suppress(ValueError, OverflowError):
        clock = time(hour, minute, second)
    with suppress(ValueError, OverflowError):
        if year >= _EARLIEST_YEAR:
            return datetime.combine(datetime(year, month, day), clock)
    return None


def in_local_time(seconds_since_1970: float) -> datetime | None:
    """For a time that was stored with no zone but UTC, this machine's zone is the best guess."""
    with suppress(ValueError, OverflowError, OSError):
        # Windows refuses to convert a time before 1970, so those take the offset of 1970.
        known = max(seconds_since_1970, 86_400)
        return datetime.fromtimestamp(known) - timedelta(seconds=known - seconds_since_1970)
    return None

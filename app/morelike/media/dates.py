"""Reads a date in any of the ways that cameras and editors write one, and in a file's name."""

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
_IN_UTC = re.compile(r":\d\d(\.\d+)? ?(Z|UTC|GMT|[-+]00:?00)$", re.IGNORECASE)
_ZONE = re.compile(r"([-+])(\d\d):?(\d\d)", re.ASCII)
_WIDEST_ZONE, _ZONE_STEP = timedelta(hours=14), timedelta(minutes=15)

_DAY = r"(?P<year>(?:19|20)\d\d){0}(?P<month>\d\d){0}(?P<day>\d\d)"
_HOUR = r"(?P<hour>[01]\d|2[0-3])"
_TIME = _HOUR + r"[-_.:h]?(?P<minute>[0-5]\d)[-_.:m]?(?P<second>[0-5]\d)"
# As in " at 8.15.02 PM", with the word in any language.
_SPOKEN_TIME = (
    r"\D{1,10}?(?P<hour>\d\d?)[-_.:](?P<minute>\d\d)[-_.:](?P<second>\d\d)(?:\s?(?P<half>[ap])m)?"
)
_APPS = "img|vid|pxl|pano|photo|picture|screenshot|screen shot|scan|wp|kakaotalk"
# The first that fits counts. Eight digits alone could be any number, so they need a time of day
# after them, or a name that cameras and apps give before them.
_IN_NAMES = [
    re.compile(rf"(?<!\d){pattern}(?![\da-f]*\d)", re.IGNORECASE)  # Not within a number or a hash.
    for pattern in (
        rf"(?<=@)(?P<day>\d\d)-(?P<month>\d\d)-(?P<year>20\d\d)_{_TIME}",  # From Telegram.
        _DAY.format("[-_.]") + _SPOKEN_TIME,
        _DAY.format("[-_.]?") + rf"[-_ T]{_TIME}(?:\d{{3}})?",
        r"(?<![a-z])" + _DAY.format("") + _TIME,
        rf"(?:{_APPS})[-_ ]?" + _DAY.format("") + rf"[-_ ]?{_TIME}(?:\d{{3}})?",
        rf"(?:{_APPS})[-_ ]?" + _DAY.format(""),
        _DAY.format("[-_.]"),
    )
]
# Facebook's and WeChat's names hold the milliseconds since 1970.
_COUNTED_IN_NAME = re.compile(r"(?:FB_IMG_|mmexport|wx_camera_)(1\d{9})\d{3}(?!\d)")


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


def is_in_utc(text: str) -> bool:
    return bool(_IN_UTC.search(text))


def on_cameras_clock(utc: datetime, taken: str, zone: str) -> datetime:
    """`taken` and `zone` are as the camera wrote them, or empty. With neither, it stays in UTC."""
    own, offset = parse(taken), _ZONE.match(zone)
    if own == utc:  # Some programs call every time UTC.
        return utc
    if offset:
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3]))
        with suppress(OverflowError):
            return utc + ahead if offset[1] == "+" else utc - ahead
    if own and abs(own - utc) <= _WIDEST_ZONE and not (own - utc) % _ZONE_STEP:
        return own  # They differ by a time zone, so it is the same moment.
    return utc


def in_name(file_name: str) -> datetime | None:
    """The date that a camera, a chat app or a screenshot tool has put in a file's name."""
    if counted := _COUNTED_IN_NAME.match(file_name):
        return in_local_time(int(counted[1]))
    for match in (each for pattern in _IN_NAMES for each in pattern.finditer(file_name)):
        parts = match.groupdict()
        year, month, day, hour, minute, second = (
            int(parts.get(name, 0)) for name in ("year", "month", "day", "hour", "minute", "second")
        )
        if half := parts.get("half"):
            hour = hour % 12 + 12 * (half.lower() == "p")
        with suppress(ValueError):
            moment = datetime(year, month, day, hour, minute, second)
            if moment < datetime.now() + timedelta(days=2):
                return moment
    return None


def in_local_time(seconds_since_1970: float) -> datetime | None:
    """For a time that was stored with no zone but UTC, this machine's zone is the best guess."""
    with suppress(ValueError, OverflowError, OSError):
        # Windows refuses to convert a time before 1970, so those take the offset of 1970.
        known = max(seconds_since_1970, 86_400)
        return datetime.fromtimestamp(known) - timedelta(seconds=known - seconds_since_1970)
    return None

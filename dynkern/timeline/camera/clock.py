"""The time by the clock at which a file begins, from its name or else from its container."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath

YEARS = range(2001, 2100)  # a camera whose clock was never set says 1970 or 2000

_DATE = r"(?<!\d)(?P<year>20\d\d)[-_./Y]?(?P<month>[01]\d)[-_./M]?(?P<day>[0-3]\d)D?"
_HOUR, _MINUTE, _SECOND = r"(?P<hour>[0-2]?\d)", r"(?P<minute>[0-5]\d)", r"(?P<second>[0-5]\d)"
_FULL_HOUR = r"(?P<hour>[0-2]\d)"
_AFTER = r"(?:[ _]?(?P<half>[AP]M)(?![a-z])|(?P<zone>Z(?![a-z])|\+\d\d:?\d\d(?!\d)|-\d\d:\d\d))?"
_END = r"(?:\d{3})?(?!\d)" + _AFTER  # some add milliseconds
_BETWEEN = r"(?:[-_ T.]|_?--?_?| at )"
_LAST = r"[^/]*$"  # the match must reach into the file's own name

# Each is searched for in the path. A date with the day or the month first could be either.
PATTERNS = [
    re.compile(pattern + _LAST, re.IGNORECASE | re.ASCII)
    for pattern in (
        # 2024-01-31_23-59-59, and in a folder of the day: 2024-01-31/23.59.59
        rf"{_DATE}(?:{_BETWEEN}|/(?:[^/]+/){{0,3}}){_HOUR}[-_.:h]{_MINUTE}[-_.:m]{_SECOND}{_END}",
        # 20240131-235959, 20240131235959, 20240131/235959
        rf"{_DATE}(?:{_BETWEEN}|/)?{_FULL_HOUR}{_MINUTE}{_SECOND}{_END}",
        # In a folder of the hour: 2024-01-31/23/garden/59.59, 2024Y01M31D23H/59M59S
        rf"{_DATE}/?{_FULL_HOUR}H?/(?:[^/]+/)?{_MINUTE}[.M]{_SECOND}(?![\d-])",
        # To the minute: 2024-01-31_23-59, 20240131/23/59
        rf"{_DATE}(?:{_BETWEEN}|/){_FULL_HOUR}[-_.:h/]{_MINUTE}(?![-_.:]?\d){_AFTER}",
    )
]
UNIX_TIME = re.compile(r"(?<!\d)(1[3-9]\d{8})(?:\d{3})?(?!\d)", re.ASCII)  # from 2011 to 2033


def clock_in_name(path: str) -> datetime | None:
    """It has a time zone only if the name gives one."""
    for pattern in PATTERNS:
        if match := pattern.search(PurePath(path).as_posix()):
            with suppress(ValueError):
                return _plausible(_from_fields(match.groupdict()))
    if match := UNIX_TIME.search(PurePath(path).name):
        return datetime.fromtimestamp(int(match[1]), UTC)
    return None


def clock_in_tag(creation_time: str) -> datetime | None:
    """FFmpeg gives this tag in ISO 8601."""
    with suppress(ValueError):
        return _plausible(datetime.fromisoformat(creation_time))
    return None


def _from_fields(found: dict[str, str | None]) -> datetime:
    hour = int(found["hour"] or 0)
    if half := found.get("half"):
        hour = hour % 12 + 12 * (half.upper() == "PM")
    date, zone = f"{found['year']}-{found['month']}-{found['day']}", found.get("zone") or ""
    time = f"{hour:02}:{found['minute']}:{found.get('second') or '00'}{zone.upper()}"
    return datetime.fromisoformat(f"{date}T{time}")


def _plausible(time: datetime) -> datetime | None:
    return time if time.year in YEARS else None

"""Numbers and dates as people and spreadsheets spell them. Each parser raises ValueError."""

import math
import re
from datetime import date, datetime, time, timedelta

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-", "\u2013", "\u2014"})

_SPACES = re.compile(r"(?<=\d)[ \u00a0\u202f'\u2019](?=\d{3}(?!\d))")
_DECIMAL = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}


def readings(text: str) -> dict[str, float]:
    """What a number is with each decimal mark that fits it: "1,234" has two readings."""
    text = _SPACES.sub("", text).replace("\u2212", "-")
    found = {
        mark: float(text.replace(group, "").replace(mark, "."))
        for mark, group in (".,", ",.")
        if _DECIMAL[mark].fullmatch(text)
    }
    return {mark: value for mark, value in found.items() if math.isfinite(value)}


_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in range(3, 10)
}
_CLOCK = re.compile(
    r"(?:T|,? (?:at )?)(\d{1,2}):(\d\d(?::\d\d(?:[.,]\d+)?)?) ?([ap]\.?m\.?)? ?(.*)", re.I
)
_NUMERIC = re.compile(r"(\d{1,2}) ?[/.\- ] ?(\d{1,2}) ?[/.\- ] ?(\d{4}|\d\d)\.?")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[/.\- ] ?(\d{1,2})[/.\- ] ?(\d{1,2})\.?|(\d\d)(\d\d))")
_NOISE = re.compile(
    r"(?<=\d)(?:st|nd|rd|th)\b|\b(?:of|the|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\b"
)
_SERIAL = re.compile(r"[1-7]\d{4}(?:\.\d+)?")  # days, as Excel shows a date that lost its format
_EXCEL_EPOCH = datetime.combine(date(1899, 12, 30), time())


def day_and_month(text: str) -> tuple[int, int] | None:
    """The first two numbers of a date such as 03/04/1950, which could be in either order."""
    match = _NUMERIC.fullmatch(_split(text)[0])
    return (int(match[1]), int(match[2])) if match else None


def moment(text: str, *, day_first: bool, latest_year: int) -> datetime:
    """Midnight if no time is given. A two-digit year is the last one up to `latest_year`."""
    if _SERIAL.fullmatch(text):
        return _EXCEL_EPOCH + timedelta(seconds=round(float(text) * 86400))
    day_text, clock = _split(text)
    if match := _YEAR_FIRST.fullmatch(day_text):
        year, month, day = filter(None, match.groups())
    elif match := _NUMERIC.fullmatch(day_text):
        day, month, year = match.groups() if day_first else match.group(2, 1, 3)
    elif re.match(r"\d{8}T\d{4}", text):
        return datetime.fromisoformat(text)
    else:
        year, month, day = _named(day_text)
    full_year = int(year) if len(year) == 4 else latest_year - (latest_year - int(year)) % 100
    if not 1850 <= full_year <= 2200:
        raise ValueError(text)
    return datetime.combine(date(full_year, int(month), int(day)), _time(clock))


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    text = " ".join(text.split())
    clock = _CLOCK.search(text)
    return (text[: clock.start()] if clock else text), clock


def _named(text: str) -> tuple[str, str, str]:
    pieces = re.findall(r"\d+|[^\W\d]+", _NOISE.sub(" ", text.lower()))
    (month,) = (piece for piece in pieces if not piece.isdigit())
    day, year = (piece for piece in pieces if piece.isdigit())
    if len(day) == 4:
        day, year = year, day
    if month not in _MONTHS or len(year) not in (2, 4) or len(day) > 2:
        raise ValueError(text)
    return year, str(_MONTHS[month]), day


def _time(clock: re.Match[str] | None) -> time:
    if clock is None:
        return time()
    hour, rest, half, zone = int(clock[1]), clock[2], clock[3], clock[4].upper()
    if half:
        hour = hour % 12 + 12 * (half[0] in "pP")
    if zone in ("UTC", "GMT"):
        zone = "Z"
    return time.fromisoformat(f"{hour:02}:{rest}{zone}")

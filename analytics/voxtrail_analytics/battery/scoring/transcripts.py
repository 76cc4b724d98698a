"""Scores a table of transcripts, a row at a time."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache
from zoneinfo import available_timezones

from voxtrail_analytics.battery.definition import Battery
from voxtrail_analytics.battery.scoring.answers import score_answer
from voxtrail_analytics.battery.scoring.types import Answer, Context, Score, Turn
from voxtrail_analytics.tables import Table
from voxtrail_analytics.tables.values import MISSING

COLUMNS = {
    "item": ("item_number", "question"),
    "transcript": ("text", "response", "answer"),
    "form": (),
    "part": (),
    "answered_at": (),
    "timezone": ("tz",),
}
_BLANK = MISSING - {"none"}  # which a person may have said


def score_transcripts(battery: Battery, table: Table) -> Iterator[Score]:
    """A score for each row. The whole table is checked before the first is given."""
    item, transcript = (table.require(name, *COLUMNS[name]) for name in ("item", "transcript"))
    nothing = [None] * len(table)
    forms = {lead + name.lower(): name for name in battery.forms for lead in ("", "form ")}
    items = table.integers(item)
    parts = table.integers("part") if table.find("part") else nothing
    times = _times(table) if table.find("answered_at") else nothing
    zone = table.find("timezone", *COLUMNS["timezone"])
    zones = table.convert(zone, _zone, "a time zone such as America/New_York") if zone else nothing
    given_forms = (
        table.convert(
            "form", lambda text: forms[text.lower()], f"one of {', '.join(battery.forms)}"
        )
        if table.find("form")
        else nothing
    )

    sizes = {known.number: battery.part_count(known.number) for known in battery.items}
    work = []
    for index, row in enumerate(
        zip(items, table.texts(transcript), parts, given_forms, times, zones, strict=True)
    ):
        number, text, part, form, at, timezone = row
        if number is None or number not in sizes:
            problem = (
                f"the battery's items are {min(sizes)} to {max(sizes)}, and this is none of them."
            )
            raise table.error(index, item, problem)
        if part is not None and not 1 <= part <= sizes[number]:
            raise table.error(index, "part", f"item {number} has no part {part}.")
        if text.lower() in _BLANK:
            text = ""
        work.append((Answer(number, (Turn(text, part),)), Context(form, at, timezone)))
    return (score_answer(battery, answer, context) for answer, context in work)


def _zone(name: str) -> str:
    return _zones()[name.lower().replace(" ", "_")]


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _times(table: Table) -> list[datetime | None]:
    """A date without a time is that day, not its midnight, when yesterday would be right too."""
    return [
        at.replace(hour=12) if at and ":" not in text and not at.hour else at
        for at, text in zip(table.datetimes("answered_at"), table.texts("answered_at"), strict=True)
    ]

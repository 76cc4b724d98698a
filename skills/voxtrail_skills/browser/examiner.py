"""The battery as a person gives it, for a session that is recorded and then uploaded."""

from collections.abc import Iterator
from typing import NamedTuple

from voxtrail_analytics.battery.definition import Battery, Item, Kind, Part, Replay


class Question(NamedTuple):
    lines: list[str]
    manner: str
    file: str


def examiner_script(battery: Battery, form: str) -> list[tuple[Item, list[Question]]]:
    """It holds the stimuli, and none of the key."""
    return [
        (item, list(_questions(item, battery.parts(item.number, form)))) for item in battery.items
    ]


def _questions(item: Item, parts: tuple[Part, ...]) -> Iterator[Question]:
    for part in parts:
        instruction = item.instruction if part.number == 1 else ""
        said = (instruction, part.prompt, " … ".join(part.stimulus), item.cue)
        file = f"{item.number:02}-{part.number}" if len(parts) > 1 else f"{item.number:02}"
        yield Question(list(filter(None, said)), _manner(item, part), file)


def _manner(item: Item, part: Part) -> str:
    rules = {
        f"One every {item.stimulus_interval:g} s.": len(part.stimulus) > 1,
        "Do not say it again.": part.stimulus and item.replay is Replay.INSTRUCTION,
        "You may say it once more.": item.replay is Replay.ONCE,
        "Ask for the day of the week, the month, the day and the year.": item.kind is Kind.DATE,
        f"Record for {item.time_limit} s, even if they fall silent.": item.time_limit,
    }
    return " ".join(rule for rule, applies in rules.items() if applies)

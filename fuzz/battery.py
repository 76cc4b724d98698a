"""A battery file is refused in one line, or else an interview can be held and scored with it."""

from fuzz.answers import check_score
from fuzz.inputs import check_refusal
from tests.support.conversation import Conversation
from voxtrail_analytics.battery import loading
from voxtrail_analytics.battery.definition import battery_text, default_battery
from voxtrail_analytics.battery.interview import Stage
from voxtrail_analytics.errors import InputError

LINES = [line for line in battery_text().splitlines() if line and not line.startswith("#")]


def seeds() -> list[bytes]:
    return [number.to_bytes(2) + line.encode() for number, line in enumerate(LINES)][::3]


def check(data: bytes) -> None:
    """Two bytes pick a line of the shipped file, and the rest replaces it. Few changes to a whole
    file would get past TOML's own syntax."""
    lines = LINES.copy()
    lines[int.from_bytes(data[:2]) % len(lines)] = data[2:].decode(errors="replace")
    try:
        battery = loading.load("\n".join(lines))
    except InputError as error:
        check_refusal(error)
        return
    assert "\\x00" not in repr(battery).replace("\\\\", ""), "PostgreSQL cannot store it"
    if battery != default_battery():
        form = chr(ord("A") + len(data) % 4)
        held = Conversation(battery, form=form if form in battery.forms else "R").go_to()
        assert held.state.stage is Stage.OVER or not held.reply.listens
        for score in held.scored().scores.values():
            check_score(score)

"""The interview as a pure state machine, the same for every channel. See docs/interview.md.

state = State(form="A")
state, reply, effects = step(battery, state, Event.opened(now))
state, reply, effects = step(battery, state, Event.said("yes", now))
"""

from voxtrail_analytics.battery.interview.commands import Command
from voxtrail_analytics.battery.interview.distress import Distress, find_distress
from voxtrail_analytics.battery.interview.machine import step
from voxtrail_analytics.battery.interview.reply import Reply, Segment, Then
from voxtrail_analytics.battery.interview.state import (
    Alarm,
    Answered,
    Closed,
    Effect,
    Event,
    Mode,
    Outcome,
    Stage,
    State,
    Step,
)

__all__ = [
    "Alarm",
    "Answered",
    "Closed",
    "Command",
    "Distress",
    "Effect",
    "Event",
    "Mode",
    "Outcome",
    "Reply",
    "Segment",
    "Stage",
    "State",
    "Step",
    "Then",
    "find_distress",
    "step",
]

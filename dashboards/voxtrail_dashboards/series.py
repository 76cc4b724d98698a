"""A person's history as things to draw, for the charts and for the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby, pairwise

from voxtrail.results.selectors import History, Sitting
from voxtrail_analytics.longitudinal.reliable import COMPOSITE, Change, Outcome


@dataclass(frozen=True)
class Level:
    """One scale at one session, with the band of expected change if it has a baseline."""

    sitting: Sitting
    value: float
    change: Change
    band: tuple[float, float] | None


@dataclass(frozen=True)
class Band:
    days: list[date]
    low: list[float]
    high: list[float]


@dataclass(frozen=True)
class Event:
    on: date
    kind: str
    text: str


def runs_of(sittings: Sequence[Sitting]) -> list[list[Sitting]]:
    """Runs of comparable sessions. No line joins two runs: a new channel is not a change."""
    return [list(run) for _, run in groupby(sittings, lambda sitting: sitting.conditions)]


def levels(sittings: Sequence[Sitting], scale: str) -> list[list[Level]]:
    found = ([level for s in run if (level := level_of(s, scale))] for run in runs_of(sittings))
    return [run for run in found if run]


def level_of(sitting: Sitting, scale: str) -> Level | None:
    assessment = sitting.assessment
    if scale == COMPOSITE.key:
        value, change = assessment.composite, assessment.change.composite
    else:
        value, change = assessment.domains[scale], assessment.change.domains[scale]
    if value is None:
        return None
    if change.observed is None or change.low is None or change.high is None:
        return Level(sitting, value, change, None)
    # Change is measured on the items shared with the baseline, and the value on all of them.
    # Moving the band by the difference keeps a point outside it exactly when change is reliable.
    shift = value - change.observed
    return Level(sitting, value, change, (change.low + shift, change.high + shift))


def band_of(run: Sequence[Level]) -> Band | None:
    """Begins halfway from the run's first session, so that one follow-up has a band to see."""
    edges = [(level.sitting.on, *level.band) for level in run if level.band]
    if not edges:
        return None
    first, low, high = edges[0]
    lead = max((first - run[0].sitting.on) / 2, timedelta(days=7))
    days, lows, highs = zip((first - lead, low, high), *edges, strict=True)
    return Band(list(days), list(lows), list(highs))


def tone(level: Level) -> str:
    tones = {Outcome.DECLINE: "worse", Outcome.IMPROVEMENT: "better", Outcome.NO_CHANGE: "steady"}
    return tones.get(level.change.outcome, "quiet")


def events(history: History) -> list[Event]:
    found = [Event(visit.due_on, "Missed visit", str(visit)) for visit in history.missed]
    found += [Event(note.on, note.get_kind_display(), note.text) for note in history.notes]
    for before, after in pairwise(history.sittings):
        was, now = before.session.get_channel_display(), after.session.get_channel_display()
        if was != now:
            found.append(Event(after.on, "Channel switch", f"From {was} to {now}"))
        elif before.conditions != after.conditions:
            found.append(Event(after.on, "Channel switch", "A new recogniser or battery"))
    return sorted(found, key=lambda event: event.on)


def span(history: History) -> tuple[date, date]:
    """The time axis: everything that is drawn, with a margin."""
    days = [sitting.on for sitting in history.sittings]
    days += [label.assessed_on for label in history.labels] + [e.on for e in events(history)]
    first, last = min(days), max(days)
    margin = max((last - first) / 25, timedelta(days=45) - (last - first) / 2, timedelta(days=8))
    return first - margin, last + margin


def height(runs: Sequence[Sequence[Level]], least: float = 2.0) -> tuple[float, float]:
    """A range that is never so tight that noise looks like a cliff."""
    values = [y for run in runs for level in run for y in (level.value, *(level.band or ()))]
    low, high = min(values, default=0), max(values, default=0)
    margin = max(least - (high - low) / 2, (high - low) / 10)
    return low - margin, high + margin

"""Simulated people as the change statistics see them, and declines sized in standard errors."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache

import numpy as np

from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.battery.rotation import form_for_visit, rotation_for
from voxtrail_analytics.battery.scoring import Answer, Context, Ending, Status, Turn, score_session
from voxtrail_analytics.longitudinal.reliable import COMPOSITE, Session, borrowed_reference
from voxtrail_analytics.longitudinal.reliable.scales import Scale, scale_score
from voxtrail_analytics.longitudinal.reliable.session import item_scores
from voxtrail_analytics.simulation import SKIP, Person, Scenario, simulate_cohort

START = datetime(2026, 1, 12, 15, tzinfo=UTC)
STABLE = Scenario(declining=0)


@lru_cache(maxsize=4000)
def history(person: Person, *, spoken: bool = False) -> list[Session]:
    """Their sessions: spoken and scored by the real scorers, or straight from their points."""
    rotation = rotation_for(int(person.code.removeprefix("SIM-")))
    sessions = []
    for visit in person.visits:
        at = START + timedelta(days=round(visit.years * 365.25))
        form = form_for_visit(default_battery(), *rotation, visit.number)
        excused: frozenset[int] = frozenset()
        if spoken:
            context = Context(form=form, answered_at=at, timezone="UTC")
            scored = score_session(
                default_battery(), answers(person, visit.number, form, at), context
            )
            measures = scored.measures
            held = (Status.NEEDS_REVIEW, Status.INVALID)
            excused = frozenset(i for i, score in scored.scores.items() if score.status in held)
        else:
            points = person.points(visit.number, form)
            measures = {f"item_{item:02}": value for item, value in points.items()}
        sessions.append(
            Session(
                visit.number,
                at,
                measures,
                channel=visit.channel,
                form=form,
                finished=visit.last_item is None,
                excused=excused,
            )
        )
    return sessions


def answers(person: Person, visit: int, form: str, at: datetime) -> list[Answer]:
    given = []
    for item in default_battery().items:
        turns = tuple(
            Turn(text, part.number)
            for part in default_battery().parts(item.number, form)
            for text in person.speak(visit, item.number, part.number, form, at)
        )
        if turns and turns[0].text == SKIP:
            given.append(Answer(item.number, ending=Ending.SKIPPED))
        elif turns:
            given.append(Answer(item.number, turns))
    return given


@cache
def sized(
    errors: float,
    vary: Callable[[Scenario, float], Scenario],
    *,
    scale: Scale = COMPOSITE,
    among: Scenario = STABLE,
    people: int = 400,
) -> float:
    """The setting at which `vary` lowers a scale by that many standard errors of change.

    The standard error is the simulated people's own, not the reference's figure for it.
    """
    steady = replace(among, skipping=0, dropout=0, onset=(0.1, 0.1), duration=0)

    def scores(scenario: Scenario) -> np.ndarray:
        arrays = borrowed_reference().arrays
        return np.array(
            [
                [scale_score(scale, item_scores(s.measures), arrays) for s in history(person)]
                for person in simulate_cohort(people, 3, 99, scenario)
            ]
        )

    before = scores(steady)
    wanted, size = errors * np.diff(before).std(), 1.0
    for _ in range(4):  # floors and ceilings bend the response, so close in on it
        size *= wanted / (before - scores(vary(steady, size)))[:, -1].mean()
    return float(size)


def declining(scenario: Scenario, size: float) -> Scenario:
    return replace(scenario, declining=1, decline=size)


def switching(scenario: Scenario, size: float) -> Scenario:
    return replace(scenario, switching=1, channel_effect=size)

"""A person's history, session by session: scores, change from baseline and alerts."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from .alerts import Alert, Episode, gap_alert, switch_alert
from .baseline import walk
from .change import Comparison, Outcome
from .explanation import falls
from .reference import Reference
from .scales import COMPOSITE, DOMAINS, scale_score
from .session import Session, SessionId
from .wording import Standing, summary


class Assessment(BaseModel, frozen=True):
    format: Literal[1] = 1
    session: SessionId
    reference: str  # its fingerprint
    source: str  # its label, to show beside these figures
    composite: float | None
    domains: dict[str, float | None]
    baseline: tuple[SessionId, ...]  # empty when this session starts a baseline
    change: Comparison
    leading: str | None  # the domain that fell furthest, if any fell
    standing: Standing
    summary: str  # in plain words
    alerts: tuple[Alert, ...]


def assess(history: Iterable[Session], reference: Reference) -> list[Assessment]:
    """One person's sessions, oldest first. None depends on a later session."""
    episodes: dict[tuple[str, ...], Episode] = defaultdict(lambda: Episode(reference))
    latest: dict[tuple[str, ...], Comparison] = {}
    assessments = []
    previous, was_low = None, False
    for step in walk(history, reference):
        session, change = step.session, step.contrast.comparison()
        episode = episodes[session.conditions]
        alerts = (
            episode.follow(session, change.composite),
            gap_alert(previous, session),
            switch_alert(previous, step),
        )
        composite = scale_score(COMPOSITE, session.scores, reference.arrays)
        standing = _standing(composite, change.composite.outcome, episode)
        fallen = falls(change, latest.get(session.conditions))
        assessments.append(
            Assessment(
                session=session.id,
                reference=reference.fingerprint,
                source=reference.label,
                composite=composite,
                domains={d.key: scale_score(d, session.scores, reference.arrays) for d in DOMAINS},
                baseline=tuple(member.id for member in step.baseline),
                change=change,
                leading=next((domain.key for domain in fallen), None),
                standing=standing,
                summary=summary(standing, session, fallen, was_low=was_low),
                alerts=tuple(alert for alert in alerts if alert),
            )
        )
        previous, latest[session.conditions] = session, change
        if change.composite.outcome != Outcome.NOT_ASSESSABLE:
            was_low = change.composite.outcome == Outcome.DECLINE
    return assessments


def _standing(composite: float | None, outcome: Outcome, episode: Episode) -> Standing:
    match outcome:
        case Outcome.NOT_ASSESSABLE:
            return Standing.UNKNOWN if composite is None else Standing.BASELINE
        case Outcome.NO_CHANGE:
            return Standing.STABLE
        case Outcome.IMPROVEMENT:
            return Standing.IMPROVED
    if episode.confirmed:
        return Standing.DECLINED
    return Standing.DROPPED if episode.dropped else Standing.UNCONFIRMED

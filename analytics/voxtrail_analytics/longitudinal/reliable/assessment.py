"""A person's history, session by session: scores, change from baseline and alerts."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from .alerts import Alert, AlertKind, Episode, gap_alert, switch_alert
from .baseline import Step, walk
from .change import Change, Comparison, Outcome
from .reference import Reference
from .scales import DOMAINS, composite_score, domain_scores
from .session import Session, SessionId


class Standing(StrEnum):
    """Where a person stands after a session, most in need of review first."""

    DECLINED = "declined"  # confirmed at two visits
    DROPPED = "dropped"  # far below the band, once
    UNCONFIRMED = "unconfirmed"  # below the band, once
    UNKNOWN = "unknown"  # too few answers
    BASELINE = "baseline"
    STABLE = "stable"
    IMPROVED = "improved"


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
    summary: str  # one plain sentence
    alerts: tuple[Alert, ...]


def assess(history: Iterable[Session], reference: Reference) -> list[Assessment]:
    """One person's sessions, oldest first. None depends on a later session."""
    episodes: dict[tuple[str, ...], Episode] = defaultdict(lambda: Episode(reference))
    assessments = []
    previous = None
    for step in walk(history, reference):
        session, change = step.session, step.contrast.comparison()
        episode = episodes[session.conditions]
        alerts = (
            episode.follow(session, change.composite),
            gap_alert(previous, session),
            switch_alert(previous, step),
        )
        composite = composite_score(session.measures, reference)
        standing = _standing(step, composite, change.composite, episode)
        fallen = _fallen(change)
        assessments.append(
            Assessment(
                session=session.id,
                reference=reference.fingerprint,
                source=reference.label,
                composite=composite,
                domains=domain_scores(session.measures, reference),
                baseline=tuple(member.id for member in step.baseline),
                change=change,
                leading=fallen[0] if fallen else None,
                standing=standing,
                summary=_summary(standing, change),
                alerts=tuple(alert for alert in alerts if alert),
            )
        )
        previous = session
    return assessments


def _standing(step: Step, composite: float | None, change: Change, episode: Episode) -> Standing:
    match change.outcome:
        case Outcome.NOT_ASSESSABLE:
            starts = composite is not None and not step.baseline
            return Standing.BASELINE if starts else Standing.UNKNOWN
        case Outcome.NO_CHANGE:
            return Standing.STABLE
        case Outcome.IMPROVEMENT:
            return Standing.IMPROVED
    if AlertKind.CONFIRMED_DECLINE in episode.raised:
        return Standing.DECLINED
    return Standing.DROPPED if episode.raised else Standing.UNCONFIRMED


def _fallen(change: Comparison) -> list[str]:
    """The domains below their expected level, furthest first in standard errors."""
    falls = {key: domain.z for key, domain in change.domains.items() if domain.z and domain.z < 0}
    return sorted(falls, key=lambda key: falls[key])


_SENTENCES = {
    Standing.DECLINED: "Scores have fallen from baseline{where}, confirmed at two visits or more.",
    Standing.DROPPED: "Scores fell sharply at this visit{where}, far beyond retest variation.",
    Standing.UNCONFIRMED: (
        "Scores were lower than expected at this visit{where}; one stable result in twenty "
        "is this low, so it needs a second visit to confirm."
    ),
    Standing.UNKNOWN: "Too few answers can be compared with the baseline to say what changed.",
    Standing.BASELINE: "This session sets the baseline; change is measured from the next one.",
    Standing.STABLE: "No reliable change from baseline: the composite is within its expected band.",
    Standing.IMPROVED: "Scores were higher than expected, by more than practice usually explains.",
}


def _summary(standing: Standing, change: Comparison) -> str:
    titles = {domain.key: domain.title.lower() for domain in DOMAINS}
    clear = [key for key in _fallen(change) if change.domains[key].outcome == Outcome.DECLINE]
    named = " and ".join(titles[key] for key in clear[:2])
    return _SENTENCES[standing].format(where=f", most in {named}" if named else "")

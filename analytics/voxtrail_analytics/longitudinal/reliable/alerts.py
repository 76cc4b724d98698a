"""When a clinician should look. Each alert is raised once, at the session that gives cause."""

from collections.abc import Sequence
from datetime import timedelta
from enum import StrEnum

from pydantic import BaseModel

from .baseline import Step
from .change import Change, Contrast, Outcome
from .reference import Reference
from .scales import COMPOSITE, DOMAINS, Domain, present_in
from .session import Session, what_differs

SUDDEN_Z = -3.0
# Two sittings in one bad week are one observation, not a confirmation.
CONFIRMATION_GAP = timedelta(days=14)


class AlertKind(StrEnum):
    SUDDEN_DROP = "sudden_drop"
    CONFIRMED_DECLINE = "confirmed_decline"
    FURTHER_DECLINE = "further_decline"
    NEW_GAP = "new_gap"
    UNFINISHED = "unfinished"
    SWITCH = "switch"

    @property
    def is_decline(self) -> bool:
        return self in (self.SUDDEN_DROP, self.CONFIRMED_DECLINE, self.FURTHER_DECLINE)


class Alert(BaseModel, frozen=True):
    kind: AlertKind
    message: str
    items: tuple[int, ...] = ()  # the answers to look at


class Episode:
    """A run of reliable declines under one set of conditions. A result in the band ends it."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self._end()

    def _end(self) -> None:
        self.confirmed = self.dropped = False
        self._began: Session | None = None
        self._last_alerted: Session | None = None

    def follow(self, session: Session, change: Change) -> Alert | None:
        if change.z is None:
            return None
        if change.outcome != Outcome.DECLINE:
            self._end()
            return None
        self._began = self._began or session
        confirms = not self.confirmed and session.at - self._began.at >= CONFIRMATION_GAP
        self.confirmed |= confirms
        if change.z < SUDDEN_Z and not self.dropped:
            self.dropped = True
            kind, words = AlertKind.SUDDEN_DROP, "A large drop from baseline"
            words += ", after an earlier low visit" if self.confirmed else " at one visit"
        elif confirms:
            kind, words = AlertKind.CONFIRMED_DECLINE, "Decline from baseline at two visits running"
        elif self._fell_since_alert(session):
            kind, words = AlertKind.FURTHER_DECLINE, "A further decline since the last alert"
        else:
            return None
        self._last_alerted = session
        worst = sorted((part, item) for item, part in change.by_item.items() if part < 0)[:3]
        items = tuple(item for _, item in worst)
        return Alert(kind=kind, message=f"{words} (z = {change.z:.1f}).", items=items)

    def _fell_since_alert(self, session: Session) -> bool:
        if self._last_alerted is None:
            return False
        since = Contrast([self._last_alerted], session, self._reference).on(COMPOSITE)
        return since.outcome == Outcome.DECLINE


def gap_alert(previous: Session | None, session: Session) -> Alert | None:
    """The most impaired people answer least, so a score that vanishes is news too."""
    gaps = unanswered(session)
    if not session.finished:
        lacking = f" It lacks {titles(gaps)}." if gaps else ""
        kind, message = AlertKind.UNFINISHED, f"The session was not finished.{lacking}"
    else:
        known = unanswered(previous) if previous and previous.finished else []
        gaps = [domain for domain in gaps if domain not in known]
        if not gaps:
            return None
        kind, message = AlertKind.NEW_GAP, f"Newly unanswered: {titles(gaps)}."
    return Alert(kind=kind, message=message, items=tuple(i for gap in gaps for i in gap.core))


def switch_alert(previous: Session | None, step: Step) -> Alert | None:
    if previous is None or not (difference := what_differs(previous, step.session)):
        return None
    if step.baseline:
        effect = "The earlier baseline under these conditions applies again."
    else:
        effect = "A new baseline starts here, so change across the switch cannot be measured."
    return Alert(kind=AlertKind.SWITCH, message=f"{difference}. {effect}")


def unanswered(session: Session) -> list[Domain]:
    answered = present_in(session.scores) | session.excused
    return [domain for domain in DOMAINS if answered.isdisjoint(domain.core)]


def titles(domains: Sequence[Domain]) -> str:
    *first, last = (domain.title.lower() for domain in domains)
    return f"{', '.join(first)} and {last}" if first else last

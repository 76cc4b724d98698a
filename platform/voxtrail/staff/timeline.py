"""A participant's visits: when each was expected, and what became of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.template.defaultfilters import pluralize

from voxtrail.interviews.models import Session
from voxtrail.studies.models import Participant, Visit


@dataclass(frozen=True)
class Line:
    visit: Visit
    session: Session | None
    held_on: date | None
    is_open: bool  # and still waiting for its session
    is_latest: bool  # of those that have a session
    state: str
    tone: str

    @property
    def lateness(self) -> str:
        days = (self.held_on - self.visit.due_on).days if self.held_on else 0
        amount = f"{abs(days)} day{pluralize(abs(days))}"
        return f"{amount} {'late' if days > 0 else 'early'}" if days else ""


def timeline(participant: Participant, sessions: Sequence[Session]) -> list[Line]:
    standing = {s.visit_id: s for s in sessions if not s.practice and not s.voided_at}
    visits, today = list(participant.visits.all()), participant.today()
    latest = next((visit for visit in reversed(visits) if visit.pk in standing), None)
    lines = []
    for visit in visits:
        session = standing.get(visit.pk)
        held_on = participant.local_date(session.started_at) if session else None
        waiting = not session and not participant.exit_reason
        is_open = waiting and visit.opens_on <= today <= visit.closes_on
        state = _state(participant, visit, session)
        lines.append(Line(visit, session, held_on, is_open, visit == latest, *state))
    return lines


def _state(participant: Participant, visit: Visit, session: Session | None) -> tuple[str, str]:
    if session:
        return {
            Session.Status.COMPLETE: ("Held", "good"),
            Session.Status.OPEN: ("Under way", "info"),
            Session.Status.UNFINISHED: ("Unfinished", "warn"),
        }[Session.Status(session.status)]
    today = participant.today()
    if participant.exited_on and participant.exited_on <= visit.closes_on:
        return "Not expected", ""
    if today > visit.closes_on:
        return "Missed", "bad"
    if today > visit.due_on:
        return "Overdue", "warn"
    return ("Due", "info") if today >= visit.opens_on else ("To come", "")

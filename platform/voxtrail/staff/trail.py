"""Reading a study's audit trail."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery

from voxtrail.studies.models import AuditEvent, Participant, Study
from voxtrail.studies.roles import Permission

# Actions are named `noun.verb`. Whatever matches none of these changed something.
KINDS = {
    "viewed": Q(action__endswith=".viewed"),
    "heard": Q(action__endswith=".heard"),
    "exported": Q(action__startswith="export.")
    | Q(action__endswith=".exported")
    | Q(action__endswith=".downloaded"),
}


@dataclass(frozen=True)
class Entry:
    at: datetime
    actor: str
    action: str
    participant: str
    detail: str


def search(
    study: Study,
    *,
    who: str = "",
    participant: str = "",
    kind: str = "",
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[AuditEvent]:
    events = AuditEvent.objects.filter(study_id=study.pk).order_by("-at")
    if who:
        events = events.filter(actor__icontains=who)
    if participant:
        named = study.participants.filter(code=participant).values("pk")
        events = events.filter(participant_id=Subquery(named))
    if kind:
        events = events.filter(of_kind(kind))
    if since:
        events = events.filter(at__gte=datetime.combine(since, time(), UTC))
    if until:
        events = events.filter(at__lt=datetime.combine(until + timedelta(days=1), time(), UTC))
    code = Participant.objects.filter(pk=OuterRef("participant_id")).values("code")
    return events.annotate(code=Subquery(code))


def of_kind(kind: str) -> Q:
    return KINDS.get(kind) or ~Q(*KINDS.values(), _connector=Q.OR)


def detail_of(event: AuditEvent, held: set[Permission]) -> dict[str, Any]:
    """What changed about a participant may give their results away."""
    readable = event.participant_id is None or Permission.VIEW_RESULTS in held
    return event.detail if readable else {}


def entries(events: Iterable[Any], held: set[Permission]) -> Iterator[Entry]:
    """The events, less what the reader's other roles would not show them."""
    for event in events:
        if event.participant_id is None:
            participant = ""
        elif event.code is None:
            participant = f"#{event.participant_id} (erased)"
        elif Permission.VIEW_PARTICIPANTS in held:
            participant = event.code
        else:
            participant = f"#{event.participant_id}"
        detail = describe(detail_of(event, held))
        yield Entry(event.at, event.actor, name_of(event.action), participant, detail)


def name_of(action: str) -> str:
    return action.replace(".", " ").replace("_", " ").capitalize()


def describe(detail: Mapping[str, Any]) -> str:
    return "; ".join(
        f"{name.replace('_', ' ')}: {_text(value)}"
        for name, value in detail.items()
        if value not in (None, "")
    )


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

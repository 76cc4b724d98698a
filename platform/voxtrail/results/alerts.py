"""Keeps a participant's alerts in step with their results."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.utils import timezone

from voxtrail.interviews.models import Alert, Answer, Session
from voxtrail.jobs.services import enqueue_many
from voxtrail.results.answers import UNHEARD, analyses, lost_items
from voxtrail.results.models import Result, Scoring
from voxtrail.studies.models import BatteryVersion, Participant
from voxtrail_analytics.battery.scoring import Status
from voxtrail_analytics.longitudinal.reliable import AlertKind
from voxtrail_analytics.speech.analysis import Problem

Kind = Alert.Kind
Key = tuple[object, ...]

KINDS = {
    AlertKind.SUDDEN_DROP: Kind.SUDDEN_DROP,
    AlertKind.CONFIRMED_DECLINE: Kind.DECLINE,
    AlertKind.FURTHER_DECLINE: Kind.DECLINE,
    AlertKind.NEW_GAP: Kind.NEW_GAPS,
    AlertKind.UNFINISHED: Kind.UNFINISHED,
    AlertKind.SWITCH: Kind.NEW_BASELINE,
}
# A conclusion about the person. If one that was signed off stops holding, someone must be told.
CONCLUSIONS = {Kind.SUDDEN_DROP, Kind.DECLINE, Kind.NEW_GAPS}
COMPUTED = {*KINDS.values(), Kind.AMBIGUOUS, Kind.POOR_AUDIO, Kind.REVISED}
STILL_URGENT = timedelta(days=14)


def reconcile(participant: Participant, results: Sequence[Result]) -> None:
    """Raise what the results call for and let the rest lapse. A closed alert is never touched."""
    wanted = {_key(alert): alert for result in results for alert in _called_for(result)}
    standing = participant.alerts.filter(kind__in=COMPUTED).exclude(status=Alert.Status.LAPSED)
    stored = {_key(alert): alert for alert in standing}
    closed = [alert for alert in stored.values() if alert.status == Alert.Status.CLOSED]
    for signed in (alert for alert in closed if alert.kind in CONCLUSIONS):
        # Each revision that was signed turned the conclusion round.
        turns = sum(alert.values.get("alert") == signed.pk for alert in closed)
        holds = _key(signed) in wanted
        if holds == bool(turns % 2):
            revision = _revision(signed, holds, turns + 1)
            wanted[_key(revision)] = revision

    for key, alert in stored.items():
        fresh = wanted.pop(key, None)
        if alert.status == Alert.Status.CLOSED:
            continue
        if fresh is None:
            alert.status = Alert.Status.LAPSED
            alert.save(update_fields=["status"])
        elif (fresh.message, fresh.values) != (alert.message, alert.values):
            alert.message, alert.values = fresh.message, fresh.values
            alert.save(update_fields=["message", "values"])

    for alert in wanted.values():
        alert.participant = participant
    raised = Alert.objects.bulk_create(wanted.values())
    enqueue_many("staff.notify", [alert.pk for alert in raised if _is_urgent(alert)])


def _is_urgent(alert: Alert) -> bool:
    """A sudden drop may be a stroke or delirium, unless it was found in old or imported data."""
    return (
        alert.kind == Kind.SUDDEN_DROP
        and timezone.now() - alert.raised_at < STILL_URGENT
        and not (alert.session and alert.session.conditions.get("imported"))
    )


def _key(alert: Alert) -> Key:
    revises = alert.values.get("alert"), alert.values.get("revision")
    return alert.session_id, alert.item, alert.kind, *revises


def _called_for(result: Result) -> Iterator[Alert]:
    scoring: Scoring = result.scoring
    session = scoring.session
    for found in result.assessment["alerts"]:
        yield _alert(
            session,
            KINDS[found["kind"]],
            found["message"],
            values={
                "result": result.pk,
                "items": found["items"],
                "composite": result.composite,
                "z": result.assessment["change"]["composite"]["z"],
                "probability": result.probability,
            },
        )
    for item, score in scoring.items.items():
        if score["status"] == Status.NEEDS_REVIEW:
            yield _alert(session, Kind.AMBIGUOUS, score["review"], item=int(item))
    if faults := _audio_faults(session):
        told = " ".join(
            f"Item{'s' * (len(items) > 1)} {', '.join(map(str, items))}: {advice}"
            for advice, items in faults.items()
        )
        items = sorted({item for each in faults.values() for item in each})
        yield _alert(session, Kind.POOR_AUDIO, told, values={"items": items})


def _audio_faults(session: Session) -> dict[str, list[int]]:
    """The items that each piece of advice for the coordinator applies to."""
    battery = BatteryVersion.load(session.battery_id)
    faults = defaultdict(list)
    for answer in session.answers.all():
        problems = {problem for found in analyses(answer) for problem in found.problems}
        if answer.ending != Answer.Ending.ANSWERED or not battery.item(answer.item).gathers:
            problems.discard(Problem.TOO_SHORT)  # one word may be the whole right answer
        for problem in sorted(problems):
            advice = "It could not be read." if problem == UNHEARD else Problem(problem).advice
            faults[advice].append(answer.item)
    for item in sorted(lost_items(session)):
        faults["Its sound did not arrive. Ask them to open their link again."].append(item)
    return faults


def _alert(session: Session, kind: Kind, message: str, **fields: object) -> Alert:
    at = session.finished_at or session.started_at
    return Alert(session=session, kind=kind, message=message[:500], raised_at=at, **fields)


def _revision(signed: Alert, holds: bool, number: int) -> Alert:
    news = "support it again" if holds else "no longer support it"
    return Alert(
        session_id=signed.session_id,
        kind=Kind.REVISED,
        message=f"“{signed.get_kind_display()}” was signed off, and recomputed results {news}.",
        values={"alert": signed.pk, "revision": number},
        raised_at=timezone.now(),
    )

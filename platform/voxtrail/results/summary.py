"""A participant's line on the cohort page."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

from voxtrail.interviews.models import Alert, Session
from voxtrail.results.history import battery_name
from voxtrail.results.labels import labels_by_session
from voxtrail.results.models import Result, Summary
from voxtrail.studies.models import Label, Participant
from voxtrail_analytics.longitudinal.labels import mostly_below
from voxtrail_analytics.longitudinal.reliable import Standing

Kind = Alert.Kind


class Need(IntEnum):
    """Why someone should be reviewed. Within a level, whoever fell furthest comes first."""

    NO_SESSIONS = -100
    NONE = 0
    SIGNED_OFF = 100  # has declined, and a clinician knows
    BACKLOG = 200  # housekeeping, or an alert that later sessions have overtaken
    NEWS = 300  # the latest session was low or had gaps, or they asked to withdraw
    DECLINE = 400
    DISTRESS = 500


def summarise(participant: Participant) -> None:
    results = list(
        Result.objects.filter(session__participant=participant, current=True)
        .select_related("session", "scoring")
        .defer("estimate", "changes", "saliency", "session__state", "scoring__items")
        .order_by("session__started_at", "session_id")
    )
    summary = Summary(
        participant=participant,
        study_id=participant.study_id,
        sessions=len(results),
        sparkline=[
            r.composite if r.conditions == results[-1].conditions else None for r in results
        ],
        below=_side(participant, [result.session for result in results]),
    )
    if results:
        latest = results[-1]
        summary.last_session_at = latest.session.started_at
        summary.change_z = latest.assessment["change"]["composite"]["z"]
        summary.standing = latest.assessment["standing"]
        summary.leading = latest.assessment["leading"] or ""
        summary.probability = latest.probability
        summary.missing_items = sum(
            value is None
            for name, value in latest.scoring.measures.items()
            if name.startswith("item_")
        )
    _rank(summary, participant.alerts.filter(status__in=Alert.LIVE).order_by("-raised_at"))
    summary.save()


def _rank(summary: Summary, live: Iterable[Alert]) -> None:
    alerts = sorted(
        live, key=lambda each: (-_of_alert(each, summary), Kind.values.index(each.kind))
    )
    summary.alerts = list(dict.fromkeys(alert.kind for alert in alerts))
    summary.alerted_at = alerts[0].raised_at if alerts else None
    need = max([_of_standing(summary), *(_of_alert(alert, summary) for alert in alerts)])
    summary.need = need + max(-49, min(-(summary.change_z or 0), 49))


def _of_standing(summary: Summary) -> Need:
    match summary.standing:
        case Standing.UNCONFIRMED:
            return Need.NEWS
        case Standing.DECLINED | Standing.DROPPED:
            return Need.SIGNED_OFF
    return Need.NONE if summary.sessions else Need.NO_SESSIONS


def _of_alert(alert: Alert, summary: Summary) -> Need:
    match alert.kind:
        case Kind.DISTRESS:
            return Need.DISTRESS
        case Kind.SUDDEN_DROP | Kind.DECLINE:
            if summary.standing not in (Standing.STABLE, Standing.IMPROVED):
                return Need.DECLINE
        case Kind.NEW_GAPS | Kind.UNFINISHED:
            overtaken = summary.last_session_at and alert.raised_at < summary.last_session_at
            if not overtaken or summary.standing == Standing.UNKNOWN:
                return Need.NEWS
        case Kind.WITHDRAWAL:
            return Need.NEWS
    return Need.BACKLOG


def _side(participant: Participant, sessions: Sequence[Session]) -> bool | None:
    """As training would count them, so that the Models page need not read the whole study."""
    if not participant.allows("training"):
        return None
    study = participant.study
    own = [s for s in sessions if battery_name(s.battery_id) == battery_name(study.battery_id)]
    labels = labels_by_session(participant, own, study.label_window_days)
    return mostly_below([_is_below(labels[s.pk], study.cutoff) for s in own if s.pk in labels])


def _is_below(label: Label, cutoff: int) -> bool:
    if label.moca_total is None:
        return label.diagnosis != Label.Diagnosis.NORMAL
    return label.moca_total < cutoff

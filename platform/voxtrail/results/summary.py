"""A participant's line on the cohort page."""

from voxtrail.interviews.models import Alert
from voxtrail.results.models import Result, Summary
from voxtrail.studies.models import Participant

# Any live alert outranks any change, and a more pressing kind outranks a less pressing one.
URGENCY = {kind: 100 * rank for rank, kind in enumerate(reversed(Alert.Kind.values), start=1)}


def summarise(participant: Participant) -> None:
    results = list(
        Result.objects.filter(session__participant=participant, current=True)
        .order_by("session__started_at", "session_id")
        .values(
            "composite", "probability", "assessment", "session__started_at", "scoring__measures"
        )
    )
    live = participant.alerts.filter(status__in=Alert.LIVE).values_list("kind", flat=True)
    summary = Summary(
        participant=participant,
        study_id=participant.study_id,
        sessions=len(results),
        sparkline=[result["composite"] for result in results],
        alerts=sorted(set(live), key=URGENCY.__getitem__, reverse=True),
    )
    if results:
        latest = results[-1]
        summary.last_session_at = latest["session__started_at"]
        summary.change_z = latest["assessment"]["change"]["composite"]["z"]
        summary.standing = latest["assessment"]["standing"]
        summary.leading = latest["assessment"]["leading"] or ""
        summary.probability = latest["probability"]
        summary.missing_items = sum(
            value is None
            for name, value in latest["scoring__measures"].items()
            if name.startswith("item_")
        )
    summary.need = _need(summary)
    summary.save()


def _need(summary: Summary) -> float:
    urgency = URGENCY[summary.alerts[0]] if summary.alerts else 0
    if not summary.sessions:
        return urgency - 50
    return urgency + max(-49, min(-(summary.change_z or 0), 49))

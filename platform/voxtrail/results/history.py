"""A participant's scored sessions, in the form that the change statistics take."""

from collections.abc import Iterable

from django.db.models import QuerySet

from voxtrail.interviews.models import Session
from voxtrail.results.models import Scoring
from voxtrail.studies.models import BatteryVersion
from voxtrail_analytics.battery.scoring import Flag, Status
from voxtrail_analytics.longitudinal import reliable


def current_scorings() -> QuerySet[Scoring]:
    """One for each session that counts, in order of person and time."""
    return (
        Scoring.objects.filter(current=True, session__voided_at__isnull=True)
        .select_related("session")
        .defer("session__state")
        .order_by("session__participant_id", "session__started_at", "session_id")
    )


def history(scorings: Iterable[Scoring]) -> list[reliable.Session]:
    return [
        reliable.Session(
            id=scoring.session_id,
            at=scoring.session.started_at,
            measures=scoring.measures,
            channel=scoring.session.channel,
            recogniser=scoring.recogniser,
            battery=battery_name(scoring.session.battery_id),
            form=scoring.session.form or None,
            finished=scoring.session.status == Session.Status.COMPLETE,
            excused=_excused(scoring)
            | reliable.foreign_items(BatteryVersion.load(scoring.session.battery_id)),
        )
        for scoring in scorings
    ]


def battery_name(battery_id: str) -> str:
    """Equal for two files only if they ask and score the same."""
    battery = BatteryVersion.load(battery_id)
    return f"{battery.name} {battery.version} ({battery.fingerprint})"


def _excused(scoring: Scoring) -> frozenset[int]:
    """Items that are missing through no act of the participant's."""
    return frozenset(
        int(item)
        for item, score in scoring.items.items()
        if score["status"] in (Status.NEEDS_REVIEW, Status.INVALID)
        or Flag.REPLAYED in score["flags"]
    )

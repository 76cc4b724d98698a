"""Which label describes which session."""

from collections.abc import Iterable

from voxtrail.interviews.models import Session
from voxtrail.studies.models import Label, Participant
from voxtrail_analytics.longitudinal.labels import match_labels


def labels_by_session(
    participant: Participant, sessions: Iterable[Session], window_days: int
) -> dict[int, Label]:
    """By session id: the nearest label within the window, each label serving one session."""
    return match_labels(
        {session.pk: participant.local_date(session.started_at) for session in sessions},
        {label: label.assessed_on for label in participant.labels.all()},
        window_days,
    )

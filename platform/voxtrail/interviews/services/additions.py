"""A recording that arrives after its session."""

from django.db import transaction

from voxtrail.interviews.models import Recording, Session
from voxtrail.interviews.services import recordings
from voxtrail.interviews.services.files import require_uploads
from voxtrail.interviews.services.staged import staging
from voxtrail.studies import audit
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import BatteryVersion
from voxtrail_analytics.errors import InputError


def add_to_session(
    *, by: Actor, session: Session, item: int, data: bytes, part: int | None = None, name: str = ""
) -> Recording:
    """Also for an item that the session lacked. The same file again changes nothing."""
    require_uploads(by, session.participant)
    recordings.require_audio_consent(session.participant)
    if session.finished_at is None:
        raise InputError("This session is still under way.")
    parts = BatteryVersion.load(session.battery_id).part_count(item)
    if part is not None and not 1 <= part <= parts:
        raise InputError(f"Item {item} has no part {part}.")
    with staging():
        sound = recordings.stage(data, name)
        with transaction.atomic():
            participant = recordings.hold_consent(session.participant_id)
            answer, _ = session.answers.get_or_create(item=item)
            if twin := answer.recordings.filter(part=part, sha256=sound.sha256).first():
                return twin
            # Both would be scored, and every word would count as said twice.
            if any(part is None or each.part in (None, part) for each in answer.recordings.all()):
                raise InputError(f"Item {item} already has another recording of this answer.")
            lost = session.missing_sounds.filter(item=item)
            (lost if part is None else lost.filter(part=part)).delete()
            audit.record(by, "recording.added", participant, session=session.pk)
            return recordings.attach(answer, sound, part)

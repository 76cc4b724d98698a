"""Sessions that took place elsewhere, and that staff bring as transcripts and recordings."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256
from uuid import uuid4

from django.db import transaction
from django.utils.timezone import now

from voxtrail.interviews.models import Answer, Session, Turn
from voxtrail.interviews.services import recordings
from voxtrail.interviews.services.recordings import Sound
from voxtrail.jobs.services import enqueue
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import BatteryVersion, Channel, Participant
from voxtrail.studies.models.participant import time_zones
from voxtrail.studies.roles import Permission
from voxtrail_analytics.errors import InputError

MAX_CHARACTERS = 20_000


@dataclass(frozen=True)
class Given:
    """An answer, or one part of it: its transcript, its sound or both."""

    item: int
    part: int | None = None
    text: str = ""
    sound: Sound | None = None  # from `recordings.stage`


@dataclass(frozen=True)
class Upload:
    participant: Participant
    started_at: datetime
    answers: Sequence[Given]
    form: str = ""  # blank if not known
    timezone: str = ""  # blank for the participant's own

    @property
    def digest(self) -> str:
        answers = [
            [a.item, a.part or 0, a.text, a.sound.sha256 if a.sound else ""] for a in self.answers
        ]
        content = [self.participant.pk, self.started_at.timestamp(), self.form, sorted(answers)]
        return sha256(json.dumps(content).encode()).hexdigest()


def check_upload(upload: Upload) -> Session | None:
    """Raises if the upload cannot be added. Returns its session if it has been already."""
    participant = upload.participant
    _check_answers(upload)
    if upload.timezone and upload.timezone not in time_zones():
        raise InputError(f"{upload.timezone!r} is not a time zone, such as America/New_York.")
    day = participant.local_date(upload.started_at)
    if day > participant.local_date(now() + timedelta(hours=14)):
        raise InputError("The session's date is in the future.")

    # Anywhere in the study, and voided or not: what staff did to it since must stand.
    nearby = Session.objects.filter(
        started_at__range=(
            upload.started_at - timedelta(days=1),
            upload.started_at + timedelta(days=1),
        ),
    )
    # The study is checked last, or the database would go through all of it to find the day.
    twins = nearby.filter(state__upload=upload.digest).select_related("participant")
    if own := [twin for twin in twins if twin.participant.study_id == participant.study_id]:
        return min(own, key=lambda twin: twin.pk)

    if not participant.allows("transcripts"):
        raise InputError("The participant has not agreed to have transcripts kept.")
    if any(answer.sound for answer in upload.answers):
        recordings.require_audio_consent(participant)
    if participant.exited_on and day > participant.exited_on:
        raise InputError(f"The participant left the study before that, on {participant.exited_on}.")
    others = nearby.filter(participant=participant, practice=False, voided_at=None)
    if any(participant.local_date(other.started_at) == day for other in others):
        raise InputError(f"The participant has a different session on {day}. Void it first.")
    return None


@transaction.atomic
def add_session(*, by: Actor, upload: Upload, imported: bool = False) -> Session:
    """Adds a finished session to the history, by its date. The same upload again changes nothing.

    An `imported` session is an old one, about which no mail is sent. With sound, call this as:

        with staging():
            answers = [Given(7, sound=recordings.stage(data))]
            add_session(by=user, upload=Upload(participant, started_at, answers))
    """
    participant = upload.participant
    gate.require(by, Permission.ADD_SESSIONS, participant.study_id)
    participant.refresh_from_db(from_queryset=Participant.objects.select_for_update())
    if twin := check_upload(upload):
        return twin

    day = participant.local_date(upload.started_at)
    taken = participant.sessions.filter(practice=False, voided_at=None, visit__isnull=False)
    visits = participant.visits.filter(opens_on__lte=day, closes_on__gte=day)
    session = Session.objects.create(
        participant=participant,
        visit=visits.exclude(pk__in=taken.values("visit")).first(),
        battery_id=participant.study.battery_id,
        form=upload.form,
        channel=Channel.UPLOAD,
        timezone=upload.timezone or participant.timezone,
        conditions={"imported": True} if imported else {},
        status=Session.Status.COMPLETE,
        state={"upload": upload.digest},
        started_at=upload.started_at,
        finished_at=upload.started_at,
    )
    items = sorted({given.item for given in upload.answers})
    rows = Answer.objects.bulk_create(Answer(session=session, item=item) for item in items)
    answers = dict(zip(items, rows, strict=True))
    Turn.objects.bulk_create(
        Turn(
            session=session,
            request_id=f"upload-{uuid4()}",
            at=upload.started_at,
            text=given.text,
            item=given.item,
            part=given.part,
        )
        for given in upload.answers
        if given.text
    )
    for given in upload.answers:
        if given.sound:
            recordings.attach(answers[given.item], given.sound, given.part)
    audit.record(
        by, "session.imported" if imported else "session.uploaded", participant, session=session.pk
    )
    enqueue("results.refresh" if imported else "results.update", participant.pk)
    return session


def _check_answers(upload: Upload) -> None:
    battery = BatteryVersion.load(upload.participant.study.battery_id)
    if upload.form:
        battery.form(upload.form)
    if not any(given.text or given.sound for given in upload.answers):
        raise InputError("The session has no transcript and no recording.")
    for given in upload.answers:
        parts = battery.part_count(given.item)
        if given.part is not None and not 1 <= given.part <= parts:
            raise InputError(f"Item {given.item} has no part {given.part}.")
        if len(given.text) > MAX_CHARACTERS:
            raise InputError(
                f"Item {given.item}'s transcript is over {MAX_CHARACTERS:,} characters."
            )
    for has in ("text", "sound"):
        places = Counter((a.item, a.part) for a in upload.answers if getattr(a, has))
        for (item, part), count in places.items():
            if count > 1 or (part and (item, None) in places):
                what = "transcript" if has == "text" else "recording"
                raise InputError(f"Item {item} has more than one {what} of the same answer.")

"""One session's recordings, as staff have them: a file for each answer."""

from collections.abc import Sequence
from datetime import date, datetime, time
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from voxtrail.interviews.models import Session
from voxtrail.interviews.services import recordings
from voxtrail.interviews.services.staged import staging
from voxtrail.interviews.services.uploads import Given, Upload, add_session
from voxtrail.studies import gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Channel, Participant
from voxtrail.studies.roles import Permission
from voxtrail_analytics.errors import InputError

MIDDAY = time(12)


class File(NamedTuple):
    path: Path
    name: str  # what a message calls it
    item: int
    part: int | None = None


def require_uploads(by: Actor, participant: Participant) -> None:
    gate.require(by, Permission.ADD_SESSIONS, participant.study_id)
    if Channel.UPLOAD not in participant.study.channels:
        raise InputError("This study does not take uploads. A manager can allow them in Settings.")


def add_files(
    *,
    by: Actor,
    participant: Participant,
    files: Sequence[File],
    day: date,
    at: time | None = None,
    form: str = "",
    leave_out_bad: bool = False,
) -> tuple[Session, list[str]]:
    """The session, and what was wrong with each file that was left out.

    `day` and `at` are the participant's own. Unless `leave_out_bad`, a bad file stops it all, in
    an error with a line for each, so that a session is never short of an answer by oversight.
    """
    require_uploads(by, participant)
    recordings.require_audio_consent(participant)
    started_at = datetime.combine(day, at or MIDDAY, ZoneInfo(participant.timezone or "UTC"))
    answers, faults = [], []
    with staging():
        for file in files:
            try:
                sound = recordings.stage(_read(file), file.name)
                answers.append(Given(file.item, file.part, sound=sound))
            except InputError as error:
                faults.append(str(error))
        if faults and not (leave_out_bad and answers):
            raise InputError("\n".join(faults))
        return add_session(by=by, upload=Upload(participant, started_at, answers, form)), faults


def _read(file: File) -> bytes:
    try:
        recordings.check_size(file.path.stat().st_size, file.name)
        return file.path.read_bytes()
    except OSError as error:
        raise InputError(f"{file.name} cannot be read: {error.strerror}.") from error

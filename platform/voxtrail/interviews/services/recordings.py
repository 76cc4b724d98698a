"""Keeping the sound of an answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from django.core.files.base import ContentFile

from voxtrail.interviews.models import Answer, Recording
from voxtrail.interviews.services.staged import store
from voxtrail.jobs.services import enqueue
from voxtrail.studies.models import Participant
from voxtrail_analytics.errors import InputError

MAX_BYTES = 500_000_000
MAX_SECONDS = 30 * 60

# From the bytes, never from what the sender claims. The probe admits only these and MP3.
_SIGNATURES = {
    b"WAVE": "audio/wav",
    b"fLaC": "audio/flac",
    b"OggS": "audio/ogg",
    b"ftyp": "audio/mp4",
    b"\x1a\x45\xdf\xa3": "audio/webm",
}


@dataclass(frozen=True)
class Sound:
    """A checked file that is in storage, and that no row refers to yet."""

    name: str
    content_type: str
    sha256: str
    seconds: float


def check_size(size: int, name: str = "") -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name or 'The recording'} is larger than {MAX_BYTES // 10**6} MB.")


def check_sound(data: bytes, name: str = "", max_seconds: float = MAX_SECONDS) -> float:
    """A recording's length in seconds, if it is one that we can keep."""
    from voxtrail_analytics.speech.audio import probe

    check_size(len(data), name)
    return probe(data, name=name, max_seconds=max_seconds)


def stage(data: bytes, name: str = "", max_seconds: float = MAX_SECONDS) -> Sound:
    """Checks and stores a file, inside `staging`. It is slow, so best done before a transaction."""
    seconds = check_sound(data, name, max_seconds)
    stored = store("recordings", ContentFile(data))
    kind = next((kind for mark, kind in _SIGNATURES.items() if mark in data[:12]), "audio/mpeg")
    return Sound(stored, kind, sha256(data).hexdigest(), seconds)


def may_keep_sound(participant: Participant) -> bool:
    # A recording is transcribed, so it takes both.
    return participant.allows("audio") and participant.allows("transcripts")


def require_audio_consent(participant: Participant) -> None:
    if not may_keep_sound(participant):
        raise InputError("The participant has not agreed to have recordings kept.")


def hold_consent(participant_id: int) -> Participant:
    """Consent as it is now, which cannot change until the transaction ends."""
    participant = Participant.objects.select_for_update(no_key=True).get(pk=participant_id)
    require_audio_consent(participant)
    return participant


def attach(
    answer: Answer, sound: Sound, part: int | None, exclude: Sequence[tuple[float, float]] = ()
) -> Recording:
    """For a service that has checked permission and consent, inside its transaction."""
    recording = Recording.objects.create(
        answer=answer,
        part=part,
        file=sound.name,
        content_type=sound.content_type,
        sha256=sound.sha256,
        seconds=sound.seconds,
        exclude=list(exclude),
    )
    # It may hold a call for help, which must not wait while an archive is transcribed.
    enqueue("results.analyse", recording.pk, prompt=not answer.session.conditions.get("imported"))
    return recording

"""What the recorder beside an Echo hears, from its first piece until it has been cut."""

from datetime import datetime, timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from voxtrail.interviews.models import MissingSound, Piece, Session
from voxtrail.interviews.services import recordings
from voxtrail.interviews.services.sessions import open_session
from voxtrail.interviews.services.staged import staging, store
from voxtrail.jobs.services import enqueue, troubled
from voxtrail.studies import audit
from voxtrail.studies.models import Channel, Visit
from voxtrail_analytics.errors import InputError

CUT = "browser.cut"

MAX_PIECE_BYTES = 500_000  # five seconds are about 60,000
MAX_PIECES = 1500  # two hours
CLOCK_ERROR = timedelta(minutes=1)
# Long, because what comes after the cut cannot be used: its file's beginning is gone.
PATIENCE = timedelta(hours=24)
# Even if it could never be cut.
LONGEST_KEPT = timedelta(days=14)


@transaction.atomic
def pair(*, visit: Visit, at: datetime) -> Session:
    """Open the visit's session for Alexa to carry on with, or join it again after a reload."""
    session = open_session(
        participant=visit.participant, channel=Channel.ALEXA_RECORDED, at=at, visit=visit
    )
    session.missing_sounds.get_or_create(item=None)
    audit.record(None, "recorder.started", visit.participant, session=session.pk)
    return session


def uncut(session: Session) -> QuerySet[MissingSound]:
    """Empty once the session's recording has been cut."""
    return session.missing_sounds.filter(item=None)


def receive_piece(
    *, session: Session, take: datetime, number: int, ends_at: datetime, data: bytes, at: datetime
) -> None:
    """Keep a piece, once. One that comes after the cut is passed over."""
    recordings.require_audio_consent(session.participant)
    if not at - LONGEST_KEPT < take <= ends_at < at + CLOCK_ERROR:
        raise InputError("The piece's times are not possible.")
    with staging():
        name = store("pieces", ContentFile(data))
        with transaction.atomic():
            recordings.hold_consent(session.participant_id)
            if not uncut(session).exists():
                return
            if max(number, session.pieces.count()) >= MAX_PIECES:
                raise InputError("The recording is longer than the limit of two hours.")
            session.pieces.get_or_create(
                take=take, number=number, defaults={"ends_at": ends_at, "file": name}
            )
            session.refresh_from_db(fields=["finished_at"])
            if is_whole(session):
                enqueue(CUT, session.pk)


def is_whole(session: Session) -> bool:
    """A page sends its pieces in order, so one from after the end means that all have come."""
    end = session.finished_at
    return end is not None and session.pieces.filter(ends_at__gte=end).exists()


def discard_pieces(session_id: int) -> None:
    """Files first, so that a crash leaves a row by which the next sweep finds the rest."""
    pieces = dict(Piece.objects.filter(session=session_id).values_list("pk", "file"))
    for name in pieces.values():
        default_storage.delete(name)
    Piece.objects.filter(pk__in=pieces).delete()


def sweep(*, at: datetime) -> None:
    """Cut what will get no more pieces, and delete what may not be kept."""
    waiting = Session.objects.filter(
        pk__in=MissingSound.objects.filter(item=None).values("session")
    )
    for session in waiting.select_related("participant__consent").defer("state"):
        allowed = recordings.may_keep_sound(session.participant)
        if not allowed or session.started_at < at - LONGEST_KEPT:
            discard_pieces(session.pk)
        if session.finished_at is None:
            continue
        if troubled(CUT, [session.pk]):
            with transaction.atomic():  # the job goes on trying, but nothing waits for it
                if uncut(session).filter(awaited=True).update(awaited=False):
                    enqueue("results.update", session.participant_id)
        elif not allowed or is_whole(session) or _waited_enough(session, at):
            enqueue(CUT, session.pk)
    for session_id in set(
        Piece.objects.exclude(session__in=waiting).values_list("session", flat=True)
    ):
        discard_pieces(session_id)


def _waited_enough(session: Session, at: datetime) -> bool:
    unused = session.channel != Channel.ALEXA_RECORDED or not session.answers.exists()
    return unused or (session.finished_at or at) < at - PATIENCE

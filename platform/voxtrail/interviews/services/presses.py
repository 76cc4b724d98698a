"""The browser's interview. A press of a button is a turn, and the sound follows it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max

from voxtrail.interviews.models import MissingSound, Recording, Session, Turn
from voxtrail.interviews.services import recordings
from voxtrail.interviews.services.staged import staging
from voxtrail.interviews.services.turns import take_turn
from voxtrail.jobs.services import enqueue
from voxtrail.studies import audit
from voxtrail.studies.models import BatteryVersion, Visit
from voxtrail_analytics.battery.interview import Event, Reply, State
from voxtrail_analytics.errors import InputError

# An interview takes about 50 turns and 40 recordings.
MAX_TURNS = 500
MAX_RECORDINGS = 200
MAX_ANSWER_BYTES = 10_000_000
MAX_ANSWER_SECONDS = 5 * 60
# After this the session is scored without what is missing, and again if that comes after all.
PATIENCE = timedelta(hours=1)


class MovedOn(Exception):
    """The interview is no longer where the page left it."""


@transaction.atomic
def press(
    *,
    session: Session,
    request_id: str,
    event: Event,
    asked: Turn | None = None,
    sounds: Sequence[str] = (),
) -> Turn | None:
    """Store a turn in reply to `asked`, and await the `sounds` that were recorded since.

    The same `request_id` gets the same turn. None if the session has been closed meanwhile.
    """
    session.refresh_from_db(from_queryset=Session.objects.select_for_update())
    stored = session.turns.filter(request_id=request_id)
    if turn := stored.first():
        return turn
    if session.turns.count() >= MAX_TURNS:
        raise InputError("This interview has gone on too long. Please speak to your study team.")
    if asked:
        # Its last answer is still welcome if the session was closed while the page was offline.
        if session.turns.filter(pk__gt=asked.pk).exclude(request_id="abandoned").exists():
            raise MovedOn
        _await(session, Reply.model_validate(asked.reply), sounds)
    take_turn(session_id=session.pk, request_id=request_id, event=event)
    return stored.first()


def receive_sound(*, visit: Visit, key: str, data: bytes) -> None:
    """Keep a sound that a press announced. One that is not missing is passed over."""
    missing = MissingSound.objects.filter(session__visit=visit, key=key, item__isnull=False)
    if not missing.exists():
        return
    with staging():
        try:
            recordings.require_audio_consent(visit.participant)
            sound = recordings.stage(data, max_seconds=MAX_ANSWER_SECONDS)
        except InputError:
            with transaction.atomic():
                missing.update(awaited=False)
                enqueue("results.update", visit.participant_id)
            raise
        with transaction.atomic():
            # The lock also makes two copies sent at once take turns.
            participant = recordings.hold_consent(visit.participant_id)
            if (row := missing.select_related("session").first()) and row.item:
                answer, _ = row.session.answers.get_or_create(item=row.item)
                # A busy tablet may stop late, and a timed item gets no more than its time.
                limit = BatteryVersion.load(row.session.battery_id).item(row.item).time_limit
                overtime = [(limit, sound.seconds)] if limit and sound.seconds > limit else []
                recordings.attach(answer, sound, row.part, overtime)
                audit.record(None, "recording.added", participant, session=row.session_id)
                row.delete()


@transaction.atomic
def note_sent_again(*, turn: Turn, item: int) -> None:
    """Show staff that a stimulus left the server twice, as it does after a broken download."""
    session = Session.objects.select_for_update().get(pk=turn.session_id)
    state = State.model_validate(session.state)
    state.count(f"item_{item}_stimulus_sent_again")
    session.state, session.conditions = state.model_dump(mode="json"), state.conditions
    session.save(update_fields=["state", "conditions"])


def stop_waiting(*, at: datetime) -> None:
    """Let sessions be scored whose last sounds have not come."""
    missing = MissingSound.objects.filter(awaited=True, item__isnull=False)
    over = Session.objects.filter(pk__in=missing.values("session"), finished_at__lt=at - PATIENCE)
    for session in over.annotate(latest=Max("answers__recordings__created_at")).defer("state"):
        if session.latest is None or session.latest < at - PATIENCE:
            with transaction.atomic():
                missing.filter(session=session).update(awaited=False)
                enqueue("results.update", session.participant_id)


def _await(session: Session, question: Reply, sounds: Sequence[str]) -> None:
    if session.practice or question.item is None:
        return
    so_far = Recording.objects.filter(answer__session=session).count()
    if so_far + session.missing_sounds.count() + len(sounds) > MAX_RECORDINGS:
        raise InputError("This interview has too many recordings. Please speak to your study team.")
    for key in sounds:
        session.missing_sounds.get_or_create(
            key=key, defaults={"item": question.item, "part": question.part}
        )

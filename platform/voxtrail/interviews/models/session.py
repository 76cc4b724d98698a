from typing import ClassVar

from django.db import models

from voxtrail.studies.models import BatteryVersion, Channel, InStudy, Participant, Visit


class SessionQuerySet(models.QuerySet["Session"]):
    def counted(self) -> "SessionQuerySet":
        """Those that are over and belong in the participant's history."""
        return self.filter(finished_at__isnull=False, practice=False, voided_at__isnull=True)


class Session(InStudy):
    """One sitting of the battery, in one form, over one channel."""

    STUDY_ID = "participant__study_id"

    class Status(models.TextChoices):
        OPEN = "open"  # under way, or interrupted and still resumable
        COMPLETE = "complete"
        UNFINISHED = "unfinished"  # over, without reaching the last item

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="sessions")
    visit = models.ForeignKey(
        Visit, models.SET_NULL, null=True, blank=True, related_name="sessions"
    )
    practice = models.BooleanField(default=False)

    battery = models.ForeignKey(BatteryVersion, models.PROTECT, related_name="+")
    form = models.CharField(max_length=10, blank=True)  # blank if not known
    channel = models.CharField(max_length=20, choices=Channel)
    # The participant's zone at the time, and the device's own. Blank if not known.
    timezone = models.CharField(max_length=64, blank=True)
    device_timezone = models.CharField(max_length=64, blank=True)
    # What may explain a poor session: the hearing check, hearing aids, illness, a helper, a screen.
    conditions = models.JSONField(default=dict, blank=True)

    status = models.CharField(max_length=12, choices=Status, default=Status.OPEN)
    state = models.JSONField(default=dict, blank=True)  # the state machine's
    started_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True, blank=True)

    voided_at = models.DateTimeField(null=True, blank=True)
    void_reason = models.CharField(max_length=500, blank=True)

    objects: ClassVar[SessionQuerySet] = SessionQuerySet.as_manager()  # type: ignore[assignment]

    class Meta:
        indexes = [
            models.Index(fields=["started_at"]),
            models.Index(
                fields=["status", "started_at"],
                condition=models.Q(status="open"),
                name="session_under_way",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["visit"],
                condition=models.Q(practice=False, voided_at__isnull=True),
                name="one_counted_session_a_visit",
            )
        ]

    def __str__(self) -> str:
        return f"Session {self.pk}"


class Turn(InStudy):
    """One thing that the participant said or did."""

    STUDY_ID = "session__participant__study_id"

    session = models.ForeignKey(Session, models.CASCADE, related_name="turns", db_index=False)
    # The channel's own id for the request. A retry finds this row and gets the same reply.
    request_id = models.CharField(max_length=255)
    at = models.DateTimeField()
    text = models.TextField(blank=True)
    # Set only where the text is (part of) an answer, and not a command or a reply to the greeting.
    item = models.PositiveSmallIntegerField(null=True, blank=True)
    part = models.PositiveSmallIntegerField(null=True, blank=True)
    reply = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["session", "request_id"], name="turn_once")]

    def __str__(self) -> str:
        return f"Turn {self.pk}"


class Answer(InStudy):
    """How one item went. Its words are the session's turns for the item, or its recordings."""

    STUDY_ID = "session__participant__study_id"

    class Ending(models.TextChoices):
        ANSWERED = "answered"
        DONT_KNOW = "dont_know", "Did not know"
        SKIPPED = "skipped"
        NO_INPUT = "no_input", "Nothing heard"
        INTERRUPTED = "interrupted"

    session = models.ForeignKey(Session, models.CASCADE, related_name="answers")
    item = models.PositiveSmallIntegerField()
    ending = models.CharField(max_length=12, choices=Ending, default=Ending.ANSWERED)
    replayed = models.BooleanField(default=False)
    asked_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["item"]
        constraints = [models.UniqueConstraint(fields=["session", "item"], name="answer_once")]

    def __str__(self) -> str:
        return f"Item {self.item}"

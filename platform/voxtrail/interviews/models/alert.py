from django.conf import settings
from django.db import models

from voxtrail.interviews.models.session import Session
from voxtrail.studies.models import InStudy, Participant


class Alert(InStudy):
    """Something that a member of staff must look at."""

    STUDY_ID = "participant__study_id"

    class Kind(models.TextChoices):
        """In order of how soon someone should look."""

        DISTRESS = "distress"
        SUDDEN_DROP = "sudden_drop", "Sudden drop"
        DECLINE = "decline", "Confirmed decline"
        NEW_GAPS = "new_gaps", "Newly missing domains"
        UNFINISHED = "unfinished", "Unfinished session"
        WITHDRAWAL = "withdrawal", "Asked to withdraw"
        REVISED = "revised", "Changed since sign-off"
        NEW_BASELINE = "new_baseline", "New baseline"
        AMBIGUOUS = "ambiguous", "Ambiguous answer"
        POOR_AUDIO = "poor_audio", "Poor audio"

    class Status(models.TextChoices):
        OPEN = "open"
        ACKNOWLEDGED = "acknowledged"
        CLOSED = "closed"
        LAPSED = "lapsed", "No longer applies"

    LIVE = (Status.OPEN, Status.ACKNOWLEDGED)

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="alerts")
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="alerts")
    item = models.PositiveSmallIntegerField(null=True)
    kind = models.CharField(max_length=20, choices=Kind)
    message = models.CharField(max_length=500)
    # The figures behind it. They are never changed once it is closed.
    values = models.JSONField(default=dict)
    raised_at = models.DateTimeField()

    status = models.CharField(max_length=12, choices=Status, default=Status.OPEN, db_index=True)
    closed_at = models.DateTimeField(null=True)
    closed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )

    def __str__(self) -> str:
        return self.get_kind_display()


class Comment(InStudy):
    STUDY_ID = "alert__participant__study_id"

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="comments")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField(max_length=2000)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Comment {self.pk}"

"""A record of the mail that has gone out, so that none goes twice."""

from django.db import models
from django.utils import timezone

from voxtrail.interviews.models import Alert
from voxtrail.studies.models import InStudy, Visit


class Reminder(InStudy):
    STUDY_ID = "visit__participant__study_id"

    class Kind(models.TextChoices):
        DUE = "due"
        CLOSING = "closing"
        MANUAL = "manual"

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="reminders")
    kind = models.CharField(max_length=10, choices=Kind)
    # The participant's own date. Nobody is reminded twice in a day.
    on = models.DateField()
    # False if the mail server did not take it. It is not tried again, in case it did.
    sent = models.BooleanField(default=False)

    class Meta:
        ordering = ["on"]
        constraints = [models.UniqueConstraint(fields=["visit", "on"], name="reminder_once_a_day")]

    def __str__(self) -> str:
        return f"Reminder {self.pk}"


class Notice(InStudy):
    """Says that the responder has been mailed about an alert."""

    STUDY_ID = "alert__participant__study_id"

    alert = models.OneToOneField(Alert, models.CASCADE, primary_key=True)
    sent_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Notice {self.pk}"

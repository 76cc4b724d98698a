from django.db import models
from django.utils import timezone


class Queue(models.TextChoices):
    QUICK = "quick"
    BULK = "bulk"
    SPEECH = "speech"


class Job(models.Model):
    """One piece of work that is owed. The row goes when the work is done."""

    kind = models.CharField(max_length=60)
    # The id of the row to work on. Never anything that a participant said or is.
    subject = models.BigIntegerField(default=0)
    queue = models.CharField(max_length=10, choices=Queue)
    # Also the lease: taking a job moves this ahead, so a dead worker's job falls due again.
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    failed = models.BooleanField(default=False)
    error = models.CharField(max_length=200, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["queue", "failed", "due_at"]),
            models.Index(fields=["kind", "subject"]),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"

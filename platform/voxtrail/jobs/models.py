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
    # Goes before the jobs that are not, however long they have waited.
    prompt = models.BooleanField(default=False)
    attempts = models.PositiveSmallIntegerField(default=0)
    failed = models.BooleanField(default=False)
    error = models.CharField(max_length=200, blank=True)
    # When a periodic job last succeeded.
    done_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["queue", "failed", "due_at"]),
            models.Index(fields=["queue", "failed", "prompt", "due_at"]),
            models.Index(fields=["kind", "subject"]),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"


class Heartbeat(models.Model):
    """A running process's word that it is alive. It has a row for each of its roles."""

    process = models.CharField(max_length=300)  # host:pid
    role = models.CharField(max_length=10)
    # Processes that share an installation have the same.
    fingerprint = models.CharField(max_length=16)
    seen_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["process", "role"], name="one_heartbeat")]

    def __str__(self) -> str:
        return f"{self.role} {self.process}"

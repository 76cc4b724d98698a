from django.conf import settings
from django.db import models

from voxtrail.interviews.models import Answer, Session
from voxtrail.studies.models import InStudy


class Correction(InStudy):
    """A clinician's transcript or score for an answer. The latest one stands."""

    STUDY_ID = "answer__session__participant__study_id"

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="corrections")
    # A line for each part. Blank: what was heard stands.
    transcript = models.TextField(max_length=20_000, blank=True)
    # None: the transcript is scored as usual.
    score = models.PositiveSmallIntegerField(null=True, blank=True)
    # The answer cannot be used at all, as when someone else gave it.
    invalid = models.BooleanField(default=False)
    reason = models.CharField(max_length=500)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Correction {self.pk}"


class Scoring(InStudy):
    """A session's scores. Append-only: scoring again adds a row and moves `current`."""

    STUDY_ID = "session__participant__study_id"

    session = models.ForeignKey(Session, models.CASCADE, related_name="scorings")
    current = models.BooleanField(default=True)
    digest = models.CharField(max_length=64)  # of everything that it was computed from
    scorer_version = models.CharField(max_length=40)
    recogniser = models.CharField(max_length=200, blank=True)  # blank if the text was given
    # By item number: text, value, maximum, status, words, measures, flags, review, corrected.
    items = models.JSONField()
    # By name: item_01 to item_18, learning, retention, speech_rate and so on. None is missing.
    measures = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["session"], condition=models.Q(current=True), name="one_current_scoring"
            )
        ]

    def __str__(self) -> str:
        return f"Scoring {self.pk}"

from django.db import models

from voxtrail.interviews.models.session import Answer
from voxtrail.studies.models import InStudy


class Recording(InStudy):
    """The sound of an answer, or of one of its parts, as it was sent."""

    STUDY_ID = "answer__session__participant__study_id"

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="recordings")
    part = models.PositiveSmallIntegerField(null=True, blank=True)  # None: the whole answer
    file = models.FileField(upload_to="recordings/")
    content_type = models.CharField(max_length=40)
    sha256 = models.CharField(max_length=64)
    seconds = models.FloatField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["part", "pk"]

    def __str__(self) -> str:
        return f"Recording {self.pk}"

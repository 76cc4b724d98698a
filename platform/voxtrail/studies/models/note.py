from django.conf import settings
from django.db import models

from voxtrail.studies.dates import validate_past_day
from voxtrail.studies.models.base import InStudy
from voxtrail.studies.models.participant import Participant


class Note(InStudy):
    """A contact with the participant, or an event to mark on their trajectory."""

    STUDY_ID = "participant__study_id"

    class Kind(models.TextChoices):
        CONTACT = "contact"
        TREATMENT = "treatment"
        ILLNESS = "illness"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="notes")
    kind = models.CharField(max_length=10, choices=Kind)
    on = models.DateField(validators=[validate_past_day])
    text = models.TextField(max_length=2000)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )

    class Meta:
        ordering = ["on", "pk"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} note"

from django.core.validators import MaxValueValidator
from django.db import models

from voxtrail.studies.dates import validate_past_day
from voxtrail.studies.models.base import InStudy
from voxtrail.studies.models.participant import Participant

MOCA_MAXIMUM = 30


class Label(InStudy):
    """A clinician's MoCA total or diagnosis."""

    STUDY_ID = "participant__study_id"

    class Diagnosis(models.TextChoices):
        NORMAL = "normal", "Normal cognition"
        MCI = "mci", "MCI"
        DEMENTIA = "dementia"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="labels")
    assessed_on = models.DateField(validators=[validate_past_day])
    # Without the education point, so that it is never added twice.
    moca_raw = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MaxValueValidator(MOCA_MAXIMUM)]
    )
    education_point = models.BooleanField(default=False)
    moca_version = models.CharField(max_length=20, blank=True)
    diagnosis = models.CharField(max_length=10, choices=Diagnosis, blank=True)

    class Meta:
        ordering = ["assessed_on"]
        constraints = [
            models.UniqueConstraint(
                fields=["participant", "assessed_on"],
                name="label_once_a_day",
                violation_error_message="This date has a label already. Correct that one instead.",
            ),
            models.CheckConstraint(
                condition=models.Q(moca_raw__isnull=False) | ~models.Q(diagnosis=""),
                name="label_says_something",
                violation_error_message="Give a MoCA total, a diagnosis or both.",
            ),
        ]

    def __str__(self) -> str:
        return f"Label {self.pk}"

    @property
    def moca_total(self) -> int | None:
        if self.moca_raw is None:
            return None
        return min(self.moca_raw + self.education_point, MOCA_MAXIMUM)

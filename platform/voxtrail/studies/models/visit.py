from datetime import date, timedelta

from django.db import models

from voxtrail.studies.models.base import InStudy
from voxtrail.studies.models.participant import Participant


class Visit(InStudy):
    """A scheduled window. Its dates are the participant's own, and both ends are included."""

    STUDY_ID = "participant__study_id"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="visits")
    number = models.PositiveSmallIntegerField()
    form = models.CharField(max_length=10)
    opens_on = models.DateField()
    due_on = models.DateField(db_index=True)
    closes_on = models.DateField()
    # The date that the schedule gave, once staff have moved the visit.
    moved_from = models.DateField(null=True, blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["participant", "number"], name="visit_once")]

    def __str__(self) -> str:
        return f"Visit {self.number}"

    def place(self, due_on: date, window_days: int) -> "Visit":
        window = timedelta(days=window_days)
        self.opens_on, self.due_on, self.closes_on = due_on - window, due_on, due_on + window
        return self

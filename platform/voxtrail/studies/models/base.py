from typing import ClassVar

from django.db import models


class InStudy(models.Model):
    """A row that belongs to one study, and so can pass through the gate."""

    # The lookup that leads from this model to its study's id.
    STUDY_ID: ClassVar[str] = "study_id"

    class Meta:
        abstract = True

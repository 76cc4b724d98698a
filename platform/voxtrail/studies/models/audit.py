from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from voxtrail.studies.models.base import InStudy


class AuditEvent(InStudy):
    """Holds plain ids rather than foreign keys, so that it outlives what it describes."""

    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=254)
    action = models.CharField(max_length=60)
    study_id = models.BigIntegerField(null=True)  # None: about an account, not a study
    participant_id = models.BigIntegerField(null=True)
    detail = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    class Meta:
        indexes = [
            models.Index(fields=["study_id", "-at"]),
            models.Index(fields=["study_id", "action"]),
            models.Index(fields=["participant_id", "study_id", "-at"]),
        ]

    def __str__(self) -> str:
        return self.action

from django.db import models

from voxtrail.studies.models import InStudy, Participant


class DeviceLink(InStudy):
    """An Echo on which a participant may be interviewed. Housemates have one each."""

    STUDY_ID = "participant__study_id"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="devices")
    # Digests of Amazon's ids. Both are needed, for a study's own Echos may share one account.
    account = models.CharField(max_length=64)
    device = models.CharField(max_length=64)
    # The digest of the code that made the link, so that a retried request finds it.
    code = models.CharField(max_length=64)
    linked_at = models.DateTimeField()
    # Amazon's id for the reminder of the next visit, kept so that it can be taken back.
    reminder = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["account", "device", "participant"], name="linked_once")
        ]

    def __str__(self) -> str:
        return f"Device link {self.pk}"


class LinkCode(InStudy):
    """A code that a participant says once to link an Echo. Only its digest is kept."""

    STUDY_ID = "participant__study_id"

    participant = models.OneToOneField(Participant, models.CASCADE, related_name="link_code")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Link code {self.pk}"


class WrongCode(models.Model):
    """One failed try at a link code, kept for an hour to limit guessing."""

    account = models.CharField(max_length=64)
    device = models.CharField(max_length=64)
    at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"Wrong code {self.pk}"

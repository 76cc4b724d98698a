import secrets
from hashlib import sha256

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from voxtrail.studies.models import InStudy, Participant, Study

DAYS = [MinValueValidator(1), MaxValueValidator(36_500)]


def random_name(row: models.Model, _: str) -> str:
    """A file's own name may be a person's."""
    return f"{row._meta.model_name}s/{secrets.token_hex(16)}.zip"


class Import(InStudy):
    """Files that were uploaded. Once it is over, only its kind and its counts remain."""

    class Kind(models.TextChoices):
        PARTICIPANTS = "participants"
        LABELS = "labels", "MoCA totals and diagnoses"
        SESSIONS = "sessions", "Earlier sessions"
        CHAT = "chat", "CHAT transcripts"

    class Status(models.TextChoices):
        CHECKING = "checking"
        BLOCKED = "blocked", "Needs attention"
        READY = "ready", "Ready to import"
        RUNNING = "running", "Importing"
        DONE = "done", "Imported"
        STOPPED = "stopped", "Stopped by an erasure"

    OVER = (Status.DONE, Status.STOPPED)
    CONFIRMED = (Status.RUNNING, *OVER)

    study = models.ForeignKey(Study, models.CASCADE, related_name="imports")
    kind = models.CharField(max_length=20, choices=Kind)
    status = models.CharField(max_length=10, choices=Status, default=Status.CHECKING)
    # Who it runs as. None is the operator.
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    file = models.FileField(upload_to=random_name, blank=True)
    options = models.JSONField(default=dict)
    preview = models.JSONField(default=dict)
    counts = models.JSONField(default=dict)  # add, change and same
    begun = models.BooleanField(default=False)  # some of its rows are stored

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Import {self.pk}"

    @property
    def busy(self) -> bool:
        return self.status in (self.Status.CHECKING, self.Status.RUNNING)


class Freeze(InStudy):
    """The study's data as they were once, under a name."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="freezes")
    name = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)
    # What is said of the study as a whole. None until every record is stored.
    header = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["study", "name"],
                name="freeze_name_once",
                violation_error_message="The study already has a freeze of that name.",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def ready(self) -> bool:
        return self.header is not None


class FrozenRecord(InStudy):
    """One participant in a freeze. It goes when they are erased."""

    STUDY_ID = "freeze__study_id"

    freeze = models.ForeignKey(Freeze, models.CASCADE, related_name="records")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="+")
    # JSON, as text: PostgreSQL's own JSON type would reorder keys and respell numbers.
    record = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["freeze", "participant"], name="frozen_once")
        ]

    def __str__(self) -> str:
        return f"Frozen record {self.pk}"


class Export(InStudy):
    class Format(models.TextChoices):
        CSV = "csv", "CSV"
        PARQUET = "parquet"
        REDCAP = "redcap", "REDCap"
        BIDS = "bids", "BIDS"
        CHAT = "chat", "CHAT"
        FHIR = "fhir", "FHIR R4"

    class Extra(models.TextChoices):
        """What can identify someone, and so is left out unless it is asked for."""

        KEY = "key", "The key from export ids to codes"
        DATES = "dates", "True dates"
        TRANSCRIPTS = "transcripts"
        AUDIO = "audio", "Recordings"
        EMBEDDINGS = "embeddings"

    class Status(models.TextChoices):
        WAITING = "waiting", "Being made"
        READY = "ready"
        FAILED = "failed"

    study = models.ForeignKey(Study, models.CASCADE, related_name="exports")
    freeze = models.ForeignKey(Freeze, models.CASCADE, null=True, blank=True, related_name="+")
    format = models.CharField(max_length=10, choices=Format)
    extras = models.JSONField(default=list, blank=True)
    # For the study team alone, and so with those who did not agree to sharing.
    internal = models.BooleanField(default=False)
    by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    problem = models.CharField(max_length=500, blank=True)
    file = models.FileField(upload_to=random_name, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    counts = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Export {self.pk}"

    @property
    def filename(self) -> str:
        return f"{self.study.code}-{self.format}-{self.pk}.zip"


class Retention(InStudy):
    """How long a study keeps things. With no row, the defaults hold."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    # After a recording was stored, a participant left the study, and an export was made.
    audio_days = models.PositiveIntegerField(validators=DAYS, null=True, blank=True)
    participant_days = models.PositiveIntegerField(validators=DAYS, null=True, blank=True)
    export_days = models.PositiveIntegerField(validators=DAYS, default=30)
    # A regulated trial may be bound to keep what it has collected.
    erasure_allowed = models.BooleanField(default=True)

    def __str__(self) -> str:
        return f"Retention {self.pk}"

    @classmethod
    def of(cls, study_id: int) -> "Retention":
        return cls.objects.filter(pk=study_id).first() or cls(study_id=study_id)


class Erasure(InStudy):
    """A tombstone. It can pick the person out of a restored backup, and says nothing else."""

    study_id = models.BigIntegerField()
    digest = models.CharField(max_length=64, unique=True)
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Erasure {self.pk}"

    @staticmethod
    def digest_of(export_id: str) -> str:
        return sha256(f"erased {export_id}".encode()).hexdigest()


class Discard(models.Model):
    """A file to delete. Storage cannot roll back, so this is written and committed first."""

    name = models.CharField(max_length=100)

    def __str__(self) -> str:
        return f"Discard {self.pk}"

from typing import TYPE_CHECKING, Self

from django.db import models

from voxtrail.interviews.models import Session
from voxtrail.studies.models import InStudy, Participant, Study

if TYPE_CHECKING:
    from voxtrail_analytics.longitudinal.model import TrainedModel


class Version(InStudy):
    """Something fitted to a cohort and then frozen. A study has at most one of each kind active."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="%(class)ss")
    number = models.PositiveIntegerField()
    active = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    # Healthy people's values, which put acoustic measures and estimates on the saliency map.
    norms = models.JSONField(default=dict)

    class Meta:
        abstract = True
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="%(class)s_number_once"),
            models.UniqueConstraint(
                fields=["study"], condition=models.Q(active=True), name="one_active_%(class)s"
            ),
        ]


class Reference(Version):
    """Healthy ranges and retest figures, from a stable group that the study named."""

    group = models.CharField(max_length=200)
    people = models.PositiveIntegerField()
    figures = models.JSONField()

    def __str__(self) -> str:
        return f"Reference {self.number}"


class ModelVersion(Version):
    class Status(models.TextChoices):
        TRAINING = "training"
        READY = "ready"
        FAILED = "failed"

    status = models.CharField(max_length=10, choices=Status, default=Status.TRAINING)
    problem = models.CharField(max_length=500, blank=True)
    # Whether it passed the activation test, which alone lets it be made active.
    passed = models.BooleanField(default=False)
    external = models.BooleanField(default=False)  # brought from another study
    feature_sets = models.JSONField(default=list)  # those that it reads besides the scores
    artifact = models.BinaryField()  # never a pickle. Large: defer it.
    evaluation = models.JSONField(default=dict)
    activation = models.JSONField(default=dict)  # the test's checks, each with its verdict
    # An external model's evaluation and checks on this study's labels, once there are enough.
    local = models.JSONField(null=True)
    card = models.JSONField(default=list)  # pairs of a heading and its paragraphs, in order
    # Whose rows it holds. Erasing any of them deletes it.
    participants = models.ManyToManyField(Participant, related_name="model_versions")

    def __str__(self) -> str:
        return f"Model {self.number}"

    def describe(self, model: "TrainedModel") -> None:
        """Take a fitted model's bytes, and the documents that pages show without loading it."""
        self.status = self.Status.READY
        self.passed = model.activation.passed
        self.external = model.external
        self.feature_sets = list(model.inputs.blocks)
        self.artifact = model.to_bytes()
        self.evaluation = model.evaluation.model_dump(mode="json")
        self.activation = model.activation.model_dump(mode="json")
        self.card = list(model.card_sections.items())


class TrainingRowQuerySet(models.QuerySet["TrainingRow"]):
    def reassigned(self) -> Self:
        return self.exclude(participant=models.F("session__participant"))


class TrainingRow(InStudy):
    """A session that a model learnt from, and whose it then seemed to be.

    If it was another person's, the fold that estimates them may have heard them already.
    """

    STUDY_ID = "version__study_id"

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="rows")
    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="+")

    objects = TrainingRowQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Session {self.session_id} in version {self.version_id}"


class VoiceVersion(InStudy):
    """The OVBM voice model trained with a model version, on some of the same people.

    It is used while that version is active, if it passed an activation test of its own.
    """

    STUDY_ID = "version__study_id"

    version = models.OneToOneField(
        ModelVersion, models.CASCADE, primary_key=True, related_name="voice"
    )
    problem = models.CharField(max_length=500, blank=True)  # why none could be trained
    passed = models.BooleanField(default=False)
    artifact = models.BinaryField()  # never a pickle. Large: defer it.
    evaluation = models.JSONField(default=dict)
    activation = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Voice model of version {self.pk}"

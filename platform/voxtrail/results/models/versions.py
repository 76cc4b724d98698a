from django.db import models

from voxtrail.studies.models import InStudy, Participant, Study


class Version(InStudy):
    """Something fitted to a cohort and then frozen. A study has at most one of each kind active."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="%(class)ss")
    number = models.PositiveIntegerField()
    active = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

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
    artifact = models.BinaryField()  # never a pickle. Large: defer it.
    evaluation = models.JSONField(default=dict)
    card = models.TextField(blank=True)
    # Whose rows it holds. Erasing any of them deletes it.
    participants = models.ManyToManyField(Participant, related_name="model_versions")

    def __str__(self) -> str:
        return f"Model {self.number}"

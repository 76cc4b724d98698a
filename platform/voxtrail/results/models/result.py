from django.db import models

from voxtrail.interviews.models import Session
from voxtrail.results.models.scoring import Scoring
from voxtrail.results.models.versions import ModelVersion, Reference
from voxtrail.studies.models import InStudy, Participant, Study


class Result(InStudy):
    """What a session says, given the sessions before it. Append-only, like `Scoring`."""

    STUDY_ID = "session__participant__study_id"

    session = models.ForeignKey(Session, models.CASCADE, related_name="results")
    current = models.BooleanField(default=True)
    digest = models.CharField(max_length=64)  # of its own content

    # Where it came from. No reference means the borrowed figures; no model means no estimate.
    scoring = models.ForeignKey(Scoring, models.CASCADE, related_name="results")
    reference = models.ForeignKey(Reference, models.CASCADE, null=True, related_name="+")
    model = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="+")
    code_version = models.CharField(max_length=40)

    # Copied out of the documents below, for sorting and for cohort statistics.
    composite = models.FloatField(null=True)
    probability = models.FloatField(null=True)

    assessment = models.JSONField()  # domains, and reliable change from the baseline
    estimate = models.JSONField(null=True)  # the model's probability and contributions
    changes = models.JSONField()  # from each earlier session to this one
    saliency = models.JSONField()  # the 16 axes
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["session"], condition=models.Q(current=True), name="one_current_result"
            )
        ]

    def __str__(self) -> str:
        return f"Result {self.pk}"

    @property
    def conditions(self) -> tuple[str, str, str]:
        """Results are comparable only if these are equal."""
        return self.session.channel, self.scoring.recogniser, self.session.battery_id


class Summary(InStudy):
    """A participant's line on the cohort page, kept up to date so that the page reads one table."""

    participant = models.OneToOneField(Participant, models.CASCADE, primary_key=True)
    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    need = models.FloatField(default=0)  # for review: the higher, the sooner
    sessions = models.PositiveSmallIntegerField(default=0)
    last_session_at = models.DateTimeField(null=True)
    sparkline = models.JSONField(default=list)  # the composite, session by session
    change_z = models.FloatField(null=True)
    standing = models.CharField(max_length=20, blank=True)
    leading = models.CharField(max_length=30, blank=True)  # the domain that fell furthest
    probability = models.FloatField(null=True)
    alerts = models.JSONField(default=list)  # kinds of the live ones, most pressing first
    alerted_at = models.DateTimeField(null=True)  # when the first of those was raised
    missing_items = models.PositiveSmallIntegerField(default=0)  # in the latest session
    # The side of the cutoff that they count on in training, if they do.
    below = models.BooleanField(null=True)

    class Meta:
        verbose_name_plural = "summaries"
        indexes = [
            models.Index(fields=["study", "-need", "participant"]),
            models.Index(fields=["study", "standing", "below"]),  # counts read this alone
        ]

    def __str__(self) -> str:
        return f"Summary {self.pk}"

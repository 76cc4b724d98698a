import secrets
from datetime import date, datetime
from functools import cache
from math import isnan
from zoneinfo import ZoneInfo, available_timezones

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.timezone import now

from voxtrail.studies.dates import validate_past_day
from voxtrail.studies.models.base import InStudy
from voxtrail.studies.models.study import Cohort, Study

DAYS_A_YEAR = 365.25

time_zones = cache(available_timezones)


def validate_time_zone(name: str) -> None:
    if name not in time_zones():
        raise ValidationError("Give a time zone's IANA name, such as America/New_York.")


def validate_number(value: float) -> None:
    """NaN passes every comparison with a bound."""
    if isnan(value):
        raise ValidationError("Give a number.")


def new_export_id() -> str:
    """Random, so that nothing about the person can be worked out from it."""
    return f"p{secrets.token_hex(6)}"


class Participant(InStudy):
    class Sex(models.TextChoices):
        FEMALE = "female"
        MALE = "male"
        OTHER = "other"

    class Pace(models.TextChoices):
        MEASURED = "measured"
        SLOW = "slow"

    class Hearing(models.TextChoices):
        UNKNOWN = "unknown", "Not known"
        NORMAL = "normal", "No known hearing loss"
        AIDED = "aided", "Hearing loss, with hearing aids"
        UNAIDED = "unaided", "Hearing loss, without hearing aids"

    class Remind(models.TextChoices):
        PARTICIPANT = "participant", "The participant"
        PARTNER = "partner", "The study partner"
        BOTH = "both"
        NOBODY = "nobody"

    class Exit(models.TextChoices):
        COMPLETED = "completed"
        WITHDREW = "withdrew"
        DIED = "died"
        LOST = "lost", "Lost to follow-up"

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    code = models.CharField(max_length=64)
    export_id = models.CharField(max_length=16, unique=True, default=new_export_id, editable=False)
    cohort = models.ForeignKey(Cohort, models.SET_NULL, null=True, blank=True)
    enrolled_on = models.DateField(validators=[validate_past_day])

    sex = models.CharField(max_length=10, choices=Sex, blank=True)
    education_years = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(40), validate_number],
    )
    variables = models.JSONField(default=dict, blank=True)

    timezone = models.CharField(max_length=64, blank=True, validators=[validate_time_zone])
    pace = models.CharField(max_length=10, choices=Pace, default=Pace.MEASURED)
    hearing = models.CharField(max_length=10, choices=Hearing, default=Hearing.UNKNOWN)
    remind = models.CharField(max_length=12, choices=Remind, default=Remind.PARTICIPANT)
    # The same for people who may overhear each other, and who therefore get different forms.
    household = models.UUIDField(null=True, blank=True, editable=False, db_index=True)
    form_start = models.PositiveSmallIntegerField(editable=False)
    form_step = models.PositiveSmallIntegerField(editable=False)

    # The latest of `consents`: the one in force.
    consent = models.ForeignKey(
        "Consent", models.SET_NULL, null=True, blank=True, editable=False, related_name="+"
    )
    exit_reason = models.CharField(max_length=10, choices=Exit, blank=True)
    exited_on = models.DateField(null=True, blank=True, validators=[validate_past_day])

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "code"],
                name="code_once",
                violation_error_message="Another participant in this study has this code.",
            )
        ]

    def __str__(self) -> str:
        return self.code

    def allows(self, choice: str) -> bool:
        """Whether the consent in force covers transcripts, audio, training or sharing."""
        return self.consent is not None and getattr(self.consent, choice)

    @property
    def takes_part(self) -> bool:
        """Whether sessions may be collected. None can be held without keeping what was said."""
        return not self.exit_reason and self.allows("transcripts")

    def housemates(self) -> models.QuerySet["Participant"]:
        others = Participant.objects.filter(study_id=self.study_id).exclude(pk=self.pk)
        return others.filter(household=self.household) if self.household else others.none()

    def today(self) -> date:
        return self.local_date(now())

    def local_date(self, moment: datetime) -> date:
        """For visit windows, where UTC is near enough if the zone is unknown. Not for scoring."""
        return moment.astimezone(ZoneInfo(self.timezone or "UTC")).date()


class Identity(InStudy):
    """Who a participant is, kept apart so that nothing reads it by accident."""

    STUDY_ID = "participant__study_id"

    participant = models.OneToOneField(Participant, models.CASCADE, primary_key=True)
    given_name = models.CharField(max_length=100, blank=True)
    family_name = models.CharField(max_length=100, blank=True)
    birth_date = models.DateField(null=True, blank=True, validators=[validate_past_day])
    email = models.EmailField(blank=True)
    phone = models.CharField(max_length=40, blank=True)
    partner_name = models.CharField(max_length=200, blank=True)
    partner_email = models.EmailField(blank=True)

    class Meta:
        verbose_name_plural = "identities"

    def __str__(self) -> str:
        return f"Identity {self.pk}"

    @property
    def full_name(self) -> str:
        return f"{self.given_name} {self.family_name}".strip()

    def age_on(self, day: date) -> float | None:
        return (day - self.birth_date).days / DAYS_A_YEAR if self.birth_date else None


class Consent(InStudy):
    """One signed form. A change of mind is a new row."""

    STUDY_ID = "participant__study_id"
    CHOICES = ("transcripts", "audio", "training", "sharing")

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="consents")
    version = models.CharField(max_length=40)
    signed_on = models.DateField(validators=[validate_past_day])
    by_proxy = models.BooleanField(default=False)
    transcripts = models.BooleanField(default=False)
    audio = models.BooleanField(default=False)
    training = models.BooleanField(default=False)
    sharing = models.BooleanField(default=False)
    recorded_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Consent {self.version}"

    @property
    def choices(self) -> list[tuple[str, bool]]:
        return [(name, getattr(self, name)) for name in self.CHOICES]

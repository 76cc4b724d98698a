from math import inf
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from voxtrail.studies.models.base import InStudy
from voxtrail.studies.models.battery import BatteryVersion
from voxtrail.studies.roles import Role


class Channel(models.TextChoices):
    ALEXA = "alexa", "Alexa"
    ALEXA_RECORDED = "alexa-recorded", "Alexa with a recorder"
    BROWSER = "browser", "Browser"
    UPLOAD = "upload", "Upload"


def all_channels() -> list[str]:
    return list(Channel.values)


class Study(InStudy):
    STUDY_ID = "id"

    code = models.SlugField(unique=True, max_length=40)
    name = models.CharField(max_length=200)
    simulated = models.BooleanField(default=False, editable=False)
    battery = models.ForeignKey(BatteryVersion, models.PROTECT, related_name="+")
    channels = models.JSONField(default=all_channels)

    visit_count = models.PositiveSmallIntegerField(
        default=7, validators=[MinValueValidator(1), MaxValueValidator(100)]
    )
    interval_days = models.PositiveSmallIntegerField(
        default=91, validators=[MinValueValidator(1), MaxValueValidator(1830)]
    )
    # A visit opens this long before its due date, and closes this long after.
    window_days = models.PositiveSmallIntegerField(default=14)

    cutoff = models.PositiveSmallIntegerField(
        default=26, validators=[MinValueValidator(1), MaxValueValidator(30)]
    )
    # A label describes a session that is no further from it than this.
    label_window_days = models.PositiveSmallIntegerField(default=45)

    emergency_number = models.CharField(max_length=30, default="911")
    crisis_line = models.CharField(max_length=30, default="988", blank=True)
    responder_email = models.EmailField(blank=True)

    # How participants reach the study team, on their sheet and in their reminders.
    contact = models.CharField(max_length=200, blank=True)
    # Where a helper enables the Alexa skill. The sheet shows it as a QR code.
    skill_url = models.URLField(max_length=500, blank=True)
    send_reminders = models.BooleanField(default=True)
    consent_version = models.CharField(max_length=40, default="1")

    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return f"{self.name} (simulated)" if self.simulated else self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if Study.objects.filter(pk=self.pk, simulated=not self.simulated).exists():
            raise ValueError("A study is real or simulated for good.")
        super().save(*args, **kwargs)

    @property
    def uses_alexa(self) -> bool:
        return Channel.ALEXA in self.channels or Channel.ALEXA_RECORDED in self.channels

    def clean(self) -> None:
        if not self.channels or any(name not in Channel.values for name in self.channels):
            raise ValidationError({"channels": f"Choose from {', '.join(Channel.values)}."})
        if (self.window_days or 0) * 2 >= (self.interval_days or inf):
            raise ValidationError(
                {"window_days": "Keep this under half the interval, or windows would overlap."}
            )


class Membership(InStudy):
    """One role of one person in one study. A person may hold several."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "study", "role"], name="role_once")]

    def __str__(self) -> str:
        return self.get_role_display()


class Cohort(InStudy):
    study = models.ForeignKey(Study, models.CASCADE, related_name="cohorts")
    name = models.CharField(max_length=100)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "name"],
                name="cohort_name_once",
                violation_error_message="There is already a cohort of this name.",
            )
        ]

    def __str__(self) -> str:
        return self.name

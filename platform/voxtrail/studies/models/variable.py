from math import isfinite

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from voxtrail.studies.models.base import InStudy
from voxtrail.studies.models.study import Study

LONGEST_TEXT = 200


class Variable(InStudy):
    """Something that one study records about each participant, such as arm or APOE."""

    class Kind(models.TextChoices):
        CHOICE = "choice", "One of a list"
        NUMBER = "number"
        TEXT = "text", "Free text"

    study = models.ForeignKey(Study, models.CASCADE, related_name="variables")
    # The key in `Participant.variables`, and the column in imports and exports.
    name = models.CharField(
        max_length=40,
        validators=[
            RegexValidator(
                r"^[a-z][a-z0-9_]*\Z", "Use lower-case letters, digits and _, from a letter."
            )
        ],
    )
    label = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.CHOICE)
    choices = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["study", "name"],
                name="variable_once",
                violation_error_message="There is already a variable of this name.",
            )
        ]

    def __str__(self) -> str:
        return self.label

    def clean(self) -> None:
        if self.kind == self.Kind.CHOICE and not self.choices:
            raise ValidationError({"choices": "List the values to choose from."})

    def parse(self, value: object) -> str | float:
        """The value as it is stored."""
        text = str(value).strip()
        if self.kind == self.Kind.CHOICE:
            for choice in self.choices:
                if choice.casefold() == text.casefold():
                    return choice
            raise ValidationError(f"{self.label} must be one of {', '.join(self.choices)}.")
        if self.kind == self.Kind.NUMBER:
            try:
                if isfinite(number := float(text)):
                    return number
            except ValueError:
                pass
            raise ValidationError(f"{self.label} must be a number.")
        if len(text) > LONGEST_TEXT:
            raise ValidationError(f"{self.label} may have at most {LONGEST_TEXT} characters.")
        return text

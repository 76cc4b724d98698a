from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.html import format_html

from voxtrail.studies.dates import validate_day, validate_past_day
from voxtrail.studies.models import Participant, Study
from voxtrail.studies.roles import SUMMARIES, Role


class DayField(forms.DateField):
    """The browser's date picker. It sends ISO dates, so day and month are never confused."""

    input_formats = ["%Y-%m-%d"]
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    default_validators = [validate_day]


class PastDayField(DayField):
    default_validators = [validate_past_day]


class RolesField(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, *, roles: Sequence[Role] = tuple(Role), **kwargs: Any) -> None:
        label = "<span><strong>{}</strong> {}</span>"
        choices = [(role, format_html(label, role.label, SUMMARIES[role])) for role in roles]
        super().__init__(choices=choices, **kwargs)


class CodeField(forms.CharField):
    """Another participant. A list to pick from would not do for thousands."""

    study: Study

    def clean(self, value: Any) -> Participant | None:
        if not (code := super().clean(value)):
            return None
        if found := self.study.participants.filter(code=code).first():
            return found
        raise ValidationError("No participant in this study has that code.")


class InSections(forms.BaseForm):
    SECTIONS: Mapping[str, Sequence[str]] = {}

    def sections(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        for heading, names in self.SECTIONS.items():
            if fields := [self[name] for name in names if name in self.fields]:
                yield heading, fields


class ReasonForm(forms.Form):
    reason = forms.CharField(
        max_length=500, help_text="Kept in the audit trail, so name no participant in it."
    )

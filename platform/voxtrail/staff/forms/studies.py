from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from voxtrail.staff.forms.base import DayField, InSections, RolesField
from voxtrail.staff.trail import KINDS
from voxtrail.studies.models import Channel, Study, Variable
from voxtrail.studies.roles import Role
from voxtrail_analytics.battery.definition import battery_text
from voxtrail_analytics.text import decode_text

LARGEST_BATTERY = 1_000_000


class StudyForm(InSections, forms.ModelForm):
    SECTIONS = {
        "Study": ["name", "code", "consent_version", "channels", "simulated"],
        "Visits": ["visit_count", "interval_days", "window_days"],
        "Safety": ["responder_email", "emergency_number", "crisis_line"],
        "For participants": ["contact", "skill_url", "send_reminders"],
        "Labels": ["cutoff", "label_window_days"],
        "Your part": ["roles"],
    }

    channels = forms.MultipleChoiceField(
        label="Ways to hold an interview",
        choices=Channel.choices,
        initial=Channel.values,
        widget=forms.CheckboxSelectMultiple,
    )
    skill_url = forms.URLField(
        label="Link to the Alexa skill",
        required=False,
        max_length=500,
        assume_scheme="https",
        help_text="Where a helper enables it. The sheet shows it as a QR code.",
    )

    class Meta:
        model = Study
        fields = [
            *("name", "consent_version", "channels", "visit_count", "interval_days", "window_days"),
            *("responder_email", "emergency_number", "crisis_line", "contact", "skill_url"),
            *("send_reminders", "cutoff", "label_window_days"),
        ]
        labels = {
            "consent_version": "Version of the consent form",
            "visit_count": "Number of visits",
            "interval_days": "Days between visits",
            "window_days": "Window, in days either side",
            "responder_email": "Responder's email",
            "contact": "How to reach the study team",
            "send_reminders": "Email reminders of visits",
            "cutoff": "MoCA cutoff",
            "label_window_days": "Label window, in days",
        }
        help_texts = {
            "window_days": "A visit can be held this long before or after its due date.",
            "responder_email": "Mailed at once about urgent alerts. If this is empty, the "
            "coordinators and clinicians are.",
            "emergency_number": "Given to a participant in distress. The default is for the US.",
            "crisis_line": "Given to a participant who speaks of self-harm.",
            "contact": "A telephone number or address, for their sheet and reminders.",
            "send_reminders": "One on the due date, and one two days before the window closes.",
            "cutoff": "A total under this counts as impaired. Changing it deactivates the model.",
            "label_window_days": "A label describes a session no further from it than this.",
        }


class NewStudyForm(StudyForm):
    simulated = forms.BooleanField(
        label="This is a rehearsal",
        required=False,
        help_text="Staff play the participants. The study is marked as simulated for good, sends "
        "no reminders, and its models never reach a real one.",
    )
    roles = RolesField(
        label="You will manage the study. Which other roles do you want?",
        roles=[role for role in Role if role not in (Role.MANAGER, Role.ASSESSOR)],
        required=False,
        initial=[Role.COORDINATOR],
    )

    class Meta(StudyForm.Meta):
        fields = [*StudyForm.Meta.fields, "code"]
        labels = StudyForm.Meta.labels | {"code": "Short code"}
        help_texts = StudyForm.Meta.help_texts | {
            "code": "Letters, digits and hyphens, for links and file names. It cannot be changed."
        }


class BatteryForm(forms.Form):
    choice = forms.ChoiceField(
        label="Battery",
        widget=forms.RadioSelect,
        choices={
            "standard": "The standard battery",
            "substitutes": "The same, with substitutes for the items that resemble TICS",
            "own": "The study's own battery file",
        },
    )
    file = forms.FileField(label="Battery file", required=False)

    def source(self) -> str:
        choice, file = self.cleaned_data["choice"], self.cleaned_data["file"]
        if (choice == "own") != bool(file):
            raise ValidationError({"file": "A file goes with the third choice, and only that."})
        if not file:
            return battery_text(substitutes=choice == "substitutes")
        if file.size > LARGEST_BATTERY or (text := decode_text(file.read())) is None:
            raise ValidationError({"file": "A battery file is text, and under 1 MB."})
        return text


class CohortForm(forms.Form):
    name = forms.CharField(max_length=100)


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 5})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        lines = (line.strip() for line in super().clean(value).splitlines())
        return list(dict.fromkeys(line for line in lines if line))


class VariableForm(forms.Form):
    label = forms.CharField(max_length=100, help_text="As staff see it, such as APOE genotype.")
    name = forms.CharField(
        label="Column name", max_length=40, help_text="In imports and exports, such as apoe."
    )
    kind = forms.ChoiceField(
        choices=Variable.Kind.choices,
        help_text="Free text may identify someone, so it is never exported.",
    )
    choices = LinesField(required=False, max_length=5000, help_text="For a list: one a line.")


class InvitationForm(forms.Form):
    email = forms.EmailField()
    roles = RolesField()


class RolesForm(forms.Form):
    roles = RolesField(
        required=False, help_text="Clear them all to take this person off the staff."
    )


class AuditFilter(forms.Form):
    who = forms.CharField(label="Member of staff", required=False, max_length=254)
    participant = forms.CharField(label="Participant's code", required=False, max_length=64)
    kind = forms.ChoiceField(
        label="What they did",
        required=False,
        choices=[("", "Anything"), *((k, k.title()) for k in [*KINDS, "changed"])],
    )
    since = DayField(label="From", required=False)
    until = DayField(label="To", required=False)

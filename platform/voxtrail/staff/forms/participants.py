from typing import Any

from django import forms

from voxtrail.staff.forms.base import CodeField, DayField, InSections, PastDayField, ReasonForm
from voxtrail.studies.models import Cohort, Consent, Label, Note, Participant, Study, Variable
from voxtrail.studies.models.label import MOCA_MAXIMUM
from voxtrail.studies.models.participant import time_zones
from voxtrail.studies.models.variable import LONGEST_TEXT
from voxtrail.studies.services.participants import DETAILS, IDENTITY

UNKNOWN = [("", "Not known")]


class ParticipantForm(InSections, forms.Form):
    code = forms.CharField(max_length=64, help_text="The study's own, with no name in it.")
    enrolled_on = PastDayField()
    first_due = DayField(
        label="First visit due", required=False, help_text="If not on the day of enrolment."
    )
    cohort = forms.ModelChoiceField(Cohort.objects.none(), required=False, empty_label="None")

    given_name = forms.CharField(max_length=100, required=False, help_text="Alexa greets them so.")
    family_name = forms.CharField(max_length=100, required=False)
    birth_date = PastDayField(label="Date of birth", required=False)
    sex = forms.ChoiceField(choices=UNKNOWN + Participant.Sex.choices, required=False)
    education_years = forms.FloatField(
        label="Years of education", min_value=0, max_value=40, required=False
    )

    email = forms.EmailField(required=False)
    phone = forms.CharField(max_length=40, required=False)
    partner_name = forms.CharField(label="Study partner", max_length=200, required=False)
    partner_email = forms.EmailField(label="Study partner's email", required=False)
    remind = forms.ChoiceField(label="Reminders go to", choices=Participant.Remind.choices)

    timezone = forms.ChoiceField(
        label="Time zone",
        required=False,
        help_text="Needed to score the date question, and to time reminders.",
    )
    pace = forms.ChoiceField(label="Pace of the questions", choices=Participant.Pace.choices)
    hearing = forms.ChoiceField(
        choices=Participant.Hearing.choices, help_text="Shown beside any alert."
    )
    housemate = CodeField(
        label="Shares a home with",
        required=False,
        max_length=64,
        help_text="Another participant's code. The two then get different forms.",
    )

    def __init__(self, *args: Any, study: Study, enrolled: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["housemate"].study = study
        fields["cohort"].queryset = study.cohorts.order_by("name")
        fields["timezone"].choices = UNKNOWN + [
            (zone, zone.replace("_", " ")) for zone in sorted(time_zones())
        ]
        if enrolled:
            del fields["first_due"]
            fields["enrolled_on"].help_text = "Changing it does not move the visits."
        self.variables = {f"variable_{each.name}": each for each in study.variables.all()}
        for key, variable in self.variables.items():
            fields[key] = _field_for(variable)
            fields[key].initial = self.initial.get("variables", {}).get(variable.name)
        for field in fields.values():
            # The browser would offer the coordinator's own details, or the last participant's.
            field.widget.attrs["autocomplete"] = "off"
        self.SECTIONS = {
            "Enrolment": ["code", "cohort", "enrolled_on", "first_due"],
            "Person": ["given_name", "family_name", "birth_date", "sex", "education_years"],
            "Contact": ["email", "phone", "partner_name", "partner_email", "remind"],
            "Interviews": ["timezone", "pace", "hearing", "housemate"],
            "The study's variables": list(self.variables),
        }

    def details(self) -> dict[str, Any]:
        """As `enrol` and `update_participant` take them."""
        data = self.cleaned_data
        return {name: data[name] for name in (*DETAILS, "first_due") if name in data} | {
            "identity": {name: data[name] for name in IDENTITY},
            "variables": {each.name: data[key] for key, each in self.variables.items()},
        }


def _field_for(variable: Variable) -> forms.Field:
    if variable.kind == Variable.Kind.CHOICE:
        choices = UNKNOWN + [(choice, choice) for choice in variable.choices]
        return forms.ChoiceField(label=variable.label, choices=choices, required=False)
    if variable.kind == Variable.Kind.NUMBER:
        return forms.FloatField(label=variable.label, required=False)
    return forms.CharField(label=variable.label, max_length=LONGEST_TEXT, required=False)


class ParticipantFilter(forms.Form):
    q = forms.CharField(label="Code, name, email or phone", required=False, max_length=100)
    cohort = forms.ModelChoiceField(Cohort.objects.none(), required=False, empty_label="All")
    status = forms.ChoiceField(
        required=False,
        choices=[("", "All"), ("active", "Still enrolled"), *Participant.Exit.choices],
    )

    def __init__(self, *args: Any, study: Study, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        cohort: Any = self.fields["cohort"]
        cohort.queryset = study.cohorts.order_by("name")


class ConsentForm(InSections, forms.ModelForm):
    SECTIONS = {
        "The signed form": ["version", "signed_on", "by_proxy"],
        "What they agree to": ["transcripts", "audio", "training", "sharing"],
    }

    class Meta:
        model = Consent
        fields = ["version", "signed_on", "by_proxy", "transcripts", "audio", "training", "sharing"]
        field_classes = {"signed_on": PastDayField}
        labels = {
            "by_proxy": "Signed by a legal representative",
            "training": "Model training",
        }
        help_texts = {
            "transcripts": "Their answers are kept as text. Without this, no interview is held.",
            "audio": "Their voice is recorded and kept. Without this, any recordings held are "
            "deleted for good after three days.",
            "training": "Their sessions are used to train models.",
            "sharing": "Their data may leave the study team.",
        }


class LabelForm(InSections, forms.Form):
    SECTIONS = {
        "": [
            *("assessed_on", "moca_raw", "education_point"),
            *("moca_version", "diagnosis", "reason"),
        ]
    }

    assessed_on = PastDayField()
    moca_raw = forms.IntegerField(
        label="MoCA total",
        min_value=0,
        max_value=MOCA_MAXIMUM,
        required=False,
        help_text="Before the education point.",
    )
    education_point = forms.BooleanField(
        label="Add the education point",
        required=False,
        help_text="For 12 years of education or fewer. It is stored apart, and added once.",
    )
    moca_version = forms.CharField(label="MoCA version", max_length=20, required=False)
    diagnosis = forms.ChoiceField(
        choices=[("", "None made"), *Label.Diagnosis.choices], required=False
    )


class LabelCorrectionForm(ReasonForm, LabelForm):
    pass


class NoteForm(forms.Form):
    kind = forms.ChoiceField(
        choices=Note.Kind.choices,
        help_text="Treatments and illnesses are marked on the participant's trajectory.",
    )
    on = PastDayField(label="Date")
    text = forms.CharField(label="Note", max_length=2000, widget=forms.Textarea({"rows": 4}))


class ExitForm(forms.Form):
    reason = forms.ChoiceField(choices=Participant.Exit.choices, widget=forms.RadioSelect)
    on = PastDayField(label="Date")
    note = forms.CharField(max_length=500, required=False, help_text="Kept in the audit trail.")


class RescheduleForm(ReasonForm):
    field_order = ["due_on", "move_later", "reason"]

    due_on = DayField(label="New due date")
    move_later = forms.BooleanField(label="Move the later visits by as many days", required=False)


class ReassignForm(ReasonForm):
    field_order = ["to", "reason"]

    to = CodeField(label="Code of the participant who spoke", max_length=64)

    def __init__(self, *args: Any, study: Study, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        to: Any = self.fields["to"]
        to.study = study

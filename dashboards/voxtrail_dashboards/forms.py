"""What staff enter from the dashboard. The services behind these forms hold the rules."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from voxtrail.accounts.limits import MAX_MODEL_BYTES
from voxtrail.results.selectors import stable_group
from voxtrail.studies.models import Note, Participant, Study
from voxtrail_dashboards.wording import FEATURE_SETS


class CorrectionForm(forms.Form):
    transcript = forms.CharField(
        required=False,
        max_length=20_000,
        strip=False,  # a blank first line is a first part with no answer
        widget=forms.Textarea({"rows": 3}),
        help_text="What was really said, a line for each part. It is scored again.",
    )
    score = forms.IntegerField(
        required=False,
        min_value=0,
        help_text="Leave it empty, unless you overrule the scorer.",
    )
    invalid = forms.BooleanField(
        label="Set this answer aside",
        required=False,
        help_text="As when someone else gave it. It then counts as missing, not as zero.",
    )
    reason = forms.CharField(max_length=500)

    def clean_transcript(self) -> str:
        return "\n".join(self.cleaned_data["transcript"].splitlines()).rstrip()


class AlertForm(forms.Form):
    text = forms.CharField(
        label="Comment", required=False, max_length=2000, widget=forms.Textarea({"rows": 3})
    )


class NoteForm(forms.Form):
    kind = forms.ChoiceField(
        choices=[(kind.value, kind.label) for kind in (Note.Kind.TREATMENT, Note.Kind.ILLNESS)]
    )
    on = forms.DateField(label="Date", widget=forms.DateInput({"type": "date"}))
    text = forms.CharField(label="Note", max_length=2000, widget=forms.Textarea({"rows": 3}))


class TrainingForm(forms.Form):
    feature_sets = forms.MultipleChoiceField(
        label="Besides the scores, also learn from",
        required=False,
        choices=[
            (key, name) for key, name in FEATURE_SETS.items() if key not in ("timing", "lexical")
        ],
        widget=forms.CheckboxSelectMultiple,
        help_text="All but the text embedding need recordings.",
    )


class ImportForm(forms.Form):
    file = forms.FileField(
        label="Model file", help_text="As downloaded from another study with the same battery."
    )

    def clean_file(self) -> bytes:
        file = self.cleaned_data["file"]
        if file.size > MAX_MODEL_BYTES:
            raise forms.ValidationError("This is over 50 MB, so it is not a Voxtrail model.")
        return file.read()


class ReferenceForm(forms.Form):
    """Groups are chosen by a rule, since a researcher never sees who is in them."""

    members = forms.ChoiceField(
        label="Stable group",
        help_text="People whom you know to be stable on other grounds than this battery. "
        "It needs 10 who agreed to model training and have two sessions each.",
    )
    group = forms.CharField(
        label="Its name", max_length=200, help_text="Shown beside every result that rests on it."
    )

    def __init__(self, study: Study, *args: Any) -> None:
        super().__init__(*args)
        self._study = study
        self._cohorts = {str(cohort.pk): cohort for cohort in study.cohorts.order_by("name")}
        self.fields["members"].choices = [  # type: ignore[attr-defined]
            ("", "Choose"),
            *((key, f"Cohort: {cohort}") for key, cohort in self._cohorts.items()),
            ("labels", f"Everyone whose labels are all normal (MoCA {study.cutoff} or more)"),
        ]

    def participants(self) -> QuerySet[Participant]:
        return stable_group(self._study, self._cohorts.get(self.cleaned_data["members"]))

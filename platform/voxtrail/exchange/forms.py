from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from voxtrail.exchange.exports.release import IMPLIED
from voxtrail.exchange.models import Export, Import, Retention
from voxtrail.exchange.reading.types import Options
from voxtrail.studies.models import BatteryVersion, Participant, Study

KINDS = {
    "participants": "Participants: a roster with a code for each person",
    "labels": "MoCA totals and diagnoses: a code, a date and a total or a diagnosis",
    "sessions": "Earlier sessions: a manifest, with the recordings and transcripts that it names",
    "chat": "CHAT transcripts: .cha files, with their recordings",
}
FORMATS = {
    "csv": "CSV: tidy tables and a data dictionary, for any statistics package",
    "parquet": "Parquet: the same tables, with their types",
    "bids": "BIDS: a folder for each participant and session",
    "fhir": "FHIR R4: Patients and Observations",
    "redcap": "REDCap: import files, which hold the participants' codes",
    "chat": "CHAT: a transcript of each session",
}


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    widget = ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        return [forms.FileField.clean(self, file, initial) for file in data or [None]]


class UploadForm(forms.Form):
    kind = forms.ChoiceField(label="What do the files hold?", widget=forms.RadioSelect)
    uploads = ManyFilesField(
        label="Files",
        help_text="CSV or Excel, as they were saved. Add a REDCap export's data dictionary if you "
        "have it. Send folders as one .zip file.",
    )

    def __init__(self, *args: Any, kinds: list[Import.Kind], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["kind"] = kinds[0]
        self.fields["kind"].choices = [(kind, KINDS[kind]) for kind in kinds]  # type: ignore[attr-defined]


class MappingForm(forms.Form):
    """Which column holds what, and the answers to whatever the files leave open."""

    def __init__(self, *args: Any, row: Import, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.preview, self.options = row.preview, Options(**row.options)
        headers = [("", "Not in the file"), *((h, h) for h in self.preview.get("headers", ()))]
        for name, label in self.preview.get("fields", ()):
            self.fields[f"column_{name}"] = forms.ChoiceField(
                label=label,
                choices=headers,
                required=False,
                initial=self.preview["mapping"].get(name, ""),
            )
        for index, question in enumerate(self.preview.get("questions", ())):
            self.fields[f"question_{index}"] = _question(question)
        if row.kind == Import.Kind.CHAT:
            self.fields |= _chat_fields(row.study, self.options)

    def questions(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("question_")]

    def columns(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith("question_")]

    def chosen(self) -> Options:
        data, old = self.cleaned_data, self.options
        options = Options(
            columns=dict(old.columns),
            day_first=dict(old.day_first),
            values={name: dict(codes) for name, codes in old.values.items()},
            date=str(data.get("date") or ""),
            item=data.get("item"),
            **{name: data.get(name, "") for name in ("code", "form", "speaker")},
        )
        for index, question in enumerate(self.preview.get("questions", ())):
            if (answer := data[f"question_{index}"]) and question["choices"]:
                options.values.setdefault(question["field"], {})[question["example"]] = answer
            elif answer:
                options.day_first[question["field"]] = answer == "day"
        for name, _ in self.preview.get("fields", ()):
            if (header := data[f"column_{name}"]) != self.preview["mapping"].get(name, ""):
                # What was answered was about the other column.
                options.columns[name] = header
                options.day_first.pop(name, None)
                options.values.pop(name, None)
        return options


def _question(question: dict[str, Any]) -> forms.Field:
    column, example = question["column"], question["example"]
    if question["choices"]:
        label = f"In the column “{column}”, what does “{example}” stand for?"
        choices = [*((c, c) for c in question["choices"]), ("unknown", "not known")]
    else:
        label = f"In the column “{column}”, which comes first in “{example}”?"
        choices = [("day", "The day"), ("month", "The month")]
    return forms.ChoiceField(label=label, choices=choices, required=False, widget=forms.RadioSelect)


def _chat_fields(study: Study, options: Options) -> dict[str, forms.Field]:
    battery = BatteryVersion.load(study.battery_id)
    items = [
        ("", "As the gems say"),
        *((i.number, f"{i.number}. {i.title}") for i in battery.items),
    ]
    fields = {
        "code": forms.CharField(label="Participant code", help_text="If not in the file's name."),
        "date": forms.DateField(
            widget=forms.DateInput({"type": "date"}), help_text="In place of @Date."
        ),
        "form": forms.ChoiceField(
            choices=[("", "As the file says"), *((f, f) for f in battery.forms)]
        ),
        "item": forms.TypedChoiceField(choices=items, coerce=int, empty_value=None),
        "speaker": forms.CharField(
            label="The participant's speaker code", help_text="Such as PAR."
        ),
    }
    for name, field in fields.items():
        field.required, field.initial = False, getattr(options, name)
    return fields


class ExportForm(forms.Form):
    format = forms.ChoiceField(widget=forms.RadioSelect, initial="csv")
    freeze: forms.Field = forms.ModelChoiceField(
        None, label="Data", required=False, empty_label="As they are now"
    )
    internal = forms.BooleanField(
        label="For the study team alone",
        required=False,
        help_text="Adds the people who did not agree to sharing. It must not be passed on.",
    )
    extras = forms.MultipleChoiceField(
        label="Identifiable extras",
        choices=Export.Extra.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Each is given only for those who agreed to it and to sharing.",
    )

    def __init__(self, *args: Any, study: Study, identifiable: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        formats = [pair for pair in FORMATS.items() if identifiable or pair[0] not in IMPLIED]
        self.fields["format"].choices = formats  # type: ignore[attr-defined]
        self.fields["freeze"].queryset = study.freezes.filter(header__isnull=False)  # type: ignore[attr-defined]
        if not identifiable:
            del self.fields["extras"]


class FreezeForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Such as “Interim analysis, year 1”.")


class RetentionForm(forms.ModelForm):
    confirmed = forms.BooleanField(label="Delete them", required=False, widget=forms.HiddenInput)

    class Meta:
        model = Retention
        fields = ["audio_days", "participant_days", "export_days", "erasure_allowed"]
        labels = {
            "audio_days": "Days to keep a recording",
            "participant_days": "Days to keep a participant after they leave",
            "export_days": "Days to keep an export for download",
            "erasure_allowed": "Coordinators may erase a participant",
        }
        help_texts = {
            "audio_days": "From its arrival. Its transcript and scores stay. Empty keeps it.",
            "participant_days": "They are then erased, with all their data. Empty keeps them.",
            "export_days": "A freeze is kept, and can be exported again.",
            "erasure_allowed": "A regulated trial may be bound to keep what it has collected.",
        }


class EraseForm(forms.Form):
    code = forms.CharField(
        label="To confirm, type the participant's code",
        widget=forms.TextInput({"autocomplete": "off"}),
    )

    def __init__(self, *args: Any, participant: Participant, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.participant = participant

    def clean_code(self) -> str:
        if self.cleaned_data["code"] != self.participant.code:
            raise forms.ValidationError("That is not this participant's code.")
        return self.participant.code


class DeleteStudyForm(forms.Form):
    code = forms.CharField(
        label="To confirm, type the study's short code",
        widget=forms.TextInput({"autocomplete": "off"}),
    )

    def __init__(self, *args: Any, study: Study, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.study = study

    def clean_code(self) -> str:
        if self.cleaned_data["code"] != self.study.code:
            raise forms.ValidationError("That is not this study's code.")
        return self.study.code

"""The staff's forms."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from voxtrail.interviews.services import links
from voxtrail.staff.forms.base import PastDayField
from voxtrail.staff.services.reminders import can_mail
from voxtrail.staff.templatetags.frame import day
from voxtrail.studies.models import BatteryVersion, Channel, Participant

PRINT = "print"
CHANNELS = {
    Channel.BROWSER: "In the browser: the page asks and listens",
    Channel.ALEXA_RECORDED: "Alexa with a recorder: the page records beside their Echo",
}


class LinkForm(forms.Form):
    visit: Any = forms.ModelChoiceField(queryset=None, empty_label=None)
    channel = forms.ChoiceField(label="How they will take it", widget=forms.RadioSelect)
    to = forms.ChoiceField(label="How they will get it", widget=forms.RadioSelect)

    def __init__(self, *args: Any, participant: Participant, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["visit"].queryset = links.visits_to_come(participant)
        fields["visit"].label_from_instance = lambda visit: f"{visit}, due {day(visit.due_on)}"
        channels = links.channels_for(participant)
        fields["channel"].choices = [(channel, CHANNELS[channel]) for channel in channels]
        fields["channel"].initial = next(iter(channels), None)

        ways, identity = {PRINT: "Show it to me, to print or copy"}, participant.identity
        if can_mail(participant.study):
            if identity.partner_email:
                ways[identity.partner_email] = f"Mail it to their partner, {identity.partner_email}"
            if identity.email:
                ways[identity.email] = f"Mail it to {identity.email}"
        fields["to"].choices, fields["to"].initial = ways, PRINT
        if len(ways) > 1:
            fields["to"].help_text = "Once a link has been mailed, their reminders carry one too."


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        return [super(FilesField, self).clean(file) for file in data or ()]


class UploadForm(forms.Form):
    day = PastDayField(label="Date of the session")
    at = forms.TimeField(
        label="Time",
        required=False,
        widget=forms.TimeInput({"type": "time"}),
        help_text="Their own.",
    )
    form = forms.ChoiceField(
        help_text="It heads the script. Without it, the items that differ by form get no score."
    )
    named = FilesField(
        label="Recordings",
        required=False,
        allow_empty_file=True,  # refused later, with the other faults
        help_text="A file for each answer, named by its item: 07.wav, or 05-2.m4a for the second "
        "part of item 5. WAV, FLAC, MP3, M4A, OGG or WebM, each up to 30 minutes and 500 MB.",
    )
    leave_out_bad = forms.BooleanField(
        label="Leave out any file that cannot be played, and add the rest", required=False
    )

    UNKNOWN = "?"

    def __init__(self, *args: Any, participant: Participant, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.battery = BatteryVersion.load(participant.study.battery_id)
        names = {name: f"Form {name}" for name in self.battery.forms}
        field: Any = self.fields["form"]
        field.choices = {"": "Choose"} | names | {self.UNKNOWN: "Not known"}
        for item in self.battery.items:
            self.fields[f"item_{item.number}"] = forms.FileField(
                label=f"{item.number}. {item.title}", required=False, allow_empty_file=True
            )

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        by_item = [field for field in self if field.name.startswith("item_")]
        return [
            ("", [self["day"], self["at"], self["form"]]),
            ("Files named by item", [self["named"], self["leave_out_bad"]]),
            ("Or, whatever their names, one by one", by_item),
        ]

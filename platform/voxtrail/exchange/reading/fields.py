"""The fields that more than one kind of file has."""

from functools import cache
from zoneinfo import available_timezones

from voxtrail.exchange.reading.types import Entry, Field, Type

YES_NO = {"yes": "y, 1, true, checked, x, ja, oui, si", "no": "n, 0, false, unchecked, nein, non"}
CONSENT_CHOICES = ("transcripts", "audio", "training", "sharing")


@cache
def _zones() -> dict[str, str]:
    # Not the likes of EST, which is a zone with no summer time that nobody who writes it means.
    return {zone.lower(): zone for zone in available_timezones() if "/" in zone or zone == "UTC"}


def _zone(text: str) -> str:
    return _zones()[text.lower().replace(" ", "_")]


CODE = Field(
    "code",
    "Participant code",
    "participant_id, participant, record_id, study_id, subject_id, subject, subject_code, "
    "subjid, usubjid, patient_id, ptid, pid, participant_number, participant_no, record, id",
    required=True,
)
TIMEZONE = Field(
    "timezone", "Time zone", "tz, zone", parse=_zone, wanted="a time zone such as America/New_York"
)
CONSENT = (
    Field("consent_version", "Consent form version"),
    Field("consent_signed_on", "Consent signed on", "consent_date, date_consented", Type.DATE),
    *(
        Field(
            f"consent_{name}",
            f"Consent to {name}",
            f"{name}_consent, consent___{name}",
            choices=YES_NO,
        )
        for name in CONSENT_CHOICES
    ),
)


def consent_choices(entry: Entry) -> dict[str, bool]:
    """Those of the four choices that a row states."""
    stated = {name: entry.values.get(f"consent_{name}") for name in CONSENT_CHOICES}
    return {name: value == "yes" for name, value in stated.items() if value}

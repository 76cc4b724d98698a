"""A table of participants."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import PurePath

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from voxtrail.exchange.reading.fields import CODE, CONSENT, TIMEZONE
from voxtrail.exchange.reading.files import Files
from voxtrail.exchange.reading.sheets import read_entries
from voxtrail.exchange.reading.types import Entry, Field, Options, Reading, Type


def _email(text: str) -> str:
    address = text.removeprefix("mailto:")
    try:
        validate_email(address)
    except ValidationError:
        raise ValueError(text) from None
    return address


SEXES = {
    "female": "f, woman, w, weiblich, femme, feminin, mujer, femenino",
    "male": "m, man, männlich, homme, masculin, hombre, masculino",
    "other": "x, non-binary, intersex, divers",
}
HEARING = {
    "normal": "no known hearing loss, no loss",
    "aided": "hearing aid, hearing aids",
    "unaided": "",
}

FIELDS = (
    CODE,
    Field("given_name", "Given name", "first_name, forename, first, fname, name_first"),
    Field("family_name", "Family name", "last_name, surname, last, lname, name_last"),
    Field("full_name", "Full name", "name, participant_name, patient_name"),
    Field(
        "birth_date", "Date of birth", "dob, birthday, born, brthdtc, date_birth", Type.BIRTH_DATE
    ),
    Field("sex", "Sex", "gender, sex_at_birth, biological_sex, m/f", choices=SEXES),
    Field(
        "education_years",
        "Years of education",
        "education, years_education, education_yrs, yrs_education, educ, edu, edu_years, "
        "educ_years, educ_yrs, yoe, years_of_schooling, schooling, school_years",
        Type.NUMBER,
        limits=(0, 40),
    ),
    Field("email", "Email", "email_address, mail", parse=_email, wanted="an email address"),
    Field("phone", "Phone", "telephone, phone_number, telephone_1, tel, mobile, cell, cell_phone"),
    Field("partner_name", "Study partner", "study_partner_name, informant, caregiver, carer"),
    Field(
        "partner_email",
        "Study partner's email",
        "study_partner_email, informant_email, caregiver_email, carer_email",
        parse=_email,
        wanted="an email address",
    ),
    Field(
        "enrolled_on",
        "Enrolment date",
        "date_enrolled, enrollment_date, enrolled, enrol_date, enroll_date, date_of_enrolment, "
        "date_of_enrollment",
        Type.DATE,
    ),
    Field("cohort", "Cohort"),
    TIMEZONE,
    Field("hearing", "Hearing", choices=HEARING),
    *CONSENT,
)
NAMES = ("given_name", "family_name", "full_name", "partner_name")
# What no name holds, and what accents become when a file has too few to show its encoding.
_GARBLED = re.compile(
    r"[\u2021\u02c6\u2030\u2039\u2022\u02dc\u2122\u203a\u0192\u20ac\ufffd]"
    r"|[\xa1-\xa9\xaf-\xb3\xbc-\xbf]"
    r"|[a-z][ŽŠŒŸÃ]|[A-Z][ŽŠŒŸÃ]\W?[a-z]|\wÕ[A-Z][a-z]"
    r"|\w[\u201c\u201d\u2013\u2014][a-z]|[a-z]\u2018\B|(?<!\w)[\u2026\u2020][a-z]"
)
ALWAYS_SHOWN = ("code", "given_name", "family_name", "birth_date", "sex", "education_years")


def read(
    files: Files, paths: Sequence[PurePath], options: Options, variables: Sequence[Field] = ()
) -> Reading:
    """`variables` are the study's own."""
    reading = Reading(ALWAYS_SHOWN, (*FIELDS, *variables))
    entries = [entry for _, entry in read_entries(files, paths, reading, options)]
    today = datetime.now(UTC).date()
    for entry in entries:
        # A line break in a name would end up in the header of a mail.
        entry.values |= {k: " ".join(v.split()) for k, v in entry.values.items() if type(v) is str}
        for name in NAMES:
            if _GARBLED.search(text := entry.values.get(name, "")):
                problem = f"{text!r} has garbled accents. Save the file as CSV UTF-8 or .xlsx."
                reading.problems.append(entry.problem(name, problem))
        _split_name(entry)
        if entry.values.get("birth_date", today) > today:
            reading.problems.append(entry.problem("birth_date", "That date is in the future."))
    reading.entries = reading.merge(entries, "code")
    shown = reading.mapping.keys() - {*ALWAYS_SHOWN, "full_name"}
    reading.columns += tuple(field.name for field in reading.fields if field.name in shown)
    return reading


def _split_name(entry: Entry) -> None:
    name = entry.values.pop("full_name", None)
    if name is None or "given_name" in entry.values:
        return
    if "family_name" in entry.values:  # beside "Surname", "Name" is the given name
        given, family = name.removesuffix(f" {entry.values['family_name']}"), ""
    elif "," in name:
        family, given = re.split(r"\s*,\s*", name, maxsplit=1)
    else:
        given, _, family = name.rpartition(" ")
    entry.values |= {k: v for k, v in (("given_name", given), ("family_name", family)) if v}

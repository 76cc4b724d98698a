"""A table of MoCA totals and diagnoses."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import PurePath

from voxtrail.exchange.reading.fields import CODE, YES_NO
from voxtrail.exchange.reading.files import Files
from voxtrail.exchange.reading.sheets import read_entries
from voxtrail.exchange.reading.types import Entry, Field, Options, Problem, Reading, Type

MAXIMUM = 30
DIAGNOSES = {
    "normal": "normal cognition, cognitively normal, cognitively unimpaired, cn, cu, nc, hc, "
    "healthy, healthy control, control",
    "mci": "mild cognitive impairment, amci, namci, amnestic mci, non-amnestic mci, emci, lmci",
    "dementia": "demented, ad dementia, alzheimer's dementia, major neurocognitive disorder",
}

FIELDS = (
    CODE,
    Field(
        "assessed_on",
        "Assessment date",
        "moca_date, date_moca, date_assessed, date_of_assessment, test_date, exam_date, "
        "visit_date, date",
        Type.DATE,
        required=True,
    ),
    Field(
        "moca_raw",
        "MoCA without the education point",
        "raw_moca, moca_raw_score, moca_uncorrected, moca_unadjusted, mocatots",
        Type.WHOLE,
        limits=(0, MAXIMUM),
    ),
    Field(
        "moca_total",
        "MoCA total",
        "moca, moca_score, moca_total_score, total_moca, moca_corrected, moca_adjusted",
        Type.WHOLE,
        limits=(0, MAXIMUM),
    ),
    Field("education_point", "Education point", "edu_point, moca_education", choices=YES_NO),
    Field("moca_version", "MoCA version"),
    Field("diagnosis", "Diagnosis", "dx, clinical_diagnosis, cognitive_status", choices=DIAGNOSES),
)
_FINDINGS = {"moca_raw", "moca_total", "diagnosis"}


def read(files: Files, paths: Sequence[PurePath], options: Options) -> Reading:
    reading = Reading(tuple(field.name for field in FIELDS), FIELDS)
    # REDCap has a row for every event, with or without an assessment.
    rows = read_entries(files, paths, reading, options)
    entries = [entry for _, entry in rows if _FINDINGS & entry.values.keys()]
    if not _FINDINGS & reading.mapping.keys():
        message = "No column holds a MoCA total (moca_total) or a diagnosis (diagnosis)."
        reading.problems.append(Problem(message, paths[0].name))
    if not reading.sound:
        reading.entries = entries
        return reading

    latest = datetime.now(UTC).date() + timedelta(days=1)  # it is tomorrow somewhere
    for entry in entries:
        if "assessed_on" not in entry.values:
            reading.problems.append(entry.problem("assessed_on", "The date is missing."))
        elif entry.values["assessed_on"] > latest:
            reading.problems.append(entry.problem("assessed_on", "That date is in the future."))
    dated = [entry for entry in entries if "assessed_on" in entry.values]
    reading.entries = reading.merge(dated, "code", "assessed_on")
    reading.problems += filter(None, map(_reconcile, reading.entries))
    return reading


def _reconcile(entry: Entry) -> Problem | None:
    """Works out the third of raw score, education point and total from the other two.

    A total alone is kept as it is, with no point, so that the point is never added twice.
    """
    values = entry.values
    raw, total = values.get("moca_raw"), values.get("moca_total")
    point = {"yes": True, "no": False, None: None}[values.pop("education_point", None)]
    if total is None:
        if raw is not None and point is not None:
            values |= {"education_point": point, "moca_total": min(raw + point, MAXIMUM)}
        return None
    if raw is None:
        raw = max(total - bool(point), 0)
    point = total > raw if point is None else point
    if min(raw + point, MAXIMUM) != total:
        return entry.problem("moca_total", f"{total} is not {raw} plus the education point.")
    values |= {"moca_raw": raw, "education_point": point}
    return None

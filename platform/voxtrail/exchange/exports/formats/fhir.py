"""FHIR R4, as bulk data: a file of Patients and a file of Observations, a resource a line.

Only a clinician's MoCA total gets the MoCA's LOINC code. Our own measures have local codes.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from voxtrail.exchange.exports.dataset import Dataset
from voxtrail.exchange.exports.records import Json

LOCAL = "urn:voxtrail:"
HL7 = "http://terminology.hl7.org/CodeSystem/"
MOCA_TOTAL = {"coding": [{"system": "http://loinc.org", "code": "72172-0"}], "text": "MoCA total"}
SURVEY = {"coding": [{"system": HL7 + "observation-category", "code": "survey"}]}
TEST_DATA = {"security": [{"system": HL7 + "v3-ActReason", "code": "HTEST"}]}
# Why a score is absent, in FHIR's words. Ours go beside them.
ABSENT = {
    "skipped": "asked-declined",
    "no_input": "asked-unknown",
    "interrupted": "not-asked",
    "needs_review": "temp-unknown",
}


def write(dataset: Dataset, folder: Path) -> None:
    marked = {"meta": TEST_DATA} if dataset.header["simulated"] else {}
    titles = {item["number"]: item["title"] for item in dataset.header["items"]}
    with (
        (folder / "Patient.ndjson").open("w", encoding="utf-8", newline="") as patients,
        (folder / "Observation.ndjson").open("w", encoding="utf-8", newline="") as observations,
    ):
        for record in dataset:
            patients.write(json.dumps(_patient(record) | marked) + "\n")
            for observation in _observations(record, titles):
                observation["note"] = [{"text": dataset.notice}]
                observations.write(json.dumps(observation | marked) + "\n")


def _patient(record: Json) -> Json:
    identifiers = {"export-id": record["id"], "participant-code": record["private"].get("code")}
    return {
        "resourceType": "Patient",
        "id": record["id"],
        "identifier": [{"system": LOCAL + k, "value": v} for k, v in identifiers.items() if v],
        "gender": record["person"]["sex"] or "unknown",
    }


def _observations(record: Json, titles: dict[int, str]) -> Iterator[Json]:
    for entry in record["labels"]:
        label = entry["label"]
        context = record["id"], label["day"], entry["private"].get("date")
        if label["moca_total"] is not None:
            value = _quantity(label["moca_total"])
            yield _observation(*context, f"moca-{label['label']}", MOCA_TOTAL) | value
        if label["diagnosis"]:
            code = _local("diagnosis", "A clinician's diagnosis")
            value = {"valueCodeableConcept": _local(label["diagnosis"], system="diagnosis")}
            yield _observation(*context, f"diagnosis-{label['label']}", code) | value
    for session in record["sessions"]:
        about = session["session"]
        context = record["id"], about["day"], session["private"].get("date")
        method = {
            "method": {
                "text": f"{about['battery']}, form {about['form'] or 'unknown'}, {about['channel']}"
            }
        }
        for answer in session["answers"]:
            name = f"item-{answer['item']:02}"
            code = _local(name, titles.get(answer["item"], ""))
            yield (
                _observation(*context, f"{about['session']}-{name}", code) | method | _score(answer)
            )
        if about.get("composite") is not None:
            code = _local("composite", "The domains together, in SDs of the reference")
            value = _quantity(about["composite"], "{SD}")
            yield _observation(*context, f"{about['session']}-composite", code) | method | value


def _observation(patient: str, day: int, date: str | None, name: str, code: Json) -> Json:
    return {
        "resourceType": "Observation",
        "id": f"{patient}-{name}",
        "status": "final",
        "category": [SURVEY],
        "code": code,
        "subject": {"reference": f"Patient/{patient}"},
        **({"effectiveDateTime": date} if date else {}),
        "component": [{"code": _local("day", "Days from baseline"), **_quantity(day, "d")}],
    }


def _score(answer: Json) -> Json:
    if answer["score"] is not None:
        return _quantity(answer["score"])
    reason = {"system": HL7 + "data-absent-reason", "code": ABSENT.get(answer["status"], "error")}
    return {"dataAbsentReason": {"coding": [reason], "text": answer["status"]}}


def _quantity(value: float, unit: str = "{score}") -> Json:
    system = "http://unitsofmeasure.org"
    return {"valueQuantity": {"value": value, "unit": unit, "system": system, "code": unit}}


def _local(code: str, text: str = "", system: str = "measure") -> Json:
    return {"coding": [{"system": LOCAL + system, "code": code}], "text": text or code}

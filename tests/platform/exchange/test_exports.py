import hashlib
import io
import json
import os
import re
import subprocess
from datetime import date
from importlib import resources

import pyarrow.parquet as pq
import pylangacq
import pytest
from deno import find_deno_bin
from django.core.exceptions import PermissionDenied, ValidationError
from fhir.resources.R4B.observation import Observation
from fhir.resources.R4B.patient import Patient
from safetensors.numpy import save

from tests.support import factories, results
from tests.support.exchange import (
    bring,
    download,
    exported,
    followed,
    frozen,
    put,
    rows,
    run,
    stored_export,
    tone,
    wav,
)
from tests.support.interviews import add_sound
from voxtrail.exchange.exports import services
from voxtrail.exchange.models import Export
from voxtrail.interviews.services.curation import void_session
from voxtrail.results.models import Analysis
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import AuditEvent, Cohort, Variable
from voxtrail.studies.roles import Role
from voxtrail.studies.services.labels import correct_label
from voxtrail.studies.services.participants import record_consent, record_exit, update_participant
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal.table import Columns, read_frame
from voxtrail_analytics.simulation import simulate_cohort
from voxtrail_site.commands import export as command

EVERYTHING = Export.Extra.values
NO_SHARING = factories.EVERYTHING | {"sharing": False}


@pytest.fixture
def person(study):
    """With a skipped item, a recording, a variable, and a cohort whose name is a formula."""
    Variable.objects.create(study=study, name="arm", label="Arm", choices=["a", "b"])
    cohort = Cohort.objects.create(study=study, name="=1+1")
    person = followed(
        study, instead={16: "next question"}, code="007", cohort=cohort, variables={"arm": "b"}
    )
    recording = add_sound(person.sessions.first().answers.get(item=7), wav())
    Analysis.objects.create(
        recording=recording,
        versions={"recogniser": "small.en", "egemaps": "v02"},
        measures={"egemaps": {"loudness": 0.5, "jitter": None}},
        vectors=save({"wav2vec2": tone(0.01)}),
    )
    return person


def change_mind(person, **choices):
    consent = factories.EVERYTHING | choices
    record_consent(
        by=OPERATOR, participant=person, version="2", signed_on=date(2025, 1, 1), **consent
    )


def written(study, format, folder, **options):
    export = services.describe_export(by=OPERATOR, study=study, format=format, **options)
    services.write_export(by=OPERATOR, export=export, out=folder)
    return folder


def test_csv_has_the_right_values_and_describes_every_column(study, person):
    files = exported(study)
    first, second = rows(files["sessions.csv"])
    assert first["participant_id"] == person.export_id
    assert [(s["day"], s["age"], s["moca_total"]) for s in (first, second)] == [
        ("0", "73", "25"),
        ("91", "74", ""),
    ]
    assert (first["item_07"], first["item_16"]) == ("5", "")
    skipped = next(row for row in rows(files["answers.csv"]) if row["item"] == "16")
    assert (skipped["score"], skipped["status"]) == ("", "skipped")
    (label,) = rows(files["labels.csv"])
    assert (label["day"], label["moca_raw"], label["education_point"]) == ("2", "24", "1")
    (who,) = rows(files["participants.csv"])
    assert (who["cohort"], who["var_arm"]) == ("'=1+1", "b")
    assert [(f["feature"], f["value"]) for f in rows(files["features.csv"])] == [
        ("jitter", ""),
        ("loudness", "0.5"),
    ]

    described = {(row["table"], row["column"]) for row in rows(files["dictionary.csv"])}
    tables = ("participants", "sessions", "answers", "labels", "features")
    assert described == {(t, column) for t in tables for column in rows(files[f"{t}.csv"])[0]}
    manifest = json.loads(files.pop("manifest.json"))
    assert manifest["sha256"] == {n: hashlib.sha256(c).hexdigest() for n, c in files.items()}
    assert manifest["versions"]["egemaps"] == ["v02"]
    assert b"Research use only. Not a diagnosis." in files["README.txt"]


def test_parquet_has_types_and_nulls(study, person):
    table = pq.read_table(io.BytesIO(exported(study, "parquet")["sessions.parquet"]))
    assert table["moca_total"].to_pylist() == [25, None]
    assert table["finished"].to_pylist() == [True, True]


def test_ages_are_capped_and_voided_sessions_left_out(study):
    old = followed(study, identity={"birth_date": date(1925, 1, 1)})
    void_session(by=OPERATOR, session=old.sessions.last(), reason="The wrong person")
    assert [row["age"] for row in rows(exported(study)["sessions.csv"])] == ["90"]
    assert b"\t89\t" in exported(study, "bids")["participants.tsv"]


@pytest.mark.parametrize("extras", [[], EVERYTHING], ids=["default", "identifiable"])
def test_the_bids_validator_finds_no_error(study, person, tmp_path, extras):
    factories.participant(study)  # with no session yet
    bring(study, "labels", put(tmp_path, "l.csv", "id,date,moca\n007,2024-09-01,22\n"))
    folder = written(study, "bids", tmp_path / "bids", extras=extras)
    # As its own launcher runs it, but without the permission to use the network.
    validator = resources.files("bids_validator_deno") / "bids-validator.js"
    deno = [
        find_deno_bin(),
        "run",
        "--allow-read",
        "--allow-env",
        "--allow-write",
        "--allow-run=git",
    ]
    checked = subprocess.run(
        [*deno, validator, folder, "--format", "json"],
        env=os.environ | {"DENO_NO_UPDATE_CHECK": "1"},
        capture_output=True,
    )
    report = json.loads(checked.stdout)
    assert [issue for issue in report["issues"]["issues"] if issue["severity"] == "error"] == []
    assert (report["summary"]["subjects"], len(report["summary"]["sessions"])) == (
        [person.export_id],
        2,
    )


@pytest.mark.parametrize("extras", [[], ["key", "dates"]], ids=["default", "dated"])
def test_fhir_resources_are_valid_and_only_the_moca_has_its_code(study, person, extras):
    files = exported(study, "fhir", extras=extras)
    (patient,) = map(Patient.model_validate_json, files["Patient.ndjson"].splitlines())
    found = list(map(Observation.model_validate_json, files["Observation.ndjson"].splitlines()))
    assert len({each.id for each in found}) == len(found) == 2 + 2 * 19
    assert {each.subject.reference for each in found} == {f"Patient/{patient.id}"}
    (moca,) = (each for each in found if "loinc" in each.code.coding[0].system)
    assert (moca.code.coding[0].code, moca.valueQuantity.value) == ("72172-0", 25)
    assert bool(moca.effectiveDateTime) == bool(extras)
    absent = [each for each in found if each.dataAbsentReason]
    assert [(each.code.coding[0].code, each.valueQuantity) for each in absent] == [
        ("item-16", None)
    ] * 2


def test_chat_passes_the_strict_parser_and_comes_back_with_the_same_scores(study, person, tmp_path):
    folder = written(study, "chat", tmp_path / "chat", extras=["dates"])
    paths = sorted(folder.rglob("*.cha"))
    assert pylangacq.CHAT.from_files(paths, strict=True).n_files == 2

    other = factories.study()
    factories.participant(other, code=person.export_id)
    assert bring(other, "chat", *paths)["add"] == 2
    here, there = (
        [(row["item"], row["score"]) for row in rows(exported(each)["answers.csv"])]
        for each in (study, other)
    )
    assert here == there


def test_redcap_files_agree_with_each_other(study, person):
    files = exported(study, "redcap", extras=["dates"])
    fields = {row["Variable / Field Name"]: row for row in rows(files["dictionary.csv"])}
    data = rows(files["data.csv"])
    assert len(fields) == len(rows(files["dictionary.csv"]))
    assert len(fields["record_id"]) == 18
    assert all(re.fullmatch("[a-z][a-z0-9_]*", name) for name in fields)
    assert [c for c in data[0] if not re.search("^redcap_|_complete$", c)] == list(fields)
    assert [(row["record_id"], row["redcap_repeat_instance"], row["vts_date"]) for row in data] == [
        ("007", "", ""),
        ("007", "1", "2024-03-05"),
        ("007", "2", "2024-06-04"),
        ("007", "1", ""),
    ]
    assert (
        f"{data[0]['vt_sex']}, female"
        in fields["vt_sex"]["Choices, Calculations, OR Slider Labels"]
    )


def test_the_csv_export_feeds_evaluate_as_it_is(study, tmp_path):
    for simulated in simulate_cohort(14, visits=2, seed=1):
        participant = results.enrolled(study)
        for visit in simulated.visits:
            results.label(results.sit(participant, visit.number, simulated), visit.moca)
    table = written(study, "csv", tmp_path / "out") / "sessions.csv"
    options = "--id participant_id --time years --score moca_total --features item_*"
    result = run("evaluate", table, *options.split(), "--folds=2", "--repeats=1", "--json")
    assert result.exit_code == 0, result.stderr
    assert "state" in {row["task"] for row in json.loads(result.stdout)}


def test_those_who_did_not_agree_to_sharing_stay_within_the_team(study):
    private = followed(study, visits=1, consent=NO_SHARING)
    assert "No participant has agreed to sharing" in stored_export(study).problem
    willing = followed(study, visits=1)
    assert [row["participant_id"] for row in rows(exported(study)["participants.csv"])] == [
        willing.export_id
    ]
    files = exported(study, internal=True, extras=EVERYTHING)
    assert private.export_id.encode() in files["participants.csv"]
    for name in ("key", "dates", "transcripts"):
        assert {row["participant_id"] for row in rows(files[f"identifiable/{name}.csv"])} == {
            willing.export_id
        }


def test_each_extra_takes_its_own_consent_even_from_a_freeze(study, person):
    freeze = frozen(study)
    files = exported(study, extras=EVERYTHING, freeze=freeze)
    assert files[f"identifiable/audio/{person.export_id}/session-01/07.wav"] == wav()
    assert f"identifiable/embeddings/{person.export_id}/session-01/07.safetensors" in files
    change_mind(person, audio=False)
    files = exported(study, extras=EVERYTHING, freeze=freeze)
    assert not [name for name in files if person.export_id in name]
    assert b"93 86 79" in files["identifiable/transcripts.csv"]


def test_a_stored_export_is_withheld_once_consent_to_it_is_withdrawn(study, person):
    plain, sound = stored_export(study), stored_export(study, extras=["audio"])
    factories.participant(study, consent=NO_SHARING)  # who was never in it
    change_mind(person, audio=False)
    assert download(plain)
    with pytest.raises(InputError, match="withdrawn some consent"):
        download(sound)
    change_mind(person, sharing=False)
    with pytest.raises(InputError, match="withdrawn some consent"):
        download(plain)


def test_a_researcher_gets_nothing_identifiable(study, person):
    researcher = factories.member(study, Role.RESEARCHER)
    keyed = stored_export(study, "redcap", by=factories.member(study, Role.CUSTODIAN))
    for asked in [{"format": "redcap"}, {"format": "chat"}, *({"extras": [e]} for e in EVERYTHING)]:
        with pytest.raises(PermissionDenied):
            stored_export(study, by=researcher, **asked)
    with pytest.raises(PermissionDenied):
        services.open_export(by=researcher, export=keyed)
    own = stored_export(study, by=researcher)
    assert list(services.visible_exports(researcher, study)) == [own]
    services.open_export(by=researcher, export=own).close()
    assert AuditEvent.objects.filter(action="export.downloaded", actor=researcher.email).exists()


def test_a_freeze_exports_the_same_bytes_whatever_happens_later(study, person, time_machine):
    freeze = frozen(study)
    before = {f: download(stored_export(study, f, freeze=freeze)) for f in Export.Format.values}
    live = exported(study)
    assert exported(study, freeze=freeze)["sessions.csv"] == live["sessions.csv"]

    time_machine.move_to(date(2031, 1, 1))
    correct_label(by=OPERATOR, label=person.labels.get(), reason="Misread", moca_raw=19)
    update_participant(
        by=OPERATOR, participant=person, code="X", sex="male", variables={"arm": "a"}
    )
    void_session(by=OPERATOR, session=person.sessions.first(), reason="Noise")
    followed(study, visits=1)
    study.variables.all().delete()
    type(study).objects.update(name="Renamed", cutoff=23)
    assert {f: download(stored_export(study, f, freeze=freeze)) for f in before} == before
    assert exported(study)["sessions.csv"] != live["sessions.csv"]
    with pytest.raises(ValidationError, match="already has a freeze"):
        frozen(study)


def test_nothing_that_is_there_is_overwritten(study, person, tmp_path):
    put(tmp_path, "out/notes.txt", "mine")
    with pytest.raises(InputError, match="already there"):
        written(study, "csv", tmp_path / "out")
    assert written(study, "csv", tmp_path / "out.zip").read_bytes() == download(
        stored_export(study)
    )


def test_the_command_offers_every_format_and_extra():
    assert (list(command.FORMATS), list(command.EXTRAS)) == (Export.Format.values, EVERYTHING)


@pytest.mark.parametrize(
    ("born", "ages"),
    [
        (date(1934, 3, 1), ["90", "90"]),
        (date(1934, 4, 1), ["", ""]),  # 90 by the second session
        (date(1934, 7, 1), ["", ""]),  # and by the exit
        (date(1934, 9, 1), ["89", "89"]),
    ],
)
def test_no_age_and_number_of_days_add_up_to_an_age_over_89(study, born, ages):
    person = followed(study, identity={"birth_date": born})
    record_exit(by=OPERATOR, participant=person, reason="died", on=date(2024, 8, 1))
    files = exported(study)
    assert [row["age"] for row in rows(files["sessions.csv"])] == ages
    assert rows(files["participants.csv"])[0]["age_at_baseline"] == ages[0]


def test_withdrawn_consent_to_training_reaches_stored_exports_and_evaluations(study):
    willing, unwilling = followed(study), followed(study)
    stale = stored_export(study)
    choices = factories.EVERYTHING | {"training": False}
    record_consent(
        by=OPERATOR, participant=unwilling, version="2", signed_on=date(2025, 1, 1), **choices
    )
    with pytest.raises(InputError, match="withdrawn some consent"):
        download(stale)
    columns = Columns("participant_id", "years", "moca_total", features=["item_*"])
    frame, _ = read_frame(exported(study)["sessions.csv"], columns)
    assert list(frame["person"]) == [willing.export_id] * 2
    assert frame.attrs["without_consent"] == 2

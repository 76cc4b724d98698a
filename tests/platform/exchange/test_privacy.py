"""Classes for every field; and planted values, which must stay out of exports and go on erasure."""

import io
import logging
import shutil
import subprocess
from datetime import date, timedelta
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from django.apps import apps
from django.core.mail import send_mail
from django.db import connection, models, transaction
from django.utils import timezone

from tests.support import factories
from tests.support.exchange import (
    download,
    exported,
    followed,
    frozen,
    rows,
    stored_export,
    upload,
    wav,
)
from tests.support.interviews import add_sound
from voxtrail.exchange import erasure, privacy, retention
from voxtrail.exchange.exports import build
from voxtrail.exchange.imports.services import start_import
from voxtrail.exchange.models import Erasure, Export
from voxtrail.interviews.models import DeviceLink, Recording
from voxtrail.interviews.services.curation import reassign_session
from voxtrail.results.models import Analysis, ModelVersion, Result
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import AuditEvent, Participant, Variable
from voxtrail.studies.services.notes import add_note
from voxtrail.studies.services.participants import record_consent, record_exit, update_participant
from voxtrail_analytics.errors import InputError

PLANTED = [
    *("Quillfeather", "Zebedee", "zq@planted.example", "555-0177", "ZQ-OLD", "ZQ-4471"),
    *("1941-07-19", "2023-05-17", "2023-08-16", "planted-device", "Thistlewood", "Indiana/Knox"),
]


def listed_fields(model):
    return {
        f.name for f in model._meta.fields if not (f.is_relation or isinstance(f, models.AutoField))
    }


@pytest.mark.parametrize("model", apps.get_models(), ids=lambda model: model._meta.label)
def test_every_field_has_a_privacy_class(model):
    assert set(privacy.classes(model._meta.label)) == listed_fields(model)


def test_whatever_holds_a_participants_data_goes_with_them():
    def cascades(model):
        keys = (f for f in model._meta.fields if f.is_relation and not f.null)
        owners = (f.related_model for f in keys if f.remote_field.on_delete is models.CASCADE)
        return model is Participant or any(map(cascades, owners))

    personal = {
        label for label, kinds in privacy.FIELDS.items() if privacy.OF_PARTICIPANTS & {*kinds}
    }
    by_hand = {label for label in personal if not cascades(apps.get_model(label))}
    # `erase` deals with each of these itself.
    assert by_hand == {
        "studies.AuditEvent",
        "results.ModelVersion",
        "results.VoiceVersion",
        "exchange.Import",
        "exchange.Export",
    }


def plant(study):
    Variable.objects.create(study=study, name="remark", label="Remark", kind="text")
    person = followed(
        study,
        instead={18: "I post it to my sister in Thistlewood"},
        code="ZQ-OLD",
        enrolled_on=date(2023, 5, 17),
        timezone="America/Indiana/Knox",
        variables={"remark": "Calls himself Zebedee"},
        identity={
            "given_name": "Zebedee",
            "family_name": "Quillfeather",
            "birth_date": date(1941, 7, 19),
            "email": "zq@planted.example",
            "phone": "555-0177",
        },
    )
    update_participant(by=OPERATOR, participant=person, code="ZQ-4471")
    add_note(
        by=OPERATOR,
        participant=person,
        kind="contact",
        on=date(2023, 5, 17),
        text="Mr Quillfeather rang",
    )
    DeviceLink.objects.create(
        participant=person, account="a", device="planted-device", linked_at=timezone.now()
    )
    answer = person.sessions.first().answers.get(item=18)
    recording = add_sound(answer, wav())
    Analysis.objects.create(recording=recording, text="Thistlewood", vectors=b"voice")
    return person


def found_in(*contents):
    return {value for value in PLANTED for content in contents if value.encode() in content}


def everything_under(*folders):
    return [path.read_bytes() for f in folders for path in Path(f).rglob("*") if path.is_file()]


def test_nothing_planted_is_in_a_default_export_or_the_logs(study, caplog):
    caplog.set_level(logging.DEBUG)
    plant(study)
    start_import(
        by=OPERATOR,
        study=study,
        kind="participants",
        uploads=[upload("r.csv", "id,dob\nZQ-4471,Zebedee\n")],
    )
    freeze, today = frozen(study), timezone.now().date().isoformat().encode()
    for format in ("csv", "parquet", "bids", "fhir"):
        for source in (None, freeze):
            files = exported(study, format, freeze=source)
            for name in [name for name in files if name.endswith(".parquet")]:
                files[name] = str(pq.read_table(io.BytesIO(files[name])).to_pylist()).encode()
            assert found_in(*files.values(), " ".join(files).encode()) == set()
            assert not [name for name in files if today in files[name]]
    assert found_in(caplog.text.encode()) == set()
    # The same search does find them where they belong.
    assert found_in(*exported(study, extras=Export.Extra.values).values()) == {
        "ZQ-4471",
        "2023-05-17",
        "Thistlewood",
    }


def test_after_erasure_nothing_planted_is_in_the_database_or_storage(
    transactional_db, files, settings, tmp_path
):
    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    settings.EMAIL_FILE_PATH = tmp_path
    study = factories.study()
    person, other = plant(study), followed(study, visits=1)
    send_mail("A visit is due", "Dear Zebedee", None, ["zq@planted.example"])
    freeze = frozen(study)
    before = exported(study, freeze=freeze)
    stored_export(study, extras=Export.Extra.values)
    start_import(
        by=OPERATOR,
        study=study,
        kind="participants",
        uploads=[upload("Quillfeather.csv", "id,name\nZQ-4471,Z Quillfeather\n")],
    )

    def leftovers():
        if connection.vendor == "sqlite":  # the files themselves, with their free pages and log
            database = Path(connection.settings_dict["NAME"])
            # In another process: closing such a file in this one would drop SQLite's locks on it.
            stored = [subprocess.check_output(["cat", *database.parent.glob(f"{database.name}*")])]
        else:
            stored = [str([*m._base_manager.values()]).encode() for m in apps.get_models()]
        return found_in(*stored, *everything_under(files, tmp_path))

    assert leftovers() >= set(PLANTED) - {"1941-07-19"}
    erasure.erase_participant(by=OPERATOR, participant=person)
    assert leftovers() == set()
    assert [path.parent.name for path in files.rglob("*") if path.is_file()] == ["erasures"]
    assert AuditEvent.objects.filter(participant_id=person.pk, action="participant.erased").exists()

    kept = [row for row in rows(before["sessions.csv"]) if row["participant_id"] == other.export_id]
    assert rows(exported(study, freeze=freeze)["sessions.csv"]) == kept


def test_erasure_deletes_the_models_that_held_the_person_and_the_rest_is_recomputed(study):
    person, other = followed(study, visits=1), followed(study, visits=1)
    factories.run_jobs()
    held, clear = (
        ModelVersion.objects.create(study=study, number=n, active=n == 1) for n in (1, 2)
    )
    held.participants.set([person, other])
    clear.participants.set([other])
    Result.objects.update(model=held, probability=0.9)
    erasure.erase_participant(by=OPERATOR, participant=person)
    factories.run_jobs()
    assert list(ModelVersion.objects.all()) == [clear]
    result = Result.objects.get()
    assert (result.session.participant, result.current, result.probability) == (other, True, None)


def test_a_session_that_was_frozen_as_someone_elses_is_erased_too(study):
    mistaken = followed(study, visits=1, instead={18: "Thistlewood"})
    speaker, freeze = followed(study, visits=0), frozen(study)
    reassign_session(by=OPERATOR, session=mistaken.sessions.get(), to=speaker, reason="Her husband")
    erasure.erase_participant(by=OPERATOR, participant=speaker)
    assert "Thistlewood" not in freeze.records.get().record


def test_an_export_that_was_being_made_does_not_outlive_an_erasure(study, files, monkeypatch):
    person, write = followed(study, visits=0), build.write_zip

    def meanwhile(folder, file):
        write(folder, file)
        erasure.erase_participant(by=OPERATOR, participant=person)

    monkeypatch.setattr(build, "write_zip", meanwhile)
    with pytest.raises(Export.DoesNotExist):
        stored_export(study)
    assert not list(files.glob("exports/*"))


def test_someone_whom_a_backup_brings_back_is_erased_again(study, files):
    person, other = followed(study, visits=0), followed(study, visits=0)
    with transaction.atomic():
        erasure.erase_participant(by=OPERATOR, participant=person)
        factories.run_jobs()
        transaction.set_rollback(True)  # the database as it was before
    assert (study.participants.count(), Erasure.objects.count()) == (2, 0)
    assert person.export_id not in "".join(map(str, files.rglob("*")))
    assert erasure.erase_again() == 1
    assert list(study.participants.all()) == [other]

    shutil.rmtree(files / "erasures")
    erasure.erase_again()
    assert len(list(files.glob("erasures/*"))) == 1


def test_a_study_can_forbid_erasure(study, participant):
    retention.set_retention(by=OPERATOR, study=study, erasure_allowed=False)
    with pytest.raises(InputError, match="keeps what it has collected"):
        erasure.erase_participant(by=OPERATOR, participant=participant)


def test_by_default_only_exports_and_abandoned_imports_expire(study, files, time_machine):
    record_exit(by=OPERATOR, participant=plant(study), reason="withdrew", on=date(2024, 1, 1))
    export = stored_export(study)
    start_import(by=OPERATOR, study=study, kind="labels", uploads=[upload("l.csv", "x")])
    time_machine.move_to(timezone.now() + timedelta(days=2))
    retention.enforce()
    assert download(export)
    assert not study.imports.exists()
    time_machine.shift(timedelta(days=3000))
    retention.enforce()
    assert [path.parent.name for path in files.rglob("*") if path.is_file()] == ["recordings"]
    assert study.participants.exists()


@pytest.mark.parametrize("why", ["age", "consent"])
def test_old_or_unwanted_sound_goes_and_its_words_stay(study, files, time_machine, why):
    person = plant(study)
    if why == "age":
        retention.set_retention(by=OPERATOR, study=study, audio_days=3)
    else:
        record_consent(
            by=OPERATOR,
            participant=person,
            version="2",
            signed_on=date(2025, 1, 1),
            transcripts=True,
        )
    time_machine.move_to(timezone.now() + timedelta(days=2))
    retention.enforce()
    assert everything_under(files) == [wav()]
    time_machine.shift(timedelta(days=2))
    retention.enforce()
    analysis = Analysis.objects.get()
    assert (everything_under(files), Recording.objects.get().file.name) == ([], "")
    assert (analysis.text, bytes(analysis.vectors)) == ("Thistlewood", b"")


def test_a_period_that_would_erase_people_at_once_must_be_confirmed(study):
    left, staying = followed(study, visits=0), followed(study, visits=0)
    record_exit(by=OPERATOR, participant=left, reason="completed", on=date(2024, 6, 1))
    with pytest.raises(retention.UnconfirmedError, match="erases 1 participant"):
        retention.set_retention(by=OPERATOR, study=study, participant_days=30)
    retention.set_retention(by=OPERATOR, study=study, participant_days=30, confirmed=True)
    retention.enforce()
    assert list(study.participants.all()) == [staying]

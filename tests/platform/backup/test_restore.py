import json
import shutil
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import JSONField, Value
from pyrage.x25519 import Identity

from tests.support import factories
from tests.support.api import furnished, token_for
from tests.support.backups import (
    disk_full,
    every_file,
    every_row,
    lose_database,
    lose_everything,
    recorded,
    refused,
    succeeds,
)
from tests.support.exchange import followed, frozen, put, stored_export, upload, wav
from tests.support.interviews import add_sound
from voxtrail.accounts.models import User
from voxtrail.backup import restore, schema, standing
from voxtrail.backup.folder import LABEL, Folder
from voxtrail.exchange.erasure import erase
from voxtrail.exchange.imports.services import confirm_import, start_import
from voxtrail.exchange.models import Export, Freeze
from voxtrail.interviews.models import PersonalLink, Recording, Session, Turn
from voxtrail.interviews.services import links
from voxtrail.interviews.services.curation import reassign_session
from voxtrail.results import biomarkers
from voxtrail.results.models import ModelVersion
from voxtrail.staff.models import Reminder
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import AuditEvent, Participant, Token
from voxtrail.studies.roles import Role
from voxtrail.studies.services import administration, participants, tokens

pytestmark = pytest.mark.django_db(transaction=True)


def test_every_row_and_file_comes_back_exactly(folder, files, tmp_path):
    study = furnished().study
    Turn.objects.update(text='naïve \\N "\t\n\u2028 🙂')
    Freeze.objects.update(header=Value(None, JSONField()))
    default_storage.save(f"{biomarkers.FOLDER}/sentiment-1.safetensors", ContentFile(b"weights"))
    erased = factories.participant(study)
    erase(None, erased)
    recorded(factories.participant(study))
    Participant.objects.filter(pk=(highest := factories.participant(study).pk)).delete()
    rows, stored, key = every_row(), every_file(files), Identity.generate()
    succeeds("backup", folder, "--encrypt-to", key.to_public())
    lose_everything()

    assert "--identity" in refused("restore", folder)
    wrong = put(tmp_path, "wrong.txt", str(Identity.generate()))
    assert "does not open" in refused("restore", folder, "--identity", wrong)
    succeeds("restore", folder, "--identity", put(tmp_path, "key.txt", str(key)))

    AuditEvent.objects.get(action="backup.restored").delete()
    assert every_row() == rows
    assert every_file(files).items() <= stored.items()
    assert {name.split("/")[0] for name in every_file(files)} >= {"biomarkers", "erasures"}
    assert all(default_storage.exists(r.file.name) for r in Recording.objects.exclude(file=""))
    assert not Freeze.objects.filter(header__isnull=True)
    assert factories.participant(study).pk == highest + 1


def test_what_is_damaged_foreign_or_newer_is_refused_and_changes_nothing(
    participant, folder, files, tmp_path
):
    recorded(participant)
    erase(None, factories.participant(participant.study))
    succeeds("backup", folder)
    assert "only into an empty" in refused("restore", folder)
    lose_everything()
    before, source = every_row(), Folder(folder)
    name = source.choose(None)
    manifest = source.manifest(name)

    def spoiled(path, change):
        shutil.copytree(folder, copy := tmp_path / "copy")
        target = copy / path.relative_to(folder)
        target.write_bytes(change(target.read_bytes())) if change else target.unlink()
        message = refused("restore", copy)
        shutil.rmtree(copy)
        return message

    sound = source.path_of(next(source.files(manifest)).blob)
    turns = source.path_of(manifest.tables["interviews_turn"].parts[0])
    listing = folder / "backups" / f"{name}.json"
    assert "is cut short" in spoiled(sound, lambda data: data[:-1])
    assert "is missing" in spoiled(sound, None)
    assert "has changed" in spoiled(turns, lambda data: data[::-1])
    assert "checksum" in spoiled(listing, lambda data: data[:-1])
    assert "no finished backup" in spoiled(listing, None)
    assert "has lost 1" in spoiled(next((folder / "erasures").iterdir()), None)
    assert "cannot be understood" in spoiled(folder / LABEL, lambda data: b"[]")
    assert "newer release" in spoiled(folder / LABEL, lambda data: b'{"format": 2}')
    assert "not a folder of Voxtrail" in refused("restore", put(tmp_path, "dump.sql", "--"))
    assert "no backup called" in refused("restore", folder, "--backup", "1999")
    MigrationRecorder(connection).record_applied("payroll", "0001_initial")
    message = refused("restore", folder)
    MigrationRecorder(connection).record_unapplied("payroll", "0001_initial")
    assert "another program's" in message
    manifest.migrations.append(("studies", "9999_later"))
    manifest.taken_at += timedelta(days=1)
    source.add(manifest)
    assert "studies.9999_later" in refused("restore", folder)
    assert (every_row(), every_file(files)) == (before, {})


def test_a_restore_that_fails_at_its_last_step_leaves_nothing(
    participant, folder, files, monkeypatch
):
    recorded(participant)
    erase(None, factories.participant(participant.study))
    succeeds("backup", folder)
    lose_everything()
    before = every_row(), schema.applied()
    monkeypatch.setattr(restore, "_copy_biomarkers", disk_full)
    assert "No space left" in refused("restore", folder)
    assert (every_row(), schema.applied()) == before
    assert not every_file(files)


@pytest.mark.parametrize("survivor", ["storage", "folder", "newer backup"])
def test_what_was_taken_back_since_the_backup_stays_taken_back(
    survivor, study, folder, files, tmp_path
):
    erased, refusing, leaving, staying = (factories.participant(study) for _ in range(4))
    voice, kept = recorded(erased).file.name, recorded(staying, pitch=330).file.name
    dismissed, colleague = (factories.member(study, Role.COORDINATOR) for _ in range(2))
    stolen, good = token_for(colleague, study), token_for(colleague, study)
    for person in (leaving, staying):
        links.issue_link(by=OPERATOR, visit=person.visits.last(), channel="alexa-recorded")
    succeeds("backup", folder)
    name, today = Folder(folder).choose(None), staying.today()
    if survivor != "folder":  # out of the workers' reach
        folder = folder.rename(tmp_path / "elsewhere")

    erase(None, erased)
    form = {"version": "2", "signed_on": refusing.enrolled_on, "transcripts": True}
    participants.record_consent(by=OPERATOR, participant=refusing, **form)
    left = {"reason": "withdrew", "on": leaving.enrolled_on}
    participants.record_exit(by=OPERATOR, participant=leaving, **left)
    links.revoke_links(by=OPERATOR, participant=leaving)
    tokens.revoke_token(by=OPERATOR, token=Token.objects.earliest("pk"))
    administration.update_account(by=OPERATOR, user=dismissed, is_active=False)
    dismissed.set_password("a new one, since the old was seen")
    dismissed.save()
    Reminder.objects.create(visit=staying.visits.last(), kind="due", on=today, sent=True)
    later = recorded(factories.participant(study), pitch=440).file.name
    succeeds("backup", folder) if survivor == "newer backup" else standing.note()
    lose_database() if survivor == "storage" else lose_everything()

    said = succeeds("restore", folder, "--backup", name)

    assert "erased again: 1" in said
    assert set(Participant.objects.all()) == {refusing, leaving, staying}
    assert (default_storage.exists(voice), default_storage.exists(kept)) == (False, True)
    assert not Participant.objects.get(pk=refusing.pk).allows("audio")
    assert Participant.objects.get(exit_reason="withdrew") == leaving
    assert PersonalLink.objects.get().visit.participant == staying
    assert (tokens.authenticate(stolen), tokens.authenticate(good)) == (None, colleague)
    assert [u for u in User.objects.all() if u.check_password(factories.PASSWORD)] == [colleague]
    assert User.objects.get(is_active=False) == dismissed
    assert Reminder.objects.get().on == today
    if survivor == "storage":
        assert "does not know: 1" in said
        assert default_storage.exists(later)


def test_an_erasure_reaches_the_backup_folder_at_once_but_a_drills_never(study, folder):
    real, drilled = factories.participant(study), factories.participant(study)
    succeeds("backup", folder)
    erase(None, real)
    factories.run_jobs()
    lose_everything()
    assert "erased again: 1" in succeeds("restore", folder)

    before = every_file(folder)
    erase(None, Participant.objects.get(pk=drilled.pk))
    factories.run_jobs()
    standing.note()
    assert every_file(folder) == before


def test_a_server_that_was_set_up_anew_before_the_restore_does_no_harm(study, folder):
    colleague = factories.member(study, Role.COORDINATOR)
    token = token_for(colleague, study)
    succeeds("backup", folder)
    lose_database()

    account = {"email": "it@example.org", "name": "", "password": factories.PASSWORD}
    administration.create_administrator(by=OPERATOR, **account)
    standing.note()
    assert "another installation's" in refused("backup", folder, "--keep", 1)
    lose_database()

    assert "revoked again" not in succeeds("restore", folder)
    assert tokens.authenticate(token) == colleague
    succeeds("backup", folder)


def test_a_session_that_was_reassigned_since_the_backup_is_erased_with_its_speaker(study, folder):
    mistaken, speaker = followed(study, visits=2), followed(study, visits=0)
    theirs, own = mistaken.sessions.order_by("pk")
    voice = add_sound(theirs.answers.get(item=7), wav()).file.name
    factories.run_jobs()
    freeze, _ = frozen(study), stored_export(study)
    ModelVersion.objects.create(study=study, number=1).participants.set([mistaken])
    succeeds("backup", folder)
    reassign_session(by=OPERATOR, session=theirs, to=speaker, reason="Her husband")
    erase(None, speaker)
    factories.run_jobs()
    lose_everything()

    assert "erased again: 1" in succeeds("restore", folder)

    assert list(Session.objects.all()) == [own]
    assert not default_storage.exists(voice)
    assert (Export.objects.count(), ModelVersion.objects.count()) == (0, 0)
    (left,) = json.loads(freeze.records.get().record)["sessions"]
    assert left["private"]["pk"] == own.pk


def test_an_import_that_was_under_way_does_not_enrol_again_someone_erased_since(study, folder):
    roster = [upload("roster.csv", "id,first name\nP1,Ada\n")]
    row = start_import(by=OPERATOR, study=study, kind="participants", uploads=roster)
    confirm_import(by=OPERATOR, row=row)
    succeeds("backup", folder)
    factories.run_jobs()
    erase(None, study.participants.get())
    factories.run_jobs()
    lose_everything()

    succeeds("restore", folder)
    factories.run_jobs()

    assert (study.participants.count(), study.imports.get().status) == (0, "stopped")
    assert not default_storage.exists(row.file.name)


def test_a_backup_from_the_first_release_is_migrated_as_it_is_restored(folder, monkeypatch):
    current = schema.applied()
    ours = {app.label for app in apps.get_app_configs() if app.name.startswith("voxtrail")}
    first = [(app, name) for app, name in current if app not in ours or name == "0001_initial"]
    assert first != current
    with schema.all_or_nothing():
        schema.rebuild(first)
    try:
        schema.models_at(first)["accounts_user"].objects.create(email="first@example.org")
        succeeds("backup", folder)
        assert schema.applied() == first
    finally:
        with schema.all_or_nothing():
            schema.migrate_on()
    lose_everything()

    with monkeypatch.context() as patch:
        patch.setattr(schema, "migrate_on", disk_full)
        assert "No space left" in refused("restore", folder)
    assert (schema.applied(), schema.is_empty()) == (current, True)

    succeeds("restore", folder)
    assert (schema.applied(), User.objects.get().email) == (current, "first@example.org")

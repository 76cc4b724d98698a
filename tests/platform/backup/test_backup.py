import gzip
import io
import json
import sqlite3
from contextlib import closing

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from pyrage.x25519 import Identity

from tests.support import factories
from tests.support.backups import disk_full, every_file, recorded, refused, succeeds
from tests.support.exchange import put, run
from voxtrail.backup import encryption, make, rows
from voxtrail.backup.folder import Folder
from voxtrail.interviews.models import Recording

pytestmark = pytest.mark.django_db


def newest(folder):
    return Folder(folder).manifest(Folder(folder).choose(None))


def held(folder):
    return {file.name: file for file in Folder(folder).files(newest(folder))}


def test_a_recording_is_copied_once_and_goes_with_the_last_backup_that_holds_it(study, folder):
    first = recorded(factories.participant(study))
    assert "1 files, of which 1 new" in succeeds("backup", folder)
    blob = held(folder)[first.file.name].blob
    recorded(factories.participant(study), pitch=330)
    assert "2 files, of which 1 new" in succeeds("backup", folder)
    first.delete()
    succeeds("backup", folder, "--keep", 2)
    assert Folder(folder).has(blob)
    succeeds("backup", folder, "--keep", 2)
    assert not Folder(folder).has(blob)
    assert succeeds("backup", folder, "--verify").count("whole") == 2
    assert succeeds("backup", folder, "--list").count(" 1 files") == 2
    assert not [path for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077]


def test_damage_is_found_and_the_next_backup_copies_a_deleted_blob_again(participant, folder):
    name = recorded(participant).file.name
    succeeds("backup", folder)
    path = Folder(folder).path_of(held(folder)[name].blob)
    path.write_bytes(bytes(path.stat().st_size))
    result = run("backup", folder, "--verify")
    assert result.exit_code == 1
    assert f"{path} has changed" in result.stdout
    path.unlink()
    succeeds("backup", folder)
    assert succeeds("backup", folder, "--verify").count("whole") == 2


def test_a_backup_that_fails_is_not_listed(participant, folder, monkeypatch):
    recorded(participant)
    monkeypatch.setattr(Folder, "add_erasures", disk_full)
    assert "No space left" in refused("backup", folder)
    assert "no finished backup" in refused("backup", folder, "--verify")


def test_a_lost_recording_is_reported_and_keeps_only_a_backup_that_has_it(participant, folder):
    succeeds("backup", folder)
    name = recorded(participant).file.name
    succeeds("backup", folder)
    holder, blob = Folder(folder).choose(None), held(folder)[name].blob
    Recording.objects.update(file="")
    succeeds("backup", folder)
    Recording.objects.update(file=name)
    default_storage.delete(name)
    result = run("backup", folder, "--keep", 1)
    assert result.exit_code == 3
    assert name in result.stderr
    assert Folder(folder).names()[:-1] == [holder]
    assert Folder(folder).has(blob)


def test_where_a_backup_would_do_harm_it_is_refused(folder, tmp_path):
    assert "is empty" in refused("backup", folder)
    factories.study()
    assert "No such file" in refused("backup", tmp_path / "unmounted" / "backups")
    assert "other files" in refused("backup", put(tmp_path, "papers/draft.txt", "x").parent)
    succeeds("backup", folder)
    with Folder(folder).locked():
        assert "Another backup or restore" in refused("backup", folder)


def test_an_encrypted_folder_shows_nothing_and_stays_encrypted(study, folder, tmp_path, settings):
    recorded(factories.participant(study, identity={"family_name": "Lovelace"}))
    key = Identity.generate()
    assert str(key) not in refused("backup", folder, "--encrypt-to", key)
    succeeds("backup", plain := tmp_path / "plain")
    succeeds("backup", folder, "--encrypt-to", key.to_public())

    def readable(path):
        stored = every_file(path).values()
        everything = b"".join(gzip.decompress(b) if b[:3] == b"\x1f\x8b\x08" else b for b in stored)
        secrets = (b"Lovelace", b"WAVEfmt", b"consents", settings.SECRET_KEY.encode())
        return [secret in everything for secret in secrets]

    assert all(readable(plain))
    assert not any(readable(folder))
    assert "were made with --encrypt-to age1" in refused("backup", folder)
    assert "whole" in succeeds("backup", folder, "--verify")
    saved = put(tmp_path, "key.txt", f"\ufeff# public key: {key.to_public()}\r\n{key}\r\n")
    assert "The key opens them" in succeeds("backup", folder, "--verify", "--identity", saved)


def test_a_disk_that_fills_at_the_last_encrypted_byte_is_noticed():
    class Full:
        write = disk_full

    with pytest.raises(OSError, match="No space"):
        encryption.encrypt(io.BytesIO(b"short"), Full(), [str(Identity.generate().to_public())])


def from_another_process(statement):
    """With no patience at all, so that it fails if the backup holds any lock that it needs."""
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0)) as other, other:
        other.execute(statement)


@pytest.mark.django_db(transaction=True)
def test_a_write_during_the_snapshot_neither_waits_nor_shows(participant, folder, monkeypatch):
    def dump(model, folder, dump=rows.dump):
        from_another_process("UPDATE studies_participant SET code = code || '+'")
        return dump(model, folder)

    monkeypatch.setattr(rows, "dump", dump)
    succeeds("backup", folder)
    (part,) = newest(folder).tables["studies_participant"].parts
    assert f'"{participant.code}"' in json.dumps(Folder(folder).lines(part))
    participant.refresh_from_db()
    assert participant.code.endswith("++")


@pytest.mark.django_db(transaction=True)
def test_a_file_deleted_under_the_snapshot_starts_another(participant, folder, monkeypatch):
    fetches = []

    def fetch(self, models, fetch=make._Files.fetch):
        if len(fetches) == 1:  # the snapshot has begun
            default_storage.delete(Recording.objects.get().file.name)
            from_another_process("UPDATE interviews_recording SET file = ''")
        fetch(self, models)
        fetches.append(len(fetches) or recorded(participant))

    monkeypatch.setattr(make._Files, "fetch", fetch)
    succeeds("backup", folder)
    assert (len(fetches), newest(folder).missing, held(folder)) == (3, 0, {})

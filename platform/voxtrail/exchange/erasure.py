"""Erasing a participant: everything that is theirs, and everything that was made from it."""

import json
import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import FileField, QuerySet
from django.db.models.deletion import Collector

from voxtrail.exchange import scratch
from voxtrail.exchange.models import Erasure, Export, FrozenRecord, Import, Retention
from voxtrail.exchange.storage import delete_with_files, discard, empty_bin
from voxtrail.interviews.models import Recording
from voxtrail.interviews.services.staged import listed
from voxtrail.jobs.services import enqueue, enqueue_many
from voxtrail.results.locks import lock
from voxtrail.results.models import ModelVersion
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import AuditEvent, Participant, Study
from voxtrail.studies.roles import Permission
from voxtrail_analytics.errors import InputError

TOMBSTONES = "erasures"  # a folder in storage, where restoring the database cannot undo them
LOG_TRIES = 8


def what_goes(participant: Participant) -> dict[str, int]:
    """For the person who is about to confirm it."""
    recordings = Recording.objects.filter(answer__session__participant=participant)
    return {
        "sessions": participant.sessions.count(),
        "recordings": recordings.exclude(file="").count(),
        "labels": participant.labels.count(),
        "freezes": FrozenRecord.objects.filter(participant=participant).count(),
        "exports": participant.study.exports.count(),
        "imports": _waiting_imports(participant.study_id).count(),
        "models": _models(participant).count(),
        "active_models": _models(participant).filter(active=True).count(),
    }


def erase_participant(*, by: Actor, participant: Participant) -> None:
    gate.require(by, Permission.ERASE, participant.study_id)
    if not Retention.of(participant.study_id).erasure_allowed:
        raise InputError("This study keeps what it has collected. Record a withdrawal instead.")
    erase(by, participant)


@transaction.atomic
def erase(by: Actor | None, participant: Participant) -> None:
    """Without the gate: for the schedule, and for a person whom a restored backup brought back."""
    study = participant.study
    lock(Study, study.pk)
    if not Participant.objects.select_for_update().filter(pk=participant.pk).values("pk"):
        return

    # Any of the study's stored files may hold the person, and each can be made or sent again.
    delete_with_files(Export.objects.filter(study=study))
    delete_with_files(_waiting_imports(study.pk))
    _unfreeze_reassigned(participant)
    _forget_mail(participant)

    lost_models = list(_models(participant).values_list("number", flat=True))
    ModelVersion.objects.filter(study=study, number__in=lost_models).only("pk").delete()

    AuditEvent.objects.filter(participant_id=participant.pk).update(detail={})
    audit.record(by, "participant.erased", participant, models_deleted=len(lost_models))
    discard(files_of(Participant.objects.filter(pk=participant.pk)))
    Participant.objects.filter(pk=participant.pk).delete()
    Erasure.objects.get_or_create(
        study_id=study.pk, digest=Erasure.digest_of(participant.export_id)
    )
    if lost_models:
        enqueue_many("results.refresh", study.participants.values_list("pk", flat=True))
    finish_after_commit(study.pk)


def finish_after_commit(study_id: int) -> None:
    # At once, and owed as well in case this process dies first.
    enqueue("exchange.erased", study_id)
    transaction.on_commit(lambda: finish(study_id), robust=True)
    enqueue("backup.erased", 0)


def finish(study_id: int) -> None:
    """The part that lies outside the database's transaction."""
    write_tombstones(Erasure.objects.filter(study_id=study_id).values_list("digest", flat=True))
    empty_bin()
    scratch.clear_study(study_id)
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        _empty_log()


def _empty_log() -> None:
    """SQLite's write-ahead log still holds the pages as they were.

    Emptying it keeps every writer out while it waits for readers, so each try waits only a moment.
    """
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0.05)) as database:
        for _ in range(LOG_TRIES):
            if not database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                return
            time.sleep(0.2)
    raise TimeoutError("The database was busy.")


def erase_again() -> int:
    """Erases whoever has a tombstone and is here nonetheless. Returns how many there were."""
    write_tombstones(Erasure.objects.values_list("digest", flat=True))
    digests = tombstones()
    people = Participant.objects.values_list("pk", "export_id")
    back = [pk for pk, export_id in people.iterator() if Erasure.digest_of(export_id) in digests]
    for pk in back:
        erase(None, Participant.objects.get(pk=pk))
    return len(back)


def tombstones() -> set[str]:
    return {Path(name).stem for name in listed(TOMBSTONES)}


def write_tombstones(digests: Iterable[str]) -> list[str]:
    """Returns the names of those that storage did not have."""
    return [
        default_storage.save(f"{TOMBSTONES}/{digest}.json", ContentFile(b'{"format": 1}\n'))
        for digest in set(digests) - tombstones()
    ]


def _waiting_imports(study_id: int) -> QuerySet[Import]:
    return Import.objects.filter(study_id=study_id).exclude(status=Import.Status.DONE)


def _former_owners(participant: Participant) -> set[int]:
    """Those under whom one of this person's sessions was filed, until it was reassigned."""
    sessions = set(participant.sessions.values_list("pk", flat=True))
    moves = AuditEvent.objects.filter(
        study_id=participant.study_id, action="session.reassigned_away"
    )
    return {
        m.participant_id for m in moves if m.participant_id and m.detail.get("session") in sessions
    }


def _models(participant: Participant) -> QuerySet[ModelVersion]:
    holding = ModelVersion.objects.filter(
        participants__in={participant.pk, *_former_owners(participant)}
    )
    return ModelVersion.objects.filter(pk__in=holding.values("pk"))


def _unfreeze_reassigned(participant: Participant) -> None:
    sessions = set(participant.sessions.values_list("pk", flat=True))
    for frozen in FrozenRecord.objects.filter(participant__in=_former_owners(participant)):
        record = json.loads(frozen.record)
        record["sessions"] = [s for s in record["sessions"] if s["private"]["pk"] not in sessions]
        frozen.record = json.dumps(record)
        frozen.save(update_fields=["record"])


def files_of(owners: QuerySet[Any]) -> list[str]:
    """Of every row that goes with these, whichever app it belongs to."""
    collector = Collector(connection.alias)
    collector.collect(owners)
    doomed = [*collector.fast_deletes]
    doomed += [
        m._base_manager.filter(pk__in=[r.pk for r in rows]) for m, rows in collector.data.items()
    ]
    return [
        name
        for rows in doomed
        for field in rows.model._meta.fields
        if isinstance(field, FileField)
        for name in rows.values_list(field.name, flat=True)
    ]


def _forget_mail(participant: Participant) -> None:
    """Until a mail server is named, reminders are written to a folder."""
    identity = participant.identity
    addresses = [a.lower().encode() for a in (identity.email, identity.partner_email) if a]
    if addresses and (outbox := getattr(settings, "EMAIL_FILE_PATH", None)):
        for path in Path(outbox).glob("*.log"):
            content = path.read_bytes().lower()
            if any(address in content for address in addresses):
                path.unlink(missing_ok=True)

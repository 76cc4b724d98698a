"""Erasing a participant: everything that is theirs, and everything that was made from it."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet

from voxtrail.exchange import scratch, tombstones
from voxtrail.exchange.models import Erasure, Export, FrozenRecord, Import, Retention
from voxtrail.exchange.storage import delete_with_all_files, delete_with_files, discard, empty_bin
from voxtrail.interviews.models import Recording
from voxtrail.jobs.services import enqueue, enqueue_many
from voxtrail.results.locks import lock
from voxtrail.results.models import ModelVersion
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import AuditEvent, Participant, Study
from voxtrail.studies.roles import Permission
from voxtrail_analytics.errors import InputError

LOG_TRIES = 8


def what_goes(participant: Participant) -> dict[str, int]:
    """For the person who is about to confirm it."""
    recordings = Recording.objects.filter(answer__session__participant=participant)
    models = _models({participant.pk, *_former_owners(participant)})
    return {
        "sessions": participant.sessions.count(),
        "recordings": recordings.exclude(file="").count(),
        "labels": participant.labels.count(),
        "freezes": FrozenRecord.objects.filter(participant=participant).count(),
        "exports": participant.study.exports.count(),
        "imports": _waiting_imports(participant.study_id).count(),
        "models": models.count(),
        "active_models": models.filter(active=True).count(),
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

    former = _former_owners(participant)
    sessions = set(participant.sessions.values_list("pk", flat=True))
    models = _erase_derived(study, sessions, holders={participant.pk, *former})
    _forget_mail(participant)

    digests = {Erasure.digest_of(participant.export_id)}
    for owner in Participant.objects.filter(pk__in=former):
        moved = participant.sessions.filter(pk__in=former[owner.pk])
        digests.add(tombstones.of_former_owner(owner.export_id))
        digests.update(tombstones.of_session(owner, session) for session in moved)
    tombstones.record(study.pk, digests)

    AuditEvent.objects.filter(participant_id=participant.pk).update(detail={})
    audit.record(by, "participant.erased", participant, models_deleted=models)
    delete_with_all_files(Participant.objects.filter(pk=participant.pk))
    finish_after_commit(study.pk)


@transaction.atomic
def _erase_misfiled(owner: Participant, digests: set[str]) -> None:
    """An erased person's sessions, which a restored backup has under their former owner."""
    sessions = {s.pk for s in owner.sessions.all() if tombstones.of_session(owner, s) in digests}
    if not sessions:
        return
    lock(Study, owner.study_id)
    models = _erase_derived(owner.study, sessions, holders={owner.pk})
    audit.record(None, "session.erased", owner, count=len(sessions), models_deleted=models)
    delete_with_all_files(owner.sessions.filter(pk__in=sessions))
    enqueue("results.refresh", owner.pk)
    finish_after_commit(owner.study_id)


def _erase_derived(study: Study, sessions: set[int], holders: set[int]) -> int:
    """What was made from sessions that these people have held. Returns how many models went."""
    # Any of the study's stored files may hold them, and each can be made or sent again.
    delete_with_files(Export.objects.filter(study=study))
    stop_imports(study.pk)
    for frozen in FrozenRecord.objects.filter(participant__in=holders):
        record = json.loads(frozen.record)
        record["sessions"] = [s for s in record["sessions"] if s["private"]["pk"] not in sessions]
        frozen.record = json.dumps(record)
        frozen.save(update_fields=["record"])
    if count := _models(holders).count():
        _models(holders).only("pk").delete()
        enqueue_many("results.refresh", study.participants.values_list("pk", flat=True))
    return count


def finish_after_commit(study_id: int) -> None:
    # At once, and owed as well in case this process dies first.
    enqueue("exchange.erased", study_id)
    transaction.on_commit(lambda: finish(study_id), robust=True)
    enqueue("backup.erased", 0)


def finish(study_id: int) -> None:
    """The part that lies outside the database's transaction."""
    tombstones.write(Erasure.objects.filter(study_id=study_id).values_list("digest", flat=True))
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
    tombstones.write(tombstones.recorded())
    digests = tombstones.stored()
    back, owners = [], []
    for pk, export_id in Participant.objects.values_list("pk", "export_id").iterator():
        if Erasure.digest_of(export_id) in digests:
            back.append(pk)
        elif tombstones.of_former_owner(export_id) in digests:
            owners.append(pk)
    for pk in back:
        erase(None, Participant.objects.get(pk=pk))
    for pk in owners:
        _erase_misfiled(Participant.objects.get(pk=pk), digests)
    return len(back)


def _waiting_imports(study_id: int) -> QuerySet[Import]:
    return Import.objects.filter(study_id=study_id).exclude(status__in=Import.OVER)


def stop_imports(study_id: int) -> None:
    """One that was confirmed keeps its row, or nobody would learn that it is not all there."""
    waiting = _waiting_imports(study_id)
    discard(waiting.select_for_update().values_list("file", flat=True))
    waiting.filter(status=Import.Status.RUNNING).update(
        status=Import.Status.STOPPED, file="", options={}, preview={}, counts={}
    )
    waiting.delete()


def _former_owners(participant: Participant) -> dict[int, set[int]]:
    """Those under whom this person's sessions were filed until they were reassigned, and which."""
    sessions = set(participant.sessions.values_list("pk", flat=True))
    moves = AuditEvent.objects.filter(
        study_id=participant.study_id, action="session.reassigned_away"
    )
    owners: dict[int, set[int]] = {}
    for move in moves:
        if move.participant_id and move.detail.get("session") in sessions:
            owners.setdefault(move.participant_id, set()).add(move.detail["session"])
    return owners


def _models(holders: set[int]) -> QuerySet[ModelVersion]:
    holding = ModelVersion.objects.filter(participants__in=holders)
    return ModelVersion.objects.filter(pk__in=holding.values("pk"))


def _forget_mail(participant: Participant) -> None:
    """Until a mail server is named, reminders are written to a folder."""
    identity = participant.identity
    addresses = [a.lower().encode() for a in (identity.email, identity.partner_email) if a]
    if addresses and (outbox := getattr(settings, "EMAIL_FILE_PATH", None)):
        for path in Path(outbox).glob("*.log"):
            content = path.read_bytes().lower()
            if any(address in content for address in addresses):
                path.unlink(missing_ok=True)

"""Asking for an export or a freeze, and fetching it."""

import json
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from shutil import move
from typing import IO

from django.core.files import File
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from voxtrail.accounts.models import User
from voxtrail.exchange.exports.release import IMPLIED, NEEDS
from voxtrail.exchange.models import Export, Freeze, FrozenRecord
from voxtrail.exchange.storage import delete_with_files
from voxtrail.interviews.services.staged import staging, store
from voxtrail.jobs.services import enqueue
from voxtrail.results.locks import lock
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Consent, Study
from voxtrail.studies.roles import Permission
from voxtrail_analytics.errors import InputError

MAX_WAITING = 10  # exports of one study


def visible_exports(by: Actor, study: Study) -> QuerySet[Export]:
    gate.require(by, Permission.EXPORT, study.pk)
    exports = study.exports.select_related("freeze", "by")
    if Permission.EXPORT_IDENTIFIABLE in gate.permissions(by, study.pk):
        return exports
    return exports.filter(extras=[])


def fetch_export(by: Actor, pk: int) -> Export:
    export = gate.fetch(by, Permission.EXPORT, Export.objects.select_related("study"), pk=pk)
    _require(by, export)
    return export


def describe_export(
    *,
    by: Actor,
    study: Study,
    format: str,
    extras: Collection[str] = (),
    freeze: Freeze | None = None,
    internal: bool = False,
) -> Export:
    """An export that the actor may have, not yet saved or made."""
    gate.require(by, Permission.EXPORT, study.pk)
    if format not in Export.Format.values or not set(extras) <= set(Export.Extra.values):
        raise InputError(
            f"The formats are {', '.join(Export.Format.values)}; "
            f"the extras are {', '.join(Export.Extra.values)}."
        )
    if freeze and (freeze.study_id != study.pk or not freeze.ready):
        raise InputError("That freeze is not ready, or belongs to another study.")
    wanted = {*extras, IMPLIED.get(format)}
    export = Export(
        study=study,
        format=format,
        extras=[extra for extra in Export.Extra.values if extra in wanted],
        freeze=freeze,
        internal=internal,
        by=by if isinstance(by, User) else None,
    )
    _require(by, export)
    return export


@transaction.atomic
def request_export(*, by: Actor, export: Export) -> Export:
    """A worker makes it, and it is kept for download."""
    _require(by, export)
    if export.study.exports.filter(status=Export.Status.WAITING).count() >= MAX_WAITING:
        raise InputError(f"{MAX_WAITING} exports are being made. Wait for one to finish.")
    export.save()
    _audit(by, "export.requested", export)
    enqueue("exchange.export", export.pk)
    return export


def check_destination(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is already there. Name a new folder or .zip file.")
    if out.suffix.lower() in (".csv", ".parquet", ".json", ".ndjson", ".cha", ".xlsx"):
        raise InputError(
            f"A dataset is several files. Name a folder or a .zip file, not {out.name}."
        )


def write_export(*, by: Actor, export: Export, out: Path) -> dict[str, int]:
    """Makes it here and now, as a .zip file or a folder, and keeps no copy."""
    from voxtrail.exchange.exports.build import built, write_zip

    _require(by, export)
    check_destination(out)
    with built(export) as (folder, counts):
        _audit(by, "export.written", export)
        try:
            out.parent.mkdir(parents=True, exist_ok=True)
            if out.suffix.lower() == ".zip":
                with (finished := folder.with_suffix(".zip")).open("wb") as file:
                    write_zip(folder, file)
                move(finished, out)
            else:
                out.mkdir(exist_ok=True)
                for path in list(folder.iterdir()):
                    move(path, out / path.name)
        except OSError as error:
            raise InputError(f"Cannot write {out}: {error.strerror}.") from error
    return counts


def make(pk: int) -> None:
    from voxtrail.exchange.exports.build import built, write_zip

    waiting = Export.objects.filter(pk=pk, status=Export.Status.WAITING)
    if not (export := waiting.select_related("study", "freeze").first()):
        return
    started = timezone.now()
    with staging():
        try:
            with built(export) as (folder, counts), folder.with_suffix(".zip").open("w+b") as file:
                write_zip(folder, file)
                export.file = store("exports", File(file), ".zip")
        except InputError as error:
            waiting.update(status=Export.Status.FAILED, problem=str(error)[:500])
            return
        done = {"file": export.file.name, "size": export.file.size, "counts": counts}
        # If an erasure has deleted the row meanwhile, the file goes too: it may hold the person.
        waiting.update(status=Export.Status.READY, created_at=started, **done)


def open_export(*, by: Actor, export: Export) -> IO[bytes]:
    _require(by, export)
    if export.status != Export.Status.READY:
        raise InputError(export.problem or "The export is still being made.")
    if _consent_narrowed(export):
        raise InputError("A participant has withdrawn some consent since. Make the export again.")
    _audit(by, "export.downloaded", export)
    return export.file.open("rb")


@transaction.atomic
def delete_export(*, by: Actor, export: Export) -> None:
    _require(by, export)
    _audit(by, "export.deleted", export)
    delete_with_files(Export.objects.filter(pk=export.pk))


@transaction.atomic
def create_freeze(*, by: Actor, study: Study, name: str) -> Freeze:
    gate.require(by, Permission.EXPORT, study.pk)
    freeze = Freeze(study=study, name=name.strip())
    freeze.full_clean()
    freeze.save()
    audit.record(by, "freeze.created", study, name=freeze.name)
    enqueue("exchange.freeze", freeze.pk)
    return freeze


def fill_freeze(pk: int) -> None:
    """In short transactions, so that no interview waits for it."""
    from voxtrail.exchange.exports.records import BATCH, header_of, records_of

    unfinished = Freeze.objects.filter(pk=pk, header__isnull=True)
    if not (freeze := unfinished.select_related("study").first()):
        return
    header, records = header_of(freeze.study), records_of(freeze.study)
    while batch := dict(islice(records, BATCH)):
        with transaction.atomic():
            if not (lock(Freeze, pk) and unfinished.exists()):
                return
            # Not someone erased a moment ago, nor someone whom an earlier try stored.
            here = set(freeze.study.participants.filter(pk__in=batch).values_list("pk", flat=True))
            FrozenRecord.objects.bulk_create(
                (
                    FrozenRecord(freeze=freeze, participant_id=person, record=json.dumps(record))
                    for person, record in batch.items()
                    if person in here
                ),
                ignore_conflicts=True,
            )
    unfinished.update(header=header)


def _consent_narrowed(export: Export) -> bool:
    """Whether someone has taken back a choice that the stored file relied on."""
    relied_on = {choice for extra in export.extras for choice in ("sharing", *NEEDS[extra])}
    if not (export.internal or export.freeze_id):
        relied_on.add("sharing")
    if not export.freeze_id:
        relied_on.add("training")  # through `may_train`
    earlier = Consent.objects.filter(participant=OuterRef("pk"))
    narrowed = Q(pk__in=[])
    for choice in relied_on:
        narrowed |= Q(Exists(earlier.filter(**{choice: True})), **{f"consent__{choice}": False})
    return export.study.participants.filter(
        narrowed, consent__recorded_at__gte=export.created_at
    ).exists()


def _require(by: Actor, export: Export) -> None:
    needed = Permission.EXPORT_IDENTIFIABLE if export.extras else Permission.EXPORT
    gate.require(by, needed, export.study_id)


def _audit(by: Actor, action: str, export: Export) -> None:
    audit.record(
        by,
        action,
        export.study,
        format=export.format,
        identifiable=", ".join(export.extras) or "no",
        study_team_only=export.internal,
        **({"freeze": export.freeze.name} if export.freeze else {}),
    )

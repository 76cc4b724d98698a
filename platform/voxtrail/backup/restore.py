"""Restoring a backup into an empty installation: all of it or none."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from django.conf import settings
from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, transaction

from voxtrail.backup import rekeying, rows, schema, standing, upkeep
from voxtrail.backup.folder import Folder
from voxtrail.backup.make import BATCH, BIOMARKERS, COPIERS
from voxtrail.backup.manifest import Blob, Manifest, StoredFile
from voxtrail.backup.shelf import Shelf
from voxtrail.exchange import erasure, tombstones
from voxtrail.interviews.services.staged import listed, referred_to
from voxtrail.studies import audit
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import Study
from voxtrail_analytics.errors import InputError

RECORDINGS = "recordings"


@dataclass
class Restored:
    name: str
    manifest: Manifest
    # Erasures and the like are known up to this moment, and no further.
    known_until: datetime
    erased: int = 0
    taken_back: dict[str, int] = field(default_factory=dict)
    rekeyed: bool = False
    # Recordings that were in storage already, and that the backup knows nothing of.
    unclaimed: list[str] = field(default_factory=list)


def restore(
    folder: Folder, name: str | None = None, adopt_key: Callable[[str], None] | None = None
) -> Restored:
    """`adopt_key` makes the backup's secret key the installation's. Without it, its own stays."""
    with folder.locked():
        name = folder.choose(name)
        manifest = folder.manifest(name)
        key = _check(folder, name, manifest)
        latest = standing.newest(folder)
        latest = latest if latest and latest.at > manifest.taken_at else None
        done = Restored(name, manifest, latest.at if latest else manifest.taken_at)

        with closing(Shelf()) as written, ExitStack() as undo:
            undo.callback(_delete, written)
            with schema.all_or_nothing():
                # First of what follows the commit: from then on the files must stay.
                transaction.on_commit(undo.pop_all)
                _require_empty()
                _load(folder, manifest)
                for each in tombstones.write(folder.erasures()):
                    written[each] = True
                _stop_imports_of_the_erased()
                done.erased = erasure.erase_again()
                done.taken_back = standing.apply(latest) if latest else {}
                # After the erasures, so that nothing of theirs is written even for a moment.
                _copy_files(folder, manifest, written)
                _copy_biomarkers(folder, manifest, written)
                if key != settings.SECRET_KEY:
                    if adopt_key:
                        undo.callback(adopt_key, settings.SECRET_KEY)
                        adopt_key(key)
                    else:
                        rekeying.carry_over(key)
                        done.rekeyed = True
                audit.record(OPERATOR, standing.RESTORED, None, name=name, erased_again=done.erased)
    done.unclaimed = list(_unclaimed())
    return done


def _check(folder: Folder, name: str, manifest: Manifest) -> str:
    """Everything that can be known before a change is made, quickest first. Returns the key."""
    if unknown := schema.unknown(manifest.migrations):
        raise InputError(
            f"The backup is from a newer release ({manifest.release}, with the migration "
            f"{'.'.join(unknown[0])}). Upgrade Voxtrail first."
        )
    _require_empty()
    folder.check(manifest.secret_key)
    key = folder.read(manifest.secret_key).decode()
    for _, fault in upkeep.verify(folder, [name]):
        if fault:
            raise fault
    return key


def _require_empty() -> None:
    if schema.unknown(schema.applied()):  # its tables may have the same names as ours
        raise InputError("The database is another program's, or a later release's. Use a new one.")
    if not schema.is_empty():
        raise InputError(
            "This installation has accounts or studies, and a restore goes only into an empty "
            "one. Point VOXTRAIL_HOME, and any VOXTRAIL_DATABASE_URL, somewhere new."
        )


def _load(folder: Folder, manifest: Manifest) -> None:
    schema.rebuild(manifest.migrations)
    models = schema.models_at(manifest.migrations)
    for name, table in manifest.tables.items():
        try:
            rows.load(models[name], table, folder)
        except (DataError, IntegrityError) as error:
            # SQLite admits overlong text and NUL. Of the rest of the message, most quotes the row.
            reason, column = str(error).splitlines()[0], re.search(r", column (\w+)", str(error))
            place = f"{name}.{column[1]}" if column else name
            raise InputError(f"The database refused a value of {place}: {reason}.") from None
    schema.migrate_on()


def _stop_imports_of_the_erased() -> None:
    """An unfinished import may hold someone who was enrolled, and erased, after the backup."""
    if tombstones.stored() - tombstones.recorded():
        for study_id in Study.objects.values_list("pk", flat=True):
            erasure.stop_imports(study_id)


def _copy_files(folder: Folder, manifest: Manifest, written: Shelf) -> None:
    def is_there(file: StoredFile) -> bool:
        return default_storage.exists(file.name) and default_storage.size(file.name) == file.size

    files = folder.files(manifest)
    with ThreadPoolExecutor(COPIERS) as copiers:
        while batch := {file.name: file for file in islice(files, BATCH)}:
            wanted = [batch[name] for name in referred_to(list(batch))]
            there = copiers.map(is_there, wanted)
            absent = [file for file, found in zip(wanted, there, strict=True) if not found]
            for file in absent:
                written[file.name] = True
            list(copiers.map(lambda file: _copy(folder, file.name, file.blob), absent))


def _copy_biomarkers(folder: Folder, manifest: Manifest, written: Shelf) -> None:
    if set(listed(BIOMARKERS)) - set(manifest.biomarkers):
        return  # the storage survived, with networks that were installed later
    for name, blob in manifest.biomarkers.items():
        if not default_storage.exists(name):
            written[name] = True
        _copy(folder, name, blob)


def _copy(folder: Folder, name: str, blob: Blob) -> None:
    with folder.open(folder.path_of(blob)) as content:
        default_storage.delete(name)  # what a restore that was killed left of it
        default_storage.save(name, File(content))


def _delete(written: Shelf) -> None:
    for name in written:
        default_storage.delete(name)


def _unclaimed() -> Iterator[str]:
    names = iter(listed(RECORDINGS))
    while batch := list(islice(names, BATCH)):
        yield from sorted(set(batch) - referred_to(batch))

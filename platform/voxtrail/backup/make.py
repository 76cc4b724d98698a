"""Taking a backup while the installation runs."""

import io
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import FileField, Model
from django.utils import timezone

from voxtrail.backup import rows, schema, standing, upkeep
from voxtrail.backup.folder import DamagedError, Folder
from voxtrail.backup.manifest import Blob, Manifest, StoredFile
from voxtrail.backup.shelf import Shelf
from voxtrail.exchange import tombstones
from voxtrail.exchange.models import Erasure
from voxtrail.interviews.services.staged import listed
from voxtrail.studies import audit
from voxtrail.studies.gate import OPERATOR
from voxtrail_analytics.errors import InputError

BIOMARKERS = "biomarkers"  # in storage. Not imported from its module, which loads torch
LEFT_OUT = {"django_session", "jobs_heartbeat"}  # they describe what is running now
COPIERS = 8  # object storage is slow to answer, not to send
BATCH = 500
ATTEMPTS, PAUSE_SECONDS = 20, 0.2


class Made(NamedTuple):
    name: str
    manifest: Manifest
    copied: int  # files that no earlier backup had
    missing: set[str]


def back_up(path: Path, recipients: Sequence[str] = ()) -> Made:
    if schema.is_empty():
        # Or a timer with the wrong settings would in time push every real backup out.
        raise InputError(
            "This installation is empty, so there is nothing to back up. "
            "Check VOXTRAIL_HOME and VOXTRAIL_DATABASE_URL."
        )
    if schema.unknown(migrations := schema.applied()):
        raise InputError("The database belongs to a newer release. Back it up with that release.")
    folder = Folder.prepare(path, standing.installation(), recipients)
    with folder.locked(writing=True), closing(_Files(folder)) as files:
        upkeep.remove_drafts(folder)
        manifest = _take(folder, files, schema.models_at(migrations).values())
        name = folder.add(manifest)
    # Before an upgrade's migrations have run, this release's own queries may not fit the tables.
    if schema.is_current(migrations):
        standing.note_in(folder)
        audit.record(OPERATOR, standing.MADE, None, folder=str(path.resolve()), name=name)
    return Made(name, manifest, files.copied, files.missing)


def _take(folder: Folder, files: "_Files", models: Iterable[type[Model]]) -> Manifest:
    # The slow copying comes first, so that the snapshot is short and has few files left to fetch.
    files.fetch(models)
    for _ in range(ATTEMPTS):
        known_missing = files.missing
        with schema.snapshot():
            migrations, taken_at = schema.applied(), timezone.now()  # a query fixes the moment
            tables = schema.models_at(migrations)
            files.fetch(tables.values())
            # One that has only just gone was deleted with its row, which a new snapshot will see.
            if files.missing <= known_missing:
                return _write(folder, files, tables, taken_at=taken_at, migrations=migrations)
        time.sleep(PAUSE_SECONDS)
    raise InputError("Files were being deleted faster than they could be copied. Try again.")


def _write(
    folder: Folder, files: "_Files", tables: dict[str, type[Model]], **fields: object
) -> Manifest:
    dumped = {name: rows.dump(tables[name], folder) for name in sorted(tables.keys() - LEFT_OUT)}
    index = list(folder.put_lines(files.index(tables.values()), encrypted=False))
    erased = tables[Erasure._meta.db_table]._base_manager.values_list("digest", flat=True)
    folder.add_erasures({*erased, *tombstones.stored()})
    return Manifest.model_validate(
        {
            "release": version("voxtrail"),
            "tables": dumped,
            "secret_key": folder.put(io.BytesIO(settings.SECRET_KEY.encode())),
            "biomarkers": dict(_biomarkers(folder)),
            "index": index,
            "files": files.indexed,
            "missing": len(files.missing),
            "erasures": len(folder.erasures()),
            **fields,
        }
    )


def _biomarkers(folder: Folder) -> Iterator[tuple[str, Blob]]:
    """Trained networks have no rows."""
    for name in listed(BIOMARKERS):
        with default_storage.open(name) as file:
            yield name, folder.put(file)


class _Files:
    """Copies each stored file once, over all backups: none changes after it is written."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.held = folder, Shelf()
        self.copied = self.indexed = 0
        self.missing: set[str] = set()
        self.copiers = ThreadPoolExecutor(COPIERS)
        with suppress(DamagedError):
            for name in folder.names()[-1:]:
                for file in folder.files(folder.manifest(name)):
                    if folder.has(file.blob):
                        self.held[file.name] = file

    def fetch(self, models: Iterable[type[Model]]) -> None:
        self.missing = set()
        for names in _names(models):
            new = [name for name in set(names) if not self.held.get(name)]
            for name, file in zip(new, self.copiers.map(self._copy, new), strict=True):
                if file:
                    self.held[name] = file
                    self.copied += 1
                else:
                    self.missing.add(name)

    def index(self, models: Iterable[type[Model]]) -> Iterator[object]:
        for names in _names(models):
            found = list(filter(None, map(self.held.get, names)))
            self.indexed += len(found)
            yield from found

    def close(self) -> None:
        self.copiers.shutdown(cancel_futures=True)
        self.held.close()

    def _copy(self, name: str) -> StoredFile | None:
        try:
            with default_storage.open(name) as file:
                blob = self.folder.put(file)
                return StoredFile(name, file.tell(), blob)
        except Exception:
            # Each kind of storage has its own way to say that a file has gone.
            if default_storage.exists(name):
                raise
            return None


def _names(models: Iterable[type[Model]]) -> Iterator[list[str]]:
    """Of every file that has a row. Newest first, for those are likeliest to be deleted soon."""
    for model in models:
        for field in model._meta.local_concrete_fields:
            if isinstance(field, FileField):
                found = model._base_manager.order_by("-pk").values_list("pk", field.name)
                batch = list(found[:BATCH])
                while batch:
                    yield [name for _, name in batch if name]
                    batch = list(found.filter(pk__lt=batch[-1][0])[:BATCH])

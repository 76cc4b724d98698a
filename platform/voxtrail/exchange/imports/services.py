"""An import by page or API: upload, look at the preview, answer its questions, confirm."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import PurePath
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any
from zipfile import ZipFile

from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.db import transaction
from django.http import Http404

from voxtrail.accounts.models import User
from voxtrail.exchange.imports.rights import RIGHTS
from voxtrail.exchange.models import Import
from voxtrail.exchange.reading.types import Options, Problem, Reading
from voxtrail.exchange.storage import delete_with_files, discard
from voxtrail.interviews.services.staged import staging, store
from voxtrail.jobs.services import enqueue
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Study
from voxtrail.studies.roles import Permission
from voxtrail_analytics.errors import InputError

if TYPE_CHECKING:
    from voxtrail.exchange.imports.plan import Plan

CHECK_AT_ONCE_BYTES = 500_000  # unpacked; anything larger is checked by a worker
FEW_ROWS = 100  # so quickly stored that they need not wait behind a transcription
PREVIEW_ROWS = 50
PREVIEW_PROBLEMS = 200


def fetch_import(by: Actor, pk: int) -> Import:
    row = gate.fetch(by, Permission.VIEW_STUDY, Import.objects.select_related("study"), pk=pk)
    gate.require(by, RIGHTS[row.kind], row.study_id)
    return row


def start_import(
    *, by: Actor, study: Study, kind: str, uploads: Sequence[File], options: Options | None = None
) -> Import:
    """Keeps the files until the import is confirmed or cancelled. Nothing else changes yet."""
    from voxtrail.exchange.reading.files import Archive

    gate.require(by, RIGHTS[kind], study.pk)
    row = Import(study=study, kind=kind, by=_user(by))
    with staging(), _as_archive(uploads) as archive:
        Archive(archive)  # refuses a damaged or oversized one, before it is stored
        archive.seek(0)
        row.file = store("imports", File(archive), ".zip")
        with transaction.atomic():
            row.save()
            audit.record(by, "import.uploaded", study, kind=kind)
    return revise_import(by=by, row=row, options=options or Options())


def revise_import(*, by: Actor, row: Import, options: Options) -> Import:
    """Checks the files again, with a person's mapping and answers."""
    gate.require(by, RIGHTS[row.kind], row.study_id)
    waiting = Import.objects.filter(pk=row.pk).exclude(status__in=Import.CONFIRMED)
    with transaction.atomic():
        if not waiting.update(options=asdict(options), status=Import.Status.CHECKING, by=_user(by)):
            raise InputError("This import has already been confirmed.")
        # Owed in any case, so that a check which is cut short is finished.
        enqueue("exchange.check", row.pk)
    if _is_small(row):
        check(row.pk)
    row.refresh_from_db()
    return row


@transaction.atomic
def confirm_import(*, by: Actor, row: Import) -> None:
    gate.require(by, RIGHTS[row.kind], row.study_id)
    if row.preview.get("records_consent"):
        # Asked now, for the worker acts as the person and knows nothing of a token's scope.
        gate.require(by, Permission.MANAGE_PARTICIPANTS, row.study_id)
    tables = (Import.Kind.PARTICIPANTS, Import.Kind.LABELS)
    few = row.kind in tables and row.preview.get("row_count", 0) <= FEW_ROWS
    rows = Import.objects.filter(pk=row.pk)
    if rows.filter(status=Import.Status.READY).update(status=Import.Status.RUNNING, by=_user(by)):
        enqueue("exchange.import_few" if few else "exchange.import", row.pk)
    elif not rows.filter(status__in=Import.CONFIRMED).exists():
        raise InputError("This import has problems or questions that must be settled first.")


@transaction.atomic
def cancel_import(*, by: Actor, row: Import) -> None:
    gate.require(by, RIGHTS[row.kind], row.study_id)
    waiting = Import.objects.filter(pk=row.pk).exclude(status=Import.Status.DONE)
    if not waiting.exists():
        raise InputError("This import has already been made.")
    delete_with_files(waiting)
    audit.record(by, "import.cancelled", row.study, kind=row.kind)


def check(pk: int) -> None:
    if row := Import.objects.filter(pk=pk, status=Import.Status.CHECKING).first():
        with _planned(row) as (reading, plan):
            _show(row, reading, plan)


def carry_out(pk: int) -> None:
    from voxtrail.exchange.imports.run import UNFINISHED, apply_import

    if not (row := Import.objects.filter(pk=pk, status=Import.Status.RUNNING).first()):
        return
    with _planned(row) as (reading, plan):
        # One that was cut short finds its own rows, and goes on with the rest.
        changed = plan and plan.counts != row.counts and not row.begun
        if changed:
            reading.note("The study has changed since the preview. Look at it again.")
        if not plan or changed:
            if row.begun:
                reading.note(UNFINISHED)
            _show(row, reading, plan)
            return
        try:
            apply_import(
                by=row.by or gate.OPERATOR, kind=row.kind, plan=plan, also=partial(_advance, row)
            )
        except InputError as error:
            reading.problems.append(Problem(str(error)))
            _show(row, reading, None)


def _advance(row: Import, last: bool) -> None:
    running = Import.objects.filter(pk=row.pk, status=Import.Status.RUNNING)
    if not running.update(begun=True):
        raise InputError("The import was cancelled.")
    if last:
        running.update(status=Import.Status.DONE, file="", options={}, preview={})
        discard([row.file.name or ""])


@contextmanager
def _planned(row: Import) -> Iterator[tuple[Reading, "Plan | None"]]:
    """The archive stays open inside, for a plan reads its recordings only when it needs them."""
    from voxtrail.exchange.imports.run import plan_import
    from voxtrail.exchange.reading.files import Archive, has_suffix
    from voxtrail.exchange.reading.kinds import suffixes

    with row.file.open("rb") as file:
        try:
            archive, wanted = Archive(file), suffixes(row.kind)
            paths = [path for path in archive.paths if has_suffix(path, wanted)]
            if not paths:
                raise InputError(f"None of the files is a {' or '.join(sorted(wanted))} file.")
            result = plan_import(
                by=row.by or gate.OPERATOR,
                study=row.study,
                kind=row.kind,
                files=archive,
                paths=paths,
                options=Options(**row.options),
            )
        except InputError as error:
            result = Reading((), problems=[Problem(str(error))]), None
        except (PermissionDenied, Http404):
            result = Reading((), problems=[Problem("Its sender may no longer import.")]), None
        yield result


def _show(row: Import, reading: Reading, plan: "Plan | None") -> None:
    # What would overwrite something comes first, so that it is among the rows shown.
    reading.entries.sort(key=lambda entry: not entry.values.get("action", "").startswith("change"))
    problems = sorted(reading.problems, key=lambda problem: (problem.file, problem.row or 0))
    preview: dict[str, Any] = {
        "format": 1,
        "columns": reading.columns,
        "rows": list(islice(reading.rows(), PREVIEW_ROWS)),
        "row_count": len(reading.entries),
        "problems": [asdict(problem) for problem in problems[:PREVIEW_PROBLEMS]],
        "problem_count": len(problems),
        "questions": [asdict(question) for question in dict.fromkeys(reading.questions)],
        "notes": reading.notes,
        "fields": [[field.name, field.label] for field in reading.fields],
        "headers": reading.headers,
        "mapping": reading.mapping,
        "records_consent": bool(plan and plan.records_consent),
    }
    # Unless it was revised meanwhile, in which case this is about the wrong options.
    Import.objects.filter(pk=row.pk, status=row.status, options=row.options).update(
        status=Import.Status.READY if plan else Import.Status.BLOCKED,
        preview=preview,
        begun=False,
        counts=plan.counts if plan else {},
    )


@contextmanager
def _as_archive(uploads: Sequence[File]) -> Iterator[IO[bytes]]:
    names = [PurePath(upload.name or "").name for upload in uploads]
    if not names or not all(names):
        raise InputError("Choose at least one file.")
    if len(set(names)) < len(names):
        raise InputError("Two files have the same name. Send their folders in one .zip file.")
    if any(name.lower().endswith(".zip") for name in names):
        if len(names) > 1:
            raise InputError("Send either one .zip file with everything in it, or loose files.")
        yield uploads[0]
        return
    with TemporaryFile() as file:
        with ZipFile(file, "w") as archive:
            for name, upload in zip(names, uploads, strict=True):
                with archive.open(name, "w", force_zip64=True) as entry:
                    copyfileobj(upload, entry)
        yield file


def _is_small(row: Import) -> bool:
    from voxtrail.exchange.reading.files import Archive

    if row.file.size > CHECK_AT_ONCE_BYTES:
        return False
    with row.file.storage.open(row.file.name) as file:
        return Archive(file).opens_within(CHECK_AT_ONCE_BYTES)


def _user(actor: Actor) -> User | None:
    return actor if isinstance(actor, User) else None

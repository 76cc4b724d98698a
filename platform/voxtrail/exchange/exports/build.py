"""Writes a dataset as a folder, and a folder as a .zip. The same records give the same bytes."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from voxtrail.exchange import scratch
from voxtrail.exchange.exports import attachments
from voxtrail.exchange.exports.dataset import Dataset
from voxtrail.exchange.exports.formats import bids, chat, fhir, redcap, tidy
from voxtrail.exchange.models import Export
from voxtrail_analytics.errors import InputError

FORMAT = 1
WRITERS: dict[str, Callable[[Dataset, Path], None]] = {
    Export.Format.CSV: tidy.write_as_csv,
    Export.Format.PARQUET: tidy.write_as_parquet,
    Export.Format.REDCAP: redcap.write,
    Export.Format.BIDS: bids.write,
    Export.Format.CHAT: chat.write,
    Export.Format.FHIR: fhir.write,
}


@contextmanager
def built(export: Export) -> Iterator[tuple[Path, dict[str, int]]]:
    """A scratch folder that holds the finished dataset, and the counts of what is in it."""
    with scratch.folder(export.study_id) as root:
        dataset = Dataset.gather(export, Path(root, "records"))
        if not dataset.counts["participants"]:
            raise InputError(_why_empty(dataset))
        folder = Path(root, "dataset")
        folder.mkdir()
        WRITERS[export.format](dataset, folder)
        if export.extras:
            attachments.write(dataset, folder / _apart(export))
        _describe(dataset, folder)
        yield folder, dict(dataset.counts)


def write_zip(folder: Path, file: IO[bytes]) -> None:
    with ZipFile(file, "w") as archive:
        for path in _files(folder):
            name = path.relative_to(folder)
            entry = ZipInfo(name.as_posix())  # with a fixed date
            entry.compress_type = ZIP_STORED if "audio" in name.parts else ZIP_DEFLATED
            entry.file_size, entry.external_attr = path.stat().st_size, 0o644 << 16
            with path.open("rb") as source, archive.open(entry, "w") as target:
                copyfileobj(source, target)


def _why_empty(dataset: Dataset) -> str:
    if not dataset.counts["left_out"]:
        return "The study has no participants."
    if dataset.export.extras:
        return "No participant has agreed to share what this export would hold."
    return (
        "No participant has agreed to sharing. An export for the study team alone (--internal) "
        "holds everyone."
    )


def _apart(export: Export) -> str:
    return "sourcedata/identifiable" if export.format == Export.Format.BIDS else "identifiable"


def _describe(dataset: Dataset, folder: Path) -> None:
    """With no time of making, which would set a bound on every date, and differ each time."""
    export, header = dataset.export, dataset.header
    lines = [
        f"{header['study']}, exported from Voxtrail as {export.get_format_display()}",
        dataset.notice,
        f"IDENTIFIABLE: holds {', '.join(export.extras)}. See {_apart(export)}/."
        if export.extras
        else "De-identified: random ids, days from baseline and capped ages; no speech or text.",
        "FOR THE STUDY TEAM ONLY: it holds people who did not agree to sharing."
        if export.internal
        else "It holds only people who agreed to sharing.",
        "Train models only on those who agreed to it (may_train).",
        "An empty value is missing, never 0. manifest.json gives the versions behind each number.",
        "Check the files with: sha256sum -c SHA256SUMS",
    ]
    readme = "README" if export.format == Export.Format.BIDS else "README.txt"
    (folder / readme).write_text("\n\n".join(lines) + "\n", encoding="utf-8", newline="")

    sums = folder.parent / "SHA256SUMS"
    with sums.open("w", encoding="utf-8", newline="") as listing:
        for path in _files(folder):
            listing.write(f"{_digest(path)}  {path.relative_to(folder).as_posix()}\n")
    sums.rename(folder / sums.name)
    manifest = {
        "manifest_version": FORMAT,
        "study": header["study"],
        "simulated": header["simulated"],
        "notice": dataset.notice,
        "format": export.format,
        "freeze": export.freeze and export.freeze.name,
        "identifiable": export.extras,
        "study_team_only": export.internal,
        "cutoff": header["cutoff"],
        "counts": dataset.counts,
        "versions": {"voxtrail": [header["voxtrail"]]}
        | {name: sorted(found) for name, found in sorted(dataset.versions.items())},
        # Those in folders, of which there may be thousands, are covered through SHA256SUMS.
        "sha256": {path.name: _digest(path) for path in _files(folder, deep=False)},
    }
    tidy.save_json(folder / "manifest.json", manifest)


def _files(folder: Path, *, deep: bool = True) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.is_file():
            yield path
        elif deep:
            yield from _files(path)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

"""Checking a folder's backups, and deleting old ones."""

from collections.abc import Iterator, Sequence, Set
from contextlib import closing, suppress

from voxtrail.backup.folder import BLOBS, DRAFT, ERASURES, DamagedError, Folder
from voxtrail.backup.manifest import Blob, Manifest
from voxtrail.backup.shelf import Shelf


def verify(folder: Folder, names: Sequence[str]) -> Iterator[tuple[str, DamagedError | None]]:
    """Each backup with its first fault. What several share is read once."""
    check_erasures(folder)
    with closing(Shelf()) as sound:
        for name in names:
            try:
                manifest = folder.manifest(name)
                for blob in _blobs(folder, manifest):
                    if not sound.get(blob.sha256):
                        folder.check(blob)
                        sound[blob.sha256] = True
            except DamagedError as fault:
                yield name, fault
            else:
                yield name, None


def check_erasures(folder: Folder) -> None:
    """An old backup is safe to restore only beside the tombstones that the newer ones left."""
    expected = 0
    for name in folder.names():
        with suppress(DamagedError):
            expected = max(expected, folder.manifest(name).erasures)
    if (lost := expected - len(folder.erasures())) > 0:
        raise DamagedError(folder.path / ERASURES, f"has lost {lost:,} of its files")


def prune(folder: Folder, keep: int, lost: Set[str]) -> int:
    """Deletes all but the newest backups, and what only they used. Returns how many went.

    One that holds a file which has been `lost` since stays too.
    """
    names = folder.names()
    doomed = [name for name in names[:-keep] if not (lost and _holds_any(folder, name, lost))]
    with closing(Shelf()) as needed:
        for name in set(names) - set(doomed):
            for blob in _blobs(folder, folder.manifest(name)):
                needed[blob.sha256] = True
        for name in doomed:
            folder.remove(name)
        for path in (folder.path / BLOBS).glob("??/*"):
            if not needed.get(path.name):
                path.unlink()
    return len(doomed)


def remove_drafts(folder: Folder) -> None:
    """Of a backup that was killed."""
    for path in (folder.path / BLOBS).glob(f"{DRAFT}*"):
        path.unlink()


def _holds_any(folder: Folder, name: str, files: Set[str]) -> bool:
    return any(file.name in files for file in folder.files(folder.manifest(name)))


def _blobs(folder: Folder, manifest: Manifest) -> Iterator[Blob]:
    yield from manifest.blobs()
    yield from (file.blob for file in folder.files(manifest))

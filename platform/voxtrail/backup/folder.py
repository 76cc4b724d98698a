"""A folder of backups. It needs no database, so a copy can be checked on any machine."""

import fcntl
import gzip
import hashlib
import io
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC
from pathlib import Path
from tempfile import NamedTemporaryFile, SpooledTemporaryFile
from typing import IO, Any

import pyrage
from pydantic import TypeAdapter

from voxtrail.backup import encryption
from voxtrail.backup.manifest import FORMAT, Blob, Label, Manifest, StoredFile
from voxtrail_analytics.errors import InputError

LABEL = "voxtrail-backups.json"
BACKUPS, BLOBS, ERASURES = "backups", "blobs", "erasures"
DRAFT = ".draft-"
PART_BYTES = 2_000_000  # of lines, before compression
IN_MEMORY_BYTES = 4_000_000

_stored_file = TypeAdapter(StoredFile)


class DamagedError(InputError):
    def __init__(self, path: Path, how: str) -> None:
        super().__init__(f"The backup is damaged: {path} {how}.")


class Folder:
    def __init__(self, path: Path, identity: Path | None = None) -> None:
        self.path = path
        if not (path / LABEL).is_file():
            raise InputError(f"{path} is not a folder of Voxtrail backups: it has no {LABEL}.")
        try:
            fields = json.loads((path / LABEL).read_bytes())
            newer = fields["format"] > FORMAT
            if not newer:
                self.label = Label(**fields)
        except (ValueError, KeyError, TypeError):
            raise DamagedError(path / LABEL, "cannot be understood") from None
        if newer:
            raise InputError(f"{path} was written by a newer release. Upgrade Voxtrail first.")
        self.identities = encryption.read_identities(identity) if identity else []

    @classmethod
    def prepare(cls, path: Path, installation: str, recipients: Sequence[str]) -> "Folder":
        """The folder to back up into, made if need be."""
        label = Label(
            format=FORMAT,
            installation=installation,
            recipients=encryption.check_recipients(recipients),
        )
        # Its parent is not made: that may be a disk which failed to mount.
        path.mkdir(mode=0o700, exist_ok=True)
        if not (path / LABEL).exists():
            if any(p.name != "lost+found" and p.name[0] != "." for p in path.iterdir()):
                raise InputError(f"{path} holds other files. Give backups a folder of their own.")
            _publish(path / LABEL, label.model_dump_json(indent=1).encode())
        folder = cls(path)
        if folder.label.installation != installation:
            raise InputError(
                f"{path} holds another installation's backups. Restore one, or use a new folder."
            )
        if folder.label.recipients != label.recipients:
            keys = " ".join(f"--encrypt-to {key}" for key in folder.label.recipients)
            raise InputError(
                f"The backups in {path} were made with {keys or 'no encryption'}. "
                "Do the same, or use a new folder."
            )
        return folder

    @contextmanager
    def locked(self, *, writing: bool = False) -> Iterator[None]:
        with (self.path / LABEL).open("r+b" if writing else "rb") as file:
            try:
                fcntl.flock(file, (fcntl.LOCK_EX if writing else fcntl.LOCK_SH) | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"Another backup or restore is using {self.path}.") from None
            yield

    def names(self) -> list[str]:
        """Of the backups, oldest first."""
        return sorted(path.stem for path in (self.path / BACKUPS).glob("[0-9]*.json"))

    def choose(self, name: str | None) -> str:
        """The backup whose name starts so, or the newest."""
        if not (names := self.names()):
            raise InputError(f"{self.path} holds no finished backup.")
        if not (matching := [each for each in names if each.startswith(name or "")]):
            raise InputError(f"{self.path} holds no backup called {name}. --list shows them.")
        return matching[-1]

    def manifest(self, name: str) -> Manifest:
        content = (path := self._manifest_path(name)).read_bytes()
        if not name.endswith(_short_checksum(content)):
            raise DamagedError(path, "does not match the checksum in its name")
        try:
            return Manifest.model_validate_json(content)
        except ValueError:
            raise DamagedError(path, "cannot be understood") from None

    def add(self, manifest: Manifest) -> str:
        """A backup exists from this moment, and not in part before it."""
        for directory in (*(self.path / BLOBS).glob("??"), self.path / BLOBS, self.path):
            _sync(directory)
        content = manifest.model_dump_json().encode()
        moment = manifest.taken_at.astimezone(UTC)
        name = f"{moment:%Y-%m-%dT%H%M%S.%f}Z-{_short_checksum(content)}"
        _publish(self._manifest_path(name), content)
        return name

    def remove(self, name: str) -> None:
        self._manifest_path(name).unlink()
        _sync(self.path / BACKUPS)

    def put(self, source: Any, *, encrypted: bool = True) -> Blob:
        with _draft(self.path / BLOBS) as draft:
            encryption.encrypt(source, draft, self.label.recipients if encrypted else ())
            size = draft.tell()
            draft.seek(0)
            blob = Blob(_checksum(draft), size)
            _place(draft, self.path_of(blob))
        return blob

    def put_lines(self, values: Iterable[Any], *, encrypted: bool = True) -> Iterator[Blob]:
        """As gzipped JSON Lines, in parts small enough to hold in memory."""
        for part in _parts(values):
            yield self.put(io.BytesIO(gzip.compress(part, 3, mtime=0)), encrypted=encrypted)

    @contextmanager
    def open(self, path: Path) -> Iterator[IO[bytes]]:
        """A file of this folder, decrypted."""
        with path.open("rb") as stored:
            if not self.label.recipients:
                yield stored
                return
            if not self.identities:
                raise InputError("These backups are encrypted. Give the private key: --identity.")
            with SpooledTemporaryFile(IN_MEMORY_BYTES) as plain:
                try:
                    encryption.decrypt(stored, plain, self.identities)
                except pyrage.DecryptError:
                    raise InputError("That private key does not open these backups.") from None
                plain.seek(0)
                yield plain

    def read(self, blob: Blob) -> bytes:
        with self.open(self.path_of(blob)) as file:
            return file.read()

    def lines(self, part: Blob) -> list[Any]:
        return [json.loads(line) for line in gzip.decompress(self.read(part)).splitlines()]

    def files(self, manifest: Manifest) -> Iterator[StoredFile]:
        for part in manifest.index:
            self.check(part)
            for line in gzip.decompress(self.path_of(part).read_bytes()).splitlines():
                yield _stored_file.validate_json(line)

    def path_of(self, blob: Blob) -> Path:
        return self.path / BLOBS / blob.sha256[:2] / blob.sha256

    def has(self, blob: Blob) -> bool:
        """A quick look, where `check` reads every byte."""
        return (path := self.path_of(blob)).is_file() and path.stat().st_size == blob.size

    def check(self, blob: Blob) -> None:
        if not (path := self.path_of(blob)).is_file():
            raise DamagedError(path, "is missing")
        with path.open("rb") as file:
            if _checksum(file) != blob.sha256:
                short = path.stat().st_size < blob.size
                raise DamagedError(path, "is cut short" if short else "has changed")

    def erasures(self) -> set[str]:
        return {path.stem for path in (self.path / ERASURES).glob("[0-9a-f]*.json")}

    def add_erasures(self, digests: set[str]) -> None:
        """They belong to no one backup, and outlive them all."""
        for digest in digests - self.erasures():
            _publish(self.path / ERASURES / f"{digest}.json", b'{"format": 1}\n')

    def replace(self, name: str, content: bytes) -> None:
        """Writes a file of the folder's own, encrypted like the rest."""
        with _draft(self.path) as draft:
            encryption.encrypt(io.BytesIO(content), draft, self.label.recipients)
            _place(draft, self.path / name)

    def _manifest_path(self, name: str) -> Path:
        return self.path / BACKUPS / f"{name}.json"


def _parts(values: Iterable[Any]) -> Iterator[bytes]:
    encode = json.JSONEncoder(separators=(",", ":")).encode
    part = bytearray()
    for value in values:
        part += f"{encode(value)}\n".encode()
        if len(part) >= PART_BYTES:
            yield bytes(part)
            part.clear()
    if part:
        yield bytes(part)


def _checksum(file: Any) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()


def _short_checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


@contextmanager
def _draft(directory: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that goes unless it is placed."""
    directory.mkdir(mode=0o700, exist_ok=True)
    draft = NamedTemporaryFile(dir=directory, prefix=DRAFT, delete=False)  # noqa: SIM115
    try:
        with draft:
            yield draft
    finally:
        Path(draft.name).unlink(missing_ok=True)


def _place(draft: IO[bytes], path: Path) -> None:
    draft.flush()
    os.fsync(draft.fileno())
    path.parent.mkdir(mode=0o700, exist_ok=True)
    Path(draft.name).replace(path)


def _publish(path: Path, content: bytes) -> None:
    with _draft(path.parent) as draft:
        draft.write(content)
        _place(draft, path)
    _sync(path.parent)


def _sync(directory: Path) -> None:
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

"""The files of an import: on the operator's disk, or in the archive that an upload becomes."""

import io
import os
import zlib
from collections import defaultdict
from contextlib import suppress
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Protocol
from zipfile import BadZipFile

from voxtrail_analytics.archives import BoundedZip
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.audio import SUFFIXES

MAX_FILE_BYTES = 500_000_000
MAX_ARCHIVE_BYTES = 20_000_000_000

TABLES = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls"}
SOUNDS = set(SUFFIXES)
CHAT = {".cha"}

_DAMAGED = (BadZipFile, NotImplementedError, UnicodeError)


class Files(Protocol):
    def read(self, path: PurePath) -> bytes: ...

    def is_file(self, path: PurePath) -> bool: ...

    def within(self, folder: PurePath) -> list[PurePath]:
        """The files directly in a folder, in order. Empty if there is no such folder."""


def has_suffix(path: PurePath, suffixes: set[str]) -> bool:
    return path.suffix.lower() in suffixes


def beside(path: PurePath, relative: str) -> PurePath:
    """A path that is written inside the file at `path`, perhaps on Windows."""
    return type(path)(os.path.normpath(path.parent / relative.replace("\\", "/")))


def _wanted(path: PurePath) -> bool:
    """Not what a file manager or an open spreadsheet leaves behind."""
    return not path.name.startswith((".", "~$")) and "__MACOSX" not in path.parts


def _inside(name: str) -> PurePosixPath:
    """An archive's name for a file, on one line, since messages quote it."""
    return PurePosixPath(" ".join(name.splitlines()).replace("\\", "/"))


def _too_large(path: PurePath) -> InputError:
    return InputError(f"{path.name} is larger than {MAX_FILE_BYTES // 10**6} MB.")


class Disk:
    def read(self, path: PurePath) -> bytes:
        try:
            if Path(path).stat().st_size > MAX_FILE_BYTES:
                raise _too_large(path)
            return Path(path).read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error

    def is_file(self, path: PurePath) -> bool:
        return os.path.isfile(path)  # noqa: PTH113  (pathlib raises at an over-long name)

    def within(self, folder: PurePath) -> list[PurePath]:
        paths = Path(folder).iterdir() if os.path.isdir(folder) else ()  # noqa: PTH112
        return sorted(path for path in paths if path.is_file() and _wanted(path))

    def expand(self, paths: list[Path], suffixes: set[str]) -> list[PurePath]:
        """Files as they are named, and from folders, at any depth, those of the right kind."""
        found: list[PurePath] = []
        for path in paths:
            if not path.is_dir():
                found.append(path)
                continue
            inside = sorted(p for p in path.rglob("*") if has_suffix(p, suffixes) and _wanted(p))
            if not inside:
                raise InputError(f"{path} holds no {' or '.join(sorted(suffixes))} file.")
            found += inside
        return found


class Archive:
    """Never unpacked, so that no path in it, or in a manifest, can reach the server's own files."""

    def __init__(self, file: IO[bytes]) -> None:
        try:
            self._zip = BoundedZip(file, "The .zip file")
        except _DAMAGED as error:
            raise InputError("The .zip file is damaged.") from error
        entries = [entry for entry in self._zip.infolist() if entry.filename and not entry.is_dir()]
        self.unpacked_bytes = self._zip.unpacked_bytes
        if self.unpacked_bytes > MAX_ARCHIVE_BYTES:
            raise InputError(f"The .zip file unpacks to more than {MAX_ARCHIVE_BYTES // 10**9} GB.")
        self._entries = {_inside(entry.filename): entry for entry in entries}
        self.paths: list[PurePath] = sorted(filter(_wanted, self._entries))
        self._folders: dict[PurePath, list[PurePath]] = defaultdict(list)
        for path in self.paths:
            self._folders[path.parent].append(path)

    def opens_within(self, limit: int) -> bool:
        """Whether it unpacks to so many bytes at most. A workbook, of any name, is a zip too."""
        if (size := self.unpacked_bytes) > limit:
            return False
        for path in self._entries:
            with suppress(InputError, *_DAMAGED):  # which its reader refuses as quickly
                size += BoundedZip(io.BytesIO(self.read(path)), path.name).unpacked_bytes
        return size <= limit

    def read(self, path: PurePath) -> bytes:
        if (entry := self._entries.get(PurePosixPath(path))) is None:
            raise InputError(f"{path} is not among the uploaded files.")
        if entry.file_size > MAX_FILE_BYTES:
            raise _too_large(path)
        try:
            return self._zip.read(entry)
        except (BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
            raise InputError(f"{path} is damaged or encrypted in the .zip file.") from error

    def is_file(self, path: PurePath) -> bool:
        return path in self._entries

    def within(self, folder: PurePath) -> list[PurePath]:
        return self._folders.get(folder, [])

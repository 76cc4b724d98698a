"""Zip files from outside, workbooks among them. Nothing unpacks to more than it says it will."""

import zipfile
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from voxtrail_analytics.errors import InputError

MAX_FILES = 100_000
_LIST_BYTES_A_FILE = 400


class BoundedZip(ZipFile):
    """Raises `InputError` past a limit, and otherwise what `ZipFile` raises."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        # ZipFile would load a list of any length, and has no public way to ask how long it is.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        count, list_bytes = end[4:6] if end else (0, 0)
        if count > MAX_FILES or list_bytes > MAX_FILES * _LIST_BYTES_A_FILE:
            raise InputError(f"{name} holds more than {MAX_FILES:,} files.")
        super().__init__(file)
        if not all(0 <= entry.header_offset < self.start_dir for entry in self.infolist()):
            raise BadZipFile("a file lies outside the archive")
        # Python puts no bound on what a few bytes of bzip2 or LZMA unpack to.
        if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in self.infolist()):
            raise InputError(f"{name} is packed in an unusual way. Zip it again with Deflate.")
        self.unpacked_bytes = sum(entry.file_size for entry in self.infolist())

    def read(self, name: str | ZipInfo, pwd: bytes | None = None) -> bytes:
        """ZipFile's own unpacks everything first, and only then cuts it to the stated size."""
        entry = name if isinstance(name, ZipInfo) else self.getinfo(name)
        with self.open(entry, pwd=pwd) as file:
            return file.read(entry.file_size)

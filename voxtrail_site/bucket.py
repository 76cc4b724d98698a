"""S3-compatible storage that behaves as a folder does: it raises OSError, and its files seek."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from django.utils.functional import cached_property
from storages.backends.s3 import S3Storage

CLIENT = Config(
    s3={"addressing_style": "path"},
    connect_timeout=3,
    read_timeout=20,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=32,
    # Not every S3-compatible server knows Amazon's newer checksums.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise OSError(f"The bucket cannot be used: {error}") from error


class Bucket(S3Storage):
    client_config = CLIENT

    @cached_property
    def connection(self) -> Any:
        """One for all threads: its client is safe to share, and slow to make."""
        return super().connection

    def _open(self, name: str, mode: str = "rb") -> File:
        if mode != "rb":
            raise ValueError("A stored file is opened only to read its bytes.")
        return StoredFile(self, name)

    _save = _as_os_error()(S3Storage._save)
    delete = _as_os_error()(S3Storage.delete)
    exists = _as_os_error()(S3Storage.exists)
    listdir = _as_os_error()(S3Storage.listdir)
    size = _as_os_error()(S3Storage.size)
    get_modified_time = _as_os_error()(S3Storage.get_modified_time)


class StoredFile(File):
    """The library's own would download a whole export, or a recording, before its first byte."""

    def __init__(self, storage: Bucket, name: str) -> None:
        self.size = storage.size(name)
        self._object = storage.bucket.Object(storage._normalize_name(name))
        super().__init__(None, name)
        self.open()

    def open(self, mode: str | None = None, *args: Any, **kwargs: Any) -> Self:
        self.file = io.BufferedReader(_Download(self._object, self.size), 256 * 1024)
        return self


class _Download(io.RawIOBase):
    """Streams from the current position; a seek starts another ranged request."""

    def __init__(self, stored: Any, size: int) -> None:
        self._object, self._size = stored, size
        self._position = 0
        self._body: Any = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("Cannot seek to before the start.")
        if position != self._position:
            self._hang_up()
            self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        data = self._next(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._next(None)

    def close(self) -> None:
        self._hang_up()
        super().close()

    @_as_os_error()
    def _next(self, count: int | None) -> bytes:
        if self._position >= self._size:
            return b""
        if self._body is None:
            self._body = self._object.get(Range=f"bytes={self._position}-")["Body"]
        data = self._body.read(count)
        self._position += len(data)
        return data

    def _hang_up(self) -> None:
        if self._body is not None:
            self._body.close()
            self._body = None

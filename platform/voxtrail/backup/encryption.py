"""Encryption with age (age-encryption.org). The server holds only public keys."""

from collections.abc import Sequence
from pathlib import Path
from shutil import copyfileobj
from typing import Any

import pyrage
from pyrage.x25519 import Identity, Recipient

from voxtrail_analytics.errors import InputError

MAX_IDENTITY_BYTES = 100_000


def check_recipients(keys: Sequence[str]) -> list[str]:
    try:
        return sorted({str(Recipient.from_str(key.strip())) for key in keys})
    except pyrage.RecipientError:
        # Not quoted, for it may be the private key.
        raise InputError("--encrypt-to takes an age public key, which starts with age1.") from None


def read_identities(path: Path) -> list[Identity]:
    """From a file such as `age-keygen` writes."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        words = file.read(MAX_IDENTITY_BYTES).split()
    try:
        if found := [Identity.from_str(w) for w in words if w.startswith("AGE-SECRET-KEY-")]:
            return found
    except pyrage.IdentityError:
        pass
    raise InputError(f"{path} holds no age private key, which starts with AGE-SECRET-KEY-.")


def encrypt(source: Any, target: Any, recipients: Sequence[str]) -> None:
    """With no recipients, a plain copy."""
    if not recipients:
        copyfileobj(source, target)
        return
    with _Watched(source) as reader, _Watched(target) as writer:
        pyrage.encrypt_io(reader, writer, [Recipient.from_str(key) for key in recipients])


def decrypt(source: Any, target: Any, identities: Sequence[Identity]) -> None:
    with _Watched(source) as reader, _Watched(target) as writer:
        pyrage.decrypt_io(reader, writer, list(identities))


class _Watched:
    """Raises a file's own error. pyrage turns some into text, and drops that of its last write."""

    def __init__(self, file: Any) -> None:
        self.file = file
        self.error: BaseException | None = None

    def __enter__(self) -> "_Watched":
        return self

    def __exit__(self, *_: object) -> None:
        if self.error:
            raise self.error

    def read(self, size: int = -1) -> bytes:
        return self._call("read", size)

    def write(self, data: bytes) -> int:
        return self._call("write", data)

    def flush(self) -> None:
        """Left to the file's owner."""

    def _call(self, method: str, argument: Any) -> Any:
        try:
            return getattr(self.file, method)(argument)
        except BaseException as error:
            self.error = error
            raise

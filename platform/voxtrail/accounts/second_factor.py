"""Authenticators' secrets are encrypted, so that a copy of the database alone makes no codes."""

import logging
import secrets
from base64 import b32encode, urlsafe_b64encode

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from voxtrail_analytics.errors import InputError

logger = logging.getLogger(__name__)

ENCRYPTED = ("secret", "seed")  # of an authenticator app, and of the recovery codes


class MFAAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return _cipher().decrypt(encrypted_text).decode()
        except InvalidToken:
            logger.error("A second factor was set up under another secret key.")
            return b32encode(secrets.token_bytes(20)).decode()  # so that every code is wrong


def stranded() -> list[Authenticator]:
    """Those that were set up under another secret key."""
    return [row for row in Authenticator.objects.all() if not _opens(row)]


def refuse_other_key() -> None:
    if people := {row.user_id for row in stranded()}:
        raise InputError(
            f"The secret key has changed, which would lock out staff ({len(people):,}). "
            "Put the old one back, or run `voxtrail rekey`."
        )


def rekey(old_secret_key: str) -> None:
    """Carries those that the old key opens over to the installation's present key."""
    for row in stranded():
        if _opens(row, old_secret_key):
            for name in row.data.keys() & ENCRYPTED:
                plain = _cipher(old_secret_key).decrypt(row.data[name]).decode()
                row.data[name] = MFAAdapter().encrypt(plain)
            row.save(update_fields=["data"])


def _opens(row: Authenticator, secret_key: str | None = None) -> bool:
    try:
        return all(_cipher(secret_key).decrypt(row.data[n]) for n in row.data.keys() & ENCRYPTED)
    except InvalidToken:
        return False


def _cipher(secret_key: str | None = None) -> Fernet:
    key = salted_hmac("second factor", "", secret_key, algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))

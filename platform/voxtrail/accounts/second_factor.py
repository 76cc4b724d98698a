"""Authenticators' secrets are encrypted, so that a copy of the database alone makes no codes."""

import logging
import secrets
from base64 import b32encode, urlsafe_b64encode

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

logger = logging.getLogger(__name__)

ENCRYPTED = ("secret", "seed")  # of an authenticator app, and of the recovery codes


class MFAAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        return _decrypt(encrypted_text)


def rekey(old_secret_key: str) -> None:
    """Carries every authenticator over to the installation's present key."""
    for row in Authenticator.objects.all():
        for name in row.data.keys() & ENCRYPTED:
            row.data[name] = MFAAdapter().encrypt(_decrypt(row.data[name], old_secret_key))
        row.save(update_fields=["data"])


def _decrypt(text: str, secret_key: str | None = None) -> str:
    try:
        return _cipher(secret_key).decrypt(text).decode()
    except InvalidToken:
        logger.error("A second factor was set up under another secret key, and must be reset.")
        return b32encode(secrets.token_bytes(20)).decode()  # so that every code is wrong


def _cipher(secret_key: str | None = None) -> Fernet:
    key = salted_hmac("second factor", "", secret_key, algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))

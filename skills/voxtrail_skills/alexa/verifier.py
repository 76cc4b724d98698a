"""Proves that a request came from Amazon, for this skill, just now."""

import posixpath
import re
import time
import warnings
from base64 import b64decode
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path

import certifi
import requests
from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.utils import CryptographyDeprecationWarning
from cryptography.x509.verification import PolicyBuilder, Store, VerificationError
from pydantic import ValidationError

from voxtrail_skills.alexa.envelope import Envelope

SIGNER = "echo-api.amazon.com"
SIGNATURE_HEADER = "Signature-256"
CHAIN_HEADER = "SignatureCertChainUrl"

MAX_BODY_BYTES = 256 * 1024
MAX_CHAIN_BYTES = 64 * 1024
DOWNLOAD_SECONDS = 3
TOLERANCE = timedelta(seconds=150)
SKILL_EVENT_TOLERANCE = timedelta(hours=1)

# No escapes, query or user name: each could make an HTTP client fetch from another bucket than
# the one that was checked.
CHAIN_URL = re.compile(r"(?i:https://s3\.amazonaws\.com)(?::443)?(/[\w./-]{1,200})", re.ASCII)


class Rejected(Exception):
    """The request is not to be trusted. The message says why, and holds nothing from it."""


class Verifier:
    """Checks requests against `roots`, fetching certificate chains with `load_chain`.

    Whoever holds a key under those roots can speak as any participant. So only `AmazonVerifier`,
    whose roots cannot be chosen, lets a request reach a real study.
    """

    reaches_real_studies = False

    def __init__(
        self,
        *,
        skill_id: str,
        roots: Sequence[x509.Certificate],
        load_chain: Callable[[str], bytes],
    ) -> None:
        self.skill_id = skill_id
        self._roots = Store(list(roots))
        self._load_chain = load_chain
        self._trusted: dict[str, bytes] = {}
        self._signer = lru_cache(maxsize=16)(self._find_signer)

    def verify(self, body: bytes, headers: Mapping[str, str]) -> Envelope:
        """The request's content, or Rejected. Checks that cost no download come first."""
        if len(body) > MAX_BODY_BYTES:
            raise Rejected("the body is too large")
        signature, url = headers.get(SIGNATURE_HEADER), headers.get(CHAIN_HEADER)
        if not signature or not url:
            raise Rejected("the request is not signed")
        try:
            envelope = Envelope.model_validate_json(body)
        except ValidationError:
            raise Rejected("the body is not an Alexa request") from None
        if not self.skill_id or envelope.skill_id != self.skill_id:
            raise Rejected("the request is for another skill")
        now = datetime.now(UTC)
        is_event = envelope.kind.startswith("AlexaSkillEvent.")
        if abs(now - envelope.sent_at) > (SKILL_EVENT_TOLERANCE if is_event else TOLERANCE):
            raise Rejected("the timestamp is too far from now")

        key, expires = self._signer(chain_url(url), now.replace(minute=0, second=0, microsecond=0))
        if now > expires:
            raise Rejected("the certificate has expired")
        try:
            key.verify(b64decode(signature, validate=True), body, padding.PKCS1v15(), SHA256())
        except (InvalidSignature, ValueError):
            raise Rejected("the signature does not match") from None
        return envelope

    def _find_signer(self, url: str, hour: datetime) -> tuple[rsa.RSAPublicKey, datetime]:
        """The key at `url` and its expiry. `hour` makes the cache fetch it anew every hour."""
        policy = PolicyBuilder().store(self._roots).time(datetime.now(UTC))
        try:
            leaf, *rest = x509.load_pem_x509_certificates(pem := self._fetch(url))
            chain = policy.build_server_verifier(x509.DNSName(SIGNER)).verify(leaf, rest)
            key = leaf.public_key()
        except (ValueError, VerificationError, UnsupportedAlgorithm):
            raise Rejected("the certificate is not trusted") from None
        if not isinstance(key, rsa.RSAPublicKey):
            raise Rejected("the certificate holds no RSA key")
        self._trusted[url] = pem
        return key, min(certificate.not_valid_after_utc for certificate in chain)

    def _fetch(self, url: str) -> bytes:
        try:
            return self._load_chain(url)
        except OSError:
            # One failed download must not end every interview. The chain is checked afresh.
            if url in self._trusted:
                return self._trusted[url]
            raise Rejected("the certificate could not be fetched") from None


def chain_url(url: str) -> str:
    """The normal form of an address in Amazon's certificate bucket."""
    match = CHAIN_URL.fullmatch(url)
    path = posixpath.normpath(match[1]) if match else ""
    if not path.startswith("/echo.api/"):
        raise Rejected("the certificate's address is not Amazon's")
    return f"https://s3.amazonaws.com{path}"


def download_chain(url: str) -> bytes:
    """Fetch a certificate chain: no redirects, and bounded in time and size."""
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    chain = b""
    with requests.get(url, timeout=DOWNLOAD_SECONDS, allow_redirects=False, stream=True) as reply:
        if reply.status_code != 200:
            raise OSError(f"status {reply.status_code}")
        for chunk in reply.iter_content(1024):
            chain += chunk
            if len(chain) > MAX_CHAIN_BYTES or time.monotonic() > deadline:
                raise OSError("too large or too slow")
    return chain


class AmazonVerifier(Verifier):
    """The verifier of a real installation: public roots, and chains from Amazon's bucket."""

    reaches_real_studies = True

    def __init__(self, skill_id: str) -> None:
        with warnings.catch_warnings(action="ignore", category=CryptographyDeprecationWarning):
            # A few public roots have the serial number 0.
            roots = x509.load_pem_x509_certificates(Path(certifi.where()).read_bytes())
        super().__init__(skill_id=skill_id, roots=roots, load_chain=download_chain)

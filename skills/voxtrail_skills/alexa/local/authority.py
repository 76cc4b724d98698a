"""A certificate authority that signs requests as Amazon does."""

from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Self, cast

from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.x509.oid import ExtendedKeyUsageOID

from voxtrail_skills.alexa.verifier import CHAIN_HEADER, SIGNATURE_HEADER, SIGNER, Verifier

SKILL_ID = "amzn1.ask.skill.00000000-0000-0000-0000-000000000000"
# Only ever a name: the chain is handed over in memory.
CHAIN_URL = "https://s3.amazonaws.com/echo.api/local.pem"
PEM = serialization.Encoding.PEM
TEN_YEARS = timedelta(days=3653)

Key = rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey


@dataclass(frozen=True)
class LocalAuthority:
    key: rsa.RSAPrivateKey
    leaf: x509.Certificate
    intermediate: x509.Certificate
    root: x509.Certificate

    @classmethod
    def create(cls, *, name: str = SIGNER, lifetime: timedelta = TEN_YEARS) -> Self:
        """A fresh root, intermediate and leaf, like the chain that Amazon serves."""
        root_key, middle_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        root, middle = ("Voxtrail local root", root_key), ("Voxtrail local issuer", middle_key)
        return cls(
            key=key,
            leaf=_certify((name, key), by=middle, lifetime=lifetime, issues=False),
            intermediate=_certify(middle, by=root, lifetime=TEN_YEARS, issues=True),
            root=_certify(root, by=root, lifetime=TEN_YEARS, issues=True),
        )

    @classmethod
    def kept_in(cls, path: Path) -> Self:
        """The authority in this file, made on first use, so that several processes share it."""
        if not path.exists():
            new = cls.create()
            key = new.key.private_bytes(
                PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
            )
            with NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
                draft.write(key + new.chain() + new.root.public_bytes(PEM))
                draft.flush()
                path.hardlink_to(draft.name)  # Of two processes that race, the first wins.
        stored = path.read_bytes()
        private = cast(rsa.RSAPrivateKey, serialization.load_pem_private_key(stored, None))
        return cls(private, *x509.load_pem_x509_certificates(stored))

    def chain(self) -> bytes:
        return self.leaf.public_bytes(PEM) + self.intermediate.public_bytes(PEM)

    def sign(self, body: bytes) -> dict[str, str]:
        """The headers that Amazon would send with this body."""
        signature = self.key.sign(body, padding.PKCS1v15(), SHA256())
        return {SIGNATURE_HEADER: b64encode(signature).decode(), CHAIN_HEADER: CHAIN_URL}

    def verifier(self, skill_id: str = SKILL_ID) -> Verifier:
        """A verifier that trusts this authority alone."""
        return Verifier(skill_id=skill_id, roots=[self.root], load_chain=lambda url: self.chain())


def _certify(
    subject: tuple[str, Key], *, by: tuple[str, Key], lifetime: timedelta, issues: bool
) -> x509.Certificate:
    (name, key), (issuer, issuer_key) = subject, by
    now = datetime.now(UTC)
    usage = x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=issues,
        crl_sign=issues,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    builder = (
        x509.CertificateBuilder()
        .subject_name(x509.Name.from_rfc4514_string(f"CN={name}"))
        .issuer_name(x509.Name.from_rfc4514_string(f"CN={issuer}"))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - TEN_YEARS)
        .not_valid_after(now + lifetime)
        .add_extension(x509.BasicConstraints(ca=issues, path_length=None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()),
            critical=False,
        )
    )
    if not issues:
        builder = builder.add_extension(
            x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False
        ).add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    return builder.sign(issuer_key, SHA256())

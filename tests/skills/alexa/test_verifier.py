import json
from base64 import b64encode
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from cryptography.hazmat.primitives.asymmetric import padding
from cryptography.hazmat.primitives.hashes import SHA1
from hypothesis import given
from hypothesis import strategies as st

from tests.support.loopback import serving
from voxtrail_skills.alexa import verifier as verification
from voxtrail_skills.alexa.local import SKILL_ID, Echo, LocalAuthority
from voxtrail_skills.alexa.verifier import Rejected, Verifier, chain_url, download_chain

AUTHORITY = LocalAuthority.create()


def body(kind="LaunchRequest", *, age=0, **request):
    sent = datetime.now(UTC) - timedelta(seconds=age)
    return Echo(None, AUTHORITY).envelope(kind, **{"timestamp": sent.isoformat(), **request})


def verify(content, *, signer=AUTHORITY, verifier=None):
    return (verifier or signer.verifier()).verify(content, signer.sign(content))


def test_the_signature_covers_the_exact_bytes():
    content = body(locale="fr-CA").replace(b"fr-CA", "é".encode())
    assert verify(content).locale == "é"
    with pytest.raises(Rejected, match="does not match"):
        AUTHORITY.verifier().verify(content + b" ", AUTHORITY.sign(content))


@pytest.mark.parametrize("header", ["Signature-256", "SignatureCertChainUrl"])
@pytest.mark.parametrize("value", ["", "né base64", "AAAA"])
def test_a_missing_or_garbled_header_is_rejected(header, value):
    content = body()
    with pytest.raises(Rejected):
        AUTHORITY.verifier().verify(content, AUTHORITY.sign(content) | {header: value})


def test_a_sha1_signature_is_not_enough():
    content = body()
    weak = b64encode(AUTHORITY.key.sign(content, padding.PKCS1v15(), SHA1())).decode()
    headers = AUTHORITY.sign(content) | {"Signature": weak, "Signature-256": weak}
    with pytest.raises(Rejected, match="does not match"):
        AUTHORITY.verifier().verify(content, headers)


@pytest.mark.parametrize(
    ("kind", "fresh", "stale"),
    [
        ("LaunchRequest", 140, 160),
        ("LaunchRequest", -140, -160),
        ("AlexaSkillEvent.SkillDisabled", 3500, 3700),
    ],
)
def test_requests_go_stale(kind, fresh, stale):
    assert verify(body(kind, age=fresh)).kind == kind
    with pytest.raises(Rejected, match="timestamp"):
        verify(body(kind, age=stale))


def test_no_nul_reaches_the_database():
    intent = {"name": "AnswerIntent", "slots": {"answer": {"value": "help\0me"}}}
    envelope = verify(body("IntentRequest", requestId="a\0", locale="en\0", intent=intent))
    assert (envelope.request_id, envelope.locale, envelope.text) == ("a ", "en ", "help me")


def test_a_timestamp_may_be_in_epoch_milliseconds():
    now = datetime.now(UTC).replace(microsecond=0)
    assert verify(body(timestamp=int(now.timestamp() * 1000))).sent_at == now


@pytest.mark.parametrize("skill_id", ["amzn1.ask.skill.other", ""])
def test_only_the_configured_skill_is_served(skill_id):
    with pytest.raises(Rejected, match="another skill"):
        verify(body(), verifier=AUTHORITY.verifier(skill_id))


def test_with_no_skill_id_configured_an_empty_id_does_not_match():
    with pytest.raises(Rejected, match="another skill"):
        verify(body().replace(SKILL_ID.encode(), b""), verifier=AUTHORITY.verifier(""))


@pytest.mark.parametrize("fault", [{"name": "example.org"}, {"lifetime": timedelta(days=-1)}])
def test_a_certificate_for_another_name_or_time_is_rejected(fault):
    with pytest.raises(Rejected, match="not trusted"):
        verify(body(), signer=LocalAuthority.create(**fault))


def test_a_real_installation_does_not_trust_the_local_authority(monkeypatch):
    monkeypatch.setattr(verification, "download_chain", lambda url: AUTHORITY.chain())
    with pytest.raises(Rejected, match="not trusted"):
        verify(body(), verifier=verification.AmazonVerifier(SKILL_ID))


def test_a_chain_is_fetched_once_and_still_expires():
    fetched = []
    with time_machine.travel(datetime(2027, 3, 1, 9, tzinfo=UTC)) as clock:
        signer = LocalAuthority.create(lifetime=timedelta(minutes=10))
        verifier = Verifier(
            skill_id=SKILL_ID,
            roots=[signer.root],
            load_chain=lambda url: fetched.append(url) or signer.chain(),
        )
        verify(body(), signer=signer, verifier=verifier)
        verify(body(), signer=signer, verifier=verifier)
        clock.shift(timedelta(minutes=11))
        with pytest.raises(Rejected, match="expired"):
            verify(body(), signer=signer, verifier=verifier)
    assert len(fetched) == 1


def test_a_known_chain_outlasts_a_failed_download_until_it_expires():
    def load_chain(url):
        if not reachable:
            raise OSError
        return signer.chain()

    with time_machine.travel(datetime(2027, 3, 1, 9, tzinfo=UTC)) as clock:
        signer = LocalAuthority.create(lifetime=timedelta(hours=3))
        verifier = Verifier(skill_id=SKILL_ID, roots=[signer.root], load_chain=load_chain)
        reachable = True
        verify(body(), signer=signer, verifier=verifier)
        reachable = False
        clock.shift(timedelta(hours=2))
        assert verify(body(), signer=signer, verifier=verifier).kind == "LaunchRequest"
        clock.shift(timedelta(hours=2))
        with pytest.raises(Rejected, match="not trusted"):
            verify(body(), signer=signer, verifier=verifier)


@pytest.mark.parametrize(
    "url",
    [
        "https://s3.amazonaws.com/echo.api/cert.pem",
        "HTTPS://S3.AmazonAWS.com:443/echo.api/cert.pem",
        "https://s3.amazonaws.com/echo.api/../echo.api/cert.pem",
    ],
)
def test_amazons_addresses_are_normalised(url):
    assert chain_url(url) == "https://s3.amazonaws.com/echo.api/cert.pem"


@pytest.mark.parametrize(
    "url",
    [
        "http://s3.amazonaws.com/echo.api/cert.pem",
        "https://s3.amazonaws.com.invalid/echo.api/cert.pem",
        "https://s3.amazonaws.com@host.invalid/echo.api/cert.pem",
        "https://s3.amazonaws.com:563/echo.api/cert.pem",
        "https://s3.amazonaws.com/EcHo.aPi/cert.pem",
        "https://s3.amazonaws.com/echo.api/../other/cert.pem",
        "https://s3.amazonaws.com/echo.api/%2e%2e/other/cert.pem",
        "https://s3.amazonaws.com/echo.api/cert.pem?x=1",
    ],
)
def test_other_addresses_are_refused(url):
    with pytest.raises(Rejected, match="address"):
        chain_url(url)


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["request", "type", "timestamp", "context"]), inner)
    ),
)


@given(st.binary() | JSON.map(lambda value: json.dumps(value).encode()))
def test_any_other_body_is_rejected_even_if_signed(content):
    with pytest.raises(Rejected):
        verify(content)


@pytest.mark.parametrize("content", [b"[" * 100_000, b" " * 300_000], ids=["deep", "large"])
def test_oversized_bodies_are_rejected(content):
    with pytest.raises(Rejected):
        verify(content)


def test_the_download_is_bounded_and_follows_no_redirect():
    replies = {
        "/chain": (200, AUTHORITY.chain()),
        "/moved": (302, b"", ("Location", "/chain")),
        "/large": (200, b"x" * 70_000),
    }
    with serving(lambda request, body: replies[request.path]) as bucket:
        assert download_chain(f"{bucket}/chain") == AUTHORITY.chain()
        for path, reason in [("moved", "302"), ("large", "too large")]:
            with pytest.raises(OSError, match=reason):
                download_chain(f"{bucket}/{path}")


def test_processes_share_an_authority_through_its_file(tmp_path):
    first, second = (LocalAuthority.kept_in(tmp_path / "authority.pem") for _ in range(2))
    assert verify(body(), signer=first, verifier=second.verifier()).skill_id == SKILL_ID
    assert (tmp_path / "authority.pem").stat().st_mode & 0o077 == 0

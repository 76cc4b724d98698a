"""Only a fresh request for our skill, signed as it stands, is accepted. Nothing is fetched."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import urlsplit

from requests.utils import requote_uri

from fuzz.inputs import examples
from voxtrail_skills.alexa.local import Echo, LocalAuthority
from voxtrail_skills.alexa.local.authority import SKILL_ID
from voxtrail_skills.alexa.verifier import SIGNATURE_HEADER, Rejected, chain_url

AUTHORITY = LocalAuthority.create()
VERIFIER = AUTHORITY.verifier()
NOW = b"@now"  # stands for the time, so that a kept input does not go stale
VALUE = re.compile(rb'(?<=: )"[^"]*"')
STAMP = rb"[\d-]{10}T[\d:]{8}Z"
_ANSWER = {"name": "AnswerIntent", "slots": {"answer": {"value": "seven"}}}
TURN = re.sub(STAMP, NOW, Echo(print, AUTHORITY).envelope("IntentRequest", intent=_ANSWER))


def seeds() -> list[bytes]:
    bodies = []

    def keep(body: bytes, headers: dict[str, str]) -> bytes:
        bodies.append(re.sub(STAMP, NOW, body))
        return b'{"response": {"shouldEndSession": false}, "sessionAttributes": {"misses": 1}}'

    echo = Echo(keep, AUTHORITY, screen=True)
    echo.open()
    echo.say("ninety three")
    echo.intend("AMAZON.StopIntent")
    echo.stay_silent()
    echo.send("AlexaSkillEvent.SkillDisabled", body={"userInformationPersistenceStatus": "X"})
    echo.send("Connections.Response", token="reminders", payload={"status": "ACCEPTED"})
    fields = [bytes([number]) + value[0] for number, value in enumerate(VALUE.finditer(TURN))]
    return (
        bodies
        + fields
        + [text for text in examples("skills/alexa/test_verifier.py") if b"://" in text]
    )


def check(data: bytes) -> None:
    """An address, and a whole body or else a byte that picks a value of a turn to replace."""
    text = data.decode("latin-1")  # as a header is
    with suppress(Rejected):
        address = urlsplit(requote_uri(chain_url(text)))
        assert address[:2] == ("https", "s3.amazonaws.com")
        assert address.path.startswith("/echo.api/")
        assert ".." not in address.path.split("/")

    if not data.startswith(b"{"):
        values = list(VALUE.finditer(TURN))
        start, end = values[sum(data[:1]) % len(values)].span()
        data = TURN[:start] + data[1:] + TURN[end:]
    now = datetime.now(UTC)
    body = data.replace(NOW, now.isoformat().encode())
    headers = AUTHORITY.sign(body)
    try:
        envelope = VERIFIER.verify(body, headers)
    except Rejected:
        return
    assert envelope.skill_id == SKILL_ID
    assert abs(now - envelope.sent_at).total_seconds() <= 3600
    stored = json.dumps([envelope.request_id, envelope.locale])
    assert "\\u0000" not in stored.replace("\\\\", ""), "PostgreSQL cannot store it"
    envelope.for_sdk()
    for forged in ((body + b" ", headers), (body, headers | {SIGNATURE_HEADER: text})):
        with suppress(Rejected):
            VERIFIER.verify(*forged)
            raise AssertionError("a forgery was accepted")

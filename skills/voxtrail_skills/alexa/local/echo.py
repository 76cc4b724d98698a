"""Plays a participant's Echo: turns typed words into the signed requests that Amazon would send."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4
from xml.etree import ElementTree

from voxtrail_skills.alexa.envelope import ANSWER_INTENT, ANSWER_SLOT
from voxtrail_skills.alexa.local.authority import SKILL_ID, LocalAuthority

# Sends a body with its headers to the skill and gives back the reply's body.
Post = Callable[[bytes, dict[str, str]], bytes]


@dataclass(frozen=True)
class Heard:
    """The skill's reply."""

    response: dict[str, Any]

    @property
    def ssml(self) -> str:
        return self.response.get("outputSpeech", {}).get("ssml", "<speak/>")

    @property
    def text(self) -> str:
        """The words that Alexa says."""
        return " ".join(" ".join(ElementTree.fromstring(self.ssml).itertext()).split())

    @property
    def listening(self) -> bool:
        return self.response.get("shouldEndSession") is False


@dataclass
class Echo:
    """One device. To carry a conversation between web requests, keep `session` and pass it back."""

    post: Post
    authority: LocalAuthority
    user_id: str = field(default_factory=lambda: f"amzn1.ask.account.{uuid4().hex}")
    device_id: str = "amzn1.ask.device.local"
    screen: bool = False
    api_endpoint: str = ""
    session: dict[str, Any] | None = None

    def open(self) -> Heard:
        """As after "Alexa, open ..."."""
        self.session = None
        return self.send("LaunchRequest")

    def say(self, text: str) -> Heard:
        """Free speech, as it arrives while the skill listens."""
        slot = {"name": ANSWER_SLOT, "value": text, "confirmationStatus": "NONE"}
        return self.intend(ANSWER_INTENT, slots={ANSWER_SLOT: slot})

    def intend(self, name: str, **intent: Any) -> Heard:
        """Speech that Alexa took for an intent, such as AMAZON.StopIntent."""
        intent |= {"name": name, "confirmationStatus": "NONE"}
        return self.send("IntentRequest", intent=intent, dialogState="IN_PROGRESS")

    def stay_silent(self) -> Heard:
        """Let the prompt and the reprompt go unanswered, which ends the session."""
        return self.send("SessionEndedRequest", reason="EXCEEDED_MAX_REPROMPTS")

    def send(self, kind: str, **request: Any) -> Heard:
        body = self.envelope(kind, **request)
        return self.receive(self.post(body, self.authority.sign(body)))

    def envelope(self, kind: str, **request: Any) -> bytes:
        """The body of the next request."""
        new = self.session is None
        self.session = self.session or {"sessionId": f"amzn1.echo-api.session.{uuid4()}"}
        caller = {"application": {"applicationId": SKILL_ID}, "user": {"userId": self.user_id}}
        interfaces = {"Alexa.Presentation.APL": {"runtime": {"maxVersion": "2024.3"}}}
        system = {
            **caller,
            "device": {
                "deviceId": self.device_id,
                "supportedInterfaces": interfaces if self.screen else {},
            },
            "apiEndpoint": self.api_endpoint,
            "apiAccessToken": "local",
        }
        envelope = {
            "version": "1.0",
            "session": {**self.session, **caller, "new": new},
            "context": {"System": system},
            "request": {
                "type": kind,
                "requestId": f"amzn1.echo-api.request.{uuid4()}",
                "timestamp": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
                "locale": "en-US",
                **request,
            },
        }
        return json.dumps(envelope).encode()

    def receive(self, body: bytes) -> Heard:
        """Take in the skill's reply, keeping the session open if it listens."""
        reply = json.loads(body)
        heard = Heard(reply["response"])
        if heard.listening and self.session:
            self.session = {**self.session, "attributes": reply.get("sessionAttributes", {})}
        else:
            self.session = None
        return heard

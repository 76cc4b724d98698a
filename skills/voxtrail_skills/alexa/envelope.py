"""The few things that the skill reads from a request.

The SDK's own reader raises on any request type or enum value newer than itself, wherever in the
envelope it stands. So the body is read here, and the SDK is handed only what the handlers use.
"""

from typing import Annotated, Any

from ask_sdk_model import (
    Intent,
    IntentRequest,
    LaunchRequest,
    Request,
    RequestEnvelope,
    Session,
    SessionEndedRequest,
)
from ask_sdk_model.events.skillevents import SkillDisabledRequest
from ask_sdk_model.interfaces.connections import ConnectionsResponse
from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasPath,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    Field,
)
from pydantic_core import PydanticUseDefault

ANSWER_INTENT = "AnswerIntent"
ANSWER_SLOT = "answer"

PLAIN_REQUESTS: dict[str, type[Request]] = {
    "LaunchRequest": LaunchRequest,
    "SessionEndedRequest": SessionEndedRequest,
    "AlexaSkillEvent.SkillDisabled": SkillDisabledRequest,
    "Connections.Response": ConnectionsResponse,
}


def at(*paths: str) -> Any:
    """Read a field from the first of these dotted paths that is present."""
    return Field(validation_alias=AliasChoices(*(AliasPath(*path.split(".")) for path in paths)))


def _null_is_absent(value: Any) -> Any:
    if value is None:
        raise PydanticUseDefault
    return value


OPTIONAL = BeforeValidator(_null_is_absent)
# PostgreSQL cannot store a NUL.
STORED = AfterValidator(lambda text: text and text.replace("\0", " "))


class Envelope(BaseModel, frozen=True):
    kind: Annotated[str, at("request.type")]
    request_id: Annotated[str, at("request.requestId"), Field(min_length=1, max_length=255), STORED]
    sent_at: Annotated[AwareDatetime, at("request.timestamp")]
    skill_id: Annotated[
        str, at("context.System.application.applicationId", "session.application.applicationId")
    ]
    user_id: Annotated[str, at("context.System.user.userId", "session.user.userId"), OPTIONAL] = ""
    device_id: Annotated[str, at("context.System.device.deviceId"), OPTIONAL] = ""
    interfaces: Annotated[
        dict[str, Any], at("context.System.device.supportedInterfaces"), OPTIONAL
    ] = {}
    api_endpoint: Annotated[str, at("context.System.apiEndpoint"), OPTIONAL] = ""
    api_token: Annotated[str, at("context.System.apiAccessToken"), Field(repr=False), OPTIONAL] = ""
    attributes: Annotated[dict[str, Any], at("session.attributes"), OPTIONAL] = {}
    locale: Annotated[str, at("request.locale"), Field(max_length=35), STORED, OPTIONAL] = "en-US"
    intent: Annotated[str, at("request.intent.name"), OPTIONAL] = ""
    text: Annotated[
        str | None,
        at(f"request.intent.slots.{ANSWER_SLOT}.value"),
        Field(repr=False, max_length=5000),
        STORED,
    ] = None
    end_reason: Annotated[str, at("request.reason"), OPTIONAL] = ""
    persistence: Annotated[str, at("request.body.userInformationPersistenceStatus"), OPTIONAL] = ""
    # How a request for permission came back.
    token: Annotated[str, at("request.token"), OPTIONAL] = ""
    permission: Annotated[str, at("request.payload.status"), OPTIONAL] = ""

    @property
    def has_screen(self) -> bool:
        return "Alexa.Presentation.APL" in self.interfaces

    def for_sdk(self) -> RequestEnvelope | None:
        """What the SDK routes on, or None for a type of request that the skill has no use for."""
        request: Request
        if self.kind == "IntentRequest":
            request = IntentRequest(intent=Intent(name=self.intent))
        elif self.kind in PLAIN_REQUESTS:
            request = PLAIN_REQUESTS[self.kind]()
        else:
            return None
        return RequestEnvelope(request=request, session=Session())

"""The endpoints of the page that records beside an Echo."""

from datetime import timedelta

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from pydantic import AwareDatetime, BaseModel, Field

from voxtrail.interviews.models import PersonalLink
from voxtrail.interviews.services import pieces
from voxtrail.studies.models import Channel
from voxtrail_skills.browser.views.door import behind_link, body

# Nobody's room is recorded for longer than this with no interview going on.
IDLE = timedelta(minutes=10)


class Label(BaseModel):
    """What the page says of a piece, with its times on the server's clock."""

    session: int = Field(ge=0, lt=2**63)
    take: AwareDatetime
    number: int = Field(ge=0)
    end: AwareDatetime


@behind_link(Channel.ALEXA_RECORDED)
def clock(request: HttpRequest, link: PersonalLink) -> HttpResponse:
    return JsonResponse({"now": timezone.now().timestamp() * 1000})


@behind_link(Channel.ALEXA_RECORDED)
def pair(request: HttpRequest, link: PersonalLink) -> HttpResponse:
    session = pieces.pair(visit=link.visit, at=timezone.now())
    return JsonResponse({"session": session.pk, "begun": session.turns.exists()})


@behind_link()
def piece(request: HttpRequest, link: PersonalLink) -> HttpResponse:
    """The reply tells the page whether to go on."""
    label, at = Label.model_validate(request.GET.dict()), timezone.now()
    session = link.visit.sessions.defer("state").get(pk=label.session)
    data = body(request, pieces.MAX_PIECE_BYTES)
    pieces.receive_piece(
        session=session, take=label.take, number=label.number, ends_at=label.end, data=data, at=at
    )
    last = session.turns.values_list("at", flat=True).last()
    over = session.finished_at is not None or not link.visit.participant.takes_part
    return JsonResponse(
        {
            "session": session.pk,
            "over": over,
            "begun": last is not None,
            "idle": label.end - max(last or label.take, label.take) > IDLE,
        }
    )

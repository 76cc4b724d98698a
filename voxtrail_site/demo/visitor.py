"""A visitor who plays a simulated participant, through the real skill and its signature check."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from uuid import uuid4

from django.conf import settings
from django.test import RequestFactory
from django.urls import resolve, reverse
from django.utils import timezone
from pydantic import BaseModel, Field, JsonValue

from voxtrail.interviews.models import Session
from voxtrail.interviews.services.linking import issue_link_code
from voxtrail.interviews.services.sessions import open_visit
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import Participant, Study
from voxtrail_analytics.battery.interview import Command, Reply, State, Step
from voxtrail_analytics.battery.interview.respondent import Respondent
from voxtrail_analytics.simulation import Person, paper_cohort, simulate_cohort
from voxtrail_site.demo.study import VISITS, ZONE, enrol_simulated
from voxtrail_skills.alexa.local import Echo, LocalAuthority

LINES_KEPT = 5
MOST_TURNS = 400
MOST_OFFERED = 20


@cache
def authority() -> LocalAuthority:
    return LocalAuthority.kept_in(settings.HOME / "alexa-authority.pem")


def due_now(study: Study) -> list[Participant]:
    now, everyone = timezone.now(), study.participants.select_related("consent").order_by("pk")
    due = (each for each in everyone.iterator(100) if each.takes_part and open_visit(each, now))
    return list(islice(due, MOST_OFFERED))


def newcomer(study: Study) -> Participant:
    person = simulate_cohort(study.participants.count() + 1)[-1]
    return enrol_simulated(study, person, timezone.now().astimezone(ZONE).date(), person.code)


class Visitor(BaseModel):
    """One sitting at the pretend Echo. It lives in the visitor's web session."""

    participant_id: int
    link_code: str
    account: str = Field(default_factory=lambda: f"amzn1.ask.account.{uuid4().hex}")
    alexa_session: dict[str, JsonValue] | None = None
    lines: list[tuple[str, str]] = []
    began: float = Field(default_factory=lambda: timezone.now().timestamp())

    @classmethod
    def playing(cls, participant: Participant) -> "Visitor":
        code = issue_link_code(by=OPERATOR, participant=participant).code
        visitor = cls(participant_id=participant.pk, link_code=code)
        visitor.say(None)
        return visitor

    @property
    def listening(self) -> bool:
        return self.alexa_session is not None

    def say(self, words: str | None) -> None:
        """None opens the skill."""
        echo = Echo(_post, authority(), user_id=self.account, session=self.alexa_session)
        heard = echo.open() if words is None else echo.say(words)
        self.alexa_session = echo.session
        said = [
            ("You", "Alexa, open vox trail." if words is None else words),
            ("Alexa", heard.text),
        ]
        self.lines = [*self.lines, *said][-LINES_KEPT:]

    def finish(self) -> None:
        """Let the simulated person give the rest of the answers."""
        for _ in range(MOST_TURNS):
            if not self.listening:
                return
            self.say(self.suggestion())

    def session(self) -> Session | None:
        """The session that this sitting has reached."""
        sessions = Session.objects.filter(participant_id=self.participant_id)
        session = sessions.order_by("pk").last()
        turn = session.turns.last() if session else None
        return session if turn and turn.at.timestamp() >= self.began else None

    def suggestion(self) -> str:
        """What the simulated person would say now."""
        session, asked = self.session(), self.lines[-1][1]
        if "code" in asked:
            return self.link_code
        if session is None or session.finished_at:
            return "no" if "practice" in asked or "remind" in asked else "yes"
        state = State.model_validate(session.state)

        def unsaid(item: int, part: int) -> Sequence[str]:
            if session.visit is None:
                return [Command.DONE]
            person, now = _person(session.participant.code), timezone.now().astimezone(ZONE)
            turns = person.speak(session.visit.number, item, part, session.form, now)
            return turns[sum(said == part for said, _ in state.turns) :] or [Command.DONE]

        reply = Reply.model_validate(session.turns.latest("pk").reply)
        event = Respondent(unsaid, timezone.now())(Step(state, reply, ()))
        return event.text if event else "yes"


def _post(body: bytes, headers: dict[str, str]) -> bytes:
    url = reverse("alexa")
    return (
        resolve(url)
        .func(RequestFactory().post(url, body, "application/json", headers=headers))
        .content
    )


@cache
def _person(code: str) -> Person:
    """The cohort's own person, or for anyone enrolled since, one drawn from their code."""
    known = {person.code: person for person in paper_cohort(visits=VISITS)}
    number = int(code[4:]) if code.startswith("SIM-") and code[4:].isdecimal() else 1
    return known.get(code) or simulate_cohort(min(max(number, 1), 999))[-1]

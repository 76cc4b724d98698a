"""Simulated participants who talk to an installation over HTTP, and their recordings."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from http.client import HTTPConnection, HTTPException
from itertools import zip_longest
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import requests

from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.battery.interview import Event, State, step
from voxtrail_analytics.battery.interview.respondent import Respondent
from voxtrail_analytics.simulation import Scenario, simulate_cohort
from voxtrail_skills.alexa.local import Echo

if TYPE_CHECKING:
    from benchmarks.rig.site import Site

NOW = datetime.now(ZoneInfo("America/New_York"))
PERSONAS = 12
LOBBY = 3  # requests that come before the session, and are no turns: launch, link code, launch
PATIENCE_SECONDS = 60

Post = Callable[[bytes, dict[str, str]], bytes]


class Unacknowledged(Exception):
    pass


@dataclass
class Member:
    pk: int
    form: str
    link_code: str
    acknowledged: list[str] = field(default_factory=list)  # request ids
    finished: bool = False

    @property
    def turns(self) -> list[str]:
        return self.acknowledged[LOBBY:]


@cache
def script(persona: int, form: str) -> list[str]:
    """What someone says in a whole interview, worked out beforehand."""
    battery = default_battery()
    person = simulate_cohort(PERSONAS, 1, 0, Scenario(skipping=0))[persona]

    def answers(item: int, part: int) -> list[str]:
        return person.speak(1, item, part, form, NOW)

    respond, words = Respondent(answers, NOW), []
    result = step(battery, State(form=form), Event.opened(NOW))
    while event := respond(result):
        words.append(event.text)
        result = step(battery, result.state, Event.said(event.text, NOW))
    return words


def words_of(member: Member) -> list[str]:
    return ["yes", *script(member.pk % PERSONAS, member.form)]


def interview(site: "Site", member: Member, post: Post) -> Iterator[None]:
    """Makes one signed request at each step: links an Echo, and takes the whole battery."""

    def noted(body: bytes, headers: dict[str, str]) -> bytes:
        reply = post(body, headers)
        member.acknowledged.append(json.loads(body)["request"]["requestId"])
        return reply

    echo = Echo(noted, site.authority)
    echo.open()
    yield
    echo.say(member.link_code)
    yield
    heard = echo.open()  # afresh, so that no practice is offered
    for words in words_of(member):
        yield
        assert heard.listening, f"After {len(member.turns)} turns it ended, with: {heard.text}"
        heard = echo.say(words)
    member.finished = True
    yield


def post_to_skill(url: str, body: bytes, headers: dict[str, str]) -> bytes:
    """On a new connection. `requests` would take more of the machine than the turn does."""
    address = url.removeprefix("http://")
    try:
        with closing(HTTPConnection(address, timeout=PATIENCE_SECONDS)) as connection:
            connection.request("POST", "/alexa/", body, headers)
            response = connection.getresponse()
            reply = response.read()
    except (OSError, HTTPException) as error:
        raise Unacknowledged(type(error).__name__) from error
    # The skill's own failures are spoken, with status 200.
    if response.status != 200 or b"something went wrong" in reply:
        raise Unacknowledged(f"status {response.status}")
    return reply


def wrong_turns(site: "Site", members: list[Member]) -> int:
    """How many acknowledged turns are not in their place in the database, plus any others there."""
    stored = site.ask("turns")
    return sum(
        sent != kept
        for member in members
        for sent, kept in zip_longest(member.turns, stored.get(member.pk, []))
    )


def upload(site: "Site", member: Member, files: dict[int, bytes]) -> requests.Response:
    """An earlier session of this participant's, as a recording for each item."""
    return requests.post(
        f"{site.url}/api/v1/sessions/upload/",
        {"participant": member.pk, "started_at": "2024-03-04T10:00-05:00", "form": member.form},
        files=[("files", (f"{item:02}.webm", data)) for item, data in files.items()],
        headers={"Authorization": f"Bearer {site.token}"},
        timeout=PATIENCE_SECONDS,
    )


@cache
def whole_session() -> dict[int, bytes]:
    """The speech benchmark's 18 answers in human voices, as a browser would record them."""
    from benchmarks.speech_data import session
    from tests.support.recordings import encode

    answers = enumerate(session("report"), start=1)
    return {n: encode(each.clip.audio, "webm", "libopus", rate=48_000) for n, each in answers}

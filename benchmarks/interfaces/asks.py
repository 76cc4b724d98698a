"""What to send to the routes for which a path is not enough, by route name and method."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.test import Client
from django.utils import timezone

from benchmarks.interfaces.site import Site
from tests.support.dashboard import callback_body
from tests.support.exchange import upload, wav
from tests.support.recording import Tablet, recorded_by
from voxtrail.interviews.models import Session
from voxtrail.interviews.services.curation import void_session
from voxtrail.interviews.services.linking import issue_link_code
from voxtrail.results.frames import study_frame
from voxtrail.results.history import battery_name
from voxtrail.studies.models import Study
from voxtrail.studies.services.participants import record_exit
from voxtrail_analytics.battery.definition import battery_text
from voxtrail_analytics.longitudinal.training import train
from voxtrail_site.demo.visitor import authority
from voxtrail_skills.alexa.local import Echo

REASON = {"reason": "A benchmark"}
SECOND_FACTOR_PAGES = ("deactivate_totp", "view_recovery_codes", "download_recovery_codes")
CHOICES = dict.fromkeys(["transcripts", "audio", "training", "sharing"], True)


@dataclass
class Ask:
    body: Any = None
    place: dict[str, Any] = field(default_factory=dict)  # the path's parameters
    query: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    status: int = 0  # if it is not the usual one


def asks(site: Site) -> dict[str, Callable[[], Any]]:
    """Each gives an `Ask` or just a body, and may first change the study to suit."""
    found = _pages(site) | _api(site) | _channels(site)
    return {key: ask if callable(ask) else partial(_same, ask) for key, ask in found.items()}


def _same(ask: Any) -> Any:
    return ask


def _pages(site: Site) -> dict[str, Any]:
    today, code = site.person.today(), site.study.code
    drawn = {"path": "_dash-update-component"}
    panels = {"cohort": code, "evaluation": site.ids["models"]}
    panels |= dict.fromkeys(["saliency", "change"], site.person.pk)
    person = {"code": "N2", "enrolled_on": today, "remind": "both", "pace": "slow"}
    return {
        **{
            f"dashboard:dash.post.{panel}": Ask(callback_body(panel, subject), drawn)
            for panel, subject in panels.items()
        },
        "dashboard:dash.post.search": Ask(callback_body("cohort", code, "search=SIM-0007"), drawn),
        "dashboard:dash.get": Ask(place={"path": "_dash-layout"}),
        "dashboard:answer.post": {"score": 1, **REASON},
        "dashboard:alert.post": {"action": "comment", "text": "Seen"},
        **dict.fromkeys(
            [f"mfa_{page}.get" for page in SECOND_FACTOR_PAGES], partial(_second_factor, site)
        ),
        "staff:setup.get": Ask(status=404),  # there is an account
        "staff:invitation.get": Ask(place={"secret": site.invitation}, status=403),  # signed in
        "staff:participants.get.search": {"q": "SIM-0007"},
        "staff:audit.get.search": {"participant": site.person.code},
        "staff:enrol.post": person | {"hearing": "unknown"},
        "staff:consent.post": {"version": "1", "signed_on": today, **CHOICES},
        "staff:add-label.post": {"assessed_on": today, "moca_raw": 25},
        "staff:reinstate.get": lambda: _left(site),
        "staff:restore.get": lambda: _voided(site, {}),
        "staff:remind.post": lambda: _real(site),
        "browser:new-link.get": Ask(place={"pk": site.newcomer.pk}),
        "browser:script.get": Ask(place={"pk": site.newcomer.pk}),
        "exchange:freeze.post": {"name": "Second"},
        "exchange:erase.post": {"code": site.person.code},
    }


def _api(site: Site) -> dict[str, Any]:
    person, today, now = site.person, site.person.today(), timezone.now()
    own, new = {"participant": person.pk}, {"participant": site.newcomer.pk, "started_at": now}
    later = {"due_on": today + timedelta(days=1), **REASON}
    held = person.sessions.latest("started_at")
    return {
        "api:unknown.get": Ask(query="nothing/", status=404),
        "api:tasks.get": Ask(place={"key": "due"}),
        "api:study.patch": {"name": "Renamed"},
        "api:battery.patch": {"source": battery_text(substitutes=True)},
        "api:cohorts-list.post": {"name": "New"},
        "api:variables-list.post": {"name": "apoe", "label": "APOE", "choices": ["e4"]},
        "api:members-roles.post": {"roles": ["clinician"]},
        "api:invitations-list.post": {"email": "b@example.org", "roles": ["clinician"]},
        "api:participants-list.post": {"code": "N2", "enrolled_on": today},
        "api:participants-erase.post": {"code": person.code},
        "api:participants-exit.post": {"reason": "withdrew", "on": today},
        "api:participants-housemate.post": {"housemate": site.newcomer.pk},
        "api:participants-reinstate.post": lambda: _left(site),
        "api:consents-list.post": own | {"version": "1", "signed_on": today, **CHOICES},
        "api:visits-link.post": {"channel": "browser"},
        "api:visits-redo.post": Ask({"due_on": today, **REASON}, {"pk": held.visit_id}),
        "api:visits-remind.post": lambda: _real(site),
        "api:visits-reschedule.post": later,
        "api:labels-list.post": own | {"assessed_on": today, "moca_raw": 25},
        "api:labels-correct.post": {"moca_raw": 20, **REASON},
        "api:labels-remove.post": REASON,
        "api:notes-list.post": own | {"kind": "contact", "on": today, "text": "Rang."},
        "api:sessions-list.post": new | {"answers": [{"item": 7, "text": "93 86 79"}]},
        "api:sessions-upload.post": lambda: new | {"files": upload("07.wav", wav(10))},
        "api:sessions-reassign.post": {"to": site.newcomer.pk, **REASON},
        "api:sessions-restore.post": lambda: _voided(site, REASON),
        "api:sessions-void.post": REASON,
        "api:recordings-list.post": lambda: {
            "session": held.pk,
            "item": 7,
            "file": upload("07.wav", wav(10)),
        },
        "api:corrections-list.post": {"session": held.pk, "item": 7, "score": 1, **REASON},
        "api:alerts-comment.post": {"text": "Seen"},
        "api:models-upload.post": partial(_model_file, _foreign_model(site.study)),
        "api:references-list.post": {"group": "Normal", "cohort": None},
        "api:imports-list.post": lambda: {
            "kind": "participants",
            "files": upload("roster.csv", "code\nN3\n"),
        },
        "api:exports-list.post": {"format": "csv"},
        "api:freezes-list.post": {"name": "Second"},
    }


def _channels(site: Site) -> dict[str, Any]:
    recorder, sound = {"secret": site.links["alexa-recorded"]}, recorded_by("chrome", 5)

    def asked() -> Tablet:
        return Tablet(f"/go/{site.links['browser']}/").past_the_checks()

    def press() -> dict[str, Any]:
        return {"id": str(uuid4()), "after": asked().view["turn"], "button": "done"}

    def piece() -> Ask:
        session = Tablet(f"/go/{recorder['secret']}/").post("pair").json()["session"]
        end = timezone.now()
        label = {"session": session, "take": end - timedelta(seconds=5), "number": 0, "end": end}
        return Ask(sound, recorder, f"?{urlencode(label)}")

    def alexa_turn() -> Ask:
        def post(body: bytes, headers: dict[str, str]) -> bytes:
            return Client().post("/alexa/", body, "application/json", headers=headers).content

        echo = Echo(post, authority())
        echo.open()
        echo.say(issue_link_code(by=site.user, participant=site.newcomer).code)
        for words in ("yes", "no"):
            heard = echo.say(words)
        assert "happy to go ahead" in heard.text
        intent = {"name": "AMAZON.YesIntent", "confirmationStatus": "NONE"}
        body = echo.envelope("IntentRequest", intent=intent)
        return Ask(body, headers=authority().sign(body))

    return {
        "alexa.post": alexa_turn,
        "browser:sample.post": Ask({}, status=200),
        "browser:begin.post": {"id": str(uuid4())},
        "browser:press.post": press,
        "browser:prompt.post": lambda: Ask({}, {"turn_id": asked().view["turn"]}, status=200),
        "browser:sound.post": lambda: Ask(sound, {"key": asked().answer(b"")}),
        "browser:clock.post": Ask({}, recorder),
        "browser:pair.post": Ask({}, recorder),
        "browser:piece.post": piece,
    }


def _left(site: Site) -> dict[str, Any]:
    person = site.study.participants.get(pk=site.person.pk)
    record_exit(by=site.user, participant=person, reason="withdrew", on=person.today())
    return {}


def _voided(site: Site, body: dict[str, str]) -> dict[str, str]:
    void_session(by=site.user, session=Session.objects.get(pk=site.ids["sessions"]), **REASON)
    return body


def _second_factor(site: Site) -> None:
    TOTP.activate(site.user, generate_totp_secret())
    RecoveryCodes.activate(site.user)


def _real(site: Site) -> dict[str, Any]:
    """A simulated study sends no reminders."""
    Study.objects.update(simulated=False)
    return {}


@cache
def _foreign_model(study: Study) -> bytes:
    frame, schema = study_frame(study, [])
    battery = battery_name(study.battery_id)
    return train(frame, schema, simulated=True, battery=battery, seed=1).portable()


def _model_file(model: bytes) -> dict[str, Any]:
    return {"file": upload("model.safetensors", model)}

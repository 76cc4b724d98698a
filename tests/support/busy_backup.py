"""What tests/site/test_backup_under_load.py does inside an installation, once Django is set up."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from hashlib import sha256
from unittest.mock import patch
from uuid import uuid4

import requests
from allauth.mfa.totp.internal.auth import TOTP
from django.conf import settings
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.support import alexa, factories, servers
from tests.support.api import token_for
from tests.support.backups import every_file, succeeds
from tests.support.exchange import followed, frozen, wav
from tests.support.installation import ready
from tests.support.staff import authenticator_code
from voxtrail.backup import make
from voxtrail.exchange.erasure import erase
from voxtrail.exchange.exports.build import built
from voxtrail.exchange.exports.services import describe_export
from voxtrail.exchange.models import Export
from voxtrail.interviews.models import Recording, Turn
from voxtrail.results.models import Result
from voxtrail.results.pipeline import update_participant
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import Participant, Study
from voxtrail_site import processes
from voxtrail_site.demo.visitor import authority
from voxtrail_skills.alexa.local import Echo

AUTHENTICATOR = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"


@patch("voxtrail.exchange.exports.records._catch_up", lambda study: None)
def exports():
    """A checksum for each file of each format, with everything identifiable in it.

    Scores that are still owed stay owed, since a snapshot cannot write.
    """
    study, sums = Study.objects.get(), {}
    wanted = [(name, None) for name in Export.Format.values] + [("csv", study.freezes.get())]
    for format, freeze in wanted:
        export = describe_export(
            by=OPERATOR, study=study, format=format, freeze=freeze, extras=Export.Extra.values
        )
        with built(export) as (folder, _):
            for name, content in every_file(folder).items():
                sums[f"{format}/{freeze or 'now'}/{name}"] = sha256(content).hexdigest()
    return sums


def newcomer():
    return factories.participant(Study.objects.get(), code=uuid4().hex[:8])


def seed():
    study = factories.study(simulated=True)
    followed(study, visits=3, code="FOLLOWED")
    frozen(study)
    member = factories.member(study, factories.Role.COORDINATOR)
    TOTP.activate(member, AUTHENTICATOR)
    return {"email": member.email, "token": token_for(member, study)}


@contextmanager
def served():
    url = settings.SITE_URL
    with servers.running(processes.web(url.removeprefix("http://"), workers=1)):
        servers.wait_for(lambda: ready(url), "the web server")
        yield url


def begin_interview(post, person):
    echo = Echo(post, authority())
    alexa.link(echo, person)
    for words in ("yes", "no"):  # it is they, and they want no practice
        echo.say(words)
    return echo


def back_up_under_load(known, *arguments):
    """Also exports from the backup's own snapshot, which is what a restore has to match."""
    acknowledged = {"turns": [], "uploads": [], "erasures": []}
    stopping, seen = threading.Event(), {}

    def post(body, headers):
        response = requests.post(f"{url}/alexa/", body, headers=headers, timeout=30)
        response.raise_for_status()
        acknowledged["turns"].append(json.loads(body)["request"]["requestId"])
        time.sleep(0.02)
        return response.content

    def interview():
        alexa.talk(begin_interview(post, person := newcomer()), person, until=4)
        update_participant(person.pk)

    def upload(person=None):
        person, sound = person or newcomer(), wav(pitch=200 + len(acknowledged["uploads"]))
        response = requests.post(
            url + reverse("api:sessions-upload"),
            {"participant": person.pk, "started_at": timezone.now() - timedelta(minutes=5)},
            files={"files": ("07.wav", sound)},
            headers={"Authorization": f"Bearer {known['token']}"},
            timeout=30,
        )
        assert response.status_code == 201, response.text
        acknowledged["uploads"].append(person.code)

    def upload_and_erase():
        upload(person := newcomer())
        acknowledged["uploads"].remove(person.code)
        erase(None, person)
        acknowledged["erasures"].append(person.code)

    def repeat(work):
        while not stopping.wait(0.2):
            work()
        connection.close()

    def wait_for_more(*kinds):
        before = {kind: set(acknowledged[kind]) for kind in kinds}

        def enough():
            for each in load:
                assert not each.done(), each.exception()
            return all(set(acknowledged[kind]) - before[kind] for kind in kinds)

        servers.wait_for(enough, "the load")

    def write(*args, write=make._write, **kwargs):
        seen["exports"], seen["turns"] = exports(), Turn.objects.count()
        wait_for_more("turns", "uploads")  # which must be neither held up nor backed up
        return write(*args, **kwargs)

    with served() as url, ThreadPoolExecutor() as threads:
        paused = begin_interview(post, person := newcomer())
        alexa.talk(paused, person, until=7)
        load = [threads.submit(repeat, work) for work in (interview, interview, upload)]
        try:
            wait_for_more("turns", "uploads")
            upload_and_erase()
            seen["uploads"] = list(acknowledged["uploads"])
            with patch.object(make, "_write", write):
                succeeds("backup", *arguments)
        finally:
            stopping.set()
        for each in load:
            each.result()
    seen["later_turns"] = Turn.objects.count() - seen["turns"]
    return known | seen | {"paused": person.pk, "echo": paused.user_id}


def inspect(known):
    """What a restored installation holds, and whether it goes on working."""
    found = {"exports": exports(), "turns": Turn.objects.count()}
    owners = Recording.objects.values_list("answer__session__participant__code", flat=True)
    found["uploads"] = list(owners)

    results = Result.objects.count()
    update_participant(Participant.objects.get(code="FOLLOWED").pk)
    found["recomputed"] = Result.objects.count() - results

    client = Client(headers={"host": "localhost"})

    def post(body, headers):
        return client.post("/alexa/", body, "application/json", headers=headers).content

    person = Participant.objects.get(pk=known["paused"])
    echo = Echo(post, authority(), user_id=known["echo"])
    echo.open()
    echo.say("yes")
    alexa.talk(echo, person)
    found["resumed"] = [(each.status, each.answers.count()) for each in person.sessions.all()]

    client.post(reverse("account_login"), {"login": known["email"], "password": factories.PASSWORD})
    found["signed_in"] = ["_auth_user_id" in client.session]
    client.post(reverse("mfa_authenticate"), {"code": authenticator_code(AUTHENTICATOR)})
    found["signed_in"].append("_auth_user_id" in client.session)

    highest = Participant.objects.latest("pk").pk
    found["free_id"] = newcomer().pk > highest
    return found

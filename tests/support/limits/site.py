"""A real web server under a memory cap, as it runs behind a proxy, and a client for it."""

import json
import os
import resource
import select
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from http.client import HTTPResponse
from itertools import chain, repeat
from types import SimpleNamespace
from uuid import uuid4

from urllib3 import encode_multipart_formdata

from tests.support import servers
from tests.support.installation import ROOT, environment
from tests.support.limits import Outcome
from voxtrail_skills.alexa.local import LocalAuthority

MEMORY_CAP = 768 * 2**20
HOST = "voxtrail.test"  # only ever a header
CSRF = "a" * 32
BLOCK = bytes(2**16)
IN_CHUNKS = "in chunks, without end"


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


class Site(SimpleNamespace):
    """What `_seed` made, with the server's `port`, `authority` and `log`."""

    def send(self, path, body=b"", headers=(), method="POST"):
        """`body` is bytes, a number of bytes, or IN_CHUNKS. It is sent until the server answers."""
        sent = {
            "Host": HOST,
            "X-Forwarded-Proto": "https",
            "X-Forwarded-For": "127.0.0.1",
            "Origin": f"https://{HOST}",
            "Cookie": f"__Host-csrftoken={CSRF}",
            "X-CSRFToken": CSRF,
            "Content-Type": "multipart/form-data; boundary=x",
            **dict(headers),
        }
        opening = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        if body is IN_CHUNKS:
            sent["Transfer-Encoding"] = "chunked"
            blocks = repeat(b"%x\r\n%s\r\n" % (len(BLOCK), BLOCK))
        elif isinstance(body, int):
            sent["Content-Length"] = body
            whole, rest = divmod(body - len(opening), len(BLOCK))
            blocks = chain([opening], repeat(BLOCK, whole), [BLOCK[:rest]])
        else:
            sent["Content-Length"] = len(body)
            blocks = (body[at : at + len(BLOCK)] for at in range(0, len(body), len(BLOCK)))
        head = [f"{method} {path} HTTP/1.1", *(f"{k}: {v}" for k, v in sent.items()), "", ""]
        start = time.perf_counter()
        with socket.create_connection(("127.0.0.1", self.port), timeout=120) as connection:
            with suppress(ConnectionError):
                for block in chain(["\r\n".join(head).encode()], blocks):
                    if select.select([connection], [connection], [])[0]:
                        break
                    connection.sendall(block)
            with HTTPResponse(connection) as response:
                response.begin()
                text = response.read().decode() + response.getheader("Location", "")
        return Outcome(response.status, text, time.perf_counter() - start)

    def page(self, path, body=b"", headers=()):
        cookie = f"__Host-csrftoken={CSRF}; {self.cookie}"
        return self.send(path.format(**vars(self)), body, {"Cookie": cookie, **dict(headers)})

    def api(self, path, body=b"", headers=(), method="POST"):
        own = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        return self.send(f"/api/v1/{path}".format(**vars(self)), body, own | dict(headers), method)


def form(fields):
    """A body and its headers."""
    body, kind = encode_multipart_formdata(fields)
    return body, {"Content-Type": kind}


@contextmanager
def capped_site(home):
    port = servers.free_port()
    home.mkdir(exist_ok=True)
    command = [sys.executable, "-c", f"import {__name__} as it; it.serve({port})"]
    with (
        (log := home / "log").open("w") as errors,
        servers.running(
            command,
            env=environment(home, URL=f"https://{HOST}", LOG_FORMAT="json"),
            cwd=ROOT,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as process,
    ):
        seeded = process.stdout.readline()
        assert seeded, log.read_text()
        servers.wait_for(lambda: servers.listening(port), "the web server")
        authority = LocalAuthority.kept_in(home / "alexa-authority.pem")
        site = Site(**json.loads(seeded), port=port, authority=authority, log=log)
        assert site.send("/healthz", method="GET").status == 200
        yield site


def serve(port):
    from voxtrail_site import bootstrap, processes

    bootstrap.open_installation("voxtrail_site.demo.settings")
    print(json.dumps(_seed()), flush=True)  # noqa: T201
    cap_memory()
    command = processes.web(f"127.0.0.1:{port}", workers=1)
    os.execv(command[0], command)


def _seed():
    from django.conf import settings
    from django.test import Client
    from django.utils import timezone

    from tests.support import factories
    from tests.support.api import SEEING, token_for
    from voxtrail.interviews.models import Turn
    from voxtrail.interviews.services import links, pieces, presses
    from voxtrail.interviews.services.sessions import open_session
    from voxtrail.studies.models import Channel
    from voxtrail_analytics.battery.interview import Event

    study, now = factories.study(simulated=True), timezone.now()
    member, client = factories.member(study, *SEEING), Client()
    client.force_login(member)

    def linked(channel):
        visit = factories.participant(study).visits.first()
        address = links.issue_link(by=member, visit=visit, channel=channel)
        return visit, address.removeprefix(settings.SITE_URL)

    def begun():
        visit, link = linked(Channel.BROWSER)
        held = open_session(
            participant=visit.participant, channel=Channel.BROWSER, at=now, visit=visit
        )
        return held, link, presses.press(session=held, request_id="1", event=Event.opened(now))

    long, long_link, turn = begun()
    more = range(2, presses.MAX_TURNS + 1)
    Turn.objects.bulk_create(
        Turn(session=long, request_id=n, at=now, reply=turn.reply) for n in more
    )
    full, link, turn = begun()
    full.turns.update(reply=turn.reply | {"item": 1, "part": 1})
    for _ in range(presses.MAX_RECORDINGS):
        sound = full.missing_sounds.create(key=str(uuid4()), item=1, part=1)
    visit, recorder_link = linked(Channel.ALEXA_RECORDED)
    return {
        "study": study.code,
        "participant": factories.participant(study).pk,
        "email": member.email,
        "cookie": f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}",
        "token": token_for(member, study),
        "link": link,
        "turn": turn.pk,
        "sound": sound.key,
        "long_link": long_link,
        "recorder_link": recorder_link,
        "recorded": pieces.pair(visit=visit, at=now).pk,
    }

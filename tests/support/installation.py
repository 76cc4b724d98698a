"""A whole installation in processes of its own: web server, workers and scheduler.

It is what `voxtrail serve` runs, but with the demo's URL map, whose skill trusts local roots.
"""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests

from tests.support import servers
from voxtrail_skills.alexa.local import Echo, LocalAuthority

ROOT = Path(__file__).parents[2]
VOXTRAIL = Path(sys.executable).with_name("voxtrail")


def environment(home, **settings):
    """This process's environment, with no settings but these."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("VOXTRAIL_", "DJANGO_"))}
    return kept | {
        f"VOXTRAIL_{name}": str(value) for name, value in {"HOME": home, **settings}.items()
    }


def ready(url):
    try:
        return requests.get(f"{url}/healthz", timeout=5).ok
    except requests.RequestException:
        return False


def remote_echo(url, authority):
    def post(body, headers):
        response = requests.post(f"{url}/alexa/", body, headers=headers, timeout=30)
        response.raise_for_status()
        return response.content

    return Echo(post, authority)


@dataclass
class Installation:
    url: str
    home: Path
    env: dict
    # One simulated study with one participant, and a member who is coordinator and clinician.
    participant: int
    form: str
    link_code: str
    email: str
    password: str
    token: str  # for the API, with all of that member's permissions

    def echo(self):
        return remote_echo(self.url, LocalAuthority.kept_in(self.home / "alexa-authority.pem"))

    def log_in(self, page):
        log_in(page, self.url, self.email, self.password)


def log_in(page, url, email, password):
    page.goto(f"{url}/accounts/login/")
    page.fill("[name=login]", email)
    page.fill("[name=password]", password)
    page.press("[name=password]", "Enter")
    page.wait_for_url(lambda address: "/accounts/" not in address)


@contextmanager
def installation(home, log=None, **settings):
    port = servers.free_port()
    url = f"http://127.0.0.1:{port}"
    env = environment(home, URL=url, **settings)
    command = [sys.executable, "-c", f"import {__name__} as it; it.serve({port})"]
    with servers.running(command, env=env, cwd=ROOT, stdout=subprocess.PIPE, stderr=log) as process:
        seeded = json.loads(process.stdout.readline())
        servers.wait_for(lambda: ready(url), "the web server")
        yield Installation(url, home, env, **seeded)


def serve(port):
    from voxtrail_site import bootstrap, processes

    bootstrap.open_installation("voxtrail_site.demo.settings")
    from tests.support import factories
    from tests.support.api import token_for
    from voxtrail.interviews.services.linking import issue_link_code

    participant = factories.participant(factories.study(simulated=True))
    member = factories.member(
        participant.study, factories.Role.COORDINATOR, factories.Role.CLINICIAN
    )
    seeded = {
        "participant": participant.pk,
        "form": participant.visits.first().form,
        "link_code": issue_link_code(by=factories.OPERATOR, participant=participant).code,
        "email": member.email,
        "password": factories.PASSWORD,
        "token": token_for(member, participant.study),
    }
    print(json.dumps(seeded), flush=True)  # noqa: T201
    processes.run_all(processes.listen("127.0.0.1", port))

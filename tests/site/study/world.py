"""What lies around an installation: a server's shell, a clock, Amazon and a mail server."""

import re
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from email import message_from_bytes, policy
from email.utils import parsedate_to_datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import requests
from aiosmtpd.controller import Controller
from time_machine import escape_hatch

from tests.support import servers
from tests.support.installation import VOXTRAIL, environment, ready, remote_echo
from voxtrail_skills.alexa.local import SKILL_ID, LocalAuthority
from voxtrail_skills.alexa.local.authority import PEM

ZONE = ZoneInfo("America/Chicago")
BEGINS = datetime(2025, 2, 3, 10, tzinfo=ZONE)  # the clocks change before the second visit
SMALL_MODELS = {"SPEECH_WHISPER": "tiny", "SPEECH_TEXT_MODEL": "google/bert_uncased_L-2_H-128_A-2"}


class Post:
    def __init__(self):
        self.unread = []

    async def handle_DATA(self, server, session, envelope):
        self.unread.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def read(self, address, subject, saying=""):
        """The text of the next such mail, once it has come."""

        def find():
            own = (m for m in self.unread if m["To"] == address and subject in m["Subject"])
            return [mail for mail in own if saying in mail.get_content()]

        mail, *_ = servers.wait_for(find, f"a mail to {address} about {subject}")
        self.unread.remove(mail)
        return mail.get_content()


def link_in(text):
    return re.search(r"http://\S+", text)[0]


@dataclass
class World:
    folder: Path
    clock: object
    post: Post
    mail_port: int
    port: int
    amazon: LocalAuthority

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def today(self):
        return datetime.now(ZONE).date()

    def _environment(self, home):
        mail = f"smtp://127.0.0.1:{self.mail_port}"
        settings = {"URL": self.url, "EMAIL_URL": mail, "ALEXA_SKILL_ID": SKILL_ID} | SMALL_MODELS
        found = environment(self.folder / home, TEST_WORLD=self.folder, **settings)
        return found | {"PYTHONPATH": str(Path(__file__).with_name("elsewhere"))}

    def run(self, *arguments, home="home", **options):
        """What `voxtrail` prints on standard output."""
        done = subprocess.run(
            [VOXTRAIL, *arguments],
            env=self._environment(home),
            cwd=self.folder,
            capture_output=True,
            text=True,
            **options,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def serving(self, home="home"):
        """Gives the lines that `voxtrail serve` prints."""
        command, env = [VOXTRAIL, "serve", "--port", str(self.port)], self._environment(home)
        with servers.running(command, env=env, stdout=subprocess.PIPE, text=True) as process:
            servers.wait_for(lambda: ready(self.url), "the web server")
            shown = parsedate_to_datetime(requests.get(f"{self.url}/healthz").headers["Date"])
            assert abs(shown.timestamp() - time.time()) < 60, "The server is not in this world."
            yield process.stdout

    def echo(self):
        return remote_echo(self.url, self.amazon)

    def let_pass(self, days):
        """Until ten in the morning, where the participants live."""
        self.move_to(datetime.now(ZONE).replace(hour=10, minute=0) + timedelta(days=days))

    def move_to(self, moment):
        self.clock.move_to(moment.timestamp())
        ahead = time.time_ns() - escape_hatch.time.time_ns()
        with (self.folder / "clock").open("r+b") as shared:
            shared.write(ahead.to_bytes(8, signed=True))


@contextmanager
def a_world(folder, clock):
    clock.move_to(BEGINS.timestamp())
    amazon = LocalAuthority.create()
    (folder / "clock").touch()
    (folder / "root.pem").write_bytes(amazon.root.public_bytes(PEM))
    (folder / "chain.pem").write_bytes(amazon.chain())
    mail = Controller(Post(), "127.0.0.1", servers.free_port(), server_hostname="localhost")
    mail.start()
    try:
        world = World(folder, clock, mail.handler, mail.port, servers.free_port(), amazon)
        world.move_to(BEGINS)
        yield world
    finally:
        mail.stop()

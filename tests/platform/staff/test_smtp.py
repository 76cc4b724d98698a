"""Mail through a real SMTP server, on loopback."""

import socket
from datetime import UTC, date, datetime
from email import message_from_bytes, policy

import environ
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.utils import timezone

from tests.support import factories
from voxtrail.interviews.services.alerts import raise_alert
from voxtrail.staff.models import Reminder
from voxtrail.staff.services import reminders
from voxtrail.staff.services.invitations import send_invitation
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.roles import Role
from voxtrail.studies.services.studies import update_study

DUE = date(2026, 3, 10)
NOON = datetime(2026, 3, 10, 16, tzinfo=UTC)  # in New York

pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS")


class Inbox:
    def __init__(self):
        self.mail = []
        self.refuses = {}  # an address, or "MAIL" or "DATA", and the reply that it gets

    async def handle_MAIL(self, server, session, envelope, address, options):
        if "MAIL" not in self.refuses:
            envelope.mail_from = address
        return self.refuses.get("MAIL", "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refuses:
            envelope.rcpt_tos.append(address)
        return self.refuses.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if "DATA" not in self.refuses:
            self.mail.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.refuses.get("DATA", "250 OK")

    @property
    def addressees(self):
        return sorted(mail["To"] for mail in self.mail)


@pytest.fixture
def inbox(settings, time_machine):
    time_machine.move_to(NOON)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = Controller(
        Inbox(),
        hostname="127.0.0.1",
        port=port,
        server_hostname="localhost",
        auth_required=True,
        auth_require_tls=False,
        authenticator=lambda *given: AuthResult(success=given[-1] == (b"us@er", b"p/w")),
    )
    url = f"smtp://us%40er:p%2Fw@127.0.0.1:{port}"
    for name, value in environ.Env.email_url_config(url).items():
        setattr(settings, name, value)
    server.start()
    yield server.handler
    server.stop()


@pytest.fixture
def people(study, inbox):
    return [
        factories.participant(
            study, enrolled_on=DUE, identity={"given_name": name, "email": address}
        )
        for name, address in [("Zoë", "a@example.org"), ("Lee", "b@example.org")]
    ]


def test_reminders_arrive_once_and_keep_their_accents(people, inbox):
    reminders.send_due()
    reminders.send_due()
    assert inbox.addressees == ["a@example.org", "b@example.org"]
    assert any(mail.get_content().startswith("Hello Zoë,") for mail in inbox.mail)


def test_an_address_that_does_not_exist_holds_up_nobody_and_is_not_tried_again(people, inbox):
    inbox.refuses = {"a@example.org": "550 No such user"}
    reminders.send_due()
    inbox.refuses = {}
    reminders.send_due()
    assert inbox.addressees == ["b@example.org"]
    assert Reminder.objects.get(sent=False).visit.participant == people[0]


@pytest.mark.parametrize(
    "refuses",
    [{"a@example.org": "450 Greylisted"}, {"MAIL": "553 Unknown sender"}, {"DATA": "451 Later"}],
    ids=str,
)
def test_a_reminder_that_the_server_put_off_goes_later(people, inbox, refuses):
    inbox.refuses = refuses
    reminders.send_due()
    inbox.refuses = {}
    reminders.send_due()
    reminders.send_due()
    assert inbox.addressees == ["a@example.org", "b@example.org"]


def test_an_urgent_mail_arrives_once_the_server_takes_it(study, people, inbox, time_machine):
    update_study(by=OPERATOR, study=study, responder_email="nurse@example.org")
    inbox.refuses = {"DATA": "451 Later"}
    raise_alert(participant=people[0], kind="distress", message="Fell", at=timezone.now())
    factories.run_jobs()
    inbox.refuses = {}
    time_machine.shift(60)
    factories.run_jobs()
    assert inbox.addressees == ["nurse@example.org"]


def test_an_invitation_is_mailed_or_else_handed_over(study, inbox):
    inbox.refuses = {"b@example.org": "550 No such user"}
    invite = {"by": factories.member(study, Role.MANAGER), "study": study, "roles": ["clinician"]}
    assert send_invitation(email="a@example.org", **invite) is None
    assert send_invitation(email="b@example.org", **invite).startswith("http")
    assert inbox.addressees == ["a@example.org"]

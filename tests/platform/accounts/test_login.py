import re
import time
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
import time_machine
from allauth.mfa.models import Authenticator
from click.testing import CliRunner
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.support import factories
from tests.support.staff import (
    NO_MAIL_SERVER,
    authenticator_code,
    confirmed,
    mail_server_down,
    signed_in,
    url,
)
from voxtrail.accounts.models import User
from voxtrail.accounts.services import setup_link
from voxtrail.studies.models import AuditEvent
from voxtrail.studies.roles import Role
from voxtrail_site.cli import main
from voxtrail_site.settings import login as shipped

NEW_PASSWORD = "seven quiet walruses"
ACCOUNT = {"name": "A", "email": "A@Example.org", "password": NEW_PASSWORD, "again": NEW_PASSWORD}


@pytest.fixture
def user(study):
    return factories.member(study, Role.COORDINATOR)


@pytest.fixture
def administrator(db):
    return User.objects.create_user("admin@example.org", factories.PASSWORD, is_administrator=True)


def is_in(client):
    return client.get(url("studies")).status_code == 200


def add_second_factor(user):
    client = confirmed(user)
    key = client.get(reverse("mfa_activate_totp")).context["form"].secret
    client.post(reverse("mfa_activate_totp"), {"code": authenticator_code(key)})
    return client, key


def test_nothing_opens_until_a_second_factor_is_set_up(user, settings):
    settings.REQUIRE_TWO_FACTOR = shipped.REQUIRE_TWO_FACTOR
    client = signed_in(user)
    for path in (url("studies"), reverse("dashboard:home"), reverse("api:docs")):
        assert client.get(path).url == reverse("mfa_activate_totp")
    client, _ = add_second_factor(user)
    assert is_in(client)


def test_a_password_alone_does_not_sign_in(user):
    _, key = add_second_factor(user)
    client = signed_in(user)
    assert not is_in(client)
    with time_machine.travel(time.time() + 90):
        client.post(reverse("mfa_authenticate"), {"code": authenticator_code(key)})
        assert is_in(client)


def test_a_second_factor_can_be_set_up_while_the_mail_server_is_down(user, settings):
    with mail_server_down(settings):
        client, _ = add_second_factor(user)
    assert is_in(client)
    assert Authenticator.objects.filter(user=user).exists()


def test_five_wrong_passwords_lock_the_account_for_a_while(user, client):
    for _ in range(5):
        client.post(reverse("account_login"), {"login": user.email, "password": "wrong"})
    assert not is_in(signed_in(user))
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert is_in(signed_in(user))


def test_a_session_lasts_while_it_is_used_and_ends_when_idle(user):
    with time_machine.travel(timezone.now()) as clock:
        client = signed_in(user)
        for _ in range(3):
            clock.shift(timedelta(minutes=25))
            assert is_in(client)
        clock.shift(timedelta(minutes=31))
        assert not is_in(client)


def test_pages_are_not_kept_by_the_browser(user):
    assert "no-store" in signed_in(user).get(url("studies"))["Cache-Control"]


def choose_password(link):
    client = Client()
    form = client.get(urlsplit(link).path).url
    client.post(form, {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD})


def test_a_forgotten_password_is_reset_by_mail(user, client, mailoutbox):
    client.post(reverse("account_reset_password"), {"email": "nobody@example.org"})
    client.post(reverse("account_reset_password"), {"email": user.email})
    (mail,) = mailoutbox
    choose_password(re.search(r"http\S+", mail.body)[0])
    user.refresh_from_db()
    assert user.check_password(NEW_PASSWORD)
    assert AuditEvent.objects.filter(action="password.reset", actor=user.email).exists()


def test_without_mail_an_administrator_makes_the_link(user, administrator, client, settings):
    settings.EMAIL_BACKEND = NO_MAIL_SERVER
    assert "ask an administrator" in client.get(reverse("account_reset_password")).text
    page = confirmed(administrator).post(url("password-link", user.pk), {"reason": "Rang me"})
    choose_password(page.context["secret"])
    user.refresh_from_db()
    assert user.check_password(NEW_PASSWORD)


def test_an_administrator_resets_a_lost_second_factor(user, administrator, study):
    add_second_factor(user)
    reset = url("reset-factor", user.pk)
    assert signed_in(administrator).post(reset, {"reason": "x"}).status_code == 302
    assert Authenticator.objects.exists(), "not before they have confirmed their own password"
    confirmed(administrator).post(reset, {"reason": "Lost phone"})
    assert is_in(signed_in(user))
    assert AuditEvent.objects.filter(action="second_factor.reset", study_id=study.pk).exists()


def test_deactivating_signs_out_and_the_last_administrator_stays(user, administrator):
    client, admin = signed_in(user), confirmed(administrator)
    admin.post(url("account", user.pk), {})
    assert not is_in(client)
    refused = admin.post(url("account", administrator.pk), {"is_active": True})
    assert "Ask another administrator" in refused.text


def test_the_setup_link_makes_one_administrator_and_then_dies(db, client):
    path = urlsplit(setup_link()).path
    assert client.post(url("setup", "guess"), ACCOUNT).status_code == 404
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        assert client.get(path).status_code == 404
    assert "too short" in client.post(path, ACCOUNT | {"password": "x", "again": "x"}).text
    client.post(path, ACCOUNT)
    assert client.post(path, ACCOUNT | {"email": "b@example.org"}).status_code == 404
    assert list(User.objects.values_list("email", "is_administrator")) == [("a@example.org", True)]
    assert setup_link() is None


def test_create_admin_makes_and_recovers_an_administrator(db, monkeypatch):
    monkeypatch.setattr("voxtrail_site.bootstrap.open_installation", lambda: None)

    def run(*args, password=factories.PASSWORD):
        return CliRunner().invoke(main, ["create-admin", *args], input=f"{password}\n" * 2)

    assert "too short" in run("me@example.org", password="short").stderr
    assert "valid email" in run("me").stderr
    assert not User.objects.exists()
    assert run("Me@example.org").exit_code == 0
    add_second_factor(User.objects.get(is_administrator=True))
    assert "--recover" in run("me@example.org").stderr
    assert run("me@example.org", "--recover", password=NEW_PASSWORD).exit_code == 0
    assert User.objects.get().check_password(NEW_PASSWORD)
    assert not Authenticator.objects.exists()

import re
from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from tests.support import factories
from tests.support.staff import NO_MAIL_SERVER, confirmed, signed_in, url
from voxtrail.accounts.models import User
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.roles import Role
from voxtrail.studies.services.members import invite

JOIN = {"name": "New", "password": factories.PASSWORD, "again": factories.PASSWORD}
INVITATION = {"email": "New@example.org", "roles": ["clinician"]}


@pytest.fixture
def manager(study):
    return factories.member(study, Role.MANAGER)


def roles(study, email):
    return list(study.memberships.filter(user__email=email).values_list("role", flat=True))


def test_an_invitation_is_mailed_and_works_once(study, manager, mailoutbox):
    page = signed_in(manager).post(url("invite", study.code), INVITATION, follow=True)
    link = re.search(r"/join/\S+", mailoutbox[0].body)[0]
    assert link not in page.text
    Client().post(link, JOIN)
    assert roles(study, "new@example.org") == ["clinician"]
    assert Client().get(link).status_code == 404


def test_a_new_colleague_goes_straight_to_their_second_factor(study, client, settings):
    settings.REQUIRE_TWO_FACTOR = True
    link = url("invitation", invite(by=OPERATOR, study=study, **INVITATION))
    assert "Set up two-factor sign-in" in client.post(link, JOIN, follow=True).text


def test_without_a_mail_server_the_link_is_shown(study, manager, settings):
    settings.EMAIL_BACKEND = NO_MAIL_SERVER
    client = signed_in(manager)
    assert "/join/" in client.post(url("invite", study.code), INVITATION).text
    assert "are not being mailed" in client.get(url("study", study.code)).text


def test_an_invitation_ends_when_replaced_or_old(study, client):
    first, second = (invite(by=OPERATOR, study=study, **INVITATION) for _ in range(2))
    assert client.get(url("invitation", first)).status_code == 404
    assert client.get(url("invitation", second)).status_code == 200
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert client.post(url("invitation", second), JOIN).status_code == 404


def test_someone_with_an_account_must_sign_in_to_it(study, manager, outsider, client):
    link = url(
        "invitation", invite(by=OPERATOR, study=study, email=outsider.email, roles=["assessor"])
    )
    assert "/login/" in client.post(link, JOIN).url
    assert signed_in(manager).post(link).status_code == 403
    assert roles(study, outsider.email) == []
    signed_in(outsider).post(link)
    assert roles(study, outsider.email) == ["assessor"]


def test_a_study_keeps_a_manager_and_an_assessor_stays_blind(study, manager):
    client, page = signed_in(manager), url("roles", study.code, manager.pk)
    assert "needs a manager" in client.post(page, {"roles": ["clinician"]}).text
    assert "cannot also" in client.post(page, {"roles": ["manager", "assessor", "clinician"]}).text
    assert roles(study, manager.email) == ["manager"]


def test_an_administrator_sees_no_study_but_can_give_it_a_manager(study):
    admin = User.objects.create_user("admin@example.org", factories.PASSWORD, is_administrator=True)
    client = confirmed(admin)
    assert client.get(url("study", study.code)).status_code == 404
    client.post(url("appoint-manager", study.code), {"user": admin.pk})
    assert "Role granted" in client.get(url("audit", study.code)).text

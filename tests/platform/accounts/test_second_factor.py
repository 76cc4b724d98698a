import json
import time

import pytest
import time_machine
from allauth.mfa.models import Authenticator
from click.testing import CliRunner
from django.contrib.sessions.models import Session
from django.urls import reverse

from tests.support import factories
from tests.support.staff import authenticator_code, confirmed, signed_in
from voxtrail.accounts.second_factor import refuse_other_key
from voxtrail_analytics.errors import InputError
from voxtrail_site.cli import main


@pytest.fixture
def user(study):
    return factories.member(study, factories.Role.MANAGER)


@pytest.fixture
def key(user):
    client = confirmed(user)
    key = client.get(reverse("mfa_activate_totp")).context["form"].secret
    client.post(reverse("mfa_activate_totp"), {"code": authenticator_code(key)})
    return key


def recovery():
    return Authenticator.objects.get(type="recovery_codes").wrap()


def accepted(user, code):
    client = signed_in(user)
    client.post(reverse("mfa_authenticate"), {"code": code})
    return "_auth_user_id" in client.session


def test_the_database_alone_makes_no_codes(key, settings):
    stored = [row.data for row in Authenticator.objects.all()]
    stored += [row.get_decoded() for row in Session.objects.all()]
    assert key not in json.dumps(stored)
    codes = recovery().generate_codes()
    settings.SECRET_KEY = "a guess"
    assert not set(codes) & set(recovery().generate_codes())


def rekey(*options, typed=None):
    return CliRunner().invoke(main, ["rekey", *options], input=typed)


def test_another_key_stops_the_start_until_the_codes_are_carried_over(user, key, settings):
    old, spare = settings.SECRET_KEY, recovery().generate_codes()[0]
    refuse_other_key()
    settings.SECRET_KEY = "another"
    with pytest.raises(InputError, match="voxtrail rekey"):
        refuse_other_key()
    with time_machine.travel(time.time() + 90):
        assert not accepted(user, authenticator_code(key))
        assert "opens none" in rekey(typed="mistyped").stderr
        assert rekey(typed=old).exit_code == 0
        refuse_other_key()
        assert accepted(user, authenticator_code(key))
        assert accepted(user, spare)


def test_second_factors_are_removed_only_if_their_key_has_gone(key, settings):
    assert (rekey("--lost").exit_code, Authenticator.objects.count()) == (1, 2)
    settings.SECRET_KEY = "another"
    assert (rekey("--lost").exit_code, Authenticator.objects.count()) == (0, 0)

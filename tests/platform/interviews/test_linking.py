from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404
from django.utils import timezone

from tests.support import factories
from voxtrail.interviews.models import DeviceLink, LinkCode, WrongCode
from voxtrail.interviews.services import linking
from voxtrail.interviews.services.linking import Device, issue_link_code, link_device
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.roles import Role


def say(code, user="user", device="kitchen", **later):
    named = Device.named(user, device, real=True)
    return link_device(device=named, code=code, at=timezone.now() + timedelta(**later))


def issue(participant):
    return issue_link_code(by=OPERATOR, participant=participant).code


def test_a_code_works_once_but_survives_a_retry(participant):
    code = issue(participant)
    assert say(code) == say(code) == participant.devices.get()
    assert say(code, user="another") is None


def test_a_code_expires_and_a_new_one_replaces_it(participant):
    old, new = issue(participant), issue(participant)
    assert say(old) is None
    assert say(new, days=7, minutes=1) is None
    assert say(new, days=6)


def test_a_second_echo_is_added_and_a_new_account_replaces_both(participant):
    say(issue(participant))
    say(issue(participant), device="bedroom")
    assert participant.devices.count() == 2
    say(issue(participant), user="u" * 600)
    assert participant.devices.count() == 1


def test_changing_accounts_does_not_buy_endless_guesses(participant, monkeypatch):
    monkeypatch.setattr(linking, "TRIES_IN_ALL", 8)
    for user in range(8):
        say("00000000", user=str(user))
    with pytest.raises(linking.TooManyTries):
        say(issue(participant))
    assert say(issue(participant), minutes=61)
    assert not WrongCode.objects.exists()


def test_neither_codes_nor_amazons_ids_are_stored(participant):
    code = issue(participant)
    stored = str(list(LinkCode.objects.values()))
    say(code, user="amzn1.ask.account.X")
    stored += str(list(DeviceLink.objects.values()))
    assert code.replace(" ", "") not in stored
    assert "amzn1" not in stored


@pytest.mark.parametrize("service", [issue_link_code, linking.unlink_devices])
def test_only_the_studys_coordinators_manage_links(participant, outsider, service):
    with pytest.raises(Http404):
        service(by=outsider, participant=participant)
    with pytest.raises(PermissionDenied):
        service(by=factories.member(participant.study, Role.RESEARCHER), participant=participant)
    service(by=factories.member(participant.study, Role.COORDINATOR), participant=participant)


def test_no_code_without_consent(study):
    with pytest.raises(ValidationError, match="consented"):
        issue(factories.participant(study, consent=None))

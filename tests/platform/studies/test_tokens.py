from datetime import timedelta

import pytest
import time_machine
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404
from django.utils import timezone

from tests.support import factories
from tests.support.staff import days_ago
from voxtrail.studies import gate
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import AuditEvent, Participant, Token
from voxtrail.studies.roles import Permission, Role
from voxtrail.studies.services.administration import update_account
from voxtrail.studies.services.labels import enter_label
from voxtrail.studies.services.members import set_roles
from voxtrail.studies.services.studies import create_study, grant_role
from voxtrail.studies.services.tokens import authenticate, create_token, revoke_token


@pytest.fixture
def owner(study):
    return factories.member(study, Role.COORDINATOR)


@pytest.fixture
def secret(owner, study):
    return create_token(by=owner, study=study, name="sync", permissions=["enter_labels"], days=7)


def test_a_token_does_what_it_was_given_and_no_more(secret, participant):
    actor = authenticate(secret)
    enter_label(by=actor, participant=participant, assessed_on=days_ago(0), moca_raw=25)
    assert AuditEvent.objects.get(action="label.entered").detail["token"] == "sync"
    with pytest.raises(PermissionDenied):
        gate.require(actor, Permission.VIEW_RESULTS, participant.study_id)
    assert not gate.visible(actor, Permission.VIEW_RESULTS, Participant.objects.all())


def test_a_token_stays_in_its_study(secret, owner, study):
    other = factories.study()
    grant_role(by=OPERATOR, study=other, user=owner, role=Role.COORDINATOR)
    assert list(gate.studies(authenticate(secret))) == [study]
    with pytest.raises(Http404):
        gate.require(authenticate(secret), Permission.ENTER_LABELS, other.pk)


def test_a_token_makes_neither_tokens_nor_studies(secret, owner, study):
    update_account(by=OPERATOR, user=owner, is_administrator=True)
    with pytest.raises(PermissionDenied):
        create_token(by=authenticate(secret), study=study, name="more", permissions=[])
    with pytest.raises(PermissionDenied):
        create_study(by=authenticate(secret), code="new", name="New")


def test_a_token_never_has_more_than_its_owner(secret, owner, study):
    with pytest.raises(ValidationError, match="your own roles"):
        create_token(by=owner, study=study, name="x", permissions=["export"])
    set_roles(by=OPERATOR, study=study, user=owner, roles=[Role.RESEARCHER])
    assert gate.permissions(authenticate(secret), study.pk) == {Permission.VIEW_STUDY}


def test_the_secret_is_not_stored(secret):
    assert secret not in str([*Token.objects.values(), *AuditEvent.objects.values()])
    assert authenticate(Token.objects.get().digest) is None


def test_a_token_expires(secret):
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert authenticate(secret) is None


def test_only_its_owner_or_a_manager_revokes_it(secret, study):
    with pytest.raises(PermissionDenied):
        revoke_token(by=factories.member(study, Role.COORDINATOR), token=Token.objects.get())
    revoke_token(by=factories.member(study, Role.MANAGER), token=Token.objects.get())
    assert authenticate(secret) is None


def test_reactivating_an_account_does_not_bring_its_tokens_back(secret, owner):
    update_account(by=OPERATOR, user=owner, is_active=False)
    update_account(by=OPERATOR, user=owner, is_active=True)
    assert authenticate(secret) is None

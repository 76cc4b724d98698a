import pytest
from django.apps import apps
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.http import Http404

from tests.support import factories
from voxtrail.studies import gate
from voxtrail.studies.models import InStudy, Participant
from voxtrail.studies.roles import Permission, Role

VIEW = Permission.VIEW_RESULTS


def test_a_member_with_the_right_gets_the_row(participant):
    clinician = factories.member(participant.study, Role.CLINICIAN)
    assert gate.fetch(clinician, VIEW, Participant.objects.all(), pk=participant.pk) == participant
    assert list(gate.visible(clinician, VIEW, Participant.objects.all())) == [participant]


@pytest.mark.parametrize("role", [Role.ASSESSOR, Role.RESEARCHER, Role.MANAGER, Role.CUSTODIAN])
def test_a_member_without_the_right_is_refused(participant, role):
    member = factories.member(participant.study, role)
    with pytest.raises(PermissionDenied):
        gate.fetch(member, VIEW, Participant.objects.all(), pk=participant.pk)
    assert not gate.visible(member, VIEW, Participant.objects.all())


def test_outsiders_cannot_tell_that_a_row_exists(participant, outsider):
    former = factories.member(participant.study, Role.CLINICIAN)
    former.is_active = False
    for actor in (outsider, AnonymousUser(), former):
        with pytest.raises(Http404):
            gate.fetch(actor, VIEW, Participant.objects.all(), pk=participant.pk)
        assert not gate.visible(actor, VIEW, Participant.objects.all())


@pytest.mark.parametrize("pk", [0, 10**30, "abc", None, [1], {"a": 1}])
def test_an_id_that_is_no_id_is_not_found(participant, pk):
    with pytest.raises(Http404):
        gate.fetch(gate.OPERATOR, VIEW, Participant.objects.all(), pk=pk)


def test_every_gated_model_knows_the_way_to_its_study(participant, outsider):
    gated = [model for model in apps.get_models() if issubclass(model, InStudy)]
    assert Participant in gated
    for model in gated:
        rows = gate.visible(outsider, VIEW, model.objects.all())
        assert participant.study_id not in rows.values_list(model.STUDY_ID, flat=True)


def test_a_study_is_real_or_simulated_for_good(study):
    study.simulated = True
    with pytest.raises(ValueError, match="for good"):
        study.save()

import pytest
from django.apps import apps
from django.urls import reverse

from tests.support import factories
from tests.support.api import furnished
from tests.support.interviews import hold_session
from tests.support.staff import signed_in
from voxtrail.exchange import tombstones
from voxtrail.exchange.models import Erasure, Retention
from voxtrail.exchange.study_deletion import delete_study
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import AuditEvent, InStudy, Study
from voxtrail.studies.roles import Role
from voxtrail_analytics.errors import InputError


def test_a_manager_deletes_a_study_by_typing_its_code(study, outsider):
    client = signed_in(factories.member(study, Role.MANAGER))
    page = reverse("exchange:delete-study", args=[study.code])
    assert page in client.get(reverse("exchange:retention", args=[study.code])).text
    assert "not this study" in client.post(page, {"code": "other"}).text
    assert "The study is deleted" in client.post(page, {"code": study.code}, follow=True).text
    assert list(Study.objects.all()) == [outsider.memberships.first().study]
    assert AuditEvent.objects.get(action="study.deleted").detail["code"] == study.code
    factories.study(code=study.code)


def test_participants_go_with_it_only_where_they_could_be_erased(study, participant):
    with pytest.raises(InputError, match="coordinator too"):
        delete_study(by=factories.member(study, Role.MANAGER), study=study)
    both = factories.member(study, Role.MANAGER, Role.COORDINATOR)
    Retention.objects.create(study=study, erasure_allowed=False)
    with pytest.raises(InputError, match="allow no erasure"):
        delete_study(by=both, study=study)
    Retention.objects.all().delete()
    delete_study(by=both, study=study)
    factories.run_jobs()
    assert tombstones.stored() == {Erasure.digest_of(participant.export_id)}


def test_a_real_study_with_a_session_stays(study, participant):
    hold_session(participant)
    with pytest.raises(InputError, match="cannot be collected again"):
        delete_study(by=OPERATOR, study=study)


def test_a_simulated_study_leaves_no_row_and_no_file(db, files):
    study = furnished().study
    Study.objects.update(simulated=True)
    study.refresh_from_db()
    delete_study(by=OPERATOR, study=study)
    factories.run_jobs()
    left = {m for m in apps.get_models() if issubclass(m, InStudy) and m.objects.exists()}
    assert left == {AuditEvent, Erasure}
    assert not AuditEvent.objects.exclude(participant_id=None).exclude(detail={})
    assert {path.parent.name for path in files.rglob("*") if path.is_file()} == {"erasures"}

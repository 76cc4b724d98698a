import pytest
from django.core.exceptions import ValidationError

from tests.support import factories
from tests.support.staff import days_ago, enrolled, held
from voxtrail.interviews.services import curation
from voxtrail.results.models import Result
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import AuditEvent


@pytest.fixture
def session(study):
    return held(enrolled(study, ago=5))


def owners_of_results():
    factories.run_jobs()
    return list(Result.objects.filter(current=True).values_list("session__participant", flat=True))


def test_a_voided_session_leaves_the_results_until_it_is_restored(session):
    assert owners_of_results() == [session.participant_id]
    with pytest.raises(ValidationError, match="reason"):
        curation.void_session(by=OPERATOR, session=session, reason=" ")
    curation.void_session(by=OPERATOR, session=session, reason="Her son answered")
    assert owners_of_results() == []
    curation.restore_session(by=OPERATOR, session=session, reason="He did not")
    assert owners_of_results() == [session.participant_id]


def test_a_reassigned_session_fills_the_speaker_s_visit(session, study):
    former, speaker = session.participant, enrolled(study, ago=3)
    owners_of_results()
    curation.reassign_session(by=OPERATOR, session=session, to=speaker, reason="Her husband")
    assert session.visit == speaker.visits.first()
    assert owners_of_results() == [speaker.pk]
    assert not former.sessions.exists()
    # Erasing one of them must leave nothing of theirs in the other's rows.
    assert speaker.code not in str(AuditEvent.objects.filter(participant_id=former.pk).values())


def test_a_session_goes_only_to_someone_who_may_have_it(session, study):
    busy = enrolled(study, ago=5)
    held(busy)
    for target, why in [
        (enrolled(factories.study()), "this study"),
        (enrolled(study, consent=None), "not consented"),
        (busy, "already has a session"),
    ]:
        with pytest.raises(ValidationError, match=why):
            curation.reassign_session(by=OPERATOR, session=session, to=target, reason="x")


def test_a_visit_is_redone_in_the_reserve_form_once(session):
    person = session.participant
    curation.redo_visit(by=OPERATOR, visit=session.visit, due_on=days_ago(-7), reason="Noise")
    visit = person.visits.first()
    assert (visit.form, visit.due_on) == ("R", days_ago(-7))
    assert not person.sessions.counted().exists()
    with pytest.raises(ValidationError, match="no unheard reserve"):
        curation.redo_visit(by=OPERATOR, visit=visit, due_on=days_ago(0), reason="Again")


def test_a_redo_on_an_impossible_date_voids_nothing(session):
    with pytest.raises(ValidationError, match="Visit 2 opens"):
        curation.redo_visit(by=OPERATOR, visit=session.visit, due_on=days_ago(-90), reason="x")
    assert session.participant.sessions.counted().exists()

import pytest
from django.core.exceptions import ValidationError
from django.db import transaction

from tests.support import factories
from tests.support.factories import EVERYTHING, run_jobs
from tests.support.results import enrolled, label, result, sit
from voxtrail.exchange.erasure import erase_participant
from voxtrail.interviews.services.curation import reassign_session, void_session
from voxtrail.jobs.models import Job
from voxtrail.results.frames import study_frame
from voxtrail.results.models import ModelVersion, Result
from voxtrail.results.services import versions
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import Study
from voxtrail.studies.services.participants import record_consent
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.simulation import paper_cohort

pytestmark = [pytest.mark.django_db, pytest.mark.xdist_group("versions")]
PEOPLE = paper_cohort()


@pytest.fixture(scope="module")
def trained(django_db_setup, django_db_blocker):
    """A simulated study with three labelled visits and a trained model, made once."""
    with django_db_blocker.unblock(), transaction.atomic():
        study = factories.study(simulated=True)
        for person in PEOPLE:
            participant = enrolled(study, code=person.code)
            for number in (1, 2, 3):
                label(sit(participant, number, person), person.visit(number).moca)
        run_jobs()
        version = versions.start_training(by=OPERATOR, study=study)
        run_jobs()
        yield version.pk
        transaction.set_rollback(True)


@pytest.fixture
def version(trained):
    return ModelVersion.objects.get(pk=trained)


def activate(study, version):
    versions.activate_model(by=OPERATOR, study=study, version=version)
    run_jobs()


def probabilities(study):
    current = Result.objects.filter(current=True, session__participant__study=study)
    return dict(current.values_list("session_id", "probability"))


def test_estimates_come_only_while_a_model_is_active(version):
    study = version.study
    assert version.passed
    assert version.participants.count() == len(PEOPLE)
    assert set(probabilities(study).values()) == {None}
    activate(study, version)
    assert sum(p is not None for p in probabilities(study).values()) > 100
    activate(study, None)
    assert set(probabilities(study).values()) == {None}


def test_a_later_session_is_estimated_by_the_same_fold_and_changes_no_earlier_one(version):
    activate(version.study, version)
    before = probabilities(version.study)
    participant = version.study.participants.get(code=PEOPLE[0].code)
    fold = result(participant.sessions.first()).estimate["fold"]
    later = sit(participant, 4, PEOPLE[0])
    run_jobs()
    assert fold is not None
    assert result(later).estimate["fold"] == fold
    assert probabilities(version.study).items() > before.items()
    assert [change["model"]["later"] for change in result(later).changes] == [later.pk] * 3


def test_a_model_that_failed_its_test_cannot_be_activated_or_shared(version):
    version.passed = False
    with pytest.raises(ValidationError, match="activation test"):
        activate(version.study, version)
    with pytest.raises(ValidationError, match="activation test"):
        versions.export_model(by=OPERATOR, version=version)


def test_a_model_cannot_be_activated_in_another_study(version):
    with pytest.raises(ValidationError, match="another study"):
        activate(factories.study(simulated=True), version)


def test_training_without_labels_fails_with_the_reason(study):
    version = versions.start_training(by=OPERATOR, study=study)
    run_jobs()
    version.refresh_from_db()
    assert version.status == ModelVersion.Status.FAILED
    assert "no sessions" in version.problem
    assert not Job.objects.filter(kind="results.train")


def test_a_shared_model_names_nobody_and_never_reaches_a_real_study(version):
    data = versions.export_model(by=OPERATOR, version=version)
    assert not any(each.export_id.encode() in data for each in version.participants.all())
    with pytest.raises(InputError, match="never cross"):
        versions.import_model(by=OPERATOR, study=factories.study(), data=data)

    other = factories.study(simulated=True)
    external = versions.import_model(by=OPERATOR, study=other, data=data)
    activate(other, external)
    external.refresh_from_db()
    assert (external.external, external.local) == (True, None)
    for person in PEOPLE[:16]:
        label(sit(enrolled(other), 1, person), person.visit(1).moca)
    run_jobs()
    external.refresh_from_db()
    assert external.local["evaluation"]
    assert None not in probabilities(other).values()


def test_an_external_model_is_switched_off_once_local_labels_refute_it(version):
    other, data = (
        factories.study(simulated=True),
        versions.export_model(by=OPERATOR, version=version),
    )
    external = versions.import_model(by=OPERATOR, study=other, data=data)
    activate(other, external)
    for number in range(20):
        label(sit(enrolled(other), 1), 20 + 8 * (number % 2))
    run_jobs()
    external.refresh_from_db()
    assert (external.active, external.problem) == (False, versions.REFUTED)
    assert set(probabilities(other).values()) == {None}
    with pytest.raises(ValidationError, match="activation test"):
        activate(other, external)


def test_the_frame_holds_only_those_who_agreed_and_labels_within_the_window(study):
    near, far = (sit(enrolled(study), 1) for _ in range(2))
    unwilling = sit(enrolled(study, consent=EVERYTHING | {"training": False}), 1)
    label(near, 24, days_later=study.label_window_days)
    label(far, 24, days_later=study.label_window_days + 1)
    label(unwilling, 24)
    run_jobs()
    frame, _ = study_frame(study)
    assert frame["score"].fillna(-1).to_dict() == {near.pk: 24, far.pk: -1}


def test_a_frozen_reference_replaces_the_borrowed_figures_until_it_is_put_aside(version):
    study = Study.objects.get(pk=version.study_id)
    session = study.participants.first().sessions.first()
    stable = study.participants.filter(code__in=[p.code for p in PEOPLE if not p.course.decline])
    versions.freeze_reference(by=OPERATOR, study=study, group="Controls", participants=stable)
    run_jobs()
    assert "Controls" in result(session).assessment["source"]
    versions.activate_reference(by=OPERATOR, study=study, reference=None)
    run_jobs()
    assert "Borrowed" in result(session).assessment["source"]


def test_a_model_is_retired_when_someone_in_it_withdraws_consent_to_training(version):
    study, person = version.study, version.participants.first()
    activate(study, version)

    def sign(training):
        choices = EVERYTHING | {"training": training}
        record_consent(
            by=OPERATOR, participant=person, version="2", signed_on=person.today(), **choices
        )
        run_jobs()
        version.refresh_from_db()

    sign(training=False)
    assert (version.active, version.problem) == (False, versions.WITHDRAWN)
    assert set(probabilities(study).values()) == {None}
    with pytest.raises(ValidationError, match="withdrawn consent"):
        activate(study, version)
    with pytest.raises(ValidationError, match="withdrawn consent"):
        versions.export_model(by=OPERATOR, version=version)

    sign(training=True)  # it was a wrong tick
    versions.activate_model(by=OPERATOR, study=study, version=version)
    version.refresh_from_db()
    assert (version.active, version.problem) == (True, "")


def test_a_model_is_retired_when_a_session_in_it_turns_out_to_be_another_persons(version):
    study = version.study
    owner, speaker = (study.participants.get(code=person.code) for person in PEOPLE[:2])
    learnt, later = owner.sessions.earliest("started_at"), sit(owner, 4, PEOPLE[0])
    void_session(by=OPERATOR, session=speaker.sessions.earliest("started_at"), reason="Not them")
    activate(study, version)

    def reassign(session):
        reassign_session(by=OPERATOR, session=session, to=speaker, reason="A shared Echo")
        run_jobs()
        version.refresh_from_db()

    reassign(later)
    assert version.active
    reassign(learnt)
    assert (version.active, version.problem) == (False, versions.REASSIGNED)
    with pytest.raises(ValidationError, match="another person's"):
        activate(study, version)


def test_a_shared_model_cannot_come_back_to_estimate_its_own_people(version):
    data = versions.export_model(by=OPERATOR, version=version)
    with pytest.raises(ValidationError, match="trained that model"):
        versions.import_model(by=OPERATOR, study=version.study, data=data)


def test_the_number_of_an_erased_model_is_not_given_again(study, participant):
    versions.start_training(by=OPERATOR, study=study).participants.add(participant)
    erase_participant(by=OPERATOR, participant=participant)
    assert not study.modelversions.exists()
    assert versions.start_training(by=OPERATOR, study=study).number == 2

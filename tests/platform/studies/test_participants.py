import pytest
from django.core.exceptions import ValidationError

from tests.support import factories
from tests.support.staff import days_ago, enrolled, held
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import AuditEvent
from voxtrail.studies.services import labels, participants, studies


def forms(person):
    return list(person.visits.values_list("form", flat=True))


def test_an_older_consent_entered_late_does_not_override_the_newer(study):
    person = enrolled(study, ago=5, consent={"transcripts": True})
    participants.record_consent(
        by=OPERATOR, participant=person, version="0", signed_on=days_ago(50), audio=True
    )
    assert person.takes_part
    assert not person.allows("audio")


def test_housemates_never_have_one_form_at_one_visit(study):
    first, *_, eighth = (enrolled(study) for _ in range(8))
    assert forms(first)[0] == forms(eighth)[0]
    held(eighth)
    begun = forms(eighth)
    participants.set_housemate(by=OPERATOR, participant=eighth, housemate=first)
    assert forms(eighth) == begun
    assert all(a != b for a, b in zip(forms(first), begun, strict=True))
    assert list(first.housemates()) == [eighth]


def test_variables_and_cohorts_are_the_study_s_own(study):
    arm = studies.add_variable(
        by=OPERATOR, study=study, name="arm", label="Arm", choices=["A", "B"]
    )
    studies.add_variable(by=OPERATOR, study=study, name="bmi", label="BMI", kind="number")
    person = enrolled(study, variables={"arm": " a", "bmi": "0"})
    assert person.variables == {"arm": "A", "bmi": 0}
    foreign = studies.add_cohort(by=OPERATOR, study=factories.study(), name="Elsewhere")
    for wrong in ({"arm": "C"}, {"bmi": "nan"}, {"apoe": "e4"}):
        with pytest.raises(ValidationError):
            participants.update_participant(by=OPERATOR, participant=person, variables=wrong)
    with pytest.raises(ValidationError, match="another study"):
        participants.update_participant(by=OPERATOR, participant=person, cohort=foreign)
    with pytest.raises(ValidationError, match="must stay"):
        studies.remove_variable(by=OPERATOR, variable=arm)
    with pytest.raises(ValidationError, match="must keep"):
        studies.update_variable(by=OPERATOR, variable=arm, choices=["B"])


def test_the_audit_trail_says_that_a_name_changed_but_not_to_what(participant):
    participants.update_participant(
        by=OPERATOR, participant=participant, pace="slow", identity={"family_name": "Quillon"}
    )
    assert AuditEvent.objects.get(action="participant.changed").detail == {
        "pace": "measured → slow",
        "identity": "family_name",
    }


def test_an_edit_from_a_stale_copy_does_not_undo_a_withdrawal(participant):
    stale = participant.study.participants.get()
    participants.record_exit(
        by=OPERATOR, participant=participant, reason="withdrew", on=days_ago(0)
    )
    participants.update_participant(by=OPERATOR, participant=stale, pace="slow")
    assert not participant.study.participants.get().takes_part


def test_the_education_point_is_added_once_and_never_past_thirty(participant):
    label = labels.enter_label(
        by=OPERATOR, participant=participant, assessed_on=days_ago(0), moca_raw=24
    )
    labels.correct_label(by=OPERATOR, label=label, reason="12 years", education_point=True)
    assert (label.moca_raw, label.moca_total) == (24, 25)
    labels.correct_label(by=OPERATOR, label=label, reason="Misread", moca_raw=30)
    assert label.moca_total == 30
    assert AuditEvent.objects.latest("pk").detail == {"reason": "Misread", "moca_raw": "24 → 30"}

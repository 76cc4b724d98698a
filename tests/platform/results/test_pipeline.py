import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from tests.support import factories
from tests.support.factories import Role, run_jobs
from tests.support.results import BLANK, enrolled, label, result, sit
from voxtrail.interviews.models import Alert
from voxtrail.interviews.services.curation import restore_session, void_session
from voxtrail.results.models import Result, Scoring, Summary
from voxtrail.results.pipeline import update_participant
from voxtrail.results.services import review
from voxtrail.results.services.corrections import correct_answer
from voxtrail.studies.gate import OPERATOR


@pytest.fixture
def person(study):
    return enrolled(study)


@pytest.fixture
def clinician(study):
    return factories.member(study, Role.CLINICIAN)


def live(participant):
    return list(participant.alerts.filter(status__in=Alert.LIVE).values_list("kind", flat=True))


def test_a_text_only_session_gets_scores_and_a_full_map_but_no_estimate(person):
    session = sit(person, 1, instead={7: "93 85 no 86 79 72 65"})
    run_jobs()
    found = result(session)
    assert found.scoring.items["7"]["value"] == 5
    assert found.estimate is None
    assert [point["value"] is not None for point in found.saliency["measured"]["points"]] == [
        True
    ] * 16


def test_an_item_that_was_not_given_is_missing_and_not_zero(person):
    session = sit(person, 1, instead={16: None})
    run_jobs()
    assert result(session).scoring.measures["item_16"] is None
    assert Summary.objects.get(pk=person.pk).missing_items >= 1


def test_running_again_or_entering_a_label_stores_nothing_new(person):
    sessions = [sit(person, number) for number in (1, 2)]
    run_jobs()
    label(sessions[0], 27)
    run_jobs()
    update_participant(person.pk)
    assert (Scoring.objects.count(), Result.objects.count()) == (2, 2)


def test_a_later_session_leaves_earlier_results_alone(person):
    first = sit(person, 1)
    run_jobs()
    before = result(first).pk
    sit(person, 2, instead=BLANK)
    run_jobs()
    assert result(first).pk == before


def test_an_old_session_added_late_joins_the_history_by_date(person):
    later = sit(person, 2)
    run_jobs()
    earlier = sit(person, 1)
    run_jobs()
    assert result(later).assessment["baseline"] == [earlier.pk]


def test_a_correction_reaches_its_session_and_later_ones_and_keeps_the_old_rows(person, clinician):
    sessions = [sit(person, number, instead={7: "93 86"}) for number in (1, 2, 3)]
    run_jobs()
    before = [result(session).pk for session in sessions]
    correct_answer(
        by=clinician, session=sessions[1], item=7, transcript="93 86 79 72 65", reason="Misheard"
    )
    run_jobs()
    assert [result(s).pk == pk for s, pk in zip(sessions, before, strict=True)] == [
        True,
        False,
        False,
    ]
    assert [each.items["7"]["value"] for each in sessions[1].scorings.order_by("pk")] == [2, 5]


def test_a_correction_of_several_parts_takes_a_line_for_each(person, clinician):
    session = sit(person, 1, instead={5: "I don't know"})
    assert session.form == "A"
    correct_answer(
        by=clinician, session=session, item=5, transcript="85916\n716853\n111", reason="Heard it"
    )
    run_jobs()
    assert result(session).scoring.items["5"]["value"] == 2


def test_an_answer_can_be_scored_by_hand_set_aside_and_restored(person, clinician):
    session = sit(person, 1, instead={7: "93 86"})
    for correction, expected in [({"score": 4}, 4), ({"invalid": True}, None), ({}, 2)]:
        correct_answer(by=clinician, session=session, item=7, reason="Checked", **correction)
        run_jobs()
        assert result(session).scoring.measures["item_07"] == expected


@pytest.mark.parametrize("fields", [{"score": 6}, {"reason": " "}, {"score": 1, "invalid": True}])
def test_a_bad_correction_is_refused(person, clinician, fields):
    with pytest.raises(ValidationError):
        correct_answer(by=clinician, session=sit(person, 1), item=7, **{"reason": "x"} | fields)


def test_a_sudden_drop_is_raised_once_and_ranks_the_person_first(study, person):
    steady = enrolled(study)
    for participant, instead in [(steady, None), (person, BLANK)]:
        sit(participant, 1)
        sit(participant, 2, instead=instead)
    run_jobs()
    update_participant(person.pk)
    assert (live(person), live(steady)) == ([Alert.Kind.SUDDEN_DROP], [])
    assert Summary.objects.order_by("-need").first().pk == person.pk


def test_an_open_alert_lapses_with_its_session(person):
    sit(person, 1)
    poor = sit(person, 2, instead=BLANK)
    run_jobs()
    void_session(by=OPERATOR, session=poor, reason="A housemate answered")
    run_jobs()
    assert live(person) == []
    assert Summary.objects.get(pk=person.pk).sessions == 1


def test_what_was_signed_keeps_its_values_and_a_new_conclusion_opens_a_review(person, clinician):
    sit(person, 1)
    poor = sit(person, 2, instead=BLANK)
    run_jobs()
    signed = person.alerts.get()
    shown = signed.values
    review.close(by=clinician, alert=signed, text="Phoned them")
    assert Summary.objects.get(pk=person.pk).alerts == []

    correct_answer(by=clinician, session=poor, item=7, score=1, reason="Said 93")
    run_jobs()
    assert live(person) == []

    void_session(by=OPERATOR, session=poor, reason="A housemate answered")
    run_jobs()
    signed.refresh_from_db()
    assert (signed.status, signed.values) == (Alert.Status.CLOSED, shown)
    assert live(person) == [Alert.Kind.REVISED]


def test_only_a_clinician_signs_off_a_drop(study, person):
    sit(person, 1)
    sit(person, 2, instead=BLANK)
    run_jobs()
    with pytest.raises(PermissionDenied):
        review.close(by=factories.member(study, Role.COORDINATOR), alert=person.alerts.get())


def test_an_ambiguous_answer_waits_for_a_clinician(person, clinician):
    session = sit(person, 1, instead={11: "they glorp on tuesdays"})
    run_jobs()
    assert person.alerts.get(kind=Alert.Kind.AMBIGUOUS).item == 11
    assert result(session).scoring.measures["item_11"] is None
    correct_answer(by=clinician, session=session, item=11, score=1, reason="A shared use")
    run_jobs()
    assert live(person) == []


def test_a_conclusion_that_returns_after_its_revision_was_signed_is_reviewed_again(
    person, clinician
):
    sit(person, 1)
    poor = sit(person, 2, instead=BLANK)
    run_jobs()
    review.close(by=clinician, alert=person.alerts.get())
    for change, news in [
        (void_session, "no longer support it"),
        (restore_session, "support it again"),
        (void_session, "no longer support it"),
    ]:
        change(by=OPERATOR, session=poor, reason="Unsure who spoke")
        run_jobs()
        update_participant(person.pk)
        revision = person.alerts.get(status__in=Alert.LIVE)
        assert news in revision.message
        review.close(by=clinician, alert=revision)
        update_participant(person.pk)
        assert live(person) == []


def test_sound_that_never_arrived_is_an_alert_until_it_does(person):
    session = sit(person, 1)
    missing = session.missing_sounds.create(item=7, awaited=False)
    run_jobs()
    assert person.alerts.get(kind=Alert.Kind.POOR_AUDIO).values == {"items": [7]}
    missing.delete()
    update_participant(person.pk)
    assert live(person) == []

import subprocess
import sys
from datetime import UTC, datetime
from statistics import fmean

import numpy as np
import pytest

from benchmarks.cohorts import history
from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.simulation import SKIP, Scenario, paper_cohort, simulate_cohort

NOON = datetime(2027, 1, 31, 12, tzinfo=UTC)
CLEAN = {"impaired": 0, "declining": 0, "skipping": 0, "dropout": 0, "recogniser_errors": 0}


def cohort(people, visits=2, **changes):
    return simulate_cohort(people, visits, 0, Scenario(**CLEAN | changes))


def points(people, visit, item, form="A"):
    return np.array([person.points(visit, form)[item] for person in people], dtype=float)


def test_it_knows_nothing_of_scorers_or_models():
    code = "import sys, voxtrail_analytics.simulation; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = {name.removeprefix("voxtrail_analytics.") for name in loaded if "analytics." in name}
    assert {name for name in ours if not name.startswith("simulation")} == {
        *("battery", "battery.definition", "errors")
    }


def test_answers_depend_on_the_seed_and_not_on_what_was_asked_before():
    first, again, other = (simulate_cohort(3, seed=seed)[2] for seed in (5, 5, 6))
    again.speak(4, 17, 1, "B", NOON)
    assert first.speak(2, 16, 1, "A", NOON) == again.speak(2, 16, 1, "A", NOON)
    assert first.speak(2, 16, 1, "A", NOON) != other.speak(2, 16, 1, "A", NOON)


def test_the_preset_is_like_the_papers_cohort():
    people = paper_cohort()
    assert len({person.code for person in people}) == 35
    assert sum(person.visit(1).moca < 26 for person in people) == 20
    assert sum(person.course.decline > 0 for person in people) == 5
    assert 230 <= sum(len(person.visits) for person in people) <= 245
    assert 69 < fmean(person.age for person in people) < 75


def test_scores_have_the_published_level_reliability_and_mci_effect():
    healthy, impaired = cohort(500), cohort(500, impaired=1)
    first, second = points(healthy, 1, 16), points(healthy, 2, 16)
    assert (first.mean(), first.std()) == pytest.approx((21.4, 5.24), abs=0.7)
    assert 0.5 < np.corrcoef(first, second)[0, 1] < 0.7
    assert 0.2 < (second - first).mean() < 1.3  # practice
    assert (first - points(impaired, 1, 16)).mean() == pytest.approx(4.1, abs=0.5)
    errors = [person.visit(1).moca - person.visit(1).true_moca for person in impaired]
    assert np.std(errors) == pytest.approx(1.5, abs=0.15)


def test_one_domain_can_fall_alone():
    before = cohort(20, 7)
    after = cohort(20, 7, declining=1, domain="fluency")
    moved = {n for n in range(1, 19) if (points(before, 7, n) != points(after, 7, n)).any()}
    assert moved == {16, 17}


def test_forms_channels_and_hearing_move_the_scores():
    people = cohort(400)
    assert np.ptp([points(people[:100], 1, 14, form).mean() for form in "ABCDEFG"]) > 0.2
    switched = cohort(100, switching=1, channel_effect=0.5)
    assert {person.visit(2).channel for person in switched} == {"browser"}
    loss = points(people[:100], 2, 16) - points(switched, 2, 16)
    assert loss.mean() == pytest.approx(0.5 * 5.24, abs=0.3)
    heard_against_seen = points(people, 1, 3) / 1.6 - points(people, 1, 16) / 5.24
    assert np.corrcoef([p.hearing_loss for p in people], heard_against_seen)[0, 1] < -0.05


@pytest.mark.parametrize(("null", "low", "high"), [(True, -0.12, 0.12), (False, 0.4, 0.8)])
def test_in_a_null_cohort_answers_say_nothing_of_the_moca(null, low, high):
    people = cohort(400, impaired=0.4, null=null)
    moca = [person.visit(1).moca for person in people]
    assert low < np.corrcoef(moca, points(people, 1, 14))[0, 1] < high
    assert np.corrcoef(points(people, 1, 14), points(people, 2, 14))[0, 1] > 0.5


def test_those_who_decline_leave_and_skip_more():
    usual = {"dropout": 1, "skipping": 1}
    stable, ill = cohort(300, 7, **usual), cohort(300, 7, impaired=1, declining=1, **usual)

    def left(people):
        return sum(person.attended[-1] < 6 for person in people)

    def gaps(people):
        return sum(None in person.points(7, "A").values() for person in people)

    assert left(ill) > 2 * left(stable)
    assert gaps(ill) > 4 * gaps(stable)


def test_giving_up_is_said_as_a_skip():
    (person,) = cohort(1, 7, declining=1, giving_up=1)
    assert person.speak(7, 16, 1, "A", NOON) == [SKIP]
    assert person.speak(1, 16, 1, "A", NOON) != [SKIP]


def test_speech_is_varied_and_comes_in_turns():
    people = cohort(40, impaired=0.5)
    sevens = [" ".join(person.speak(1, 7, 1, "A", NOON)) for person in people]
    assert any("93" in said for said in sevens)
    assert any("ninety three" in said for said in sevens)
    assert any({"no", "sorry", "mean"} & set(said.split()) for said in sevens)
    animals = [person.speak(1, 16, 1, "A", NOON) for person in people]
    assert len({tuple(turns) for turns in animals}) == 40
    assert fmean(map(len, animals)) > 3
    assert any("um" in turn.split() for turns in animals for turn in turns)


@pytest.mark.parametrize("battery", [default_battery(substitutes=True), default_battery().practice])
def test_other_batteries_can_be_taken(battery):
    (person,) = cohort(1)
    for item in battery.items:
        for part in battery.parts(item.number, "R"):
            assert person.speak(1, item.number, part.number, "R", NOON, battery)


def agreement(people):
    meant, scored = (
        np.array([s.scores for person in people for s in history(person, spoken=spoken)])
        for spoken in (False, True)
    )
    return (meant == scored).mean(axis=0)


def test_the_scorers_give_each_answer_the_points_that_it_was_made_for():
    # Not all: "whale" and then "shark" is rightly heard as one animal.
    by_item = agreement(cohort(12, 4, impaired=0.6, declining=0.3, onset=(0, 0)))
    assert by_item.min() >= 0.85
    assert by_item.mean() >= 0.98


def test_recogniser_errors_cost_points():
    assert agreement(cohort(6, recogniser_errors=0.1)).mean() < 0.85


@pytest.mark.parametrize("changes", [{"domain": "mood"}, {"declining": 60}])
def test_a_senseless_scenario_is_refused(changes):
    with pytest.raises(InputError):
        Scenario(**changes)

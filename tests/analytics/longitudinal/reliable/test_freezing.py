from dataclasses import replace

import numpy as np
import pytest

from tests.support.histories import REFERENCE, course, sitting
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal.reliable import (
    Outcome,
    Reference,
    assess,
    freeze_reference,
    reliable_change,
)

ANIMALS, RECALL = 15, 13  # positions of items 16 and 14


def group(people, visits=6, extra=lambda visit, form: {}, without=()):
    """Stable people with 1.5 times the borrowed noise, who name three more animals."""
    random, arrays = np.random.default_rng(0), REFERENCE.arrays
    levels = random.multivariate_normal(np.zeros(18), REFERENCE.stable, people)
    levels[:, ANIMALS] += 3
    histories = []
    for person, level in enumerate(levels):
        rows = random.multivariate_normal(level, 1.5**2 * arrays.noise, visits)
        histories.append([])
        for visit, row in enumerate(rows, 1):
            form = "ABCDEFG"[(person + visit) % 7]
            points = {n: x + extra(visit, form).get(n, 0) for n, x in enumerate(row, 1)}
            histories[-1].append(sitting(visit, points=points, form=form, without=without))
    return histories


def test_the_groups_own_figures_are_recovered():
    def extra(visit, form):
        return {16: 4 * (visit > 1), 14: 2 * (form == "C")}

    frozen = freeze_reference(group(300, extra=extra), group="Spouses")
    assert frozen.label == "Frozen from Spouses: 300 people, 1800 sessions"
    assert frozen.means[ANIMALS] == pytest.approx(24.4, abs=0.8)
    assert np.diag(frozen.noise)[[1, RECALL, ANIMALS]] == pytest.approx(
        1.5**2 * np.diag(REFERENCE.noise)[[1, RECALL, ANIMALS]], rel=0.12
    )
    assert frozen.stable[ANIMALS][ANIMALS] == pytest.approx(0.55 * 5.24**2, rel=0.25)
    assert frozen.practice[-1][ANIMALS] == pytest.approx(4 + 0.2 * 5.24, abs=0.7)
    assert frozen.forms["C"][RECALL] - frozen.forms["A"][RECALL] == pytest.approx(2, abs=0.5)
    assert Reference.model_validate_json(frozen.model_dump_json()).fingerprint == frozen.fingerprint
    assert frozen.fingerprint != REFERENCE.fingerprint


def test_a_channel_switch_in_the_group_is_not_noise():
    def switched(session):
        lower = {name: value - 5 for name, value in session.measures.items()}
        return replace(session, channel="browser", measures=lower) if session.id > 4 else session

    plain = freeze_reference(group(40), group="A")
    moved = freeze_reference([map(switched, history) for history in group(40)], group="A")
    assert moved.noise[RECALL][RECALL] == pytest.approx(plain.noise[RECALL][RECALL], rel=0.2)


def test_weak_people_leaving_is_not_practice():
    histories = sorted(group(200), key=lambda history: sum(s.scores[ANIMALS] for s in history))
    left = [history[:2] for history in histories[:100]] + histories[100:]
    assert freeze_reference(left, group="A").practice[-1][ANIMALS] < 0.2 * 5.24 + 1


def test_an_item_that_nobody_answered_keeps_its_borrowed_figures():
    frozen = freeze_reference(group(12, without=(17,)), group="A")
    assert frozen.means[16] == 15.1
    assert frozen.noise[16][16] == pytest.approx(REFERENCE.noise[16][16], rel=0.05)
    assert np.isfinite(assess(course(0, -1), frozen)[1].change.composite.z)


def test_one_slip_is_no_decline_even_if_the_group_never_slipped():
    frozen = freeze_reference([course(0, 0, 0, 0)] * 50, group="Flawless")
    change = reliable_change(sitting(1), sitting(2, points={1: -1}), frozen)
    assert change.domains["orientation"].outcome == Outcome.NO_CHANGE


@pytest.mark.parametrize(
    ("histories", "name", "cause"),
    [(group(9), "A", "A has 9"), (group(20, 1), "A", "A has 0"), (group(10), " ", "Name the")],
)
def test_a_group_must_be_named_and_large_enough(histories, name, cause):
    with pytest.raises(InputError, match=cause):
        freeze_reference(histories, group=name)

import json
from dataclasses import asdict
from datetime import timedelta

import pytest

from tests.support.scoring import BATTERY, KNOWN, answer
from voxtrail_analytics.battery.scoring import (
    Answer,
    Context,
    Ending,
    Turn,
    score_answer,
    score_session,
)
from voxtrail_analytics.errors import InputError

START = KNOWN["answered_at"]
CONTEXT = Context(**KNOWN)


def session(*changed, overrides=None, delay=5):
    answers = [
        answer(2, "noodle hammer apple", at=START),
        answer(3, "noodle hammer rocket garage noodle", at=START + timedelta(minutes=1)),
        answer(14, "noodle hammer rocket", at=START + timedelta(minutes=1 + delay)),
        answer(15, "yes yes no no yes no yes yes no yes"),
    ]
    return score_session(
        BATTERY, {a.item: a for a in [*answers, *changed]}.values(), CONTEXT, overrides
    )


def test_memory_measures():
    wanted = {
        "item_02": 2, "learning": 6, "gain": 2, "retention": 0.75, "raw_loss": 1, "intrusions": 1,
        "repetitions": 1, "recall_delay_minutes": 5, "recognition_discrimination": 4,
        "item_16": None, "animal_switches": None,
    }  # fmt: skip
    result = session()
    assert wanted.items() <= result.measures.items()
    assert result.scores[14].flags == ()
    assert json.loads(json.dumps(asdict(result)))["scores"]["14"]["status"] == "scored"


def test_every_measure_is_present_even_in_an_empty_session():
    assert score_session(BATTERY, [], Context()).measures.keys() == session().measures.keys()


def test_retention_is_undefined_when_nothing_was_learned():
    measures = session(answer(3, "I don't know")).measures
    assert (measures["item_03"], measures["retention"], measures["raw_loss"]) == (0, None, -3)


@pytest.mark.parametrize("delay", [2, 11])
def test_an_unusual_delay_is_flagged(delay):
    assert "delay_out_of_range" in session(delay=delay).scores[14].flags


def test_a_list_never_learned_cannot_be_recalled_or_recognised():
    missed = Answer(2, ending=Ending.SKIPPED), Answer(3, ending=Ending.NO_INPUT)
    result = session(*missed)
    assert [result.scores[item].status for item in (14, 15)] == ["invalid", "invalid"]
    assert (result.measures["item_14"], result.measures["skipped_items"]) == (None, 1)
    assert session(missed[0]).scores[14].value == 3
    assert session(*missed, overrides={3: 4}).measures["retention"] == 0.75


def test_a_replayed_stimulus_is_scored_but_kept_out_of_the_measures():
    result = session(answer(3, "noodle", replayed=True))
    assert (result.scores[3].value, result.scores[3].flags) == (1, ("replayed",))
    assert [result.measures[name] for name in ("item_03", "learning", "retention")] == [None] * 3


def test_a_missing_part_is_not_a_zero():
    result = session(answer(5, "85916", part=1, ending=Ending.SKIPPED))
    assert (result.scores[5].value, result.scores[5].maximum) == (1, 1)
    assert result.measures["item_05"] is None


def test_not_knowing_a_part_is_a_zero():
    turns = (Turn("85916", 1), Turn("i don't know", 2), Turn("no idea", 3))
    assert session(Answer(5, turns)).measures["item_05"] == 1


def test_one_lost_probe_does_not_lose_recognition():
    turns = [Turn(part.answers[0], part.number) for part in BATTERY.parts(15, "A")]
    assert session(Answer(15, tuple(turns[:9]))).measures["item_15"] == 10
    assert session(Answer(15, tuple(turns[:5]))).measures["item_15"] is None


def test_an_interrupted_minute_is_shown_but_not_compared():
    result = session(answer(16, "cat dog", ending=Ending.INTERRUPTED))
    assert (result.scores[16].value, result.measures["item_16"]) == (2, None)


def test_a_clinician_settles_a_review():
    unclear = answer(11, "metals | my husband had both")
    assert session(unclear).measures["item_11"] is None
    assert session(unclear, overrides={11: 3}).measures["item_11"] == 3
    with pytest.raises(InputError, match="from 0 to 4"):
        session(unclear, overrides={11: 5})


@pytest.mark.parametrize("item", range(1, 19))
@pytest.mark.parametrize(
    "ending", [Ending.SKIPPED, Ending.NO_INPUT, Ending.INTERRUPTED, Ending.DONT_KNOW]
)
def test_only_not_knowing_is_zero(item, ending):
    result = score_answer(BATTERY, Answer(item, ending=ending), CONTEXT)
    assert (result.status, result.value) == (
        ending.value,
        0 if ending is Ending.DONT_KNOW else None,
    )

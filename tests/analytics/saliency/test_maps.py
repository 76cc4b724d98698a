import subprocess
import sys
from collections import Counter

import pytest

from tests.support.histories import REFERENCE, course, sitting
from voxtrail_analytics.saliency import (
    AXES,
    MEASURED_AXES,
    Evidence,
    Saliency,
    VoiceScore,
    acoustic_measures,
    freeze_norms,
    saliency_maps,
)


def points(history, evidence=None, norms=None, kind="ovbm"):
    """The last session's, by axis."""
    last = saliency_maps(history, REFERENCE, evidence, norms)[-1]
    return {point.axis: point for point in getattr(last, kind).points}


def heard(value, source="a voice model", axes=("chunks_2",)):
    score = VoiceScore(value=value, provenance="replicated", source=source, items=(18,))
    return Evidence(voice=dict.fromkeys(axes, score))


@pytest.mark.parametrize("axes", [AXES, MEASURED_AXES])
def test_a_map_has_four_modules_of_four_axes(axes):
    assert list(Counter(axis.module for axis in axes).values()) == [4] * 4
    assert len({axis.key for axis in axes}) == 16


def test_text_alone_gives_a_full_map_of_scores_against_the_baseline():
    history = [sitting(1), sitting(2, points={14: -4.2})]
    first, second = saliency_maps(history, REFERENCE)
    assert second.preferred == "measured"
    assert second.measured.label.startswith("Measured scores against this person's baseline.")
    assert {point.baseline for point in first.measured.points} == {None}
    assert all(None not in (p.value, p.baseline) and p.items for p in second.measured.points)
    recall = points(history, kind="measured")["free_recall"]
    assert (recall.value - recall.baseline, recall.items) == (pytest.approx(-2), (14,))
    assert Saliency.model_validate_json(second.model_dump_json()) == second


def test_text_alone_fills_the_ovbm_axes_that_need_no_audio_and_invents_no_other():
    for axis, point in zip(AXES, points(course(0)).values(), strict=True):
        audible = axis.module in ("Sensory stream", "Brain OS")
        assert point.provenance == ("unavailable" if audible else "proxy")
        assert (point.value is None, point.note.startswith("Needs")) == (audible, audible)


def test_a_skipped_item_is_unavailable_and_not_zero():
    point = points([sitting(1), sitting(2, without=(16,))], kind="measured")["animals"]
    assert (point.value, point.provenance, point.items) == (None, "unavailable", (16,))


def test_an_item_new_since_the_baseline_opens_no_gap():
    history = [sitting(1, without=(17,)), sitting(2, points={17: -10})]
    point = points(history)["uniqueness"]
    assert point.value < -0.5
    assert point.baseline == pytest.approx(point.value)


@pytest.mark.parametrize(
    ("items", "axis"), [((2, 3, 14), "salience"), ((16, 17), "uniqueness"), ((11,), "inference")]
)
def test_the_impaired_part_of_the_cognitive_core_is_the_one_that_moves(items, axis):
    found = points([sitting(1), sitting(2, points=dict.fromkeys(items, -3))])
    core = [each.key for each in AXES if each.module == "Cognitive core"]
    assert [key for key in core if found[key].z < -0.01] == [axis]


def test_fading_late_in_the_session_shows_on_the_late_weighted_axis():
    found = points([sitting(1, points={16: -10, 17: -8})])
    assert found["late"].value < found["mean"].value < found["early"].value


def test_acoustic_measures_are_proxies_on_borrowed_figures():
    features = {"speech_seconds": 9, "articulation_rate": 3.1, "HNRdBACF_sma3nz_amean": 0.0}
    found = points(course(0), {1: Evidence(acoustics=acoustic_measures(features))})
    rate = found["articulation"]
    assert (rate.value, rate.provenance, rate.items) == (pytest.approx(-1), "proxy", (18,))
    assert "borrowed" in rate.note
    assert found["vocal_cords"].value is None
    assert acoustic_measures(features | {"speech_seconds": 1}) == {}


def test_a_model_feeds_the_overall_axis_once_healthy_estimates_give_it_a_scale():
    evidence = {1: Evidence(probability=0.9, contributions={"item_14": 1.5, "item_02": -0.25})}
    healthy = [[Evidence(probability=p)] for p in (0.1, 0.3) * 5]
    found = points(course(0), evidence, freeze_norms(healthy, group="controls"))
    assert found["ensemble"].value == pytest.approx((-2.197 - 1.522) / 0.711, abs=0.02)
    assert found["ensemble"].items == (2, 14)
    assert (found["salience"].contribution, found["uniqueness"].contribution) == (1.25, None)

    too_few = freeze_norms([sessions * 3 for sessions in healthy[:9]], group="controls")
    assert points(course(0), evidence, too_few)["ensemble"].note == "Scores: composite"


def test_a_voice_axis_has_a_baseline_only_from_its_own_source_and_channel():
    evidence = {1: heard(1), 2: heard(0), 3: heard(-1), 4: heard(-3)}
    assert points(course(0, 0, 0, 0), evidence)["chunks_2"].baseline == 0.5
    assert points(course(0, 0), evidence | {2: heard(0, "another")})["chunks_2"].baseline is None
    switched = [sitting(1), sitting(2, channel="browser")]
    assert points(switched, evidence)["chunks_2"].baseline is None
    assert points(course(0), evidence)["chunks_20"].note == "Too little speech was recorded"


def test_a_later_session_never_changes_an_earlier_map():
    history, evidence = course(0, 1, -3, -4), {visit: heard(-visit) for visit in (2, 3, 4)}
    whole = saliency_maps(history, REFERENCE, evidence)
    assert saliency_maps(history[:2], REFERENCE, evidence) == whole[:2]
    assert [each.preferred for each in whole[:2]] == ["measured", "ovbm"]


def test_neither_the_map_nor_the_voice_model_imports_torch():
    code = "import sys, voxtrail_analytics.saliency.ovbm; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

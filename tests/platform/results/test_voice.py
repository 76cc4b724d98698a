import pytest
from django.db import transaction
from safetensors.numpy import save

from tests.support import factories
from tests.support.factories import EVERYTHING, run_jobs
from tests.support.results import enrolled, label, result, sit
from tests.support.voices import speech
from voxtrail.interviews.models import Recording
from voxtrail.jobs.services import enqueue
from voxtrail.results.models import Analysis, ModelVersion
from voxtrail.results.services import versions
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.services.participants import record_consent
from voxtrail_analytics.saliency.ovbm import VoiceModel
from voxtrail_analytics.simulation import Scenario, simulate_cohort

pytestmark = [pytest.mark.django_db, pytest.mark.xdist_group("voice")]
TIMING = {"speech_seconds": 12, "speech_rate": 2, "pause_share": 0.3, "articulation_rate": 3.1}


def recorded(session, item, heard, latency=1.0):
    """A recording that has been analysed, with made-up features."""
    recording = Recording.objects.create(
        answer=session.answers.get(item=item), file="x", seconds=30
    )
    enqueue("results.update", session.participant_id)
    return Analysis.objects.create(
        recording=recording,
        measures={"timing": TIMING | {"latency": latency}},
        vectors=save(heard.to_arrays()),
    )


def axes(session):
    return {point["axis"]: point for point in result(session).saliency["ovbm"]["points"]}


@pytest.fixture(scope="module")
def trained(django_db_setup, django_db_blocker):
    """Every second person is impaired. The last has a recording, but no consent to audio."""
    with django_db_blocker.unblock(), transaction.atomic():
        study = factories.study(simulated=True)
        for number in range(23):
            ill = number % 2
            scenario = Scenario(declining=ill, decline=3, onset=(-1, -1), impaired=0, skipping=0)
            consent = EVERYTHING | {"audio": number < 22}
            participant = enrolled(study, code=f"V{number}", consent=consent)
            session = sit(participant, 1, simulate_cohort(1, 1, number, scenario)[0])
            label(session, 28 - 8 * ill)
            recorded(session, 18, speech(number, ill))
        run_jobs()
        version = versions.start_training(by=OPERATOR, study=study)
        run_jobs()
        versions.activate_model(
            by=OPERATOR, study=study, version=ModelVersion.objects.get(pk=version.pk)
        )
        run_jobs()
        yield version.pk
        transaction.set_rollback(True)


@pytest.fixture
def version(trained):
    return ModelVersion.objects.get(pk=trained)


def session_of(version, code):
    return version.study.participants.get(code=code).sessions.get()


def test_a_recording_gives_timing_and_a_sensory_axis_with_no_model(study):
    text_only, session = sit(enrolled(study), 1), sit(enrolled(study), 1)
    for item, latency in {14: 9.0, 16: 2.0, 18: 1.0}.items():
        recorded(session, item, speech(0), latency)
    run_jobs()
    assert result(session).scoring.measures.items() >= {"latency": 2, "speech_rate": 2}.items()
    assert axes(session)["articulation"]["value"] == pytest.approx(-1)
    assert axes(session)["chunks_2"]["value"] is None
    assert "latency" not in result(text_only).scoring.measures
    assert axes(text_only)["articulation"]["provenance"] == "unavailable"


def test_the_active_voice_model_fills_the_audio_axes(version):
    assert version.voice.passed
    well, ill = (session_of(version, code) for code in ("V0", "V1"))
    assert axes(ill)["chunks_20"]["value"] < -3 < axes(well)["chunks_20"]["value"]
    assert result(ill).saliency["preferred"] == "ovbm"


def test_saliency_lands_on_the_right_recording_and_goes_with_the_model(version):
    session = sit(enrolled(version.study), 1)
    procedure = recorded(session, 18, speech(1, [0, 0, 2, 0], steps=4))
    animals = recorded(session, 16, speech(2, steps=3))
    run_jobs()
    procedure.refresh_from_db()
    animals.refresh_from_db()
    assert (len(animals.salience), len(procedure.salience)) == (3, 4)
    top = max(animals.salience + procedure.salience, key=lambda chunk: chunk["value"])
    assert top is procedure.salience[2]
    assert top["value"] > 0

    versions.activate_model(by=OPERATOR, study=version.study, version=None)
    run_jobs()
    assert not Analysis.objects.exclude(salience=[]).exists()
    assert axes(session)["chunks_2"]["value"] is None


def test_a_voice_is_neither_learnt_from_nor_read_without_consent_to_audio(version):
    unwilling = session_of(version, "V22")
    people = VoiceModel.from_bytes(bytes(version.voice.artifact)).people
    assert len(people) == 22
    assert unwilling.participant.export_id not in people
    assert axes(unwilling)["chunks_2"]["value"] is None

    session = session_of(version, "V1")
    terms = EVERYTHING | {"audio": False, "signed_on": session.started_at.date()}
    record_consent(by=OPERATOR, participant=session.participant, version="2", **terms)
    run_jobs()
    assert axes(session)["chunks_2"]["value"] is None


def test_vectors_removed_by_retention_leave_a_text_only_map(version):
    Analysis.objects.update(vectors=b"")
    versions.recompute(by=OPERATOR, study=version.study)
    retrained = versions.start_training(by=OPERATOR, study=version.study)
    run_jobs()
    assert result(session_of(version, "V1")).saliency["preferred"] == "measured"
    retrained.refresh_from_db()
    assert retrained.passed
    assert "No labelled session has a recording" in retrained.voice.problem


@pytest.mark.models
def test_an_installed_network_hears_each_recording(study, settings, tmp_path):
    from tests.support import needs
    from tests.support.interviews import add_sound
    from voxtrail.results import biomarkers
    from voxtrail.results import speech as worker
    from voxtrail.results.voice import session_speech
    from voxtrail_analytics.errors import InputError
    from voxtrail_analytics.saliency.ovbm.resnet import Description, Network

    settings.MEDIA_ROOT = tmp_path / "files"
    scale = {"centre": [0] * 200, "spread": [20] * 200}
    about = Description(axis="respiratory", classes=["a", "b"], depths=(1, 1, 1, 1), **scale)
    for _ in range(2):  # the second takes the first's place, in a worker that has loaded the first
        (tmp_path / "cough").write_bytes((network := Network(about)).to_bytes())
        biomarkers.install(tmp_path / "cough")
        assert [each.biomarker for each in biomarkers.networks()] == [network.biomarker]
    (tmp_path / "broken").write_bytes(b"half a download")
    with pytest.raises(InputError, match="broken is not a network"):
        biomarkers.install(tmp_path / "broken")
    session = sit(enrolled(study), 1)
    sound = (needs.dataset("speech-an4") / "audio" / "cen6-fbbh-b.flac").read_bytes()
    recording = add_sound(session.answers.get(item=18), sound)

    worker.analyse_recording(recording.pk)
    features = session_speech(session.pk).features
    assert {each.axis: rows.shape[1] for each, rows in features.items()} == {
        "": 768,
        "respiratory": 2048,
    }
    assert biomarkers.remove("respiratory")
    assert biomarkers.networks() == []

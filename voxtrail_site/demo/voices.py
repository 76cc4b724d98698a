"""Gives some simulated sessions a synthetic voice, so that the demo shows OVBM's audio axes."""

from django.db import transaction

from voxtrail.interviews.models import Session
from voxtrail.interviews.services.additions import add_to_session
from voxtrail.interviews.services.staged import staging
from voxtrail.jobs.models import Job
from voxtrail.jobs.services import enqueue
from voxtrail.results.models import VoiceVersion
from voxtrail.results.services.versions import activate_model, start_training
from voxtrail.results.training import train_version
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import Study
from voxtrail_analytics.simulation import Person, paper_cohort
from voxtrail_analytics.simulation.voicing import record
from voxtrail_analytics.speech.audio import to_wav

KIND = "demo.voice"
# Delayed recall, animals and the procedure: together, enough speech for the 20 s chunks.
ITEMS = (14, 16, 18)


def voice_in_background(study: Study) -> None:
    """Safe to call on every start: it carries on from wherever the work has got to."""
    if not _trained(study) and not Job.objects.filter(kind=KIND, failed=False).exists():
        enqueue(KIND, study.pk)


def voice_next(study_id: int) -> None:
    """One session at a time, so that a visitor's upload never waits behind the whole cohort."""
    study = Study.objects.filter(pk=study_id, simulated=True).first()
    if study is None or _trained(study):
        return
    for person in paper_cohort():
        for session in _chosen(study, person):
            if not session.answers.filter(recordings__isnull=False).exists():
                _voice(session, person)
                enqueue(KIND, study.pk)  # behind the analysis of what was just recorded
                return
    if Job.objects.filter(kind="results.analyse", failed=False).exists():
        raise RuntimeError("A recording is still to be analysed: try again later.")
    version = start_training(by=OPERATOR, study=study)
    train_version(version.pk)
    version.refresh_from_db()
    if version.passed:
        activate_model(by=OPERATOR, study=study, version=version)


def _trained(study: Study) -> bool:
    """Whether a voice model has been fitted here, whatever came of its test."""
    return VoiceVersion.objects.filter(version__study=study, problem="").exists()


def _chosen(study: Study, person: Person) -> list[Session]:
    """Everyone's latest session, as the activation test counts people; a decliner's first too."""
    sessions = Session.objects.counted().filter(
        participant__study=study,
        participant__code=person.code,
        participant__consent__audio=True,
        participant__consent__transcripts=True,
        visit__number__in=person.attended,
        turns__item=ITEMS[-1],
    )
    held = list(sessions.distinct().order_by("started_at"))
    return held[-1:] + (held[:1] if person.course.decline else [])


def _voice(session: Session, person: Person) -> None:
    said = {item: [turn.text for turn in session.turns.filter(item=item)] for item in ITEMS}
    assert session.visit is not None
    sounds = record(person, session.visit.number, said)
    with staging(), transaction.atomic():
        for item, sound in sounds.items():
            add_to_session(by=OPERATOR, session=session, item=item, data=to_wav(sound))

"""Transcribing recordings and extracting their features, in the speech worker."""

import re
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from django.db import transaction
from safetensors.numpy import save

from voxtrail.interviews.models import Recording, Session
from voxtrail.interviews.services.safety import report_distress
from voxtrail.jobs.runner import take_along
from voxtrail.jobs.services import enqueue, troubled
from voxtrail.results.answers import UNHEARD
from voxtrail.results.biomarkers import networks
from voxtrail.results.locks import lock
from voxtrail.results.models import Analysis
from voxtrail.studies.models import BatteryVersion, Participant
from voxtrail_analytics.battery.interview import find_distress
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.saliency.ovbm import listen
from voxtrail_analytics.speech import analysis as speech
from voxtrail_analytics.speech.analysis import Clip, Expect, FeatureSet
from voxtrail_analytics.speech.analyzer import Analyzer
from voxtrail_analytics.speech.audio import decode
from voxtrail_analytics.speech.settings import SpeechSettings

# The text's embedding is made later, from the answer's words as they finally stand.
FEATURES = [name for name in FeatureSet if name != FeatureSet.TEXT_EMBEDDING]
READABLE = (FeatureSet.TIMING, FeatureSet.LEXICAL, FeatureSet.EGEMAPS)
BATCH_SECONDS = 20 * 60  # a whole session, and a bound on memory


@cache
def analyzer() -> Analyzer:
    """One for the life of the worker, so that its models stay loaded."""
    return Analyzer(SpeechSettings.from_environment())


def analyse_recording(recording_id: int) -> None:
    """Analyse a recording, and with it the rest of its session's, which is faster than singly."""
    session = Session.objects.filter(answers__recordings=recording_id).first()
    if session is None:
        return
    batch = _batch(session, recording_id)
    clips, rows = {}, []
    for recording in batch:
        try:
            clips[recording] = _clip(session, recording)
        except InputError as error:
            missing = dict.fromkeys(FEATURES, str(error))
            rows.append(Analysis(recording=recording, problems=[UNHEARD], missing=missing))
    if clips:
        found = analyzer().analyze([*clips.values()], features=FEATURES)
        rows += [_row(*given, each) for given, each in zip(clips.items(), found, strict=True)]
    _store(session, rows)


def _batch(session: Session, recording_id: int) -> list[Recording]:
    waiting = Recording.objects.filter(answer__session=session, analysis__isnull=True)
    by_id = waiting.exclude(file="").select_related("answer").in_bulk()
    if recording_id not in by_id:
        return []
    if troubled("results.analyse", [recording_id]):
        enqueue("results.update", session.participant_id)  # which no longer waits for this one
    first = by_id.pop(recording_id)
    before = accumulate((each.seconds for each in by_id.values()), initial=first.seconds)
    fitting = [pk for pk, seconds in zip(by_id, before, strict=False) if seconds < BATCH_SECONDS]
    return [first, *(by_id[pk] for pk in sorted(take_along(fitting)))]


def _clip(session: Session, recording: Recording) -> Clip:
    item = BatteryVersion.load(session.battery_id).item(recording.answer.item)
    with recording.file.open("rb") as file:
        return Clip(decode(file.read()), Expect(item.expect), tuple(map(tuple, recording.exclude)))


def _row(recording: Recording, clip: Clip, found: speech.Analysis) -> Analysis:
    vectors: dict[str, Any] = {
        name: np.array(features.values, np.float32)
        for name, features in found.features.items()
        if name not in (FeatureSet.TIMING, FeatureSet.LEXICAL)
    }
    if heard := listen(found, clip.audio, networks()):
        vectors |= heard.to_arrays()
    return Analysis(
        recording=recording,
        versions={"recogniser": found.recogniser}
        | {name: features.version for name, features in found.features.items()},
        text=found.text,
        words=[word.model_dump() for word in found.words],
        pauses=found.pauses,
        peaks=found.peaks,
        measures={
            name: features.as_dict()
            for name, features in found.features.items()
            if name in READABLE
        },
        problems=found.problems,
        missing=found.missing,
        vectors=save(vectors),
    )


@transaction.atomic
def _store(session: Session, rows: list[Analysis]) -> None:
    if not rows or not lock(Participant, session.participant_id):
        return
    # Consent may have been withdrawn, and the sound deleted, while it was being analysed.
    kept = Recording.objects.filter(answer__session=session).exclude(file="").in_bulk()
    Analysis.objects.bulk_create([row for row in rows if row.pk in kept], ignore_conflicts=True)
    session.refresh_from_db()  # it may have been given to someone else meanwhile
    if not session.conditions.get("imported"):
        for row in rows:
            _listen_for_distress(session, row)
    enqueue("results.update", session.participant_id)
    enqueue("results.features", session.pk)


def _listen_for_distress(session: Session, row: Analysis) -> None:
    # Some phrases count only as a whole utterance, and the recogniser may split others.
    for words in (*re.split(r"(?<=[.!?])\s+", row.text), row.text):
        if distress := find_distress(words):
            report_distress(
                participant=session.participant,
                distress=distress,
                words=words,
                at=row.recording.created_at,
                session=session,
            )
            return

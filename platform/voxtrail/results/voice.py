"""A model version's voice model: training it, and what it hears in a participant's recordings."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from itertools import islice

import pandas as pd
from safetensors.numpy import load

from voxtrail.results.models import Analysis, ModelVersion, Scoring, VoiceVersion
from voxtrail.studies.models import Participant
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.saliency import VoiceScore
from voxtrail_analytics.saliency.ovbm import Reading, Speech, VoiceModel, train_voice_model


def train_voice(version: ModelVersion, frame: pd.DataFrame) -> VoiceVersion:
    """An unsaved row. A study with too little audio gets the reason, and keeps its other model."""
    study = version.study
    willing = Analysis.objects.filter(
        recording__answer__session__participant__study=study,
        recording__answer__session__participant__consent__audio=True,
    )
    recorded = set(willing.values_list("recording__answer__session", flat=True))
    try:
        model = train_voice_model(
            frame[frame.index.isin(recorded)],
            session_speech,
            simulated=study.simulated,
            cutoff=study.cutoff,
        )
    except InputError as error:
        return VoiceVersion(version=version, problem=str(error)[:500])
    return VoiceVersion(
        version=version,
        passed=model.activation.passed,
        artifact=model.to_bytes(),
        evaluation=model.evaluation.model_dump(mode="json"),
        activation=model.activation.model_dump(mode="json"),
    )


def hear(
    version: ModelVersion | None, participant: Participant, scorings: Sequence[Scoring]
) -> dict[int, dict[str, VoiceScore]]:
    """The audio axes, by session id. Each recording's saliency is brought into step with them."""
    own = Analysis.objects.filter(recording__answer__session__participant=participant)
    stored = {
        pk: (session, salience)
        for pk, session, salience in own.values_list("pk", "recording__answer__session", "salience")
    }
    model = _voice_model(version.pk, version.created_at) if stored and version else None
    axes = {}
    salience: dict[int, list[dict[str, float]]] = {}
    if model and participant.allows("audio"):
        recorded = {session for session, _ in stored.values()}
        for session_id in recorded.intersection(each.session_id for each in scorings):
            parts = _recordings(session_id)
            if reading := model.read(participant.export_id, Speech.join(parts.values())):
                axes[session_id] = reading.axes
                salience |= _by_recording(reading, parts)
    stale = [
        Analysis(pk=pk, salience=salience.get(pk, []))
        for pk, (_, was) in stored.items()
        if was != salience.get(pk, [])
    ]
    Analysis.objects.bulk_update(stale, ["salience"])
    return axes


def _by_recording(reading: Reading, parts: dict[int, Speech]) -> dict[int, list[dict[str, float]]]:
    stretches = (
        {"start": each.start, "end": each.end, "value": round(each.log_odds, 3)}
        for each in reading.stretches
    )
    return {pk: list(islice(stretches, len(speech.items))) for pk, speech in parts.items()}


def session_speech(session_id: int) -> Speech | None:
    return Speech.join(_recordings(session_id).values())


def _recordings(session_id: int) -> dict[int, Speech]:
    """In the order asked. Retention may have emptied a recording's vectors."""
    analyses = Analysis.objects.filter(recording__answer__session=int(session_id))
    in_order = analyses.order_by("recording__answer__item", "recording__part", "pk")
    return {
        pk: speech
        for pk, item, vectors in in_order.values_list("pk", "recording__answer__item", "vectors")
        if vectors and (speech := Speech.from_arrays(load(bytes(vectors)), item))
    }


@lru_cache(maxsize=8)
def _voice_model(pk: int, created_at: datetime) -> VoiceModel | None:
    """A version never changes. Its time is in the key because a restore may reuse an id."""
    voice = VoiceVersion.objects.filter(pk=pk, passed=True).first()
    return VoiceModel.from_bytes(bytes(voice.artifact)) if voice else None

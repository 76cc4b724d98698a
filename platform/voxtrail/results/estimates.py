"""What a study's model says of one participant."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from voxtrail.results.frames import participant_frame
from voxtrail.results.history import battery_name
from voxtrail.results.models import ModelVersion, Scoring
from voxtrail.studies.models import Participant
from voxtrail_analytics.longitudinal.estimates import Change, Estimate
from voxtrail_analytics.longitudinal.model import TrainedModel


@dataclass(frozen=True)
class Estimates:
    states: dict[object, Estimate] = field(default_factory=dict)
    changes: dict[tuple[object, object], Change] = field(default_factory=dict)


def estimate(
    version: ModelVersion | None, participant: Participant, scorings: Sequence[Scoring]
) -> Estimates:
    """Nothing without a model, and nothing for sessions of a battery that it has not seen."""
    if version is None:
        return Estimates()
    model = trained_model(version)
    known = [each for each in scorings if battery_name(each.session.battery_id) == model.battery]
    frame = participant_frame(participant, known, model.inputs.blocks)
    return Estimates(
        {each.session: each for each in model.estimate(frame)},
        {(each.earlier, each.later): each for each in model.tested_change(frame)},
    )


def trained_model(version: ModelVersion) -> TrainedModel:
    return _load(version.pk, version.created_at)


@lru_cache(maxsize=8)
def _load(pk: int, created_at: datetime) -> TrainedModel:
    """A version never changes. Its time is in the key because a restore may reuse an id."""
    return TrainedModel.from_bytes(bytes(ModelVersion.objects.get(pk=pk).artifact))

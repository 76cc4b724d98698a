"""What a model version's voice model hears in a participant's recordings."""

from collections.abc import Sequence

from voxtrail.results.models import ModelVersion, Scoring
from voxtrail.studies.models import Participant
from voxtrail_analytics.saliency import VoiceScore


def hear(
    version: ModelVersion | None, participant: Participant, scorings: Sequence[Scoring]
) -> dict[int, dict[str, VoiceScore]]:
    """The audio axes, by session id."""
    return {}

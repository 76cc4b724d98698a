"""What a session brings to its saliency map besides its scores, and the norms that scale it."""

from voxtrail.results.models import ModelVersion, Reference, Scoring
from voxtrail_analytics.longitudinal import reliable
from voxtrail_analytics.longitudinal.estimates import Estimate
from voxtrail_analytics.saliency import Evidence, Norms, VoiceScore


def evidence_for(
    scoring: Scoring, estimate: Estimate | None = None, voice: dict[str, VoiceScore] | None = None
) -> Evidence:
    return Evidence(
        acoustics=scoring.measures,
        voice=voice,
        probability=estimate.probability if estimate else None,
        contributions=estimate.contributions if estimate else {},
    )


def figures_of(reference: Reference | None) -> reliable.Reference:
    if reference is None:
        return reliable.borrowed_reference()
    return reliable.Reference.model_validate(reference.figures)


def norms_of(reference: Reference | None, model: ModelVersion | None) -> Norms:
    """The stable group that the study named outranks those whom the labels call healthy."""
    frozen = [Norms.model_validate(each.norms) for each in (model, reference) if each]
    return Norms(signals={name: norm for each in frozen for name, norm in each.signals.items()})

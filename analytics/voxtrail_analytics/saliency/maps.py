"""Each session's two maps. Every value is in standard deviations of healthy people."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from voxtrail_analytics.longitudinal.reliable import COMPOSITE, Outcome, Reference, Session
from voxtrail_analytics.longitudinal.reliable.baseline import BASELINE_SITTINGS, Step, walk
from voxtrail_analytics.longitudinal.reliable.change import Z_90
from voxtrail_analytics.longitudinal.reliable.scales import present_in, scale_score
from voxtrail_analytics.longitudinal.reliable.session import ITEMS, SessionId

from .acoustics import ACOUSTICS, CONNECTED_SPEECH
from .axes import AXES, BRAIN_OS, MEASURED_AXES, Axis
from .evidence import BORROWED_NORMS, ESTIMATE, Evidence, Norm, Norms, Provenance, VoiceScore

HEALTHY_RANGE = (-Z_90, Z_90)  # nine in ten healthy people, on every axis


class Point(BaseModel, frozen=True):
    """One axis at one session. Zero is the healthy mean, and higher is better."""

    axis: str
    provenance: Provenance
    note: str  # what the value was made from, or why there is none
    value: float | None = None
    baseline: float | None = None  # what this person's baseline leads us to expect; None at first
    z: float | None = None  # reliable change from it, where the retest noise is known
    contribution: float | None = None  # what these items add to the model's log-odds
    items: tuple[int, ...] = ()


class SaliencyMap(BaseModel, frozen=True):
    label: str
    points: tuple[Point, ...]  # in the order of its axes


class Saliency(BaseModel, frozen=True):
    format: Literal[1] = 1
    session: SessionId
    reference: str
    measured: SaliencyMap  # on MEASURED_AXES
    ovbm: SaliencyMap  # on AXES
    preferred: Literal["measured", "ovbm"]  # the one to show first


def saliency_maps(
    history: Iterable[Session],
    reference: Reference,
    evidence: Mapping[SessionId, Evidence] | None = None,
    norms: Norms | None = None,
) -> list[Saliency]:
    """One person's maps, oldest first. None depends on a later session."""
    known = BORROWED_NORMS | (norms.signals if norms else {})
    earlier: dict[tuple[object, ...], list[float]] = defaultdict(list)
    maps = []
    for step in walk(history, reference):
        found = (evidence or {}).get(step.session.id, Evidence())
        declined = step.contrast.on(COMPOSITE).outcome == Outcome.DECLINE
        points = []
        for axis in AXES:
            if score := _beyond_scores(axis, found, known):
                # A baseline holds values of one source only, so a new model is not a change.
                values = earlier[step.session.conditions, axis.key, score.source]
                points.append(_heard(axis, score, fmean(values) if values else None))
                if len(values) < BASELINE_SITTINGS and not declined:
                    values.append(score.value)
            else:
                points.append(_scored(axis, step, reference, found, Provenance.PROXY))
        measured = [_scored(a, step, reference, found, Provenance.MEASURED) for a in MEASURED_AXES]
        maps.append(
            Saliency(
                session=step.session.id,
                reference=reference.fingerprint,
                measured=SaliencyMap(
                    label=f"Measured scores against this person's baseline. {reference.label}.",
                    points=tuple(measured),
                ),
                ovbm=SaliencyMap(
                    label=f"OVBM biomarkers: a profile, not an attribution. {reference.label}.",
                    points=tuple(points),
                ),
                preferred="ovbm" if found.voice else "measured",
            )
        )
    return maps


def _beyond_scores(axis: Axis, evidence: Evidence, norms: Mapping[str, Norm]) -> VoiceScore | None:
    """The axis as a model or an acoustic measure gives it, if one does."""
    name = ESTIMATE if axis.key == "ensemble" else axis.acoustic or ""
    voice = (evidence.voice or {}).get(axis.key)
    signal, norm = evidence.signals().get(name), norms.get(name)
    # The study's model has seen the answers and the history, so it outranks the voice model.
    if signal is None or norm is None or (voice and name != ESTIMATE):
        return voice
    acoustic = ACOUSTICS.get(name)
    title = acoustic.title if acoustic else "The active model's estimate"
    modelled = (item for item in ITEMS if f"item_{item:02}" in evidence.contributions)
    return VoiceScore(
        value=(signal - norm.mean) / norm.deviation,
        provenance=Provenance.PROXY,
        source=f"{title}, {norm.source}",
        items=(CONNECTED_SPEECH,) if acoustic else tuple(modelled),
    )


def _heard(axis: Axis, score: VoiceScore, baseline: float | None) -> Point:
    return Point(
        axis=axis.key,
        provenance=score.provenance,
        note=score.source,
        value=score.value,
        baseline=baseline,
        items=score.items,
    )


def _scored(
    axis: Axis, step: Step, reference: Reference, evidence: Evidence, provenance: Provenance
) -> Point:
    if axis.scale is None:
        return Point(axis=axis.key, provenance=Provenance.UNAVAILABLE, note=_lacks(axis, evidence))
    scores = step.session.scores
    value = scale_score(axis.scale, scores, reference.arrays)
    if value is None:
        note = "Too few of its questions have a score"
        return Point(
            axis=axis.key, provenance=Provenance.UNAVAILABLE, note=note, items=axis.scale.items
        )
    items = sorted(present_in(scores).intersection(axis.scale.items))
    change = step.contrast.on(axis.scale)
    baseline = None
    if change.observed is not None and change.expected is not None:
        # Where the baseline lacks an item, the gap drawn is still the change on the shared ones.
        baseline = value - (change.observed - change.expected)
    features = [name for item in items if (name := f"item_{item:02}") in evidence.contributions]
    return Point(
        axis=axis.key,
        provenance=provenance,
        note=f"Scores: {axis.scale.title.lower()}",
        value=value,
        baseline=baseline,
        z=change.z,
        contribution=sum(evidence.contributions[name] for name in features) if features else None,
        items=tuple(items),
    )


def _lacks(axis: Axis, evidence: Evidence) -> str:
    if axis.module == BRAIN_OS:
        if evidence.voice is None:
            return "Needs a recording and an active voice model"
        return "Too little speech was recorded"
    if axis.acoustic is None:
        return "Needs a network pre-trained on coughs"
    if evidence.signals().keys() & ACOUSTICS.keys():
        return "Not measured in this recording"
    return f"Needs a clear recording of question {CONNECTED_SPEECH}"

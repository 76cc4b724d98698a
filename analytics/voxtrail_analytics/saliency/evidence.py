"""What a session may bring to its map besides scores, and the norms that put it on the scale."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from math import isfinite, log
from statistics import fmean, stdev
from typing import Literal

from pydantic import BaseModel, FiniteFloat, PositiveFloat

from .acoustics import ACOUSTICS

ESTIMATE = "estimate"
FEWEST_PEOPLE = 10


class Provenance(StrEnum):
    REPLICATED = "replicated"  # made as the OVBM paper makes it
    PROXY = "proxy"  # something else that we measure, standing in
    MEASURED = "measured"  # on the map of scores: the score that the axis names
    UNAVAILABLE = "unavailable"


class VoiceScore(BaseModel, frozen=True):
    """One axis as the voice model read it, already on the map's scale."""

    value: float
    provenance: Provenance
    source: str
    items: tuple[int, ...] = ()


@dataclass(frozen=True)
class Evidence:
    """Everything is optional: a text-only session in a study with no model has none of it."""

    acoustics: Mapping[str, float | None] = field(default_factory=dict)  # other names are ignored
    probability: float | None = None  # the active model's, of being below the cutoff
    contributions: Mapping[str, float] = field(default_factory=dict)  # log-odds, by feature
    voice: Mapping[str, VoiceScore] | None = None  # by axis; None if no voice model heard it

    def signals(self) -> dict[str, float]:
        """The values that need a norm. In each, higher is better."""
        signals = {name: self.acoustics.get(name) for name in ACOUSTICS}
        if self.probability is not None:
            probability = min(max(self.probability, 1e-6), 1 - 1e-6)
            signals[ESTIMATE] = log((1 - probability) / probability)
        return {name: x for name, x in signals.items() if x is not None and isfinite(x)}


class Norm(BaseModel, frozen=True):
    mean: FiniteFloat
    deviation: PositiveFloat
    source: str


class Norms(BaseModel, frozen=True):
    """Healthy people's acoustic measures and estimates."""

    format: Literal[1] = 1
    signals: dict[str, Norm] = {}


BORROWED_NORMS = {
    name: Norm(
        mean=acoustic.mean,
        deviation=acoustic.deviation,
        source="against borrowed figures from public recordings of adults",
    )
    for name, acoustic in ACOUSTICS.items()
}


def freeze_norms(people: Iterable[Iterable[Evidence]], *, group: str) -> Norms:
    """Norms from each healthy person's sessions, for every signal that enough of them have.

    The estimate's norm holds for one model version only, so freeze again with each.
    """
    values: dict[str, list[float]] = defaultdict(list)
    counts: dict[str, int] = defaultdict(int)
    for sessions in people:
        signals = [pair for evidence in sessions for pair in evidence.signals().items()]
        for name, signal in signals:
            values[name].append(signal)
        for name in dict(signals):
            counts[name] += 1
    return Norms(
        signals={
            name: Norm(mean=fmean(seen), deviation=stdev(seen), source=f"against {group}")
            for name, seen in values.items()
            if counts[name] >= FEWEST_PEOPLE and len(set(seen)) > 1
        }
    )

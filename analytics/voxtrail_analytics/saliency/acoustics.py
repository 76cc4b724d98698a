"""The three acoustic measures that stand in for OVBM's sensory biomarkers."""

from collections.abc import Mapping
from dataclasses import dataclass

# The only connected speech in the battery. Lists and digits have a pace and a tune of their own.
CONNECTED_SPEECH = 18
LEAST_SECONDS = 3


@dataclass(frozen=True)
class Acoustic:
    title: str
    column: str  # its name among the timing and eGeMAPS features
    mean: float  # borrowed, as is the deviation: see docs/saliency.md
    deviation: float


ACOUSTICS = {
    "articulation_rate": Acoustic("Words a second between pauses", "articulation_rate", 3.66, 0.56),
    "harmonics_to_noise": Acoustic("Harmonics-to-noise ratio", "HNRdBACF_sma3nz_amean", 7.1, 2.4),
    "pitch_variability": Acoustic(
        "Pitch range", "F0semitoneFrom27.5Hz_sma3nz_pctlrange0-2", 5.1, 1.1
    ),
}


def acoustic_measures(features: Mapping[str, float | None]) -> dict[str, float]:
    """`Evidence.acoustics`, from the timing and eGeMAPS features of the connected speech."""
    if (features.get("speech_seconds") or 0) < LEAST_SECONDS:
        return {}
    values = {name: features.get(acoustic.column) for name, acoustic in ACOUSTICS.items()}
    # openSMILE gives exactly 0 where it found no voiced sound, as in a whisper.
    return {name: value for name, value in values.items() if value}

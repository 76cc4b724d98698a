"""The three acoustic measures that stand in for OVBM's sensory biomarkers."""

from .evidence import Norm

TITLES = {
    "articulation_rate": "Words a second between pauses",
    "harmonics_to_noise": "Harmonics-to-noise ratio",
    "pitch_variability": "Pitch range",
}
BORROWED_NORMS: dict[str, Norm] = {}

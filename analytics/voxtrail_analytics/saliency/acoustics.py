"""The three acoustic measures that stand in for OVBM's sensory biomarkers."""

from collections.abc import Mapping

from voxtrail_analytics.speech.analysis import Analysis, FeatureSet

from .evidence import Acoustic, Norm

# The only connected speech in the battery. Lists and digits have a pace and a tune of their own.
CONNECTED_SPEECH = 18
LEAST_SECONDS = 3

TITLES = {
    "articulation_rate": "Words a second between pauses",
    "harmonics_to_noise": "Harmonics-to-noise ratio",
    "pitch_variability": "Pitch range",
}
_EGEMAPS = {
    "harmonics_to_noise": "HNRdBACF_sma3nz_amean",
    "pitch_variability": "F0semitoneFrom27.5Hz_sma3nz_pctlrange0-2",
}

BORROWED_NORMS: dict[str, Norm] = {}


def acoustic_measures(analyses: Mapping[int, Analysis]) -> dict[str, Acoustic]:
    """`Evidence.acoustics` from a session's analyses, by item. A poor recording gives none."""
    analysis = analyses.get(CONNECTED_SPEECH)
    if analysis is None or analysis.problems:
        return {}
    seconds = sum(end - start for start, end in analysis.speech)
    if seconds < LEAST_SECONDS:
        return {}
    values: dict[str, float | None] = {
        "articulation_rate": len(analysis.text.split()) / seconds or None
    }
    if egemaps := analysis.features.get(FeatureSet.EGEMAPS):
        values |= {name: egemaps.as_dict().get(column) for name, column in _EGEMAPS.items()}
    return {
        name: Acoustic(value=value, items=(CONNECTED_SPEECH,))
        for name, value in values.items()
        if value is not None
    }

"""Saliency maps, and the Open Voice Brain Model (OVBM) that can feed them."""

from .acoustics import acoustic_measures
from .axes import AXES, MEASURED_AXES, Axis
from .evidence import Evidence, Norm, Norms, Provenance, VoiceScore, freeze_norms
from .maps import HEALTHY_RANGE, Point, Saliency, SaliencyMap, saliency_maps

__all__ = [
    "AXES",
    "HEALTHY_RANGE",
    "MEASURED_AXES",
    "Axis",
    "Evidence",
    "Norm",
    "Norms",
    "Point",
    "Provenance",
    "Saliency",
    "SaliencyMap",
    "VoiceScore",
    "acoustic_measures",
    "freeze_norms",
    "saliency_maps",
]

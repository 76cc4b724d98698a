from voxtrail.results.models.features import Analysis, Embedding, SessionFeatures
from voxtrail.results.models.result import Result, Summary
from voxtrail.results.models.scoring import Correction, Scoring
from voxtrail.results.models.versions import ModelVersion, Reference, TrainingRow, VoiceVersion

__all__ = [
    "Analysis",
    "Correction",
    "Embedding",
    "ModelVersion",
    "Reference",
    "Result",
    "Scoring",
    "SessionFeatures",
    "Summary",
    "TrainingRow",
    "VoiceVersion",
]

from django.db import models

from voxtrail.interviews.models import Answer, Recording, Session
from voxtrail.studies.models import InStudy


class Analysis(InStudy):
    """What the recogniser and the feature extractors found in one recording."""

    STUDY_ID = "recording__answer__session__participant__study_id"

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    versions = models.JSONField(default=dict)  # of the recogniser and each extractor
    text = models.TextField(blank=True)
    words = models.JSONField(default=list)  # each with word, start and end
    pauses = models.JSONField(default=list)  # each a start and an end
    peaks = models.JSONField(default=list)  # the waveform, for drawing
    measures = models.JSONField(default=dict)  # timing, lexical and egemaps: each by name
    problems = models.JSONField(default=list)  # too quiet, clipped and so on
    missing = models.JSONField(default=dict)  # why a feature set is absent
    vectors = models.BinaryField()  # safetensors, by feature set. Large: defer it.
    # Chunk by chunk, by the active model: start, end and value, positive toward impairment.
    salience = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "analyses"

    def __str__(self) -> str:
        return f"Analysis {self.pk}"


class Embedding(InStudy):
    """The language model's vector for an answer's text, whichever channel the text came from."""

    STUDY_ID = "answer__session__participant__study_id"

    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True)
    version = models.CharField(max_length=200)
    text_digest = models.CharField(max_length=64)
    vector = models.BinaryField()  # little-endian float32

    def __str__(self) -> str:
        return f"Embedding {self.pk}"


class SessionFeatures(InStudy):
    """Each feature set averaged over a session's answers, which is what the models read."""

    STUDY_ID = "session__participant__study_id"

    session = models.OneToOneField(
        Session, models.CASCADE, primary_key=True, related_name="features"
    )
    vectors = models.BinaryField()  # safetensors, by feature set and version

    class Meta:
        verbose_name_plural = "session features"

    def __str__(self) -> str:
        return f"Features {self.pk}"

"""A scored session's feature vectors: each answer's text embedded, and every set averaged."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from django.db import transaction
from safetensors.numpy import load, save

from voxtrail.interviews.models import Session
from voxtrail.jobs.services import enqueue
from voxtrail.results.digests import digest
from voxtrail.results.locks import lock
from voxtrail.results.models import Analysis, Embedding, ModelVersion, Scoring, SessionFeatures
from voxtrail.results.speech import analyzer
from voxtrail.studies.models import Participant
from voxtrail_analytics.speech.analysis import FeatureSet


def update_features(session_id: int) -> None:
    current = Scoring.objects.filter(session_id=session_id, current=True)
    scoring = current.select_related("session").first()
    if scoring is None:
        return
    session = scoring.session
    texts = {
        answer.pk: text
        for answer in session.answers.all()
        if (text := scoring.items[str(answer.item)]["text"])
    }
    embeddings = Embedding.objects.filter(answer__session=session)
    fresh = _embed(texts, set(embeddings.values_list("text_digest", "pk")))

    with transaction.atomic():
        # A newer scoring has a job of its own, whose vectors these must not overwrite.
        if not (
            lock(Participant, session.participant_id) and current.filter(pk=scoring.pk).exists()
        ):
            return
        embeddings.exclude(pk__in=texts.keys() - {each.pk for each in fresh}).delete()
        Embedding.objects.bulk_create(fresh)
        SessionFeatures(session=session, vectors=save(_averages(session))).save()
        models = ModelVersion.objects.filter(study=session.participant.study_id)
        if any(models.values_list("feature_sets", flat=True)):  # or no result reads them
            enqueue("results.update", session.participant_id)


def _embed(texts: dict[int, str], done: set[tuple[str, int]]) -> list[Embedding]:
    version = analyzer().text_version if texts else ""
    digests = {pk: digest(version, text) for pk, text in texts.items()}
    needed = [pk for pk in texts if (digests[pk], pk) not in done]
    if not needed:
        return []
    vectors = analyzer().embed_texts([texts[pk] for pk in needed])
    return [
        Embedding(
            answer_id=pk,
            version=version,
            text_digest=digests[pk],
            vector=vector.astype("<f4").tobytes(),
        )
        for pk, vector in zip(needed, vectors, strict=True)
    ]


def _averages(session: Session) -> dict[str, np.ndarray]:
    """Keyed by set and version, so that two extractors' vectors are never taken for one."""
    vectors = defaultdict(list)
    for name, version, vector in _vectors(session):
        vectors[f"{name}@{version}"].append(np.ma.masked_invalid(vector))
    return {
        key: np.ma.stack(rows).mean(axis=0).filled(np.nan).astype(np.float32)
        for key, rows in vectors.items()
    }


def _vectors(session: Session) -> Iterator[tuple[str, str, np.ndarray]]:
    for embedding in Embedding.objects.filter(answer__session=session):
        yield FeatureSet.TEXT_EMBEDDING, embedding.version, np.frombuffer(embedding.vector, "<f4")
    for analysis in Analysis.objects.filter(recording__answer__session=session):
        stored = load(bytes(analysis.vectors)) if analysis.vectors else {}
        for name in stored.keys() & analysis.versions.keys():
            yield name, analysis.versions[name], stored[name]

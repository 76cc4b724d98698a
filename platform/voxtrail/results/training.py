"""Fitting and evaluating model versions, in a worker."""

from contextlib import suppress

import pandas as pd
from django.db import transaction

from voxtrail.jobs.services import enqueue
from voxtrail.results.estimates import trained_model
from voxtrail.results.evidence import evidence_for
from voxtrail.results.frames import study_frame
from voxtrail.results.history import battery_name, current_scorings
from voxtrail.results.locks import lock
from voxtrail.results.models import ModelVersion, TrainingRow
from voxtrail.results.voice import train_voice
from voxtrail.studies.models import Participant, Study
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal.model import TrainedModel
from voxtrail_analytics.longitudinal.panel import Schema
from voxtrail_analytics.longitudinal.training import evaluate_external, train
from voxtrail_analytics.saliency import Norms, freeze_norms

# The norm needs a spread, not everyone: this keeps its cost flat in a large study.
MOST_IN_A_NORM = 200


def train_version(version_id: int) -> None:
    waiting = ModelVersion.objects.filter(pk=version_id, status=ModelVersion.Status.TRAINING)
    version = waiting.select_related("study").first()
    if version is None:
        return
    study = version.study
    frame, schema = study_frame(study, version.feature_sets)
    try:
        battery = battery_name(study.battery_id)
        model = train(frame, schema, simulated=study.simulated, battery=battery)
    except InputError as error:
        waiting.update(status=ModelVersion.Status.FAILED, problem=str(error)[:500])
        return
    norms, voice = _healthy_norms(model, frame, schema), train_voice(version, frame)

    with transaction.atomic():
        lock(Study, study.pk)
        if not waiting.exists():
            return
        people = Participant.objects.filter(study=study, consent__training=True)
        ids = dict(people.values_list("export_id", "pk"))
        if not ids.keys() >= set(model.people):
            raise RuntimeError("Someone was erased or withdrew consent meanwhile: train again.")
        version.describe(model)
        version.norms = norms.model_dump(mode="json")
        version.save()
        voice.save()
        version.participants.set(ids[person] for person in model.people)
        TrainingRow.objects.bulk_create(
            TrainingRow(version=version, session_id=session, participant_id=ids[person])
            for session, person in frame["person"][frame["person"].isin(model.people)].items()
        )


def evaluate_locally(version_id: int) -> None:
    """Test another study's model on this study's labels."""
    versions = ModelVersion.objects.filter(pk=version_id, external=True)
    version = versions.select_related("study").defer("artifact").first()
    if version is None:
        return
    model = trained_model(version)
    frame, _ = study_frame(version.study, model.inputs.blocks)
    local, refuted = None, False
    with suppress(InputError):  # too few labels as yet
        evaluation, activation = evaluate_external(model, frame)
        refuted = evaluation.labels.met and not activation.passed
        local = {
            "evaluation": evaluation.model_dump(mode="json"),
            "activation": activation.model_dump(mode="json"),
        }
    # A pass elsewhere stands only until this study has the labels to judge for itself.
    with transaction.atomic():
        versions.update(local=local, passed=not refuted)
        if refuted:
            enqueue("results.retire", version.study_id)


def _healthy_norms(model: TrainedModel, frame: pd.DataFrame, schema: Schema) -> Norms:
    outcomes = frame.reindex(columns=["score", "label"])
    healthy = frame[(outcomes["score"] >= schema.cutoff) | (outcomes["label"] == 0)]
    healthy = healthy[healthy["person"].isin(healthy["person"].unique()[:MOST_IN_A_NORM])]
    scorings = current_scorings().filter(session__in=healthy.index.tolist()).defer("items")
    by_session = {each.session_id: each for each in scorings}
    people = (
        [
            evidence_for(by_session[estimate.session], estimate)
            for estimate in model.estimate(sessions)
            if estimate.session in by_session
        ]
        for _, sessions in frame[frame["person"].isin(healthy["person"])].groupby("person")
    )
    return freeze_norms(people, group="this study's sessions above the cutoff")

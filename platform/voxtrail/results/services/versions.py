"""Training, activating and exchanging models, and freezing references."""

from collections.abc import Collection
from itertools import groupby

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, QuerySet

from voxtrail.jobs.services import enqueue, enqueue_many
from voxtrail.results.estimates import trained_model
from voxtrail.results.evidence import evidence_for
from voxtrail.results.frames import study_frame
from voxtrail.results.history import battery_name, current_scorings, history
from voxtrail.results.locks import lock
from voxtrail.results.models import ModelVersion, Reference
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Participant, Study
from voxtrail.studies.roles import Permission
from voxtrail_analytics.longitudinal import labels, reliable
from voxtrail_analytics.longitudinal.model import TrainedModel
from voxtrail_analytics.saliency import freeze_norms


def labels_needed(study: Study) -> labels.LabelsNeeded:
    return labels.labels_needed(study_frame(study)[0], study.cutoff)


@transaction.atomic
def start_training(*, by: Actor, study: Study, feature_sets: Collection[str] = ()) -> ModelVersion:
    _begin(by, study)
    version = ModelVersion.objects.create(
        study=study, number=_next(study.modelversions.all()), feature_sets=sorted(feature_sets)
    )
    audit.record(by, "model.trained", study, number=version.number)
    enqueue("results.train", version.pk)
    return version


@transaction.atomic
def activate_model(*, by: Actor, study: Study, version: ModelVersion | None) -> None:
    """Also how a study rolls back: name an earlier version, or None for no model at all."""
    _begin(by, study)
    if version and not version.passed:
        raise ValidationError("Only a model that has passed the activation test can be activated.")
    if version and trained_model(version).inputs.cutoff != study.cutoff:
        raise ValidationError("This model was trained for another cutoff than the study's.")
    _switch(study, study.modelversions.all(), version)
    audit.record(by, "model.activated", study, number=version and version.number)


def export_model(*, by: Actor, version: ModelVersion) -> bytes:
    """The model and its card as one file, with no participant's data, for another study."""
    gate.require(by, Permission.MANAGE_MODELS, version.study_id)
    if not version.passed:
        raise ValidationError("Only a model that has passed the activation test can be shared.")
    portable = trained_model(version).portable()
    audit.record(by, "model.exported", version.study, number=version.number)
    return portable


@transaction.atomic
def import_model(*, by: Actor, study: Study, data: bytes) -> ModelVersion:
    _begin(by, study)
    model = TrainedModel.from_portable(
        data, simulated=study.simulated, battery=battery_name(study.battery_id), cutoff=study.cutoff
    )
    version = ModelVersion(study=study, number=_next(study.modelversions.all()))
    version.describe(model)
    version.save()
    audit.record(by, "model.imported", study, number=version.number)
    enqueue("results.evaluate", version.pk)
    return version


def freeze_reference(
    *, by: Actor, study: Study, group: str, participants: QuerySet[Participant]
) -> Reference:
    """From now on, measure change against these people, whom the study knows to be stable."""
    gate.require(by, Permission.MANAGE_MODELS, study.pk)
    willing = participants.filter(study=study, consent__training=True)
    scorings = current_scorings().filter(session__participant__in=willing)
    battery = battery_name(study.battery_id)
    own = (each for each in scorings if battery_name(each.session.battery_id) == battery)
    people = [list(each) for _, each in groupby(own, lambda each: each.session.participant_id)]
    figures = reliable.freeze_reference(map(history, people), group=group)
    norms = freeze_norms((map(evidence_for, person) for person in people), group=group)
    with transaction.atomic():
        _begin(by, study)
        reference = Reference(
            study=study,
            number=_next(study.references.all()),
            group=figures.group,
            people=figures.people,
            figures=figures.model_dump(mode="json"),
            norms=norms.model_dump(mode="json"),
        )
        reference.full_clean()
        reference.save()
        activate_reference(by=by, study=study, reference=reference)
    return reference


@transaction.atomic
def activate_reference(*, by: Actor, study: Study, reference: Reference | None) -> None:
    """None goes back to the borrowed figures."""
    _begin(by, study)
    _switch(study, study.references.all(), reference)
    audit.record(by, "reference.activated", study, number=reference and reference.number)


@transaction.atomic
def recompute(*, by: Actor, study: Study) -> None:
    """Look at every participant again, as after an upgrade that changed a scoring rule."""
    _begin(by, study)
    _refresh(study)
    audit.record(by, "results.recomputed", study)


def _begin(by: Actor, study: Study) -> None:
    gate.require(by, Permission.MANAGE_MODELS, study.pk)
    lock(Study, study.pk)


def _next(versions: QuerySet[ModelVersion] | QuerySet[Reference]) -> int:
    return versions.aggregate(last=Max("number", default=0))["last"] + 1


def _switch(
    study: Study,
    versions: QuerySet[ModelVersion] | QuerySet[Reference],
    chosen: ModelVersion | Reference | None,
) -> None:
    versions.filter(active=True).update(active=False)
    if chosen and not versions.filter(pk=chosen.pk).update(active=True):
        raise ValidationError(f"{chosen} belongs to another study.")
    _refresh(study)


def _refresh(study: Study) -> None:
    enqueue_many("results.refresh", study.participants.values_list("pk", flat=True))

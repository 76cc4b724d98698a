"""Training, activating and exchanging models, and freezing references."""

from collections.abc import Collection
from itertools import groupby

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, QuerySet

from voxtrail.jobs.services import enqueue, enqueue_many
from voxtrail.results.estimates import trained_model
from voxtrail.results.evidence import evidence_for
from voxtrail.results.history import battery_name, current_scorings, history
from voxtrail.results.locks import lock
from voxtrail.results.models import ModelVersion, Reference
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import AuditEvent, Participant, Study
from voxtrail.studies.roles import Permission
from voxtrail_analytics.longitudinal import reliable
from voxtrail_analytics.longitudinal.model import TrainedModel
from voxtrail_analytics.saliency import freeze_norms

WITHDRAWN = "Someone whose rows this model holds has withdrawn consent to training. Train anew."
REASSIGNED = "A session that this model learnt from was another person's. Train anew."
REFUTED = "It was switched off when it failed the activation test on this study's labels."


@transaction.atomic
def start_training(*, by: Actor, study: Study, feature_sets: Collection[str] = ()) -> ModelVersion:
    _begin(by, study)
    version = ModelVersion.objects.create(
        study=study, number=_next_model(study), feature_sets=sorted(feature_sets)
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
    if version:
        _require_sound_rows(version)
    if version and trained_model(version).inputs.cutoff != study.cutoff:
        raise ValidationError("This model was trained for another cutoff than the study's.")
    _switch(study, study.modelversions.all(), version)
    study.modelversions.filter(active=True).update(problem="")
    audit.record(by, "model.activated", study, number=version and version.number)


@transaction.atomic
def retire_model(study_id: int) -> None:
    """Stop using a model that failed on local labels, or holds rows that it should not.

    It is kept, since earlier results name it.
    """
    lock(Study, study_id)
    active = ModelVersion.objects.filter(study_id=study_id, active=True)
    version = active.select_related("study").defer("artifact").first()
    if version and (problem := _fault_in_rows(version) if version.passed else REFUTED):
        active.update(problem=problem)
        _switch(version.study, active, None)
        audit.record(None, "model.retired", version.study, number=version.number)


def export_model(*, by: Actor, version: ModelVersion) -> bytes:
    """The model and its card as one file, with no participant's data, for another study."""
    gate.require(by, Permission.MANAGE_MODELS, version.study_id)
    if not version.passed:
        raise ValidationError("Only a model that has passed the activation test can be shared.")
    _require_sound_rows(version)
    portable = trained_model(version).portable()
    audit.record(by, "model.exported", version.study, number=version.number)
    return portable


@transaction.atomic
def import_model(*, by: Actor, study: Study, data: bytes) -> ModelVersion:
    _begin(by, study)
    model = TrainedModel.from_portable(
        data, simulated=study.simulated, battery=battery_name(study.battery_id), cutoff=study.cutoff
    )
    version = ModelVersion(study=study, number=_next_model(study))
    version.describe(model)
    # A shared file has no fold models, so it would estimate the very people that it has seen.
    own = study.modelversions.filter(external=False).values_list("activation", flat=True)
    if version.activation in own:
        raise ValidationError("This study trained that model. Activate its own version instead.")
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
            number=study.references.aggregate(last=Max("number", default=0))["last"] + 1,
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


def _fault_in_rows(version: ModelVersion) -> str:
    if version.participants.exclude(consent__training=True).exists():
        return WITHDRAWN
    return REASSIGNED if version.rows.reassigned().exists() else ""


def _require_sound_rows(version: ModelVersion) -> None:
    if fault := _fault_in_rows(version):
        raise ValidationError(fault)


def _next_model(study: Study) -> int:
    """Exports name models by number, and only the audit trail remembers one that was erased."""
    made = AuditEvent.objects.filter(
        study_id=study.pk, action__in=["model.trained", "model.imported"]
    )
    kept = study.modelversions.values_list("number", flat=True)
    return max([0, *kept, *(event.detail["number"] for event in made)]) + 1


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

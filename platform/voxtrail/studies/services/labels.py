"""MoCA totals and diagnoses."""

from typing import Any

from django.db import transaction

from voxtrail.jobs.services import enqueue
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Label, Participant
from voxtrail.studies.roles import Permission
from voxtrail.studies.services.changes import change, described

FIELDS = ("assessed_on", "moca_raw", "education_point", "moca_version", "diagnosis")


@transaction.atomic
def enter_label(*, by: Actor, participant: Participant, **fields: Any) -> Label:
    gate.require(by, Permission.ENTER_LABELS, participant.study_id)
    label = Label(participant=participant, **fields)
    label.full_clean()
    label.save()
    audit.record(by, "label.entered", participant, **fields)
    enqueue("results.update", participant.pk)
    return label


@transaction.atomic
def correct_label(*, by: Actor, label: Label, reason: str, **fields: Any) -> None:
    participant = label.participant
    gate.require(by, Permission.ENTER_LABELS, participant.study_id)
    if before := change(label, fields, editable=FIELDS):
        audit.record(by, "label.corrected", participant, reason=reason, **described(label, before))
        enqueue("results.update", participant.pk)


@transaction.atomic
def remove_label(*, by: Actor, label: Label, reason: str) -> None:
    participant = label.participant
    gate.require(by, Permission.ENTER_LABELS, participant.study_id)
    values = {name: getattr(label, name) for name in FIELDS}
    label.delete()
    audit.record(by, "label.removed", participant, reason=reason, **values)
    enqueue("results.update", participant.pk)

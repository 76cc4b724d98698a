"""MoCA totals and diagnoses."""

from typing import Any

from django.db import transaction

from voxtrail.jobs.services import enqueue
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Label, Participant
from voxtrail.studies.roles import Permission


@transaction.atomic
def enter_label(*, by: Actor, participant: Participant, **fields: Any) -> Label:
    gate.require(by, Permission.ENTER_LABELS, participant.study_id)
    label = Label(participant=participant, **fields)
    label.full_clean()
    label.save()
    audit.record(by, "label.entered", participant, **fields)
    enqueue("results.update", participant.pk)
    return label

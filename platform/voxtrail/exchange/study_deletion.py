"""Deleting a study that was made by mistake."""

from django.db import transaction

from voxtrail.exchange import tombstones
from voxtrail.exchange.erasure import finish_after_commit
from voxtrail.exchange.models import Erasure, Retention
from voxtrail.exchange.storage import delete_with_all_files
from voxtrail.interviews.models import Session
from voxtrail.results.locks import lock
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import AuditEvent, Label, Participant, Study
from voxtrail.studies.roles import Permission
from voxtrail_analytics.errors import InputError


def obstacle(by: Actor, study: Study) -> str:
    """Why the study cannot be deleted, if there is a reason. No real answer goes in one stroke."""
    if study.simulated or not study.participants.exists():
        return ""
    if any(model.objects.filter(participant__study=study).exists() for model in (Session, Label)):
        return (
            "This study holds sessions or labels, which cannot be collected again. "
            "A coordinator must first erase each participant who has any."
        )
    if not Retention.of(study.pk).erasure_allowed:
        return "This study has participants, and its retention settings allow no erasure."
    if Permission.ERASE not in gate.permissions(by, study.pk):
        return "This study has participants. To erase them with it, you must be a coordinator too."
    return ""


@transaction.atomic
def delete_study(*, by: Actor, study: Study) -> None:
    gate.require(by, Permission.MANAGE_STUDY, study.pk)
    if not lock(Study, study.pk):
        return
    # Held, so that no session starts between the check and the deletion.
    people = Participant.objects.filter(study=study).select_for_update()
    digests = [Erasure.digest_of(each) for each in people.values_list("export_id", flat=True)]
    if reason := obstacle(by, study):
        raise InputError(reason)
    tombstones.record(study.pk, digests)
    AuditEvent.objects.filter(study_id=study.pk).exclude(participant_id=None).update(detail={})
    audit.record(by, "study.deleted", None, code=study.code, participants=len(digests))
    delete_with_all_files(Study.objects.filter(pk=study.pk))
    finish_after_commit(study.pk)

"""Deleting things when their time is up."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from voxtrail.exchange import scratch
from voxtrail.exchange.erasure import erase, erase_again
from voxtrail.exchange.models import Import, Retention
from voxtrail.exchange.storage import delete_with_files, discard, empty_bin
from voxtrail.interviews.models import Recording
from voxtrail.jobs.services import enqueue_many
from voxtrail.results.locks import lock
from voxtrail.results.models import Analysis, SessionFeatures
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Participant, Study
from voxtrail.studies.roles import Permission
from voxtrail.studies.services.changes import described
from voxtrail_analytics.errors import InputError

DAY = timedelta(days=1)
# Time to put right a box that was ticked wrongly, before recordings are lost for good.
CONSENT_GRACE = 3 * DAY
SETTINGS = ("audio_days", "participant_days", "export_days", "erasure_allowed")


def overdue(policy: Retention) -> tuple[QuerySet[Recording], QuerySet[Participant]]:
    """The recordings and the people that this policy would delete now."""
    now = timezone.now()
    people = Participant.objects.filter(study_id=policy.study_id)
    recordings = Recording.objects.filter(answer__session__participant__in=people).exclude(file="")
    # One that has not been transcribed yet is the only copy of its answer.
    old = Q(created_at__lt=now - DAY * (policy.audio_days or 0), analysis__isnull=False)
    gone = Q(exited_on__lt=(now - DAY * (policy.participant_days or 0)).date())
    return (
        recordings.filter(old) if policy.audio_days else recordings.none(),
        people.filter(gone) if policy.participant_days else people.none(),
    )


@transaction.atomic
def set_retention(*, by: Actor, study: Study, confirmed: bool = False, **fields: Any) -> Retention:
    """A policy that would delete something straight away has to be `confirmed`."""
    gate.require(by, Permission.MANAGE_STUDY, study.pk)
    policy = Retention.of(study.pk)
    before = {
        n: getattr(policy, n)
        for n in SETTINGS
        if fields.get(n, getattr(policy, n)) != getattr(policy, n)
    }
    for name in before:
        setattr(policy, name, fields[name])
    policy.full_clean()
    recordings, people = (rows.count() for rows in overdue(policy))
    if (recordings or people) and not confirmed:
        raise UnconfirmedError(
            f"Within the hour this deletes {recordings:,} recordings and erases {people:,} "
            "participants, for good. Confirm it to go on."
        )
    policy.save()
    if before:
        audit.record(by, "retention.changed", study, **described(policy, before))
    return policy


class UnconfirmedError(InputError):
    pass


def enforce() -> None:
    now = timezone.now()
    erase_again()
    for study in Study.objects.all():
        policy = Retention.of(study.pk)
        recordings, people = overdue(policy)
        for person in people:
            erase(None, person)
        _silence(recordings, "retention")
        delete_with_files(study.exports.filter(created_at__lt=now - DAY * policy.export_days))
    unwilling = Participant.objects.filter(
        consent__audio=False, consent__recorded_at__lt=now - CONSENT_GRACE
    )
    _silence(Recording.objects.filter(answer__session__participant__in=unwilling), "consent")
    left = Import.objects.filter(created_at__lt=now - DAY).exclude(status__in=Import.CONFIRMED)
    delete_with_files(left)
    empty_bin()
    scratch.clear_abandoned()


def _silence(recordings: QuerySet[Recording], reason: str) -> None:
    """Deletes the sound and the voice's vectors. The words, scores and named measures stay."""
    recordings = recordings.exclude(file="")
    owners = recordings.values("answer__session__participant")
    for person in Participant.objects.filter(pk__in=owners):
        with transaction.atomic():
            lock(Participant, person.pk)
            own = recordings.filter(answer__session__participant=person)
            if not (rows := list(own.values_list("pk", "file", "answer__session"))):
                continue
            ids, names, sessions = zip(*rows, strict=True)
            discard(names)
            Recording.objects.filter(pk__in=ids).update(file="")
            Analysis.objects.filter(pk__in=ids).update(vectors=b"", peaks=[])
            SessionFeatures.objects.filter(pk__in=sessions).delete()
            enqueue_many("results.features", set(sessions))
            audit.record(None, "recording.deleted", person, count=len(ids), reason=reason)

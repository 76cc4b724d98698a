"""Contacts, treatments and illnesses.

A note may mention a result, so notes are for those who may see results.
"""

from datetime import date

from django.db import transaction

from voxtrail.accounts.models import User
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Note, Participant
from voxtrail.studies.roles import Permission


@transaction.atomic
def add_note(*, by: Actor, participant: Participant, kind: str, on: date, text: str) -> Note:
    gate.require(by, Permission.VIEW_RESULTS, participant.study_id)
    gate.require(by, Permission.ENTER_LABELS, participant.study_id)
    author = by if isinstance(by, User) else None
    note = Note(participant=participant, kind=kind, on=on, text=text, author=author)
    note.full_clean(exclude=["author"])
    note.save()
    audit.record(by, "note.added", participant, kind=kind, on=on)
    return note


@transaction.atomic
def remove_note(*, by: Actor, note: Note) -> None:
    participant = note.participant
    gate.require(by, Permission.VIEW_RESULTS, participant.study_id)
    own = note.author is not None and note.author == by
    gate.require(
        by, Permission.ENTER_LABELS if own else Permission.MANAGE_PARTICIPANTS, participant.study_id
    )
    note.delete()
    audit.record(by, "note.removed", participant, kind=note.kind, on=note.on, text=note.text)

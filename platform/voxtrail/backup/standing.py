"""Who has taken back what. It is kept outside the database, so that a restore cannot undo it.

A note is written every few minutes, to storage and to the folder of the last backup. A restore
applies the newest that has survived, and only ever to take something away.
"""

import gzip
import json
import logging
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from hashlib import sha256
from pathlib import Path
from typing import Any

from allauth.mfa.models import Authenticator
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import BaseModel

from voxtrail.accounts.models import User
from voxtrail.backup import schema
from voxtrail.backup.folder import Folder
from voxtrail.exchange import tombstones
from voxtrail.exchange.models import Erasure
from voxtrail.interviews.models import DeviceLink, LinkCode, PersonalLink
from voxtrail.interviews.services.staged import listed
from voxtrail.staff.models import Reminder
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import (
    AuditEvent,
    Consent,
    Invitation,
    Membership,
    Participant,
    Token,
    Visit,
)
from voxtrail.studies.services.participants import record_consent, record_exit
from voxtrail_analytics.errors import InputError

logger = logging.getLogger(__name__)

NAME = "standing"  # a file in the backup folder, and a folder in storage
MADE, RESTORED = "backup.made", "backup.restored"
FORM = ("version", "signed_on", "by_proxy", *Consent.CHOICES)

_users = User.objects.all()
# Each way in: its rows, the columns that tell one from another, and what revokes one (or deletion).
# A note outlives its release, so add to this but change nothing in it.
ACCESS: dict[str, tuple[QuerySet[Any], str, dict[str, Any] | None]] = {
    "API tokens": (Token.objects.all(), "digest", None),
    "invitations": (Invitation.objects.all(), "digest", None),
    "personal links": (PersonalLink.objects.all(), "digest", None),
    "link codes": (LinkCode.objects.all(), "digest", None),
    "devices": (DeviceLink.objects.all(), "participant account device", None),
    "roles": (Membership.objects.all(), "study user role", None),
    "accounts": (_users.filter(is_active=True), "pk", {"is_active": False}),
    "administrators": (_users.filter(is_administrator=True), "pk", {"is_administrator": False}),
    "passwords": (_users, "pk password", {"password": "!"}),  # which Django takes as none
    "second factors": (Authenticator.objects.all(), "pk user", None),
}


class Standing(BaseModel):
    """People appear only as the digests that their tombstones would have."""

    at: datetime
    access: dict[str, set[str]]
    consents: dict[str, dict[str, Any]]  # the forms in force that refuse something
    exits: dict[str, tuple[str, date]]
    reminders: dict[str, list[tuple[int, str, date, bool]]]  # of visits that are still open


def installation() -> str:
    """Tells this database and its restored copies from any other, by its first audit row.

    Settings would not do. A server that is set up anew after a disaster has the same ones, and its
    note would revoke everything, and its backups push out the real ones.
    """
    began = AuditEvent.objects.order_by("pk").values_list("at", flat=True).first()
    return sha256(str(began and began.timestamp()).encode()).hexdigest()[:16]


def last_backup() -> datetime | None:
    made = AuditEvent.objects.filter(study_id=None, action=MADE)
    return made.order_by("at").values_list("at", flat=True).last()


def note() -> None:
    if schema.is_empty():
        return
    content = _current()
    place = f"{NAME}/{installation()}"
    earlier = listed(place)
    default_storage.save(f"{place}/{timezone.now():%Y%m%dT%H%M%S%f}.json.gz", ContentFile(content))
    for name in earlier:
        default_storage.delete(name)
    note_in_last_folder(content)


def note_in_last_folder(content: bytes | None = None) -> None:
    """Tombstones, and any note. A restored copy, perhaps a drill, leaves its source alone."""
    events = AuditEvent.objects.filter(study_id=None, action__in=(MADE, RESTORED))
    last = events.order_by("at").last()
    if not last or last.action != MADE:
        return
    try:
        folder = Folder(Path(last.detail["folder"]))
        if folder.label.installation == installation():
            folder.add_erasures(tombstones.stored() | tombstones.recorded())
            if content:
                folder.replace(NAME, content)
    except (OSError, InputError):
        logger.info("The backup folder is out of reach, and learns of erasures at the next backup.")


def note_in(folder: Folder) -> None:
    folder.replace(NAME, _current())


def newest(folder: Folder) -> Standing | None:
    """Of those in the folder and in this installation's storage that can be read."""
    unreadable = (FileNotFoundError, InputError, ValueError, EOFError, gzip.BadGzipFile, zlib.error)
    found = []
    with suppress(*unreadable), folder.open(folder.path / NAME) as file:
        found.append(Standing.model_validate_json(gzip.decompress(file.read())))
    for name in listed(f"{NAME}/{folder.label.installation}"):
        with suppress(*unreadable), default_storage.open(name) as file:
            found.append(Standing.model_validate_json(gzip.decompress(file.read())))
    return max(found, key=lambda each: each.at, default=None)


def apply(standing: Standing) -> dict[str, int]:
    """Takes back again what had been taken back. Returns how many of each kind."""
    counts = {"consents": 0, "exits": 0}
    for pk, export_id in list(Participant.objects.values_list("pk", "export_id")):
        who = Erasure.digest_of(export_id)
        for number, kind, on, sent in standing.reminders.get(who, ()):
            for visit in Visit.objects.filter(participant=pk, number=number):
                visit.reminders.get_or_create(on=on, defaults={"kind": kind, "sent": sent})
        form, left = standing.consents.get(who), standing.exits.get(who)
        if not (form or left):
            continue
        person = Participant.objects.select_related("consent").get(pk=pk)
        if form and any(person.allows(name) and not form[name] for name in Consent.CHOICES):
            record_consent(by=OPERATOR, participant=person, **form)
            counts["consents"] += 1
        if left and not person.exit_reason:
            reason, on = left[0], max(left[1], person.enrolled_on)
            record_exit(
                by=OPERATOR, participant=person, reason=reason, on=on, note="After a restore"
            )
            counts["exits"] += 1
    for kind, kept in standing.access.items():
        rows, _, revoked = ACCESS[kind]
        gone = [pk for pk, key in _keys(kind) if key not in kept]
        for pk in gone:
            if revoked:
                rows.filter(pk=pk).update(**revoked)
            else:
                rows.filter(pk=pk).delete()
        counts[kind] = len(gone)
    return {kind: count for kind, count in counts.items() if count}


def _current() -> bytes:
    # The time comes first: whatever a backup older than it holds, the queries have seen.
    at, who = timezone.now(), Erasure.digest_of
    people = Participant.objects.all()
    refusing = people.filter(consent__isnull=False).exclude(
        **{f"consent__{name}": True for name in Consent.CHOICES}
    )
    forms = refusing.values_list("export_id", *(f"consent__{name}" for name in FORM))
    left = people.exclude(exit_reason="").values_list("export_id", "exit_reason", "exited_on")
    sent = Reminder.objects.filter(visit__closes_on__gte=at.date() - timedelta(days=1))
    reminders: dict[str, list[Any]] = {}
    for export_id, *reminder in sent.values_list(
        "visit__participant__export_id", "visit__number", "kind", "on", "sent"
    ):
        reminders.setdefault(who(export_id), []).append(reminder)
    standing = Standing.model_validate(
        {
            "at": at,
            "access": {kind: {key for _, key in _keys(kind)} for kind in ACCESS},
            "consents": {who(id_): dict(zip(FORM, form, strict=True)) for id_, *form in forms},
            "exits": {who(id_): exit_ for id_, *exit_ in left},
            "reminders": reminders,
        }
    )
    return gzip.compress(standing.model_dump_json().encode(), 1)


def _keys(kind: str) -> Iterator[tuple[int, str]]:
    rows, columns, _ = ACCESS[kind]
    for row in rows.values("pk", *(names := columns.split())).iterator():
        values = json.dumps([row[name] for name in names])
        yield row["pk"], sha256(values.encode()).hexdigest()[:16]

"""Personal links: who may take which visit in a browser."""

import re
import secrets
from datetime import datetime
from hashlib import sha256
from textwrap import wrap

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from voxtrail.interviews.models import PersonalLink
from voxtrail.interviews.services.recordings import may_keep_sound
from voxtrail.jobs.services import enqueue
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Channel, Participant, Visit
from voxtrail.studies.roles import Permission

# It may have to be typed from paper, so no two characters look alike. 20 of them hold 97 bits.
ALPHABET = "abcdefghjkmnpqrstuvwxy3456789"
LENGTH = 20


def channels_for(participant: Participant) -> list[Channel]:
    """Those for which they can be given a link."""
    if not (participant.takes_part and may_keep_sound(participant)):
        return []
    return [channel for channel in PersonalLink.CHANNELS if channel in participant.study.channels]


def visits_to_come(participant: Participant) -> QuerySet[Visit]:
    held = participant.sessions.counted().filter(visit__isnull=False)
    visits = participant.visits.filter(closes_on__gte=participant.today())
    return visits.exclude(pk__in=held.values("visit"))


@transaction.atomic
def issue_link(*, by: Actor, visit: Visit, channel: str, mailed: bool = False) -> str:
    """The address of a new link, which cannot be shown again. Earlier ones go on working."""
    participant = visit.participant
    gate.require(by, Permission.MANAGE_PARTICIPANTS, participant.study_id)
    if channel not in channels_for(participant):
        raise ValidationError(
            "A link needs an enrolled participant who has agreed to be recorded, and a channel "
            "that the study uses."
        )
    if visit not in visits_to_come(participant):
        raise ValidationError(f"{visit} has been held, or its window has closed.")
    return _issue(by, visit, channel, mailed=mailed)


@transaction.atomic
def link_for_reminder(visit: Visit) -> str:
    """A fresh address for someone whose last link staff chose to mail. Otherwise blank."""
    last = links_of(visit.participant).last()
    if not (last and last.mailed and last.channel in channels_for(visit.participant)):
        return ""
    return _issue(None, visit, last.channel, mailed=True)


@transaction.atomic
def revoke_links(*, by: Actor, participant: Participant) -> None:
    gate.require(by, Permission.MANAGE_PARTICIPANTS, participant.study_id)
    count, _ = links_of(participant).delete()
    audit.record(by, "link.revoked", participant, count=count)


@transaction.atomic
def take_back(*, by: Actor, address: str) -> None:
    """Forget a link that could not be delivered."""
    secret = address.rstrip("/").rpartition("/")[2]
    links = PersonalLink.objects.all()
    link = gate.fetch(by, Permission.MANAGE_PARTICIPANTS, links, digest=_digest(secret))
    audit.record(by, "link.revoked", link.visit.participant, count=1)
    link.delete()


def links_of(participant: Participant) -> QuerySet[PersonalLink]:
    return PersonalLink.objects.filter(visit__participant=participant).select_related("visit")


def find_link(secret: str, at: datetime) -> PersonalLink | None:
    """None if it is wrong, revoked or expired. Looking uses nothing up."""
    links = PersonalLink.objects.select_related(
        "visit__participant__study", "visit__participant__consent"
    )
    link = links.filter(digest=_digest(secret)).first()
    return link if link and link.visit.participant.local_date(at) <= link.expires_on else None


def _issue(by: Actor | None, visit: Visit, channel: str, *, mailed: bool) -> str:
    secret = "-".join(wrap("".join(secrets.choice(ALPHABET) for _ in range(LENGTH)), 4))
    link = visit.links.create(channel=channel, digest=_digest(secret), mailed=mailed)
    audit.record(by, "link.issued", visit.participant, visit=visit.number, mailed=mailed)
    if channel == Channel.BROWSER:
        enqueue("browser.prepare", link.pk)
    return settings.SITE_URL + reverse("browser:page", args=[secret])


def _digest(secret: str) -> str:
    return sha256(re.sub(r"[\W_]", "", secret.lower()).encode()).hexdigest()

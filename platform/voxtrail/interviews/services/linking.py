"""Which participants an Echo belongs to."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256
from typing import NamedTuple, Self

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from voxtrail.interviews.models import DeviceLink, LinkCode, WrongCode
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Participant
from voxtrail.studies.roles import Permission

CODE_LENGTH = 8
CODE_DIGITS = "123456789"  # no zero, which people say as "oh"
CODE_LIFETIME = timedelta(days=7)

# Wrong codes allowed in an hour. Anyone can get a new account id, so there is a total as well.
GUESSING_PERIOD = timedelta(hours=1)
TRIES_A_DEVICE = 5
TRIES_IN_ALL = 200


class TooManyTries(Exception):
    pass


class IssuedCode(NamedTuple):
    code: str  # as it is shown and said: "4821 7359"
    expires_at: datetime


@dataclass(frozen=True)
class Device:
    """An Echo as one request names it."""

    account: str
    device: str
    # False unless Amazon itself signed the request. Such a device sees simulated studies only.
    real: bool

    @classmethod
    def named(cls, user_id: str, device_id: str, *, real: bool) -> Self:
        account, device = (sha256(name.encode()).hexdigest() for name in (user_id, device_id))
        return cls(account, device, real)

    @property
    def reach(self) -> dict[str, bool]:
        """The filter that confines rows with a participant to the studies that it may reach."""
        return {} if self.real else {"participant__study__simulated": True}


@transaction.atomic
def issue_link_code(*, by: Actor, participant: Participant) -> IssuedCode:
    """A new code in place of any earlier one. It cannot be shown again."""
    gate.require(by, Permission.MANAGE_PARTICIPANTS, participant.study_id)
    if not participant.takes_part:
        raise ValidationError("A device can be linked only for someone who has consented.")
    while True:
        code = "".join(secrets.choice(CODE_DIGITS) for _ in range(CODE_LENGTH))
        if not LinkCode.objects.filter(digest=_digest(code)).exists():
            break
    expires_at = timezone.now() + CODE_LIFETIME
    LinkCode.objects.update_or_create(
        participant=participant, defaults={"digest": _digest(code), "expires_at": expires_at}
    )
    audit.record(by, "link_code.issued", participant)
    return IssuedCode(f"{code[:4]} {code[4:]}", expires_at)


@transaction.atomic
def link_device(*, device: Device, code: str, at: datetime) -> DeviceLink | None:
    """Spend a code on this device. None if it is wrong, used or out of date."""
    WrongCode.objects.filter(at__lt=at - GUESSING_PERIOD).delete()
    own_tries = WrongCode.objects.filter(account=device.account, device=device.device)
    if own_tries.count() >= TRIES_A_DEVICE or WrongCode.objects.count() >= TRIES_IN_ALL:
        raise TooManyTries

    digest = _digest(code)
    issued = LinkCode.objects.filter(digest=digest, expires_at__gt=at, **device.reach).first()
    # Of two devices that say a code together, one deletes it.
    if not (issued and issued.participant.takes_part and issued.delete()[0]):
        if link := links_of(device).filter(code=digest).first():
            return link
        WrongCode.objects.create(account=device.account, device=device.device, at=at)
        return None

    participant = issued.participant
    # Amazon gives a new account id when the skill is enabled again, so those links are dead.
    participant.devices.exclude(account=device.account).delete()
    link, _ = participant.devices.update_or_create(
        account=device.account, device=device.device, defaults={"code": digest, "linked_at": at}
    )
    audit.record(None, "device.linked", participant)
    return link


def links_of(device: Device) -> QuerySet[DeviceLink]:
    return DeviceLink.objects.filter(
        account=device.account, device=device.device, **device.reach
    ).select_related("participant__study", "participant__consent", "participant__identity")


@transaction.atomic
def unlink_devices(*, by: Actor, participant: Participant) -> None:
    """Forget the participant's Echos, and any code not yet used."""
    gate.require(by, Permission.MANAGE_PARTICIPANTS, participant.study_id)
    participant.devices.all().delete()
    LinkCode.objects.filter(participant=participant).delete()
    audit.record(by, "device.unlinked", participant)


@transaction.atomic
def forget_account(*, device: Device, at: datetime) -> None:
    """The skill was disabled. That ends the links made before then, and is no withdrawal."""
    links = DeviceLink.objects.filter(account=device.account, linked_at__lte=at, **device.reach)
    for link in links.select_related("participant"):
        audit.record(None, "device.disabled", link.participant)
    links.delete()


def keep_reminder(*, link: DeviceLink, reminder: str) -> None:
    link.reminder = reminder
    link.save(update_fields=["reminder"])


def _digest(code: str) -> str:
    # Keyed, because all codes could be tried against a plain hash in seconds.
    return salted_hmac("link code", code.replace(" ", ""), algorithm="sha256").hexdigest()

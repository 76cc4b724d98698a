"""Getting an invitation to the person invited."""

from collections.abc import Collection

from django.conf import settings
from django.urls import reverse

from voxtrail.accounts import mail
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Study
from voxtrail.studies.services import members


def send_invitation(*, by: Actor, study: Study, email: str, roles: Collection[str]) -> str | None:
    """None once it is mailed. If it could not be, the link, for the inviter to hand over."""
    secret = members.invite(by=by, study=study, email=email, roles=roles)
    link = settings.SITE_URL + reverse("staff:invitation", args=[secret])
    try:
        mail.send("staff/mail/invitation.txt", [email], study=study, inviter=by, link=link)
    except OSError:
        return link
    return None if mail.is_delivered() else link

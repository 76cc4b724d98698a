"""What has still to be done before a study can run."""

from dataclasses import dataclass

from django.conf import settings
from django.urls import reverse

from voxtrail.interviews.models import PersonalLink
from voxtrail.studies.models import Study
from voxtrail.studies.roles import Permission, Role, roles_with


@dataclass(frozen=True)
class Step:
    title: str
    why: str
    done: bool
    url: str
    label: str


def closed_channels(study: Study) -> dict[str, str]:
    """Why "alexa" or "links" cannot work on this installation, though the study uses them."""
    closed = {}
    if study.uses_alexa and not settings.ALEXA_SKILL_ID:
        closed["alexa"] = (
            "No Echo can reach this installation until an administrator deploys the Alexa skill "
            "and sets VOXTRAIL_ALEXA_SKILL_ID."
        )
    if {*study.channels} & {*PersonalLink.CHANNELS} and not settings.SITE_URL.startswith("https:"):
        closed["links"] = (
            "Personal links work only on the server itself until an administrator gives it an "
            "https address in VOXTRAIL_URL."
        )
    return {} if study.simulated else closed


def steps(study: Study, held: set[Permission]) -> list[Step]:
    def url(name: str) -> str:
        return reverse(name, args=[study.code])

    staff = list(study.memberships.filter(user__is_active=True).values_list("role", "user__email"))
    roles = {role for role, _ in staff}
    readers = {email for role, email in staff if role in roles_with(Permission.VIEW_RESULTS)}
    may_enrol = Permission.MANAGE_PARTICIPANTS in held
    return [
        Step(
            "Have a coordinator",
            "Only a coordinator can enrol people. Invite one, or give yourself the role.",
            Role.COORDINATOR in roles,
            url("staff:members"),
            "Open Staff",
        ),
        Step(
            "Have a clinician",
            "Only a clinician can correct scores and sign off clinical alerts.",
            Role.CLINICIAN in roles,
            url("staff:members"),
            "Open Staff",
        ),
        Step(
            "Name who responds to urgent alerts",
            "The mail holds only a link, so the responder must be a coordinator or clinician here.",
            study.responder_email.lower() in readers,
            url("staff:edit-settings"),
            "Edit settings",
        ),
        Step(
            "Say how participants reach you",
            "It is printed on their sheet and in their reminders.",
            bool(study.contact),
            url("staff:edit-settings"),
            "Edit settings",
        ),
        Step(
            "Enrol the first participant",
            "One at a time, or from a roster." if may_enrol else "A coordinator does this.",
            study.participants.exists(),
            url("staff:participants") if may_enrol else "",
            "Open Participants",
        ),
    ]

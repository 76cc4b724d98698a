"""The sections of a study, and the permission that opens each."""

from django.urls import reverse

from voxtrail.studies.models import Study
from voxtrail.studies.roles import Permission

SECTIONS = {
    "Overview": ("staff:study", Permission.VIEW_STUDY),
    "Worklist": ("staff:worklist", Permission.VIEW_RESULTS),
    "Participants": ("staff:participants", Permission.VIEW_PARTICIPANTS),
    "Dashboard": ("dashboard:cohort", Permission.VIEW_RESULTS),
    "Review": ("dashboard:review", Permission.VIEW_RESULTS),
    "Models": ("dashboard:models", Permission.MANAGE_MODELS),
    "Import": ("exchange:imports", Permission.ENTER_LABELS),
    "Export": ("exchange:exports", Permission.EXPORT),
    "Settings": ("staff:settings", Permission.MANAGE_STUDY),
    "Staff": ("staff:members", Permission.MANAGE_STUDY),
    "Audit": ("staff:audit", Permission.VIEW_AUDIT),
}


def sections(study: Study, held: set[Permission]) -> dict[str, str]:
    """The address of each section that these permissions open."""
    return {
        name: reverse(route, args=[study.code])
        for name, (route, permission) in SECTIONS.items()
        if permission in held
    }


def landing(study: Study, held: set[Permission]) -> str:
    """Where someone's day begins."""
    starts = (
        (Permission.MANAGE_PARTICIPANTS, "staff:worklist"),
        (Permission.VIEW_RESULTS, "dashboard:cohort"),
        (Permission.VIEW_PARTICIPANTS, "staff:participants"),
    )
    route = next((route for permission, route in starts if permission in held), "staff:study")
    return reverse(route, args=[study.code])

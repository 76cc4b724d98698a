from datetime import date, datetime
from typing import Any

from django import template
from django.utils.dateformat import format as format_date

from voxtrail.accounts import mail
from voxtrail.accounts.models import User
from voxtrail.staff import navigation, setup, trail
from voxtrail.studies import gate
from voxtrail.studies.models import Participant

register = template.Library()
register.simple_tag(mail.is_delivered, name="mail_is_delivered")
register.filter(setup.closed_channels)
register.filter("action_name", trail.name_of)
register.filter("action_detail", trail.describe)


@register.simple_tag
def has_accounts() -> bool:
    return User.objects.exists()


@register.filter
def day(value: date | None) -> str:
    """With the month in letters, so that it reads the same in every country."""
    return format_date(value, "j\N{NO-BREAK SPACE}M\N{NO-BREAK SPACE}Y") if value else ""


@register.filter
def local_day(moment: datetime | None, participant: Participant) -> str:
    return day(participant.local_date(moment)) if moment else ""


@register.inclusion_tag("partials/masthead.html", takes_context=True)
def masthead(context: template.Context) -> dict[str, Any]:
    user, study = context.get("user"), context.get("study")
    # The page for a server error has no request, and must not need the database.
    if user is None or not user.is_authenticated:
        return {}
    sections = navigation.sections(study, gate.permissions(user, study.pk)) if study else {}
    above = [name for name, url in sections.items() if context["request"].path.startswith(url)]
    nearest = max(above, key=lambda name: len(sections[name]), default=None)
    return {
        "user": user,
        "study": study,
        "studies": gate.studies(user).only("code", "name", "simulated"),
        "sections": sections,
        "current": context.get("section") or nearest,
    }

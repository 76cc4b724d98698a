from typing import Any

from django import template

from voxtrail.staff import navigation
from voxtrail.studies import gate

register = template.Library()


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

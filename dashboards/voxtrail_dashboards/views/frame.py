"""What the views share: the frame around a panel, and forms over services."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from csp.constants import UNSAFE_INLINE
from csp.decorators import csp_update
from django import forms
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.utils import timezone
from plotly.io.json import to_json_plotly

from voxtrail.results.selectors import backlog
from voxtrail.studies import gate
from voxtrail.studies.models import Participant
from voxtrail.studies.roles import Permission
from voxtrail_analytics.errors import InputError
from voxtrail_dashboards.app import mount
from voxtrail_dashboards.panels.base import Children

# Dash and Plotly write their own style sheets. Neither needs an inline script.
_render_with_dash: Any = csp_update({"style-src": [UNSAFE_INLINE]})(render)  # type: ignore[arg-type]


def page(
    request: HttpRequest, name: str, context: dict[str, Any], layout: Children | None = None
) -> HttpResponse:
    """Dash is loaded only if there is a layout for it to draw."""
    if layout:
        get_token(request)  # sets the cookie that a callback sends back
        context |= {"dash": mount(), "layout": json.loads(to_json_plotly(layout))}
    show = _render_with_dash if layout else render
    return show(request, f"dashboard/{name}.html", {"section": "Dashboard"} | context)


def about(request: HttpRequest, participant: Participant) -> dict[str, Any]:
    """The head of a participant's pages. Call it before reading results: a job that ends in
    between then costs one reload, where the other order would show old results as final."""
    held = gate.permissions(request.user, participant.study_id)
    facts = [participant.get_sex_display(), str(participant.cohort or "")]
    name = ""
    if Permission.VIEW_IDENTITY in held:
        name = participant.identity.full_name
        age = participant.identity.age_on(participant.exited_on or timezone.localdate())
        facts.insert(0, f"Age {int(age)}" if age else "")
    if participant.education_years is not None:
        facts.append(f"{participant.education_years:g} years of education")
    if participant.hearing in (Participant.Hearing.AIDED, Participant.Hearing.UNAIDED):
        facts.append(participant.get_hearing_display())
    facts.append(participant.get_exit_reason_display())
    return {
        "study": participant.study,
        "participant": participant,
        "name": name,
        "facts": " \N{MIDDLE DOT} ".join(filter(None, facts)),
        "held": held,
        "may_review": Permission.REVIEW in held,
        "backlog": backlog(participant),
    }


def posted(request: HttpRequest) -> tuple[Any, Any]:
    """What to bind a form to."""
    return (request.POST, request.FILES) if request.method == "POST" else (None, None)


@contextmanager
def refusals_on(form: forms.Form) -> Iterator[None]:
    """A service's refusal becomes the form's error, beside its field if it has one."""
    try:
        yield
    except InputError as error:
        form.add_error(None, str(error))
    except ValidationError as error:
        by_field = getattr(error, "message_dict", {NON_FIELD_ERRORS: error.messages})
        for field, messages in by_field.items():
            form.add_error(field if field in form.fields else None, messages)

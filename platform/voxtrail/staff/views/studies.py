"""Choosing a study, and its overview."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from voxtrail.staff import navigation, setup
from voxtrail.staff.adherence import adherence
from voxtrail.staff.forms.studies import NewStudyForm
from voxtrail.staff.views.common import form_page, get_study, may
from voxtrail.studies import gate
from voxtrail.studies.models import Participant
from voxtrail.studies.roles import Permission, Role
from voxtrail.studies.services.studies import create_study


def home(request: HttpRequest) -> HttpResponse:
    """Someone with one study goes straight to their work in it."""
    mine = list(gate.studies(request.user)[:2])
    if len(mine) != 1:
        return redirect("staff:studies")
    return redirect(navigation.landing(mine[0], gate.permissions(request.user, mine[0].pk)))


def study_list(request: HttpRequest) -> HttpResponse:
    user = gate.require_person(request.user)
    roles = list(user.memberships.values_list("study_id", "role"))
    studies = [
        (study, [Role(role).label for pk, role in roles if pk == study.pk])
        for study in gate.studies(user).annotate(people=Count("participants"))
    ]
    return render(request, "staff/studies.html", {"title": "Studies", "studies": studies})


def new_study(request: HttpRequest) -> HttpResponse:
    gate.require_administrator(request.user)
    return form_page(
        request,
        NewStudyForm,
        lambda form: redirect(
            "staff:study", create_study(by=request.user, **form.cleaned_data).code
        ),
        title="New study",
        lead="Everything can be changed later, but the short code and whether it is a rehearsal.",
        submit="Create the study",
        done="The study has been created.",
        back=reverse("staff:studies"),
        back_label="Studies",
    )


def overview(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, Permission.VIEW_STUDY, code)
    held = gate.permissions(request.user, study.pk)
    steps = setup.steps(study, held) if Permission.MANAGE_STUDY in held else []
    people = dict(study.participants.values_list("exit_reason").annotate(Count("pk")).order_by())
    statuses = [("", "Still enrolled"), *Participant.Exit.choices]
    context = {
        "title": study.name,
        "study": study,
        "may": may(request, study),
        "steps": [] if all(step.done for step in steps) else steps,
        "people": [(label, people.get(reason, 0)) for reason, label in statuses],
        "anyone": bool(people),
        "adherence": adherence(study),
    }
    return render(request, "staff/overview.html", context)

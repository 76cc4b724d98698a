"""A study's settings, battery, cohorts and variables."""

from typing import Any

from django.db.models import Count
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from voxtrail.accounts.limits import takes_files
from voxtrail.staff.forms.studies import (
    LARGEST_BATTERY,
    BatteryForm,
    CohortForm,
    StudyForm,
    VariableForm,
)
from voxtrail.staff.services.notices import responders
from voxtrail.staff.views.common import attempt, form_page, get_study, within
from voxtrail.studies import gate
from voxtrail.studies.models import BatteryVersion, Channel, Cohort, Study, Variable
from voxtrail.studies.roles import Permission
from voxtrail.studies.services import studies

MANAGE = Permission.MANAGE_STUDY


def _frame(study: Study) -> dict[str, Any]:
    return within(study, "staff:settings", "Settings")


def summary(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, MANAGE, code)
    context = {
        "title": "Settings",
        "study": study,
        "channels": [Channel(name).label for name in study.channels],
        "battery": BatteryVersion.load(study.battery_id),
        "responders": responders(study),
        "cohorts": study.cohorts.annotate(people=Count("participant")).order_by("name"),
    }
    return render(request, "staff/settings.html", context)


def edit(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, MANAGE, code)
    return form_page(
        request,
        StudyForm,
        lambda form: studies.update_study(by=request.user, study=study, **form.cleaned_data),
        initial=model_to_dict(study),
        title="Edit settings",
        lead="A new schedule applies to visits still to come. Past visits stay as they were.",
        done="The settings have been saved.",
        **_frame(study),
    )


@takes_files(LARGEST_BATTERY)
def battery(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, MANAGE, code)
    return form_page(
        request,
        BatteryForm,
        lambda form: studies.change_battery(by=request.user, study=study, source=form.source()),
        title="Change the battery",
        lead="Sessions already held keep their battery, and are not compared with sessions in "
        "the new one. To write your own, start from a download of the present one.",
        done="The battery has been changed.",
        **_frame(study),
    )


def download_battery(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, MANAGE, code)
    return HttpResponse(
        study.battery.source,
        content_type="application/toml; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{study.code}-battery.toml"'},
    )


def add_cohort(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, MANAGE, code)
    return form_page(
        request,
        CohortForm,
        lambda form: studies.add_cohort(by=request.user, study=study, **form.cleaned_data),
        title="Add a cohort",
        done="The cohort has been added.",
        **_frame(study),
    )


def rename_cohort(request: HttpRequest, pk: int) -> HttpResponse:
    cohort = gate.fetch(request.user, MANAGE, Cohort.objects.all(), pk=pk)
    return form_page(
        request,
        CohortForm,
        lambda form: studies.rename_cohort(by=request.user, cohort=cohort, **form.cleaned_data),
        initial={"name": cohort.name},
        title="Rename a cohort",
        done="The cohort has been renamed.",
        **_frame(cohort.study),
    )


@require_POST
def remove_cohort(request: HttpRequest, pk: int) -> HttpResponse:
    cohort = gate.fetch(request.user, MANAGE, Cohort.objects.all(), pk=pk)
    return attempt(
        request,
        lambda: studies.remove_cohort(by=request.user, cohort=cohort),
        done="The cohort has been removed.",
        back=_frame(cohort.study)["back"],
    )


def add_variable(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, MANAGE, code)
    return form_page(
        request,
        VariableForm,
        lambda form: studies.add_variable(by=request.user, study=study, **form.cleaned_data),
        title="Add a variable",
        lead="Something that this study records about each participant.",
        done="The variable has been added.",
        **_frame(study),
    )


def edit_variable(request: HttpRequest, pk: int) -> HttpResponse:
    variable = gate.fetch(request.user, MANAGE, Variable.objects.all(), pk=pk)

    def make(*args: Any, **kwargs: Any) -> VariableForm:
        form = VariableForm(*args, **kwargs)
        del form.fields["name"], form.fields["kind"]
        return form

    return form_page(
        request,
        make,
        lambda form: studies.update_variable(
            by=request.user, variable=variable, **form.cleaned_data
        ),
        initial=model_to_dict(variable),
        title=f"Edit {variable.name}",
        done="The variable has been saved.",
        **_frame(variable.study),
    )


@require_POST
def remove_variable(request: HttpRequest, pk: int) -> HttpResponse:
    variable = gate.fetch(request.user, MANAGE, Variable.objects.all(), pk=pk)
    return attempt(
        request,
        lambda: studies.remove_variable(by=request.user, variable=variable),
        done="The variable has been removed.",
        back=_frame(variable.study)["back"],
    )

"""Models and references, for researchers. Nothing here names or lists a participant."""

from types import ModuleType
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from voxtrail.accounts.limits import MAX_MODEL_BYTES, takes_files
from voxtrail.jobs.models import Job
from voxtrail.results.models import ModelVersion
from voxtrail.results.selectors import labels_needed
from voxtrail.studies import gate
from voxtrail.studies.models import Study
from voxtrail.studies.roles import Permission
from voxtrail_dashboards import trust
from voxtrail_dashboards.forms import ImportForm, ReferenceForm, TrainingForm
from voxtrail_dashboards.panels import evaluation
from voxtrail_dashboards.views.frame import page, posted, refusals_on


def overview(request: HttpRequest, code: str) -> HttpResponse:
    study = _open(request, code)
    form = TrainingForm(*posted(request))
    if form.is_valid():
        with refusals_on(form):
            made = _services().start_training(by=request.user, study=study, **form.cleaned_data)
            return redirect("dashboard:model", made.pk)
    versions = list(study.modelversions.defer("artifact", "card", "norms"))
    references = list(study.references.defer("figures", "norms"))
    active = next((version for version in versions if version.active), None)
    context = {
        "form": form,
        "labels": labels_needed(study),
        "versions": [(each, trust.headline(each), _state(each)) for each in versions],
        "active": active,
        "voiced": study.modelversions.filter(voice__passed=True).values_list("pk", flat=True),
        "caution": trust.caution(active),
        "references": references,
        "frozen": any(reference.active for reference in references),
    }
    return _page(request, "models", study, context)


@require_safe
def version(request: HttpRequest, pk: int) -> HttpResponse:
    panel = evaluation.PANEL
    found = panel.open(request, pk)
    context = {"version": found, "state": _state(found), "trials": evaluation.trials(found)}
    context["tests"] = evaluation.tests(found)
    drawn = panel.draw(request, found, request.GET)
    return _page(request, "model", found.study, context, drawn and panel.layout(pk, drawn))


@require_safe
@never_cache
def progress(request: HttpRequest, pk: int) -> JsonResponse:
    return JsonResponse({"pending": _state(evaluation.open_version(request, pk)) == "training"})


@require_POST
def activate(request: HttpRequest, code: str, number: int) -> HttpResponse:
    """Number 0 is no model at all."""
    study = _open(request, code)
    versions = study.modelversions.defer("artifact")
    chosen = get_object_or_404(versions, number=number) if number else None
    form = forms.Form({})
    with refusals_on(form):
        _services().activate_model(by=request.user, study=study, version=chosen)
        messages.success(
            request, f"{chosen or 'No model'} is active. Results are being recomputed."
        )
    return _back(request, study, form)


@require_POST
def download(request: HttpRequest, pk: int) -> HttpResponse:
    found, form = evaluation.open_version(request, pk), forms.Form({})
    with refusals_on(form):
        portable = _services().export_model(by=request.user, version=found)
        name = f"{found.study.code}-model-{found.number}.safetensors"
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return HttpResponse(portable, "application/octet-stream", headers=headers)
    return _back(request, found.study, form)


@takes_files(MAX_MODEL_BYTES)
def bring_in(request: HttpRequest, code: str) -> HttpResponse:
    study = _open(request, code)
    form = ImportForm(*posted(request))
    if form.is_valid():
        with refusals_on(form):
            data = form.cleaned_data["file"]
            made = _services().import_model(by=request.user, study=study, data=data)
            return redirect("dashboard:model", made.pk)
    context = {
        "form": form,
        "title": "Bring in a model",
        "lead": "It is marked as external, and tested on this study's labels as they arrive.",
        "submit": "Bring in",
    }
    return _page(request, "model_form", study, context)


def freeze(request: HttpRequest, code: str) -> HttpResponse:
    study = _open(request, code)
    form = ReferenceForm(study, *posted(request))
    if form.is_valid():
        with refusals_on(form):
            group, people = form.cleaned_data["group"], form.participants()
            made = _services().freeze_reference(
                by=request.user, study=study, group=group, participants=people
            )
            messages.success(request, f"{made} is active. Results are being recomputed.")
            return redirect("dashboard:models", code)
    context = {
        "form": form,
        "title": "Freeze a reference",
        "lead": "Healthy ranges, retest noise and practice effects will come from this group. "
        "Everyone's results are then recomputed, which may raise or withdraw alerts.",
        "submit": "Freeze and use",
    }
    return _page(request, "model_form", study, context)


@require_POST
def use_reference(request: HttpRequest, code: str, number: int) -> HttpResponse:
    """Number 0 is the borrowed figures."""
    study = _open(request, code)
    chosen = get_object_or_404(study.references, number=number) if number else None
    _services().activate_reference(by=request.user, study=study, reference=chosen)
    messages.success(request, f"Results are being recomputed with {chosen or 'borrowed figures'}.")
    return redirect("dashboard:models", code)


@require_POST
def recompute(request: HttpRequest, code: str) -> HttpResponse:
    _services().recompute(by=request.user, study=_open(request, code))
    messages.success(request, "Results are being recomputed.")
    return redirect("dashboard:models", code)


def _services() -> ModuleType:
    """Imported on first use: they bring in pandas and scikit-learn, which are slow to load."""
    from voxtrail.results.services import versions

    return versions


def _open(request: HttpRequest, code: str) -> Study:
    return gate.fetch(request.user, Permission.MANAGE_MODELS, Study.objects.all(), code=code)


def _page(
    request: HttpRequest, name: str, study: Study, context: dict[str, Any], layout: Any = None
) -> HttpResponse:
    return page(request, name, {"study": study, "section": "Models"} | context, layout)


def _back(request: HttpRequest, study: Study, form: forms.Form) -> HttpResponse:
    for refusal in form.non_field_errors():
        messages.error(request, str(refusal))
    return redirect("dashboard:models", study.code)


def _state(version: ModelVersion) -> str:
    """Its status, allowing for a job that gave up without being able to say so."""
    stuck = Job.objects.filter(kind="results.train", subject=version.pk, failed=True)
    if version.status == ModelVersion.Status.TRAINING and stuck.exists():
        return ModelVersion.Status.FAILED
    return version.status

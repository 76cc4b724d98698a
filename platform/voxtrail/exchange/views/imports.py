from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from voxtrail.accounts.limits import MAX_UPLOAD_BYTES, takes_files
from voxtrail.exchange.forms import MappingForm, UploadForm
from voxtrail.exchange.imports import services
from voxtrail.exchange.imports.rights import kinds_open_to
from voxtrail.exchange.reading.types import Options
from voxtrail.exchange.views.common import RECENT, posted, refusals
from voxtrail.studies import gate
from voxtrail.studies.models import Study
from voxtrail.studies.roles import Permission


@takes_files(MAX_UPLOAD_BYTES)
def imports(request: HttpRequest, code: str) -> HttpResponse:
    study = gate.fetch(request.user, Permission.ENTER_LABELS, Study.objects.all(), code=code)
    kinds = kinds_open_to(request.user, study.pk)
    form = UploadForm(*posted(request), kinds=kinds)
    if form.is_valid():
        with refusals(form):
            kind, files = form.cleaned_data["kind"], form.cleaned_data["uploads"]
            row = services.start_import(by=request.user, study=study, kind=kind, uploads=files)
            return redirect("exchange:import", row.pk)
    recent = study.imports.filter(kind__in=kinds).select_related("by").defer("preview")[:RECENT]
    context = {"study": study, "section": "Import", "form": form, "imports": recent}
    return render(request, "exchange/imports.html", context)


@never_cache
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    row = services.fetch_import(request.user, pk)
    form = MappingForm(*posted(request), row=row)
    if form.is_valid():
        with refusals(form):
            options = Options() if "forget" in request.POST else form.chosen()
            services.revise_import(by=request.user, row=row, options=options)
            return redirect("exchange:import", pk)
    context = {
        "study": row.study,
        "section": "Import",
        "import": row,
        "preview": row.preview,
        "columns": [
            name.replace("_", " ").capitalize().replace("Moca", "MoCA")
            for name in row.preview.get("columns", ())
        ],
        "answered": any(row.options.values()),
        "form": form,
    }
    return render(request, "exchange/import.html", context)


@require_POST
def confirm(request: HttpRequest, pk: int) -> HttpResponse:
    with refusals(request):
        services.confirm_import(by=request.user, row=services.fetch_import(request.user, pk))
    return redirect("exchange:import", pk)


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    row = services.fetch_import(request.user, pk)
    with refusals(request):
        services.cancel_import(by=request.user, row=row)
    return redirect("exchange:imports", row.study.code)

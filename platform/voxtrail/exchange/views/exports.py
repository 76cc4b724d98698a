from django.contrib import messages
from django.db.models import Count
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from voxtrail.exchange.exports import services
from voxtrail.exchange.forms import ExportForm, FreezeForm
from voxtrail.exchange.views.common import RECENT, posted, refusals
from voxtrail.studies import gate
from voxtrail.studies.models import Study
from voxtrail.studies.roles import Permission


def exports(request: HttpRequest, code: str) -> HttpResponse:
    user = request.user
    study = gate.fetch(user, Permission.EXPORT, Study.objects.all(), code=code)
    identifiable = Permission.EXPORT_IDENTIFIABLE in gate.permissions(user, study.pk)
    form = ExportForm(*posted(request), study=study, identifiable=identifiable)
    if form.is_valid():
        with refusals(form):
            export = services.describe_export(by=user, study=study, **form.cleaned_data)
            return redirect("exchange:export", services.request_export(by=user, export=export).pk)
    context = {
        "study": study,
        "section": "Export",
        "form": form,
        "freeze_form": FreezeForm(),
        "exports": services.visible_exports(user, study)[:RECENT],
        "freezes": study.freezes.annotate(people=Count("records")).order_by("-pk"),
    }
    return render(request, "exchange/exports.html", context)


@require_safe
def export(request: HttpRequest, pk: int) -> HttpResponse:
    row = services.fetch_export(request.user, pk)
    context = {"study": row.study, "section": "Export", "export": row}
    return render(request, "exchange/export.html", context)


@require_safe
@never_cache
def download(request: HttpRequest, pk: int) -> HttpResponseBase:
    row = services.fetch_export(request.user, pk)
    with refusals(request):
        file = services.open_export(by=request.user, export=row)
        return FileResponse(file, as_attachment=True, filename=row.filename)
    return redirect("exchange:export", pk)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    row = services.fetch_export(request.user, pk)
    services.delete_export(by=request.user, export=row)
    messages.success(request, "The export is deleted.")
    return redirect("exchange:exports", row.study.code)


@require_POST
def freeze(request: HttpRequest, code: str) -> HttpResponse:
    study = gate.fetch(request.user, Permission.EXPORT, Study.objects.all(), code=code)
    form = FreezeForm(request.POST)
    with refusals(request):
        name = form.cleaned_data["name"] if form.is_valid() else ""
        services.create_freeze(by=request.user, study=study, name=name)
        messages.success(request, "The data are being frozen.")
    return redirect("exchange:exports", code)

"""Who viewed, heard, changed or exported what."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple
from io import StringIO
from itertools import chain

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from voxtrail.staff import trail
from voxtrail.staff.forms.studies import AuditFilter
from voxtrail.staff.views.common import get_study, paged
from voxtrail.studies import audit, gate
from voxtrail.studies.models import AuditEvent, Study
from voxtrail.studies.roles import Permission
from voxtrail_analytics.tables import write_csv


def events(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, Permission.VIEW_AUDIT, code)
    held = gate.permissions(request.user, study.pk)
    form, found = _search(request, study, held)
    page = paged(request, found)
    context = {
        "title": "Audit trail",
        "study": study,
        "form": form,
        "page": page,
        "entries": list(trail.entries(page, held)),
        "masked": Permission.VIEW_RESULTS not in held,
    }
    return render(request, "staff/audit.html", context)


def download(request: HttpRequest, code: str) -> StreamingHttpResponse:
    study = get_study(request, Permission.VIEW_AUDIT, code)
    held = gate.permissions(request.user, study.pk)
    _, found = _search(request, study, held)
    audit.record(request.user, "audit.exported", study)
    header = ("at", "who", "action", "participant", "detail")
    rows = map(astuple, trail.entries(found.iterator(), held))
    return StreamingHttpResponse(
        _lines(chain([header], rows)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{study.code}-audit.csv"'},
    )


def _search(
    request: HttpRequest, study: Study, held: set[Permission]
) -> tuple[AuditFilter, QuerySet[AuditEvent]]:
    form = AuditFilter(request.GET)
    if Permission.VIEW_PARTICIPANTS not in held:
        del form.fields["participant"]
    found = (
        trail.search(study, **form.cleaned_data) if form.is_valid() else trail.search(study).none()
    )
    return form, found


def _lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield "\ufeff"  # Tells Excel that this is UTF-8.
    for row in rows:
        write_csv(line := StringIO(), [row])
        yield line.getvalue()

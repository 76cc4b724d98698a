"""Sound, through the gate."""

from django.http import Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET
from werkzeug.exceptions import RequestedRangeNotSatisfiable
from werkzeug.wrappers import Response
from werkzeug.wsgi import FileWrapper

from voxtrail.interviews.models import Recording
from voxtrail.studies import audit, gate
from voxtrail.studies.roles import Permission


@require_GET
@never_cache
def recording(request: HttpRequest, pk: int) -> HttpResponseBase:
    """Answers range requests, without which a browser cannot seek and Safari will not play."""
    rows = Recording.objects.exclude(file="").select_related("answer__session__participant")
    found = gate.fetch(request.user, Permission.VIEW_RESULTS, rows, pk=pk)
    session = found.answer.session
    if not session.participant.allows("audio"):
        raise Http404
    try:
        file = found.file.open("rb")
    except FileNotFoundError:
        raise Http404 from None
    answer = Response(
        FileWrapper(file, 64 * 1024),
        content_type=found.content_type,
        headers={"Content-Length": str(file.size), "Accept-Ranges": "bytes"},
    )
    try:
        answer.make_conditional(request.META, accept_ranges=True, complete_length=file.size)
    except RequestedRangeNotSatisfiable as refusal:
        file.close()
        return StreamingHttpResponse((), status=416, headers=dict(refusal.get_headers()))
    detail = {"session": session.pk, "item": found.answer.item}
    audit.record(request.user, "recording.heard", session.participant, **detail)
    headers = dict(answer.headers)
    return StreamingHttpResponse(answer.response, status=answer.status_code, headers=headers)

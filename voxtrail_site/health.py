"""What a load balancer, a container engine and Prometheus ask of a web process."""

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound, JsonResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from voxtrail.jobs.models import Job
from voxtrail_site.metrics import exposition


def livez(request: HttpRequest) -> JsonResponse:
    """It looks at nothing else, since a restart would mend nothing else."""
    return JsonResponse({"status": "ok"})


def healthz(request: HttpRequest) -> JsonResponse:
    """Ready when a turn can be committed. That takes neither the broker nor the file store."""
    try:
        Job.objects.exists()
    except Error:
        return JsonResponse({"status": "database unavailable"}, status=503)
    return JsonResponse({"status": "ok"})


def metrics(request: HttpRequest) -> HttpResponse:
    token, given = settings.METRICS_TOKEN, request.headers.get("Authorization", "")
    if not token or not constant_time_compare(given, f"Bearer {token}"):
        return HttpResponseNotFound()
    return HttpResponse(exposition(), content_type=CONTENT_TYPE_PLAIN_0_0_4)

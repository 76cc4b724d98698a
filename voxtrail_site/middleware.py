"""Ahead of all other checks: answers probes, and logs and times every other request."""

import logging
import re
import time
from collections.abc import Callable
from uuid import uuid4

from django.http import HttpRequest, HttpResponseBase

from voxtrail_site import health, logs, metrics

logger = logging.getLogger("voxtrail.request")

Handler = Callable[[HttpRequest], HttpResponseBase]

# Not in the URL map: a probe calls a machine by its own address, which is no allowed host.
PROBES: dict[str, Handler] = {
    "/livez": health.livez,
    "/healthz": health.healthz,
    "/metrics": health.metrics,
}
METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def observe(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if probe := PROBES.get(request.path):
            return probe(request)

        # The proxy's id, so that its log and ours can be joined.
        given = request.headers.get("X-Request-ID", "")
        known = vars(request)["id"] = given if _UUID.fullmatch(given) else str(uuid4())
        token, began = logs.request_id.set(known), time.perf_counter()
        try:
            response = get_response(request)
            _record(request, response.status_code, time.perf_counter() - began)
        finally:
            logs.request_id.reset(token)
        response["X-Request-ID"] = known
        return response

    return middleware


def _record(request: HttpRequest, status: int, seconds: float) -> None:
    # The route's pattern and never the path, which may hold a token or name a participant.
    route = request.resolver_match.route if request.resolver_match else None
    metrics.count_request(request.path, route or "", status, seconds)
    fields = {
        "method": request.method if request.method in METHODS else None,
        "route": None if route is None else f"/{route}",
        "status": status,
        "ms": round(seconds * 1000, 1),
    }
    logger.info("Request", extra={"fields": fields})

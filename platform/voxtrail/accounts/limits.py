"""How much a request may bring. docs/security.md has every limit in one table."""

from collections.abc import Callable
from typing import Any, TypeVar

from allauth.core import ratelimit
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

View = TypeVar("View", bound=Callable[..., Any])

MEGABYTE = 1_000_000
MAX_BODY_BYTES = MEGABYTE
MAX_UPLOAD_BYTES = 2000 * MEGABYTE
MAX_MODEL_BYTES = 50 * MEGABYTE
MAX_JSON_DEPTH = 200  # pydantic's own, so the same for every body that it reads
CHUNKED = "Send the body with a Content-Length, and not in chunks."


def takes_files(size: int) -> Callable[[View], View]:
    """Lets a page's form bring this many bytes of files beside its fields."""

    def mark(view: View) -> View:
        view.file_bytes = size  # type: ignore[attr-defined]
        return view

    return mark


def stated_length(request: Any) -> int | None:
    """None for a body in chunks, which Django would take for an empty one."""
    length = request.META.get("CONTENT_LENGTH") or ""
    if length.isdecimal():
        return int(length)
    return None if "HTTP_TRANSFER_ENCODING" in request.META else 0


class BodyLimitMiddleware(MiddlewareMixin):
    """Stands after the sign-in checks and before the CSRF check, which is the first to read a form
    and would spool files of any size to disk. A view exempt from that bounds its own reading."""

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if request.method in ("GET", "HEAD") or getattr(view, "csrf_exempt", False):
            return None
        length, files = stated_length(request), getattr(view, "file_bytes", 0)
        if length is None:
            return HttpResponse(CHUNKED, "text/plain", status=411)
        if length > files + MAX_BODY_BYTES:
            megabytes = f"{(files or MAX_BODY_BYTES) // MEGABYTE:,}"
            return render(request, "413.html", {"megabytes": megabytes}, status=413)
        return ratelimit.consume_or_429(request, action="upload") if files else None

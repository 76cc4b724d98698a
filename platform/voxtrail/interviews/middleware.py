from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from voxtrail.errors import StoreUnavailable


class RefuseWhenStoreIsUnavailable(MiddlewareMixin):
    """With 503, which the recording pages and most HTTP clients take as a sign to send again."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, StoreUnavailable):
            return None
        headers = {"Retry-After": "60"}
        if request.get_preferred_type(["application/json", "text/html"]) == "text/html":
            return HttpResponse(str(error), "text/plain", 503, headers=headers)
        return JsonResponse({"detail": str(error), "fields": {}}, status=503, headers=headers)

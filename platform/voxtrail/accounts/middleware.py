"""What holds for every request from a signed-in browser."""

import time
from typing import Any

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

RENEW_AFTER_SECONDS = 60
OPEN_BEFORE_SECOND_FACTOR = {"mfa_activate_totp", "account_reauthenticate", "account_logout"}


@receiver(user_logged_in)
def renew(request: HttpRequest, **_: Any) -> None:
    """Changing a session saves it, which restarts its idle time-out."""
    request.session["renewed_at"] = time.time()


class StaffSessionMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if not request.user.is_authenticated:
            return None
        # Not on every request: a page that only reads should not queue behind a writer.
        if time.time() - request.session.get("renewed_at", 0) > RENEW_AFTER_SECONDS:
            renew(request)
        # Views that need no login are held too, since the API is among them.
        route = request.resolver_match and request.resolver_match.view_name
        if (
            settings.REQUIRE_TWO_FACTOR
            and route not in OPEN_BEFORE_SECOND_FACTOR
            and not is_mfa_enabled(request.user)
        ):
            return redirect("mfa_activate_totp")
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # On a shared computer, Back must not show a participant after signing out.
        response.setdefault("Cache-Control", "private, no-store")
        return response

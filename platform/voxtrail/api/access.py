"""Who is calling, and how often they may."""

from typing import Any

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.throttling import SimpleRateThrottle

from voxtrail.accounts.models import User
from voxtrail.studies.services import tokens


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Any]:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed("Send a token, as Authorization: Bearer vxt_...")
        if (user := tokens.authenticate(secret.strip())) is None:
            raise AuthenticationFailed("This token is unknown, expired or revoked.")
        return user, user.scope

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class Throttle(SimpleRateThrottle):
    """By person rather than by token, since anyone can make more tokens."""

    scope = "requests"

    def get_cache_key(self, request: Request, view: Any) -> str | None:
        return f"api-{self.scope}-{request.user.pk}"


class CostThrottle(Throttle):
    """For requests that send mail, or set a worker to go through a whole study."""

    scope = "costly"

    def get_cache_key(self, request: Request, view: Any) -> str | None:
        return super().get_cache_key(request, view) if view.operation.costly else None

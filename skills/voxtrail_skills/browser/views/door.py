"""What every request behind a personal link passes through."""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from voxtrail.accounts.limits import CHUNKED, stated_length
from voxtrail.interviews.models import PersonalLink
from voxtrail.interviews.services.links import find_link
from voxtrail.interviews.services.presses import MovedOn
from voxtrail.interviews.services.sessions import NotOpen, Why
from voxtrail_analytics.errors import InputError

View = Callable[..., HttpResponse]

REQUESTS_A_MINUTE = 240  # an interview makes about 30; a page that has been offline catches up
MAX_JSON_BYTES = 10_000

GONE = "This link does not work any more. Please ask your study team for a new one."
NOT_NOW = "This interview cannot be held here just now. Please speak to your study team."
REFUSALS = {
    Why.NO_VISIT: "This interview is not open. There is nothing to do today.",
    Why.OTHER_CHANNEL: "You began this interview another way. Please finish it that way.",
}


class TooLarge(Exception):
    pass


class BrokenOff(Exception):
    """The network's fault and not the file's, so the page must send it again."""


def behind_link(channel: str | None = None) -> Callable[[View], View]:
    """The link is the credential, so no cookie counts. Only a POST does or gives anything."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, secret: str, **named: Any) -> HttpResponse:
            link = find_link(secret, timezone.now())
            if link is None or channel not in (None, link.channel):
                return refusal(403, GONE)
            if _too_busy(link):
                return refusal(429, "Too many requests. Please wait a minute.")
            if stated_length(request) is None:
                return refusal(411, CHUNKED)
            try:
                return view(request, link, **named)
            except NotOpen as error:
                return refusal(403, REFUSALS.get(error.why, NOT_NOW))
            except (MovedOn, ObjectDoesNotExist):
                return refusal(409, "The interview has moved on.")
            except TooLarge as error:
                return refusal(413, f"The request is larger than the limit of {error} bytes.")
            except (BrokenOff, UnreadablePostError):
                return refusal(408, "The request did not arrive whole.")
            except InputError as error:
                return refusal(422, str(error))
            except ValidationError:
                return refusal(400, "The request is not one that the page sends.")

        return login_not_required(csrf_exempt(never_cache(require_POST(guarded))))

    return decorate


def refusal(status: int, message: str) -> JsonResponse:
    return JsonResponse({"message": message}, status=status)


def body(request: HttpRequest, limit: int = MAX_JSON_BYTES) -> bytes:
    length = stated_length(request) or 0
    if length > limit:
        raise TooLarge(f"{limit:,}")
    if len(data := request.read(length)) < length:
        raise BrokenOff
    return data


def _too_busy(link: PersonalLink) -> bool:
    key, minute = f"link-requests:{link.pk}", int(time.time() // 60)
    then, count = cache.get(key, (minute, 0))
    count = count + 1 if then == minute else 1
    if count <= REQUESTS_A_MINUTE:
        cache.set(key, (minute, count), timeout=120)
    return count > REQUESTS_A_MINUTE

"""The skill's endpoint."""

import logging
from collections.abc import Collection
from contextlib import suppress

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe
from pydantic import ValidationError

from voxtrail.interviews.services.linking import Device
from voxtrail_skills.alexa.amazon import AmazonApi
from voxtrail_skills.alexa.call import Call, Memory
from voxtrail_skills.alexa.quiet import LONGEST_SECONDS, quiet_then_tone
from voxtrail_skills.alexa.skill import skill
from voxtrail_skills.alexa.verifier import MAX_BODY_BYTES, Rejected, Verifier

logger = logging.getLogger(__name__)


def alexa_urls(verifier: Verifier, api_endpoints: Collection[str] = ()) -> list[URLPattern]:
    """`/alexa/`, trusting `verifier`, and calling out to none but `api_endpoints`."""

    @login_not_required
    @csrf_exempt
    @require_POST
    def endpoint(request: HttpRequest) -> HttpResponse:
        try:
            envelope = verifier.verify(request.read(MAX_BODY_BYTES + 1), request.headers)
        except Rejected as reason:
            logger.warning("Refused a request to the skill: %s", reason)
            return HttpResponseBadRequest(f"Refused: {reason}.", content_type="text/plain")
        routable = envelope.for_sdk()
        if routable is None:
            return JsonResponse({"version": "1.0", "response": {}})

        real = verifier.reaches_real_studies
        device = Device.named(envelope.user_id, envelope.device_id, real=real)
        call = Call(envelope, device, AmazonApi(envelope, api_endpoints), timezone.now())
        with suppress(ValidationError):  # attributes that are not ours start a fresh conversation
            call.memory = Memory.model_validate(envelope.attributes)
        return JsonResponse(skill.serializer.serialize(skill.invoke(routable, call)))

    return [
        path("alexa/", endpoint, name="alexa"),
        path("alexa/quiet/<int:seconds>.mp3", quiet, name="alexa-quiet"),
    ]


@login_not_required
@require_safe
@cache_control(public=True, max_age=24 * 3600)
def quiet(request: HttpRequest, seconds: int) -> HttpResponse:
    if seconds > LONGEST_SECONDS:
        raise Http404
    return HttpResponse(quiet_then_tone(seconds), content_type="audio/mpeg")

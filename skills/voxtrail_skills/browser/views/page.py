"""The page that a personal link opens. Looking at it changes nothing."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django_permissions_policy.decorators import permissions_policy_override

from voxtrail.interviews.models import PersonalLink
from voxtrail.interviews.services.links import channels_for, find_link
from voxtrail.studies.invocation import INVOCATION
from voxtrail.studies.models import Channel
from voxtrail_skills.browser.views.door import GONE, NOT_NOW

MODULES: dict[str, str] = {
    Channel.BROWSER: "browser/interview.js",
    Channel.ALEXA_RECORDED: "browser/recorder.js",
}
HEADERS = {"Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex"}


@login_not_required
@never_cache
@require_safe
@permissions_policy_override({**settings.PERMISSIONS_POLICY, "microphone": "self"})
def page(request: HttpRequest, secret: str) -> HttpResponse:
    link = find_link(secret, timezone.now())
    if link is None:
        response = render(request, "browser/notice.html", {"message": GONE}, status=404)
    elif "moved" in request.GET:
        message = "The interview is now open in another window. You can close this one."
        response = render(request, "browser/notice.html", {"message": message})
    else:
        participant = link.visit.participant
        context = {
            "study": participant.study,
            "module": MODULES[link.channel],
            "config": {
                "visit": link.visit_id,
                "name": participant.identity.given_name,
                "closed": _why_closed(link),
                "mayPractise": participant.takes_part,
                "invocation": INVOCATION,
            },
        }
        response = render(request, "browser/page.html", context)
    for name, value in HEADERS.items():
        response[name] = value
    return response


def _why_closed(link: PersonalLink) -> str:
    visit, participant = link.visit, link.visit.participant
    session = visit.sessions.filter(practice=False, voided_at=None).only("finished_at").first()
    if session and session.finished_at:
        return "This interview is over. Thank you. There is nothing more to do today."
    if link.channel not in channels_for(participant):
        return NOT_NOW
    if participant.today() < visit.opens_on and not session:
        day = format_date(visit.opens_on, "l j F")
        return f"Your interview opens on {day}. Please come back then."
    if participant.today() > visit.closes_on and not session:
        return "The time for this interview has passed. Please speak to your study team."
    return ""

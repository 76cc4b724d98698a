"""Linking an Echo, and the sheet that a participant takes home."""

from base64 import b64encode

import qrcode
from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from qrcode.image.svg import SvgPathFillImage

from voxtrail.interviews.services import linking
from voxtrail.staff.views.common import about, form_page, get_participant, return_to
from voxtrail.studies.invocation import INVOCATION
from voxtrail.studies.models import Participant
from voxtrail.studies.roles import Permission

MANAGE = Permission.MANAGE_PARTICIPANTS


def sheet(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_participant(request, MANAGE, pk)
    frame = about(person) | return_to(request)
    return form_page(
        request,
        forms.Form,
        lambda _: render(request, "staff/sheet.html", _sheet(request, person) | frame),
        title="Make a link code and sheet",
        lead=f"The code works once, for {linking.CODE_LIFETIME.days} days, and replaces any "
        "earlier one. It is shown only on the next page, so print that or read it out.",
        submit="Make the sheet",
        **frame,
    )


def _sheet(request: HttpRequest, person: Participant) -> dict[str, object]:
    issued = linking.issue_link_code(by=request.user, participant=person)
    return {
        "title": f"Sheet for {person.code}",
        "participant": person,
        "issued": issued,
        "expires_on": person.local_date(issued.expires_at),
        "invocation": INVOCATION,
        "skill_qr": qr_code(person.study.skill_url),
        "visit": person.visits.filter(closes_on__gte=person.today(), sessions=None).first(),
    }


def qr_code(address: str) -> str:
    if not address:
        return ""
    image = qrcode.make(address, image_factory=SvgPathFillImage)
    return f"data:image/svg+xml;base64,{b64encode(image.to_string()).decode()}"


def unlink(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_participant(request, MANAGE, pk)
    return form_page(
        request,
        forms.Form,
        lambda _: linking.unlink_devices(by=request.user, participant=person),
        title="Unlink their Echo?",
        lead="They will need a new link code before their next Alexa interview. Do this if the "
        "Echo, or a sheet with an unused code, has gone to someone else.",
        submit="Unlink",
        danger=True,
        done="The Echo has been unlinked.",
        **about(person),
    )

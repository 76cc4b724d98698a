"""Moving, chasing and repeating visits, and putting sessions right."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from voxtrail.interviews.models import Session
from voxtrail.interviews.services import curation
from voxtrail.staff.forms.base import ReasonForm
from voxtrail.staff.forms.participants import ReassignForm, RescheduleForm
from voxtrail.staff.services import reminders
from voxtrail.staff.templatetags.frame import day, local_day
from voxtrail.staff.views.common import about, attempt, form_page, get_part, return_to
from voxtrail.studies.models import Visit
from voxtrail.studies.roles import Permission
from voxtrail.studies.services.schedule import reschedule_visit

MANAGE = Permission.MANAGE_PARTICIPANTS


def reschedule(request: HttpRequest, pk: int) -> HttpResponse:
    visit = get_part(request, MANAGE, Visit, pk)
    return form_page(
        request,
        RescheduleForm,
        lambda form: reschedule_visit(by=request.user, visit=visit, **form.cleaned_data),
        initial={"due_on": max(visit.due_on, visit.participant.today())},
        title=f"Reschedule visit {visit.number}",
        lead=f"It is due on {day(visit.due_on)}. Its window moves with it.",
        submit="Reschedule",
        done="The visit has been rescheduled.",
        **about(visit.participant) | return_to(request),
    )


def redo(request: HttpRequest, pk: int) -> HttpResponse:
    visit = get_part(request, MANAGE, Visit, pk)
    return form_page(
        request,
        RescheduleForm,
        lambda form: curation.redo_visit(by=request.user, visit=visit, **form.cleaned_data),
        initial={"due_on": visit.participant.today()},
        title=f"Redo visit {visit.number}",
        lead="Its session is voided, and the visit opens again in the reserve form, whose words "
        "the participant has not heard. The reserve can be used once for each person.",
        submit="Redo the visit",
        done="The visit will be held again, in the reserve form.",
        **about(visit.participant) | return_to(request),
    )


@require_POST
def remind(request: HttpRequest, pk: int) -> HttpResponse:
    visit = get_part(request, MANAGE, Visit, pk)
    return attempt(
        request,
        lambda: reminders.send_now(by=request.user, visit=visit),
        done=f"{visit.participant} has been reminded.",
        back=(about(visit.participant) | return_to(request))["back"],
    )


def void(request: HttpRequest, pk: int) -> HttpResponse:
    session = get_part(request, MANAGE, Session, pk)
    return form_page(
        request,
        ReasonForm,
        lambda form: curation.void_session(by=request.user, session=session, **form.cleaned_data),
        title=f"Void the session of {local_day(session.started_at, session.participant)}",
        lead="It leaves the participant's history, and their results are worked out again "
        "without it. The answers are kept, and the session can be restored.",
        submit="Void it",
        danger=True,
        done="The session has been voided.",
        **about(session.participant),
    )


def restore(request: HttpRequest, pk: int) -> HttpResponse:
    session = get_part(request, MANAGE, Session, pk)
    return form_page(
        request,
        ReasonForm,
        lambda form: curation.restore_session(
            by=request.user, session=session, **form.cleaned_data
        ),
        title=f"Restore the session of {local_day(session.started_at, session.participant)}",
        submit="Restore it",
        done="The session counts again.",
        **about(session.participant),
    )


def reassign(request: HttpRequest, pk: int) -> HttpResponse:
    session = get_part(request, MANAGE, Session, pk)
    return form_page(
        request,
        partial(ReassignForm, study=session.participant.study),
        lambda form: curation.reassign_session(
            by=request.user, session=session, **form.cleaned_data
        ),
        title=f"Reassign the session of {local_day(session.started_at, session.participant)}",
        lead="For when another participant gave the answers. Both people's results are worked "
        "out again.",
        submit="Reassign it",
        done="The session has been reassigned.",
        **about(session.participant),
    )

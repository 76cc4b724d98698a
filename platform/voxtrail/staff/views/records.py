"""What staff record about a participant: consent, labels, notes and leaving."""

from django import forms
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse

from voxtrail.staff.forms.base import ReasonForm
from voxtrail.staff.forms.participants import (
    ConsentForm,
    ExitForm,
    LabelCorrectionForm,
    LabelForm,
    NoteForm,
)
from voxtrail.staff.templatetags.frame import day
from voxtrail.staff.views.common import about, form_page, get_part, get_participant, return_to
from voxtrail.studies.models import Label, Note
from voxtrail.studies.roles import Permission
from voxtrail.studies.services import labels, notes, participants

MANAGE = Permission.MANAGE_PARTICIPANTS
EDUCATION_POINT_YEARS = 12


def consent(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_participant(request, MANAGE, pk)
    present = model_to_dict(person.consent) if person.consent else {}
    return form_page(
        request,
        ConsentForm,
        lambda form: participants.record_consent(
            by=request.user, participant=person, **form.cleaned_data
        ),
        initial=present | {"version": person.study.consent_version, "signed_on": person.today()},
        title="Record consent",
        lead="Copy the choices from the signed form. A change of mind is a new record, and the "
        "earlier ones are kept.",
        submit="Record consent",
        done="The consent has been recorded.",
        **about(person) | return_to(request),
    )


def add_label(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_participant(request, Permission.ENTER_LABELS, pk)
    years = person.education_years
    return form_page(
        request,
        LabelForm,
        lambda form: labels.enter_label(by=request.user, participant=person, **form.cleaned_data),
        initial={
            "assessed_on": person.today(),
            "education_point": years is not None and years <= EDUCATION_POINT_YEARS,
        },
        title="Enter a MoCA or diagnosis",
        done="The label has been saved.",
        **about(person) | return_to(request),
    )


def correct_label(request: HttpRequest, pk: int) -> HttpResponse:
    label = get_part(request, Permission.ENTER_LABELS, Label, pk)
    return form_page(
        request,
        LabelCorrectionForm,
        lambda form: labels.correct_label(by=request.user, label=label, **form.cleaned_data),
        initial=model_to_dict(label),
        title="Correct a label",
        done="The label has been corrected.",
        **about(label.participant),
    )


def remove_label(request: HttpRequest, pk: int) -> HttpResponse:
    label = get_part(request, Permission.ENTER_LABELS, Label, pk)
    return form_page(
        request,
        ReasonForm,
        lambda form: labels.remove_label(by=request.user, label=label, **form.cleaned_data),
        title=f"Remove the label of {day(label.assessed_on)}",
        submit="Remove it",
        danger=True,
        done="The label has been removed.",
        **about(label.participant),
    )


def add_note(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_participant(request, Permission.VIEW_RESULTS, pk)
    return form_page(
        request,
        NoteForm,
        lambda form: notes.add_note(by=request.user, participant=person, **form.cleaned_data),
        initial={"on": person.today()},
        title="Add a note",
        done="The note has been added.",
        **about(person) | return_to(request),
    )


def remove_note(request: HttpRequest, pk: int) -> HttpResponse:
    note = get_part(request, Permission.VIEW_RESULTS, Note, pk)
    return form_page(
        request,
        forms.Form,
        lambda _: notes.remove_note(by=request.user, note=note),
        title="Remove this note?",
        lead=note.text,
        submit="Remove it",
        danger=True,
        done="The note has been removed.",
        **about(note.participant),
    )


def record_exit(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_participant(request, MANAGE, pk)
    return form_page(
        request,
        ExitForm,
        lambda form: participants.record_exit(
            by=request.user, participant=person, **form.cleaned_data
        ),
        initial={"on": person.exited_on or person.today(), "reason": person.exit_reason},
        title="Record an exit",
        lead="Interviews and reminders stop, and later visits no longer count against adherence. "
        "What has been collected is kept: erasing it is a separate step.",
        submit="Record the exit",
        done="The exit has been recorded.",
        **about(person) | return_to(request),
    )


def reinstate(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_participant(request, MANAGE, pk)
    return form_page(
        request,
        ReasonForm,
        lambda form: participants.reinstate(
            by=request.user, participant=person, note=form.cleaned_data["reason"]
        ),
        title="Reinstate the participant",
        lead="Interviews and reminders start again, under the consent last recorded.",
        submit="Reinstate",
        done="The participant has been reinstated.",
        **about(person),
    )

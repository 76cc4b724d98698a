"""Finding, enrolling and looking at participants."""

from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, Subquery
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from voxtrail.interviews.models import Alert, LinkCode, Session
from voxtrail.interviews.services.curation import reserve_is_free
from voxtrail.staff.forms.participants import ParticipantFilter, ParticipantForm
from voxtrail.staff.models import Reminder
from voxtrail.staff.services.notices import MAILED
from voxtrail.staff.services.reminders import can_mail, recipients
from voxtrail.staff.timeline import timeline
from voxtrail.staff.views.common import (
    about,
    form_page,
    get_participant,
    get_study,
    may,
    paged,
    within,
)
from voxtrail.staff.worklist import standing_sessions
from voxtrail.studies import audit
from voxtrail.studies.models import Participant, Visit
from voxtrail.studies.roles import Permission
from voxtrail.studies.services import participants

SEARCHED = ["code", *(f"identity__{n}" for n in ("given_name", "family_name", "email", "phone"))]


def participant_list(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, Permission.VIEW_IDENTITY, code)
    form = ParticipantFilter(request.GET, study=study)
    wanted = form.cleaned_data if form.is_valid() else {}
    people = study.participants.select_related("identity", "cohort", "consent").order_by("code")
    for word in wanted.get("q", "").replace(",", " ").split():
        matches = (Q(**{f"{name}__icontains": word}) for name in SEARCHED)
        people = people.filter(Q(*matches, _connector=Q.OR))
    if wanted.get("cohort"):
        people = people.filter(cohort=wanted["cohort"])
    if status := wanted.get("status"):
        people = people.filter(exit_reason="" if status == "active" else status)
    upcoming = Visit.objects.filter(
        ~Exists(standing_sessions()),
        participant=OuterRef("pk"),
        closes_on__gte=timezone.now().date(),
    )
    held = Session.objects.counted().filter(participant=OuterRef("pk")).order_by("-started_at")
    count = people.count()
    people = people.annotate(
        next_due=Subquery(upcoming.values("due_on")[:1]),
        last_session=Subquery(held.values("started_at")[:1]),
    )
    audit.record(request.user, "participants.viewed", study)
    context = {
        "title": "Participants",
        "study": study,
        "may": may(request, study),
        "form": form,
        "filtered": any(wanted.values()),
        "page": paged(request, people, count),
    }
    return render(request, "staff/participants.html", context)


def enrol(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, Permission.MANAGE_PARTICIPANTS, code)

    @transaction.atomic
    def act(form: ParticipantForm) -> HttpResponse:
        person = participants.enrol(by=request.user, study=study, **form.details())
        housemate = form.cleaned_data["housemate"]
        participants.set_housemate(by=request.user, participant=person, housemate=housemate)
        return redirect("staff:participant", person.pk)

    # Most of a study's people live in one zone.
    latest = study.participants.last() or Participant()
    return form_page(
        request,
        partial(ParticipantForm, study=study),
        act,
        initial={"enrolled_on": latest.today(), "timezone": latest.timezone},
        title="Enrol a participant",
        submit="Enrol",
        done="The participant has been enrolled.",
        **within(study, "staff:participants", "Participants"),
    )


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_participant(request, Permission.MANAGE_PARTICIPANTS, pk)

    @transaction.atomic
    def act(form: ParticipantForm) -> None:
        participants.update_participant(by=request.user, participant=person, **form.details())
        housemate = form.cleaned_data["housemate"]
        participants.set_housemate(by=request.user, participant=person, housemate=housemate)

    if request.method == "GET":
        audit.record(request.user, "participant.viewed", person)
    housemate = {"housemate": person.housemates().first()}
    return form_page(
        request,
        partial(ParticipantForm, study=person.study, enrolled=True),
        act,
        initial=model_to_dict(person) | model_to_dict(person.identity) | housemate,
        title="Edit details",
        done="The details have been saved.",
        **about(person),
    )


def participant(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_participant(request, Permission.VIEW_IDENTITY, pk)
    study = person.study
    sessions = list(person.sessions.select_related("visit").defer("state").order_by("-started_at"))
    audit.record(request.user, "participant.viewed", person)
    context = {
        "title": person.code,
        "study": study,
        "section": "Participants",
        "may": may(request, study),
        "participant": person,
        "identity": person.identity,
        "age": person.identity.age_on(person.today()),
        "variables": [(each, person.variables.get(each.name)) for each in study.variables.all()],
        "timeline": timeline(person, sessions),
        "sessions": sessions,
        "reserve_is_free": reserve_is_free(person),
        "urgent": person.alerts.filter(kind__in=MAILED, status__in=Alert.LIVE),
        "labels": person.labels.reverse(),
        "notes": person.notes.select_related("author").reverse(),
        "earlier_consents": person.consents.exclude(pk=person.consent_id or 0).order_by(
            "-signed_on"
        ),
        "devices": person.devices.all(),
        "link_code": LinkCode.objects.filter(
            participant=person, expires_at__gt=timezone.now()
        ).first(),
        "can_mail": can_mail(study),
        "reachable": bool(recipients(person)),
        "last_reminder": Reminder.objects.filter(visit__participant=person).last(),
    }
    return render(request, "staff/participant.html", context)

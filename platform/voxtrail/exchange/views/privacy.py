from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from voxtrail.exchange import study_deletion
from voxtrail.exchange.erasure import erase_participant, what_goes
from voxtrail.exchange.forms import DeleteStudyForm, EraseForm, RetentionForm
from voxtrail.exchange.models import Retention
from voxtrail.exchange.retention import CONSENT_GRACE, UnconfirmedError, set_retention
from voxtrail.exchange.views.common import posted, refusals
from voxtrail.studies import gate
from voxtrail.studies.models import Participant, Study
from voxtrail.studies.roles import Permission


@never_cache
def erase(request: HttpRequest, pk: int) -> HttpResponse:
    people = Participant.objects.select_related("study", "identity")
    participant = gate.fetch(request.user, Permission.ERASE, people, pk=pk)
    form = EraseForm(*posted(request), participant=participant)
    if form.is_valid():
        with refusals(form):
            erase_participant(by=request.user, participant=participant)
            messages.success(request, "The participant is erased.")
            return redirect("staff:participants", participant.study.code)
    context = {
        "study": participant.study,
        "section": "Participants",
        "participant": participant,
        "allowed": Retention.of(participant.study_id).erasure_allowed,
        "goes": what_goes(participant),
        "form": form,
    }
    return render(request, "exchange/erase.html", context)


def retention(request: HttpRequest, code: str) -> HttpResponse:
    study = gate.fetch(request.user, Permission.MANAGE_STUDY, Study.objects.all(), code=code)
    form = RetentionForm(request.POST or None, instance=Retention.of(study.pk))
    if form.is_valid():
        try:
            set_retention(by=request.user, study=study, **form.cleaned_data)
        except UnconfirmedError as error:
            form.add_error(None, str(error))
            form.fields["confirmed"].widget = forms.CheckboxInput()
        else:
            messages.success(request, "The retention settings are saved.")
            return redirect("exchange:retention", code)
    context = {"study": study, "section": "Settings", "form": form, "grace": CONSENT_GRACE.days}
    return render(request, "exchange/retention.html", context)


def delete_study(request: HttpRequest, code: str) -> HttpResponse:
    study = gate.fetch(request.user, Permission.MANAGE_STUDY, Study.objects.all(), code=code)
    form = DeleteStudyForm(*posted(request), study=study)
    if form.is_valid():
        with refusals(form):
            study_deletion.delete_study(by=request.user, study=study)
            messages.success(request, "The study is deleted.")
            return redirect("staff:studies")
    context = {
        "study": study,
        "section": "Settings",
        "people": study.participants.count(),
        "obstacle": study_deletion.obstacle(request.user, study),
        "form": form,
    }
    return render(request, "exchange/delete_study.html", context)

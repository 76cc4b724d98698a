"""The coordinator's day."""

from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode

from voxtrail.staff.forms.participants import ParticipantFilter
from voxtrail.staff.models import Reminder
from voxtrail.staff.services.reminders import can_mail, recipients
from voxtrail.staff.views.common import get_study, may, paged
from voxtrail.staff.worklist import worklists
from voxtrail.studies import audit
from voxtrail.studies.models import Note, Participant
from voxtrail.studies.roles import Permission


def worklist(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, Permission.VIEW_RESULTS, code)
    form = ParticipantFilter(request.GET, study=study)
    lists = worklists(study)
    if form.is_valid() and (cohort := form.cleaned_data["cohort"]):
        lists = [each.in_cohort(cohort.pk) for each in lists]
    counts = {each.key: each.rows.count() for each in lists}
    key = request.GET.get("list")
    if key not in counts:
        key = next((key for key, count in counts.items() if count), "due")
    shown = next(each for each in lists if each.key == key)
    page = paged(request, shown.rows, counts[shown.key])

    owners = [getattr(row, "participant_id", row.pk) for row in page]
    people = Participant.objects.select_related("identity", "consent").in_bulk(owners)
    contacts = Note.objects.filter(participant__in=owners, kind=Note.Kind.CONTACT)
    contacted = dict(contacts.values_list("participant").annotate(Max("on")).order_by())
    reminders = Reminder.objects.filter(visit__participant__in=owners, sent=True)
    reminded = dict(reminders.values_list("visit").annotate(Max("on")).order_by())
    rows = [
        {
            shown.kind: row,
            "participant": people[owner],
            "contacted": contacted.get(owner),
            "reminded": reminded.get(row.pk) if shown.kind == "visit" else None,
            "reachable": bool(recipients(people[owner])),
        }
        for row, owner in zip(page, owners, strict=True)
    ]
    place = request.GET.copy()
    place["list"] = shown.key
    audit.record(request.user, "worklist.viewed", study, list=shown.key)
    context = {
        "title": "Worklist",
        "study": study,
        "may": may(request, study),
        "form": form,
        "has_cohorts": study.cohorts.exists(),
        "has_people": study.participants.exists(),
        "tabs": [(each, counts[each.key]) for each in lists],
        "shown": shown,
        "page": page,
        "rows": rows,
        "can_mail": can_mail(study),
        "come_back": "?" + urlencode({"next": f"{request.path}?{place.urlencode()}"}),
    }
    return render(request, "staff/worklist.html", context)

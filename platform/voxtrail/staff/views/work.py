"""The installation's background work: what fails, what waits and what runs on a schedule."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince
from django.views.decorators.http import require_POST

from voxtrail.jobs import heartbeat, status
from voxtrail.jobs.models import Queue
from voxtrail.staff.services import upkeep
from voxtrail.staff.views.common import attempt
from voxtrail.studies import gate

QUEUES = {
    Queue.QUICK: "Urgent mail and one participant's results",
    Queue.BULK: "Imports, exports, training, reminders and retention",
    Queue.SPEECH: "Transcribing and measuring recordings",
}
# A kind that is not here shows under its own name.
KINDS = {
    "accounts.clear_sessions": "Forgetting expired sign-ins",
    "backup.erased": "Copying an erasure to the backups",
    "backup.standing": "Noting withdrawals for a restore",
    "browser.cut": "Cutting a recorder's sound into answers",
    "browser.prepare": "Voicing a visit's questions",
    "browser.prepare_spares": "Voicing spare questions",
    "browser.sweep": "Closing recordings that have stopped",
    "browser.voice_turn": "Voicing a reply",
    "dashboard.groups": "Summarising cohorts",
    "exchange.check": "Checking an import",
    "exchange.discard": "Deleting files",
    "exchange.erased": "Finishing an erasure",
    "exchange.export": "Making an export",
    "exchange.freeze": "Freezing a dataset",
    "exchange.import": "Importing",
    "exchange.import_few": "Importing a short table",
    "exchange.retention": "Deleting what is past its time",
    "interviews.close_abandoned": "Closing abandoned sessions",
    "interviews.sweep_staged": "Deleting unfinished uploads",
    "jobs.forget_the_dead": "Forgetting stopped processes",
    "jobs.purge_broker": "Emptying the broker",
    "results.analyse": "Transcribing a recording",
    "results.evaluate": "Comparing models",
    "results.features": "Measuring a session",
    "results.refresh": "Recomputing results",
    "results.retire": "Retiring a model",
    "results.train": "Training a model",
    "results.update": "Scoring a session",
    "staff.notify": "Mailing an alert",
    "staff.remind": "Sending reminders",
    "studies.replan": "Moving visits after a change of settings",
    "studies.respace": "Moving visits after a change of interval",
}


def work(request: HttpRequest) -> HttpResponse:
    gate.require_administrator(request.user)
    now = timezone.now()
    context = {
        "title": "Background work",
        "back": reverse("staff:administration"),
        "back_label": "Administration",
        "now": now,
        "failures": [(KINDS.get(each.kind, each.kind), each) for each in status.failures()],
        "backlogs": [(QUEUES[each.queue], each) for each in status.backlogs()],
        "schedules": [
            (KINDS.get(each.kind, each.kind), timesince(now - each.every, now), each)
            for each in status.schedules()
        ],
        "scheduler": heartbeat.counts()[heartbeat.SCHEDULER],
    }
    return render(request, "staff/work.html", context)


@require_POST
def retry_jobs(request: HttpRequest) -> HttpResponse:
    return attempt(
        request,
        lambda: upkeep.retry_jobs(by=request.user, kind=request.GET.get("kind")),
        done="The jobs will be tried again.",
        back=reverse("staff:work"),
    )

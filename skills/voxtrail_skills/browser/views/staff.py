"""Giving out and revoking personal links, and holding and uploading a session."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from voxtrail.accounts import mail
from voxtrail.accounts.limits import MAX_UPLOAD_BYTES, takes_files
from voxtrail.interviews.services import links
from voxtrail.interviews.services.files import File, add_files
from voxtrail.staff.views.common import about, form_page, get_participant, return_to
from voxtrail.staff.views.devices import qr_code
from voxtrail.studies.models import BatteryVersion, Channel
from voxtrail.studies.roles import Permission
from voxtrail_analytics.errors import InputError
from voxtrail_skills.browser.examiner import examiner_script
from voxtrail_skills.browser.forms import PRINT, LinkForm, UploadForm


def new_link(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_participant(request, Permission.MANAGE_PARTICIPANTS, pk)
    frame = about(person) | return_to(request)
    if not (links.channels_for(person) and links.visits_to_come(person).exists()):
        messages.error(request, "A link needs consent to be recorded, and a visit still to come.")
        return redirect(frame["back"])

    def act(form: LinkForm) -> HttpResponse | None:
        visit, channel, to = (form.cleaned_data[name] for name in ("visit", "channel", "to"))
        address = links.issue_link(
            by=request.user, visit=visit, channel=channel, mailed=to != PRINT
        )
        context: dict[str, Any] = {
            "study": person.study,
            "identity": person.identity,
            "visit": visit,
            "address": address,
            "with_alexa": channel == Channel.ALEXA_RECORDED,
        }
        if to == PRINT:
            sheet = {"title": f"Link for {person.code}", "qr": qr_code(address)}
            return render(request, "browser/sheet.html", context | frame | sheet)
        try:
            mail.send("browser/mail.txt", [to], partner=to != person.identity.email, **context)
        except OSError:
            links.take_back(by=request.user, address=address)
            raise ValidationError(
                "The mail server did not take it. Try again, or print it."
            ) from None
        messages.success(request, f"The link has been mailed to {to}.")
        return None

    return form_page(
        request,
        partial(LinkForm, participant=person),
        act,
        title="Make a personal link",
        lead="Whoever holds it can take this one visit as the participant, with no account. "
        "It cannot be shown again.",
        submit="Make the link",
        **frame,
    )


def revoke_links(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_participant(request, Permission.MANAGE_PARTICIPANTS, pk)
    return form_page(
        request,
        forms.Form,
        lambda _: links.revoke_links(by=request.user, participant=person),
        title="Revoke their links?",
        lead="Every link that they have been given stops working at once, even during an "
        "interview, and their reminders no longer carry one.",
        submit="Revoke",
        danger=True,
        done="The links have been revoked.",
        **about(person),
    )


def script(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_participant(request, Permission.ADD_SESSIONS, pk)
    frame, visit = about(person), links.visits_to_come(person).first()
    if visit is None:
        messages.error(request, "They have no visit still to come. Reschedule one first.")
        return redirect(frame["back"])
    context = {
        "title": f"Script for {person.code}",
        "visit": visit,
        "script": examiner_script(BatteryVersion.load(person.study.battery_id), visit.form),
    }
    return render(request, "browser/script.html", context | frame)


@takes_files(MAX_UPLOAD_BYTES)
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_participant(request, Permission.ADD_SESSIONS, pk)

    def act(form: UploadForm) -> None:
        given = form.cleaned_data
        with TemporaryDirectory() as folder:
            try:
                _, faults = add_files(
                    by=request.user,
                    participant=person,
                    files=list(_files(form, Path(folder))),
                    day=given["day"],
                    at=given["at"],
                    form=given["form"].strip(form.UNKNOWN),
                    leave_out_bad=given["leave_out_bad"],
                )
            except InputError as error:
                lines = str(error).replace(f"{folder}/", "").splitlines()
                raise ValidationError([*lines, "Nothing was added."]) from None
        for fault in faults:
            messages.warning(request, f"Left out: {fault}")

    return form_page(
        request,
        partial(UploadForm, participant=person),
        act,
        title="Upload a session",
        lead="Each file should hold the participant's answer alone: an examiner's words would be "
        "scored as theirs.",
        submit="Upload",
        done="The session has been added. Its results will appear once it has been transcribed.",
        **about(person),
    )


def _files(form: UploadForm, folder: Path) -> Iterator[File]:
    from voxtrail_analytics.speech.audio import SUFFIXES
    from voxtrail_analytics.speech.folders import answer_files

    for file in form.cleaned_data["named"]:
        if Path(file.name).suffix.lower() not in SUFFIXES:
            raise InputError(f"{file.name} is not a WAV, FLAC, MP3, M4A, OGG or WebM file.")
        _save(file, folder / file.name)
    if any(not path.name.startswith(".") for path in folder.iterdir()):
        for found in answer_files(folder, form.battery):
            yield File(found.path, found.path.name, found.item.number, found.part)
    for item in form.battery.items:
        if file := form.cleaned_data[f"item_{item.number}"]:
            yield File(_save(file, folder / str(item.number)), file.name, item.number)


def _save(file: UploadedFile, path: Path) -> Path:
    try:
        with path.open("xb") as copy:
            copyfileobj(file, copy)
    except FileExistsError:
        raise InputError(f"Two files are named {file.name}. Keep one.") from None
    return path

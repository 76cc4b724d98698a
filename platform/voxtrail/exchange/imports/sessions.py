"""Adding earlier sessions, from a manifest or from CHAT files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from functools import partial
from hashlib import sha256
from zoneinfo import ZoneInfo

from voxtrail.exchange.imports.plan import ADD, SAME, Plan, Step, consent_fields
from voxtrail.exchange.reading.types import Entry, Piece
from voxtrail.interviews.services import recordings
from voxtrail.interviews.services.uploads import Given, Upload, add_session, check_upload
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import BatteryVersion, Consent, Participant
from voxtrail.studies.services.participants import record_consent
from voxtrail_analytics.errors import InputError


class Sessions(Plan):
    def work_out(self) -> None:
        self.new: list[tuple[Upload, list[Piece]]] = []
        self.consents: dict[Participant, Consent] = {}
        self.forms = {
            name.casefold(): name for name in BatteryVersion.load(self.study.battery_id).forms
        }
        days = set()
        for entry, person in sorted(
            self.known(), key=lambda pair: str(pair[0].values["started_at"])
        ):
            day = entry.values["started_at"].date()
            if consent := self.consent_in(entry, person, day):
                self.consents[person] = person.consent = consent
            try:
                upload = self._upload(entry, person)
                if (place := (person.pk, person.local_date(upload.started_at))) in days:
                    raise InputError(f"Another file holds this participant's session of {day}.")
                days.add(place)
                if check_upload(upload):
                    entry.values["action"] = SAME
                    continue
                if entry.values.get("consent_audio") == "no" and any(p.sound for p in entry.pieces):
                    raise InputError("The row has recordings, but no consent to keep them.")
            except InputError as error:
                self.refuse(entry, "", str(error))
                continue
            entry.values["action"] = ADD
            self.new.append((upload, entry.pieces))
            if not upload.form:
                self.reading.note("Without a form, the items that differ by form are missing.")
            if not (upload.timezone or person.timezone):
                self.reading.note("Without a time zone, the item on today's date is missing.")

    def _upload(self, entry: Entry, person: Participant) -> Upload:
        zone, form = entry.values.get("timezone", ""), entry.values.get("form", "")
        return Upload(
            participant=person,
            started_at=_moment(entry.values["started_at"], zone or person.timezone),
            answers=[_unstored(piece) for piece in entry.pieces],
            form=self.forms.get(form.casefold().removeprefix("form").strip(), form),
            timezone=zone,
        )

    @property
    def records_consent(self) -> bool:
        return bool(self.consents)

    def steps(self, by: Actor) -> Iterator[Step]:
        for person, consent in self.consents.items():
            yield partial(record_consent, by=by, participant=person, **consent_fields(consent))
        for upload, pieces in self.new:
            answers = [
                replace(given, sound=recordings.stage(piece.sound(), piece.name))
                if piece.sound
                else given
                for given, piece in zip(upload.answers, pieces, strict=True)
            ]
            staged = replace(upload, answers=answers)
            yield partial(add_session, by=by, upload=staged, imported=True)


class Chat(Sessions):
    def work_out(self) -> None:
        for entry in self.reading.entries:
            entry.values["code"] = self._code(entry.values["code"])
            if entry.values["guessed"]:
                self.refuse(entry, "", "Several speakers could be the participant. Name one.")
            elif not entry.values["date"]:
                self.refuse(entry, "", "It has no @Date. Add one, or give the date.")
            elif not entry.pieces:
                message = "No answer is in a gem such as 'item 7'. Add gems, or give the item."
                self.refuse(entry, "", message)
        if self.reading.sound:
            super().work_out()

    def _code(self, stem: str) -> str:
        """The longest code that a file's name starts with, as in P001_visit2 or 001-2."""
        ends = [match.start() for match in re.finditer(r"[-_. ]|$", stem)]
        return next((stem[:end] for end in reversed(ends) if stem[:end] in self.enrolled), stem)


def _moment(given: datetime, zone: str) -> datetime:
    """A date alone becomes noon, which is on that date in nearly every zone."""
    if given.tzinfo:
        return given
    clock = given.time() if given.time() != time() else time(12)
    return datetime.combine(given.date(), clock, ZoneInfo(zone or "UTC"))


def _unstored(piece: Piece) -> Given:
    """Enough to tell whether the session is here already."""
    if piece.sound is None:
        return Given(piece.item, piece.part, piece.text)
    data = piece.sound()
    seconds = recordings.check_sound(data, piece.name)
    sound = recordings.Sound("", "", sha256(data).hexdigest(), seconds)
    return Given(piece.item, piece.part, piece.text, sound)

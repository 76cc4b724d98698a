"""Enrolling a roster. New people are stored in bulk; an empty cell never clears anything."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import OuterRef, Subquery
from django.utils import timezone

from voxtrail.exchange.imports.bulk import Batch
from voxtrail.exchange.imports.plan import (
    ADD,
    Plan,
    Step,
    changed,
    consent_fields,
    differing,
    in_bulk,
)
from voxtrail.exchange.reading.types import Entry, Field, Type
from voxtrail.jobs.services import enqueue_many
from voxtrail.studies import audit
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import (
    BatteryVersion,
    Cohort,
    Consent,
    Identity,
    Participant,
    Study,
    Variable,
    Visit,
)
from voxtrail.studies.models.variable import LONGEST_TEXT
from voxtrail.studies.services.participants import IDENTITY, record_consent, update_participant
from voxtrail.studies.services.schedule import plan_visits
from voxtrail_analytics.battery.rotation import rotation_for

DETAILS = ("sex", "education_years", "timezone", "hearing")
_VARIABLE = "variable_"


def variable_fields(study: Study) -> list[Field]:
    return [
        Field(
            _VARIABLE + variable.name,
            variable.label,
            variable.name,
            Type.NUMBER if variable.kind == Variable.Kind.NUMBER else Type.TEXT,
            choices=dict.fromkeys(variable.choices, "") if variable.kind == "choice" else {},
        )
        for variable in study.variables.all()
    ]


@dataclass
class _Person:
    participant: Participant
    identity: dict[str, Any]
    details: dict[str, Any]
    consent: Consent | None


class Roster(Plan):
    def work_out(self) -> None:
        self.cohorts = {cohort.name.casefold(): cohort for cohort in self.study.cohorts.all()}
        self.new: list[_Person] = []
        self.edited: list[_Person] = []
        forms = len(BatteryVersion.load(self.study.battery_id).rotating_forms)
        today = timezone.now().date()
        for entry in self.reading.entries:
            if person := self.people.get(code := entry.values["code"]):
                self._edit(entry, person)
                continue
            if alike := self.lookalike(code):
                message = f"{code!r} differs from {alike!r} only in case or leading zeros."
                self.refuse(entry, "code", message)
            self.claim(code)
            start, step = rotation_for(len(self.enrolled) + len(self.new), forms=forms)
            person = Participant(
                study=self.study,
                code=code,
                enrolled_on=entry.values.get("enrolled_on", today),
                form_start=start,
                form_step=step,
            )
            entry.values["action"] = ADD
            self.new.append(self._checked(entry, person, Identity(), self._details(entry, {})))

    def _edit(self, entry: Entry, person: Participant) -> None:
        details = differing(person, self._details(entry, person.variables))
        if entry.values.get("enrolled_on", person.enrolled_on) != person.enrolled_on:
            details["enrolled_on"] = entry.values["enrolled_on"]
            self.reading.note("A new enrolment date does not move visits that are scheduled.")
        edit = self._checked(entry, copy(person), copy(person.identity), details)
        edit.participant, edit.identity = person, differing(person.identity, edit.identity)
        names = [*edit.identity, *details, *(["consent"] if edit.consent else [])]
        entry.values["action"] = changed(names)
        if names:
            self.edited.append(edit)

    def _details(self, entry: Entry, variables: dict[str, Any]) -> dict[str, Any]:
        details = {name: entry.values[name] for name in DETAILS if name in entry.values}
        if name := entry.values.get("cohort"):
            if name.casefold() not in self.cohorts:
                self.cohorts[name.casefold()] = cohort = Cohort(study=self.study, name=name)
                self.validate(entry, cohort)
                self.reading.note(f"The cohort {name!r} is new.")
            details["cohort"] = self.cohorts[name.casefold()]
        own = {name: value for name, value in entry.values.items() if name.startswith(_VARIABLE)}
        for name, value in own.items():
            if len(str(value)) > LONGEST_TEXT:
                self.refuse(entry, name, f"That is over {LONGEST_TEXT} characters.")
        details["variables"] = variables | {k.removeprefix(_VARIABLE): v for k, v in own.items()}
        return details

    def _checked(
        self, entry: Entry, person: Participant, identity: Identity, details: dict[str, Any]
    ) -> _Person:
        given = {name: entry.values[name] for name in IDENTITY if name in entry.values}
        for row, values in ((person, details), (identity, given)):
            for name, value in values.items():
                setattr(row, name, value)
            self.validate(entry, row)
        return _Person(person, given, details, self.consent_in(entry, person, person.enrolled_on))

    def steps(self, by: Actor) -> Iterator[Step]:
        yield from (cohort.save for cohort in self.cohorts.values() if cohort.pk is None)
        yield from (_enrolment(by, new) for new in in_bulk(self.new))
        yield from (partial(_change, by, edit) for edit in self.edited)


def _change(by: Actor, edit: _Person) -> None:
    update_participant(by=by, participant=edit.participant, identity=edit.identity, **edit.details)
    if edit.consent:
        record_consent(by=by, participant=edit.participant, **consent_fields(edit.consent))


def _enrolment(by: Actor, new: Sequence[_Person]) -> Step:
    people = [each.participant for each in new]
    for each in new:
        if each.consent:
            each.consent.participant = each.participant
    participants = Batch(Participant, people)
    belongings = [
        Batch(Identity, (Identity(participant=n.participant, **n.identity) for n in new)),
        Batch(Visit, (v for p in people for v in plan_visits(p, first_due=p.enrolled_on))),
        Batch(Consent, (each.consent for each in new if each.consent)),
    ]

    def enrol() -> None:
        participants.insert()
        enrolled = Participant.objects.filter(export_id__in=[each.export_id for each in people])
        ids = dict(enrolled.values_list("export_id", "pk"))
        for person in people:
            person.pk = ids[person.export_id]
        for batch in belongings:
            batch.insert()
        enrolled.update(
            consent=Subquery(Consent.objects.filter(participant=OuterRef("pk")).values("pk"))
        )
        signed = [each.participant for each in new if each.consent]
        audit.record_each(by, "participant.enrolled", people, imported=True)
        audit.record_each(by, "consent.recorded", signed, imported=True)
        enqueue_many("results.refresh", ids.values())

    return enrol

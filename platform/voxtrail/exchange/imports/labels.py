"""Entering labels in bulk. One for a day that already has a label corrects it."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from typing import Any

from voxtrail.exchange.imports.plan import ADD, Plan, Step, changed, differing, in_bulk
from voxtrail.exchange.reading.labels import MAXIMUM
from voxtrail.exchange.reading.types import Entry
from voxtrail.jobs.services import enqueue_many
from voxtrail.studies import audit
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Label, Participant
from voxtrail.studies.services.labels import correct_label

FINDINGS = ("moca_raw", "education_point", "moca_version", "diagnosis")
EDUCATION_POINT_YEARS = 12  # the MoCA adds a point for this much education or less


class Labels(Plan):
    def work_out(self) -> None:
        self.new: list[Label] = []
        self.edited: list[tuple[Label, dict[str, Any]]] = []
        labels = Label.objects.filter(participant__study=self.study)
        stored = {(label.participant_id, label.assessed_on): label for label in labels}
        for entry, person in self.known():
            label = stored.get((person.pk, entry.values["assessed_on"]))
            findings = self._findings(entry, person, label)
            if label is None:
                label = Label(assessed_on=entry.values["assessed_on"], **findings)
                entry.values["action"] = ADD
                self.new.append(label)
            else:
                edits = differing(label, findings)
                entry.values["action"] = changed([*edits])
                if edits:
                    label.participant = person
                    self.edited.append((label, edits))
                label = copy(label)
                for name, value in edits.items():
                    setattr(label, name, value)
            label.participant = person
            self.validate(entry, label)

    def _findings(self, entry: Entry, person: Participant, stored: Label | None) -> dict[str, Any]:
        values = entry.values
        if "moca_raw" in values and "education_point" not in values:
            years = person.education_years
            point = years is not None and years <= EDUCATION_POINT_YEARS
            point = stored.education_point if stored and stored.moca_raw is not None else point
            values |= {
                "education_point": point,
                "moca_total": min(values["moca_raw"] + point, MAXIMUM),
            }
            self.reading.note(
                "Where the file is silent, 12 years of education or fewer earn the point."
            )
        findings = {name: values[name] for name in FINDINGS if name in values}
        if stored and values.get("moca_total") == stored.moca_total and not self._split(entry):
            # The same total, of which the record knows more than the file.
            findings = {k: v for k, v in findings.items() if k in ("moca_version", "diagnosis")}
        return findings

    @staticmethod
    def _split(entry: Entry) -> bool:
        return bool({"moca_raw", "education_point"} & entry.headers.keys())

    def steps(self, by: Actor) -> Iterator[Step]:
        for labels in in_bulk(self.new):
            yield partial(_enter, by, labels)
        for label, edits in self.edited:
            yield partial(correct_label, by=by, label=label, reason="Imported from a file", **edits)


def _enter(by: Actor, labels: Sequence[Label]) -> None:
    Label.objects.bulk_create(labels)
    audit.record_each(by, "label.entered", [label.participant for label in labels], imported=True)
    enqueue_many("results.refresh", {label.participant_id for label in labels})

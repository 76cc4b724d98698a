"""Released records, spooled to disk: a format needs to know its columns before its first row."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from voxtrail.exchange.exports.records import BATCH, FORMAT, Json, header_of, records_of
from voxtrail.exchange.exports.release import release
from voxtrail.exchange.models import Export, Freeze
from voxtrail.exchange.reading.fields import CONSENT_CHOICES
from voxtrail.studies.models import Participant
from voxtrail_analytics.errors import InputError

NOTICE = "Research use only. Not a diagnosis. Not validated for clinical decisions."
SIMULATED = "Simulated study: these people do not exist, and nothing here is evidence about MCI."
_VERSIONED = ("battery", "scorer", "recogniser", "model", "reference", "code_version")


@dataclass
class Dataset:
    export: Export
    header: Json
    spool: Path
    measures: set[str] = field(default_factory=set)
    versions: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    counts: Counter[str] = field(default_factory=Counter)

    def __iter__(self) -> Iterator[Json]:
        with self.spool.open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)

    @property
    def notice(self) -> str:
        return f"{NOTICE} {SIMULATED}" if self.header["simulated"] else NOTICE

    @classmethod
    def gather(cls, export: Export, spool: Path) -> "Dataset":
        header = export.freeze.header if export.freeze else header_of(export.study)
        if not header or header["format"] > FORMAT:
            raise InputError("That freeze is unfinished, or was made by a later release.")
        dataset = cls(export, header, spool)
        dataset.counts.update(participants=0, sessions=0, unscored=0, labels=0, left_out=0)
        records = _frozen(export.freeze) if export.freeze else records_of(export.study)
        with spool.open("w", encoding="utf-8") as lines:
            while batch := dict(islice(records, BATCH)):
                consents = _consents(batch) if export.extras else {}
                for pk, record in batch.items():
                    if released := release(record, export, consents.get(pk, {})):
                        dataset._count(released)
                        lines.write(json.dumps(released) + "\n")
                    else:
                        dataset.counts["left_out"] += 1
        return dataset

    def _count(self, record: Json) -> None:
        self.counts.update(participants=1, labels=len(record["labels"]))
        for session in record["sessions"]:
            self.counts.update(sessions=1, unscored=int(not session["answers"]))
            self.measures.update(session["measures"])
            versions = [(name, session["session"].get(name)) for name in _VERSIONED]
            for recording in session["recordings"]:
                versions += recording["versions"].items()
            for name, version in versions:
                if version:
                    self.versions[name].add(str(version))


def _frozen(freeze: Freeze) -> Iterator[tuple[int, Json]]:
    # They were stored in order.
    rows = freeze.records.order_by("pk").values_list("pk", "participant_id", "record")
    last = 0
    while batch := list(rows.filter(pk__gt=last)[:BATCH]):
        last = batch[-1][0]
        yield from ((participant, json.loads(record)) for _, participant, record in batch)


def _consents(records: dict[int, Json]) -> dict[int, dict[str, bool]]:
    people = Participant.objects.filter(pk__in=records).select_related("consent")
    return {p.pk: {choice: p.allows(choice) for choice in CONSENT_CHOICES} for p in people}

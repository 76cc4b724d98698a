"""A data dictionary and a data file for REDCap's import tool, keyed by the participants' codes.

Sessions and labels are repeating instruments, so the project needs no events.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voxtrail.exchange.exports import tables
from voxtrail.exchange.exports.dataset import Dataset
from voxtrail.exchange.exports.formats.tidy import save_csv
from voxtrail.exchange.exports.records import Json
from voxtrail.exchange.exports.tables import Column, Table

DICTIONARY = (
    "Variable / Field Name",
    "Form Name",
    "Section Header",
    "Field Type",
    "Field Label",
    "Choices, Calculations, OR Slider Labels",
    "Field Note",
    "Text Validation Type OR Show Slider Number",
    "Text Validation Min",
    "Text Validation Max",
    "Identifier?",
    "Branching Logic (Show field only if...)",
    "Required Field?",
    "Custom Alignment",
    "Question Number (surveys only)",
    "Matrix Group Name",
    "Matrix Ranking?",
    "Field Annotation",
)
COMPLETE = 2
_DATE = Column("date", "text", "Date")


@dataclass(frozen=True)
class _Form:
    name: str
    prefix: str  # a field's name is unique in the whole project
    table: Table
    columns: list[Column]
    repeats: str = ""  # the record's list that it repeats over

    def field(self, column: Column) -> str:
        return self.prefix + re.sub(r"[^a-z0-9]+", "_", column.name.lower()).strip("_")


def write(dataset: Dataset, folder: Path) -> None:
    people, sessions = tables.participants(dataset), tables.sessions(dataset)
    dated = [_DATE] if "dates" in dataset.export.extras else []
    own = [column for column in sessions.columns if column not in people.columns]
    forms = [
        _Form("voxtrail_participant", "vt_", people, people.columns),
        _Form("voxtrail_session", "vts_", sessions, dated + own, "sessions"),
        _Form("voxtrail_label", "vtl_", tables.LABELS, dated + tables.LABELS.columns[1:], "labels"),
    ]
    save_csv(folder / "dictionary.csv", DICTIONARY, _dictionary(forms, dataset.notice))
    names = ["record_id", "redcap_repeat_instrument", "redcap_repeat_instance"]
    for form in forms:
        names += [*map(form.field, form.columns), f"{form.name}_complete"]
    rows = (row for record in dataset for form in forms for row in _rows(form, record))
    save_csv(folder / "data.csv", names, rows)


def _dictionary(forms: list[_Form], notice: str) -> Iterator[Json]:
    name, form_name, section, kind, label, choices, _, validation, _, _, identifier = DICTIONARY[
        :11
    ]
    yield {name: "record_id", form_name: forms[0].name, kind: "text", label: "Participant code"}
    for form in forms:
        for column in form.columns:
            row = {
                name: form.field(column),
                form_name: form.name,
                label: column.meaning,
                kind: "text",
            }
            if column is form.columns[0]:
                row[section] = notice
            if column is _DATE:
                row |= {validation: "date_ymd", identifier: "y"}
            elif column.type == "boolean":
                row[kind] = "yesno"
            elif column.choices:
                listed = (
                    f"{n}, {text.replace('|', '/')}" for n, text in enumerate(column.choices, 1)
                )
                row |= {kind: "dropdown", choices: " | ".join(listed)}
            elif column.type != "text":
                row[validation] = column.type
            yield row


def _rows(form: _Form, record: Json) -> Iterator[Json]:
    for index, values in enumerate(form.table.rows(record)):
        row = {"record_id": record["private"]["code"], f"{form.name}_complete": COMPLETE}
        if form.repeats:
            row |= {"redcap_repeat_instrument": form.name, "redcap_repeat_instance": index + 1}
            values["date"] = record[form.repeats][index]["private"].get("date")
        yield row | {form.field(c): _raw(c, values.get(c.name)) for c in form.columns}


def _raw(column: Column, value: Any) -> Any:
    if column.choices and value is not None:
        return column.choices.index(value) + 1
    return value

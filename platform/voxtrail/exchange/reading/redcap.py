"""What REDCap's files say about each other."""

import re
from pathlib import PurePath

from voxtrail.exchange.reading.files import Files
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.tables import Table, header_key, read_table

FIELD_NAME = ("Variable / Field Name", "field_name")
FIELD_TYPE = ("Field Type",)
CHOICES = ("Choices, Calculations, OR Slider Labels", "select_choices_or_calculations")
HEADERS = (*FIELD_NAME, *FIELD_TYPE, *CHOICES, "unique_event_name", "arm_num")
# Columns of an export that its dictionary does not list under that name.
_UNLISTED = r"^redcap_|_complete$|_timestamp$|___"

Codes = dict[str, dict[str, str]]  # by column: what each code stands for


def is_export(table: Table) -> bool:
    return any(c.startswith("redcap_") or c.endswith("_complete") for c in table.columns)


def is_metadata(table: Table) -> bool:
    """A data dictionary, or a list of arms or events."""
    return bool(table.find(*FIELD_NAME) or table.find("arm_num"))


def codes(dictionary: Table) -> Codes:
    name, kind, choices = (dictionary.find(*names) for names in (FIELD_NAME, FIELD_TYPE, CHOICES))
    if not (name and kind and choices):
        return {}
    return {
        header_key(row[name]): {
            code.strip(): label.strip()
            for code, _, label in (choice.partition(",") for choice in row[choices].split("|"))
        }
        for _, row in dictionary.records()
        if row[kind] in ("radio", "dropdown")
    }


def dictionary_beside(files: Files, path: PurePath, export: Table) -> tuple[str, Codes] | None:
    """The name and codes of the one dictionary in an export's folder, if the two match."""
    found = [p for p in files.within(path.parent) if p != path and "diction" in p.name.lower()]
    if len(found) != 1:
        return None
    try:
        dictionary = read_table(files.read(found[0]), expect=HEADERS)
        names = dictionary.texts(dictionary.require(*FIELD_NAME))
    except InputError:
        return None  # Nobody named it, so it is no reason to stop. The codes are asked about.
    described = {*names, *(c for c in export.columns if re.search(_UNLISTED, c))}
    return (found[0].name, codes(dictionary)) if described >= set(export.columns) else None

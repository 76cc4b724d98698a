"""Turns tables into entries: which column holds which field, and what each cell means."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from pathlib import PurePath
from typing import Any

from voxtrail.exchange.reading import redcap
from voxtrail.exchange.reading.files import Files
from voxtrail.exchange.reading.types import Entry, Field, Options, Problem, Question, Reading, Type
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.tables import AmbiguousDatesError, CellError, Table, header_key, read_table

MAX_ROWS = 200_000
MAX_QUESTIONS = 12  # a column with more unknown values than this is the wrong column

# In free text only these are missing, for Na and Null are names.
_NO_TEXT = {"", "NA", "N/A", "n/a", "#N/A", "NULL", "-", "."}
_NO_CHOICE = {"unknown", "notknown", "notreported", "prefernottosay", "missing", "blank"}


def read_entries(
    files: Files, paths: Sequence[PurePath], reading: Reading, options: Options
) -> Iterator[tuple[PurePath, Entry]]:
    """An entry for each row that has a code. Whatever is wrong or unclear is added to `reading`."""
    known = {field.name for field in reading.fields}
    if unknown := (options.columns.keys() | options.values.keys()) - known:
        names = ", ".join(field.name for field in reading.fields)
        raise InputError(f"There is no field {min(unknown)!r}. The fields are {names}.")
    expect = [header for field in reading.fields for header in field.headers]
    expect += [*options.columns.values(), *redcap.HEADERS]
    tables = {
        path: read_table(files.read(path), name=path.name, expect=expect, max_rows=MAX_ROWS)
        for path in paths
    }
    codes: redcap.Codes = {}
    for path, table in list(tables.items()):
        if redcap.is_metadata(table):
            codes |= redcap.codes(tables.pop(path))
    if not tables:
        raise InputError("That describes a REDCap project. Give its data export too.")
    for path, table in tables.items():
        found = None
        if not codes and redcap.is_export(table):
            found = redcap.dictionary_beside(files, path, table)
        if found:
            reading.note(f"REDCap's codes were looked up in {found[0]}.")
        for entry in _entries(table, reading, options, found[1] if found else codes):
            yield path, entry


def _entries(
    table: Table, reading: Reading, options: Options, codes: redcap.Codes
) -> Iterator[Entry]:
    headers = _headers(table, reading.fields, options)
    reading.headers += [header for header in table.columns if header not in reading.headers]
    reading.mapping |= headers
    if absent := [f for f in reading.fields if f.required and f.name not in headers]:
        listed = ", ".join(table.columns[:12])
        for field in absent:
            message = f"No column holds the {field.label.lower()} ({field.name}). It has {listed}."
            reading.problems.append(Problem(message, table.name))
        return

    errors: list[CellError] = []
    columns = {}
    for field in reading.fields:
        if (header := headers.get(field.name)) is None:
            continue
        meanings = codes.get(header_key(header), {}) | options.values.get(field.name, {})
        try:
            column = _decoded(table, header, meanings)
            columns[field.name] = _cells(column, field, reading, options, errors)
        except AmbiguousDatesError as error:
            reading.questions.append(
                Question(field.name, table.name, error.row, header, error.example)
            )
        except CellError as error:
            errors.append(error)
    reading.problems += [Problem(e.problem, table.name, e.row, e.column) for e in errors]

    for index, row in enumerate(table.row_numbers):
        values = {name: cells[index] for name, cells in columns.items() if cells[index] is not None}
        entry = Entry(values, table.name, row, headers)
        if "code" in values:
            yield entry
        elif values:
            reading.problems.append(entry.problem("code", "The participant's code is missing."))


def _headers(table: Table, fields: Sequence[Field], options: Options) -> dict[str, str]:
    """The header of each field that the table has. What a person chose comes first."""
    headers = {name: table.require(header) for name, header in options.columns.items() if header}
    if "code" not in options.columns and redcap.is_export(table):
        headers["code"] = table.columns[0]
    for field in fields:
        if field.name in options.columns or field.name in headers:
            continue
        found = (_find(table, name) for name in field.headers)
        if header := next((h for h in found if h and h not in headers.values()), None):
            headers[field.name] = header
    return headers


def _find(table: Table, name: str) -> str | None:
    """Also under a header that adds a hint, as in "DOB (dd/mm/yyyy)"."""
    hinted = [c for c in table.columns if header_key(c.partition("(")[0]) == header_key(name)]
    return table.find(name) or (hinted[0] if len(hinted) == 1 else None)


def _decoded(table: Table, header: str, meanings: dict[str, str]) -> Table:
    """The one column, with each code replaced by what it stands for."""
    cells = tuple((meanings.get(text, text),) for text in table.texts(header))
    return replace(table, columns=(header,), rows=cells)


def _cells(
    column: Table, field: Field, reading: Reading, options: Options, errors: list[CellError]
) -> Sequence[Any]:
    (header,) = column.columns
    day_first = options.day_first.get(field.name, options.day_first.get(""))
    if field.choices:
        return _choices(column, field, reading, errors)
    if field.parse:
        return column.convert(header, field.parse, field.wanted, problems=errors)
    match field.type:
        case Type.TEXT:
            missing = {""} if field.required else _NO_TEXT
            return [None if text in missing else text for text in column.texts(header)]
        case Type.MOMENT:
            return column.datetimes(header, day_first=day_first, problems=errors)
        case Type.DATE | Type.BIRTH_DATE:
            past = field.type is Type.BIRTH_DATE
            return column.dates(header, day_first=day_first, past=past, problems=errors)
    return _numbers(column, field, errors)


def _numbers(column: Table, field: Field, errors: list[CellError]) -> list[float | None]:
    (header,) = column.columns
    low, high = field.limits or (-inf, inf)
    whole = field.type is Type.WHOLE

    def checked(index: int, number: float) -> float | None:
        if not low <= number <= high:
            errors.append(column.error(index, header, f"{number:g} is not from {low} to {high}."))
        elif whole and number % 1:
            errors.append(column.error(index, header, f"{number:g} is not a whole number."))
        else:
            return int(number) if whole else number
        return None

    numbers = column.numbers(header, problems=errors)
    return [None if number is None else checked(i, number) for i, number in enumerate(numbers)]


def _choices(
    column: Table, field: Field, reading: Reading, errors: list[CellError]
) -> list[str | None]:
    (header,) = column.columns
    meanings: dict[str, str | None] = dict.fromkeys(_NO_CHOICE)
    for value, spellings in field.choices.items():
        meanings |= {header_key(text): value for text in spellings.split(",") if text}
    meanings |= {header_key(value): value for value in field.choices}

    def parse(text: str) -> str | None:
        # As written first: "A+" and "A-" have one key.
        return text if text in field.choices else meanings[header_key(text)]

    unknown: list[CellError] = []
    cells = column.convert(header, parse, f"one of {', '.join(field.choices)}", problems=unknown)
    by_row = dict(zip(column.row_numbers, column.texts(header), strict=True))
    texts = {by_row[error.row]: error.row for error in reversed(unknown)}
    if len(texts) > MAX_QUESTIONS:
        errors += unknown
    else:
        # 1 is female in one study and male in the next, so a code is asked about.
        reading.questions += [
            Question(field.name, column.name, row, header, text, (*field.choices,))
            for text, row in sorted(texts.items())
        ]
    return cells

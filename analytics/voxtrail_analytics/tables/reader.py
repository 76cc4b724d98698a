"""Finds the table in a CSV, TSV or Excel file."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.tables.cells import clean_cell
from voxtrail_analytics.tables.table import Table, header_key
from voxtrail_analytics.text import decode_text

MAX_BYTES = 100_000_000
MAX_ROWS = 1_000_000  # below the first, and down to the last that holds something
MAX_COLUMNS = 16_384
MAX_CELLS = 20_000_000
HEADER_ROWS = 50  # how far down the header may be

_SHEET_ROWS = 2**20  # all of which a spreadsheet may save, empty or not
_SEPARATORS = ",;\t|"
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_DECORATION = re.compile(r"[-=_`]*|\([^()\d]{1,15}\)")
_WORKBOOK = b"PK\x03\x04"
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"

Rows = Iterable[list[str]]


def read_table(
    source: Path | bytes,
    *,
    name: str | None = None,
    expect: Iterable[str] | Mapping[str, Iterable[str]] = (),
    sheet: str | None = None,
    max_rows: int = MAX_ROWS,
) -> Table:
    """Every cell comes back as text, so codes keep their leading zeros.

    `expect` holds headers that the table may have, or maps each to its other spellings. They tell
    the header from a title above it, and a workbook's sheet of data from its notes.
    """
    name = name or (source.name if isinstance(source, Path) else "The file")
    data = _read(source, name)
    names = chain(expect, *expect.values()) if isinstance(expect, Mapping) else expect
    expected = {header_key(header) for header in names} - {""}
    if data.startswith(_OLD_WORKBOOK):
        raise InputError(
            f"{name} is an .xls or password-protected workbook. Save it as .xlsx or CSV."
        )
    if data.startswith(_WORKBOOK):
        return _from_workbook(data, name, expected, sheet, max_rows)
    if (text := decode_text(data)) is None:
        raise InputError(f"{name} is not a CSV, TSV or Excel file.")
    separator = _separator(text, expected)
    text = _within_limits(text, separator, name, max_rows)
    return _table(_parse(text, separator, name), name, expected, separator, max_rows)


def _read(source: Path | bytes, name: str) -> bytes:
    if isinstance(source, Path):
        try:
            with source.open("rb") as file:
                source = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    if len(source) > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES // 10**6} MB.")
    return source


def _within_limits(text: str, separator: str, name: str, max_rows: int) -> str:
    """The text without the empty rows at its end. Counting is far quicker than parsing, so what is
    much too large is refused here; `_filled` has the last word."""
    last = len(text.rstrip(f"{separator} \r\n"))
    text = text[:last] + re.split(r"[\r\n]", text[last:], maxsplit=1)[0]

    def size(text: str) -> tuple[int, int]:
        rows = max(text.count("\n"), text.count("\r"))
        return rows, rows + text.count(separator)

    rows, cells = size(text)
    if (rows > max_rows or cells > MAX_CELLS) and '"' in text:
        rows, cells = size(re.sub(r'"[^"]*"', "", text))
    if rows > max_rows:
        raise _too_many_rows(name, max_rows)
    if cells > MAX_CELLS:
        raise InputError(f"{name} has more than {MAX_CELLS:,} cells.")
    return text


def _too_many_rows(name: str, max_rows: int) -> InputError:
    return InputError(f"{name} has more than {max_rows:,} rows.")


def _header_index(rows: list[list[str]], expected: set[str]) -> int:
    """The first row with the most expected names or, failing any, nearly the widest in words."""
    hits = [len(expected.intersection(map(header_key, row))) for row in rows]
    if any(hits):
        return hits.index(max(hits))
    widths = [sum(any(map(str.isalpha, cell)) for cell in row) for row in rows]
    enough = min(max(widths), max(3, max(widths) // 2))
    return next(index for index, width in enumerate(widths) if width >= enough)


def _separator(text: str, expected: set[str]) -> str:
    """Sniffed from the header alone, where no title or decimal comma can mislead."""
    lines = list(islice(io.StringIO(text[:1_000_000], newline=None), HEADER_ROWS)) or [""]
    header = lines[_header_index([re.split(f"[{_SEPARATORS}]", line) for line in lines], expected)]
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", ",", "|"]  # "Age, years;Sex" is split at the semicolon
    with suppress(csv.Error):
        return sniffer.sniff(re.sub(r'"[^"]*"', "x", header), _SEPARATORS).delimiter
    return ","


def _parse(text: str, separator: str, name: str) -> Iterator[list[str]]:
    # Strict, so that a quotation mark left open is an error and does not swallow the rows below.
    lines = io.StringIO(
        re.sub(rf'(?<=[^"{separator}\n]") +(?=[{separator}\r\n]|$)', "", text), newline=None
    )
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for row in reader:
            number += 1
            yield row
    except csv.Error as error:
        raise InputError(
            f"{name}, row {number + 1}: {error}. Is a quotation mark left open?"
        ) from error


def _from_workbook(
    data: bytes, name: str, expected: set[str], sheet: str | None, max_rows: int
) -> Table:
    from voxtrail_analytics.tables import workbook  # openpyxl is slow to import

    if workbook.rows_at_least(data, name) - 1 > max_rows:
        raise _too_many_rows(name, max_rows)
    found = workbook.sheets(data, name)
    if sheet is not None and sheet not in found:
        raise InputError(f"{name} has no sheet {sheet!r}. Its sheets are {', '.join(found)}.")
    fits = {}
    for title in [sheet] if sheet else found:
        top = list(islice(found[title](), HEADER_ROWS))
        if any(map(any, top)):
            header = top[_header_index(top, expected)]
            has_rows = sum(sum(map(bool, row)) > 1 for row in top) > 1  # notes fill one column
            fits[title] = len(expected.intersection(map(header_key, header))), has_rows
    best = [title for title, fit in fits.items() if fit == max(fits.values())]
    if len(best) > 1:
        raise InputError(f"{name} has a table on each of the sheets {', '.join(best)}. Keep one.")
    return _table(found[best[0]]() if best else (), name, expected, None, max_rows)


def _table(
    source: Rows, name: str, expected: set[str], separator: str | None, max_rows: int
) -> Table:
    filled = _filled(source, name, max_rows)
    top = list(islice(filled, HEADER_ROWS))
    if not top:
        raise InputError(f"{name} is empty.")
    start = _header_index([row for _, row in top], expected)
    header = top[start][1]
    numbers, rows = [], []
    for number, row in chain(top[start + 1 :], filled):
        if separator and any(row[len(header) :]):
            raise InputError(
                f"{name}, row {number}: {len(row)} cells, but the header has {len(header)}. "
                f"Put quotation marks around a cell that holds {separator!r}."
            )
        if row != header and not _is_decoration(row):  # a header recurs in joined files
            numbers.append(number)
            rows.append(row)
    width = max(map(len, chain([header], rows)))
    if width * len(rows) > MAX_CELLS:
        raise InputError(f"{name} has more than {MAX_CELLS:,} cells.")
    for row in chain([header], rows):
        row.extend([""] * (width - len(row)))
    used = [i for i in range(width) if header[i] or any(row[i] for row in rows)]
    columns = tuple(" ".join(header[i].split()) or f"column {i + 1}" for i in used)
    cells = (
        map(tuple, rows) if len(used) == width else (tuple(row[i] for i in used) for row in rows)
    )
    return Table(name, columns, tuple(cells), tuple(numbers), separator)


def _is_decoration(row: list[str]) -> bool:
    """A rule, a row of units such as "(kg)", or a row of totals."""
    return _TOTAL.fullmatch(row[0]) is not None or all(map(_DECORATION.fullmatch, row))


def _filled(rows: Rows, name: str, max_rows: int) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, with their numbers."""
    cells = 0
    for number, row in enumerate(rows, 1):
        cells += len(row)
        if len(row) > MAX_COLUMNS or cells > MAX_CELLS:
            raise InputError(
                f"{name} has more than {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells."
            )
        filled = any(cleaned := [clean_cell(cell) for cell in row])
        if number - 1 > (max_rows if filled else _SHEET_ROWS):
            raise _too_many_rows(name, max_rows)
        if filled:
            yield number, cleaned

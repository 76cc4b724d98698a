"""An Excel workbook's cells as the text that a CSV file would hold."""

import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import partial
from typing import Any

from openpyxl.reader.excel import ExcelReader

from voxtrail_analytics.archives import BoundedZip
from voxtrail_analytics.errors import InputError

MAX_UNPACKED_BYTES = 300_000_000
MAX_EXPANSION = 100  # times its own size; even a sheet of empty, formatted rows is under 50
_ROW_END = b"</c></row>"


def sheets(data: bytes, name: str) -> dict[str, Callable[[], Iterator[list[str]]]]:
    """For each visible sheet, a function that streams its rows."""
    with _reading(name), warnings.catch_warnings(action="ignore"):  # about styles, which we skip
        archive = _opened(data, name)
        reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        reader.archive = archive
        reader.read()
    visible = (sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible")
    return {sheet.title: partial(_rows, sheet, name) for sheet in visible}


def rows_at_least(data: bytes, name: str) -> int:
    """How many rows of the longest sheet end in a value: a count that parses nothing."""
    most = 0
    with _reading(name):
        archive = _opened(data, name)
        for path in (path for path in archive.namelist() if "worksheets/" in path):
            count, tail = 0, b""
            with archive.open(path) as file:
                while block := file.read(2**20):
                    count += (tail + block).count(_ROW_END)
                    tail = block[1 - len(_ROW_END) :]
            most = max(most, count)
    return most


def _opened(data: bytes, name: str) -> BoundedZip:
    archive = BoundedZip(io.BytesIO(data), name)
    if archive.unpacked_bytes > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB.")
    if archive.unpacked_bytes > MAX_EXPANSION * len(data):
        raise InputError(f"{name} unpacks to over {MAX_EXPANSION} times its size. Save it as CSV.")
    return archive


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(
            f"{name} is damaged, or is not an .xlsx workbook. Save it as .xlsx or CSV."
        ) from error


def _rows(sheet: Any, name: str) -> Iterator[list[str]]:
    with _reading(name):
        sheet.reset_dimensions()  # some programs write a wrong size, which would cut rows off
        for row in sheet.iter_rows():
            yield [_text(cell) for cell in row]


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float() if value % 1 == 0:
            # A code typed as 7 and shown as 007 is "007".
            padded = re.fullmatch("0+", cell.number_format)
            return str(int(value)).zfill(len(padded[0]) if padded else 0)
        case float():
            return f"{value:.15g}"
        case datetime():
            return (value.date() if value.time() == time() else value).isoformat()
    return unicodedata.normalize("NFC", str(value))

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
from zipfile import ZipFile

from openpyxl import load_workbook

from voxtrail_analytics.errors import InputError

MAX_UNPACKED_BYTES = 300_000_000


def sheets(data: bytes, name: str) -> dict[str, Callable[[], Iterator[list[str]]]]:
    """For each visible sheet, a function that streams its rows."""
    with _reading(name), warnings.catch_warnings(action="ignore"):  # about styles, which we skip
        if (
            sum(entry.file_size for entry in ZipFile(io.BytesIO(data)).infolist())
            > MAX_UNPACKED_BYTES
        ):
            raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB.")
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
    return {sheet.title: partial(_rows, sheet, name) for sheet in visible}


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

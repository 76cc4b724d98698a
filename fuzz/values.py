"""A cell is refused, or is a number or date that can be stored and that reads back the same."""

import csv
import math
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC
from typing import Any

from fuzz.inputs import examples, text_of
from voxtrail_analytics.tables import CellError, Table, safe_cell


def seeds() -> list[bytes]:
    return examples("analytics/test_tables.py")


def check(data: bytes) -> None:
    text = text_of(data, csv.field_size_limit())
    if (number := read(Table.numbers, text)) is not None:
        assert math.isfinite(number)
        assert read(Table.numbers, repr(number)) == number
    if (whole := read(Table.integers, text)) is not None:
        assert float(whole) == number, "a whole number is the same number"
    if (moment := read(Table.datetimes, text)) is not None:
        assert 1850 <= moment.astimezone(UTC).year + 1 <= 2202
        assert read(Table.datetimes, moment.isoformat()) == moment
    if safe_cell(text).lstrip().startswith(("=", "+", "-", "@")):
        float(text)  # or a spreadsheet would run it


def read(convert: Callable[[Table, str], list[Any]], text: str) -> Any:
    with suppress(CellError):
        return convert(Table("A table", ("cell",), ((text,),), (2,), ","), "cell")[0]
    return None

"""Keeps text as text on its way into a spreadsheet, and on its way back."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")
_PADDING = " \t\r\n\u00a0\u202f\u200b\u200e\u200f\ufeff\x1a"


def safe_cell(value: object) -> str:
    """A cell that a spreadsheet shows rather than runs. None and NaN are empty."""
    if value is None or (isinstance(value, float) and value != value):
        return ""
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_csv(stream: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """Writes rows one at a time, the header among them, with every cell made safe."""
    csv.writer(stream, lineterminator="\n").writerows(map(safe_cell, row) for row in rows)


def clean_cell(text: str) -> str:
    """Drops padding, and undoes the two ways of making a spreadsheet keep a cell as text."""
    text = text.strip(_PADDING)
    if text.startswith("'") and (_FORMULA.match(text, 1) or text[1:].isdigit()):
        return text[1:]
    if text.startswith('="') and text.endswith('"') and text.count('"') == 2:
        return text[2:-1]
    return text

"""The one reader for every table that a user brings, and the one writer of spreadsheet cells."""

from voxtrail_analytics.tables.cells import safe_cell, write_csv
from voxtrail_analytics.tables.reader import MAX_BYTES, read_table
from voxtrail_analytics.tables.table import AmbiguousDatesError, CellError, Table, header_key

__all__ = [
    "MAX_BYTES",
    "AmbiguousDatesError",
    "CellError",
    "Table",
    "header_key",
    "read_table",
    "safe_cell",
    "write_csv",
]

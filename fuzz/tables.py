"""A file is refused in one line, or is a rectangle of text."""

from fuzz.inputs import check_refusal, examples
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.tables import read_table


def seeds() -> list[bytes]:
    found = examples("analytics/test_tables.py", "platform/exchange/test_reading.py")
    files = [text for text in found if b"\n" in text]
    return files + [text.decode().encode("utf-16") for text in files[:3]]


def check(data: bytes) -> None:
    try:
        table = read_table(data, expect=["code", "born", "score"])
        assert all(len(row) == len(table.columns) for row in table.rows)
        assert sorted(set(table.row_numbers)) == list(table.row_numbers)
        for column in table.columns:
            assert len(table.texts(column)) == len(table)
            table.numbers(column, problems=[])
            table.dates(column, problems=[])
    except InputError as error:
        check_refusal(error)

"""A table of text cells, and its columns as numbers and dates."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cache, cached_property
from typing import TypeVar

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.tables import values

T = TypeVar("T")


def header_key(name: str) -> str:
    """ "Record ID", "record_id" and "RecordId" are one header."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def _short(text: str, length: int = 60) -> str:
    return text if len(text) <= length else text[:length] + "..."


class CellError(InputError):
    """One cell cannot be used. `row` is the number that a spreadsheet shows."""

    def __init__(self, source: str, row: int, column: str, problem: str) -> None:
        super().__init__(f"{source}, row {row}, column {column!r}: {problem}")
        self.row, self.column, self.problem = row, column, problem


class AmbiguousDatesError(CellError):
    """A column could be day-first or month-first. Ask, then pass `day_first`."""

    def __init__(self, source: str, row: int, column: str, example: str) -> None:
        problem = f"{example!r} could be day-first or month-first. Write dates as YYYY-MM-DD."
        super().__init__(source, row, column, problem)
        self.example = example


@dataclass(frozen=True)
class Table:
    """Columns are named loosely (see `header_key`). Methods that convert a column give None for
    an empty cell or "NA". They raise at the first bad cell, unless given a `problems` list: then
    they add every bad cell to it, and give None for those too."""

    name: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    row_numbers: tuple[int, ...]
    separator: str | None = None  # None for a workbook

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for column in self.columns:
            found.setdefault(header_key(column), []).append(column)
        return found

    def find(self, *names: str) -> str | None:
        """The header, as written, of the first of these names that the table has."""
        for name in names:
            alike = self._by_key.get(header_key(name), [])
            found = [column for column in alike if column == name] or alike
            if len(found) > 1:
                raise InputError(f"{self.name} has {len(found)} columns called {name!r}.")
            if found:
                return found[0]
        return None

    def require(self, *names: str) -> str:
        """As `find`, where a table without the column is of no use."""
        if (column := self.find(*names)) is None:
            listed = _short(", ".join(map(repr, self.columns)), 300)
            raise InputError(f"{self.name} has no column {names[0]!r}. Its columns are {listed}.")
        return column

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's number and its cells by header."""
        for number, row in zip(self.row_numbers, self.rows, strict=True):
            yield number, dict(zip(self.columns, row, strict=True))

    def texts(self, column: str) -> list[str]:
        index = self.columns.index(self.require(column))
        return [row[index] for row in self.rows]

    def error(self, index: int, column: str, problem: str) -> CellError:
        """The error for a cell of `rows[index]`."""
        return CellError(self.name, self.row_numbers[index], self.find(column) or column, problem)

    def convert(
        self,
        column: str,
        parse: Callable[[str], T],
        wanted: str,
        *,
        problems: list[CellError] | None = None,
    ) -> list[T | None]:
        """Applies `parse`, which raises ValueError or LookupError if a cell is not `wanted`."""
        parse = cache(parse)
        converted: list[T | None] = []
        for index, text in enumerate(self.texts(column)):
            try:
                converted.append(None if text.lower() in values.MISSING else parse(text))
            except (ValueError, LookupError):
                error = self.error(index, column, f"{_short(text)!r} is not {wanted}.")
                if problems is None:
                    raise error from None
                problems.append(error)
                converted.append(None)
        return converted

    def numbers(
        self, column: str, *, problems: list[CellError] | None = None
    ) -> list[float | None]:
        """With a decimal point or comma. The rest of the column settles what "1,234" means."""
        readings = {text: values.readings(text) for text in set(self.texts(column))}
        marks = {next(iter(found)) for found in readings.values() if len(found) == 1}

        def parse(text: str) -> float:
            found = readings[text]
            if len(set(found.values())) == 1:
                return next(iter(found.values()))
            if len(marks) == 1:
                return found[next(iter(marks))]
            # Semicolons are what a spreadsheet writes where the comma is the decimal mark.
            usual = "," if self.separator == ";" else "."
            return found[usual if usual in text and not marks else ""]

        wanted = "a number with one reading (leave out units and thousands separators)"
        return self.convert(column, parse, wanted, problems=problems)

    def integers(self, column: str, *, problems: list[CellError] | None = None) -> list[int | None]:
        """Whole numbers, which a spreadsheet may have written as "7.0" or "7,00"."""

        def parse(text: str) -> int:
            # Not int() alone, which reads "1_0" as 10 and gives numbers that no database holds.
            if not (whole := re.fullmatch(r"([+-]?\d{1,15})(?:[.,]0{0,2})?", text)):
                raise ValueError(text)
            return int(whole[1])

        return self.convert(column, parse, "a whole number", problems=problems)

    def datetimes(
        self,
        column: str,
        *,
        day_first: bool | None = None,
        past: bool = False,
        problems: list[CellError] | None = None,
    ) -> list[datetime | None]:
        """Naive unless the cell has an offset. `AmbiguousDatesError` is raised even with
        `problems`. `past` is for births: "30" is then 1930, where it would be 2030."""
        order = self._day_first(column) if day_first is None else day_first
        latest_year = datetime.now(UTC).year + (0 if past else 10)

        def parse(text: str) -> datetime:
            return values.moment(text, day_first=order, latest_year=latest_year)

        return self.convert(column, parse, "a date such as 1950-03-28", problems=problems)

    def dates(
        self,
        column: str,
        *,
        day_first: bool | None = None,
        past: bool = False,
        problems: list[CellError] | None = None,
    ) -> list[date | None]:
        """As `datetimes`, without the time of day."""
        moments = self.datetimes(column, day_first=day_first, past=past, problems=problems)
        return [moment.date() if moment else None for moment in moments]

    def _day_first(self, column: str) -> bool:
        texts = self.texts(column)
        shown: dict[bool | None, int] = {}  # the first row that is day-first, is not, could be
        for index, text in enumerate(texts):
            if (pair := values.day_and_month(text)) and pair[0] != pair[1]:
                if min(pair) >= 1 and max(pair) <= 12:
                    shown.setdefault(None, index)
                elif 1 <= min(pair) <= 12 < max(pair) <= 31:
                    shown.setdefault(pair[0] > 12, index)
        if True in shown and False in shown:
            first, second = sorted((shown[True], shown[False]))
            raise self.error(
                second,
                column,
                f"{texts[second]!r} has day and month in the other order from {texts[first]!r} "
                f"in row {self.row_numbers[first]}. Write dates as YYYY-MM-DD.",
            )
        if list(shown) == [None]:
            index = shown[None]
            raise AmbiguousDatesError(
                self.name, self.row_numbers[index], self.require(column), texts[index]
            )
        return True in shown

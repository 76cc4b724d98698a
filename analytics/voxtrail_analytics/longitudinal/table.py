"""A researcher's longitudinal table, turned into the frame that the models read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC
from fnmatch import fnmatchcase
from itertools import compress
from pathlib import Path
from unicodedata import normalize

import pandas as pd

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal.panel import MAX_FEATURES, OUTCOMES, Schema
from voxtrail_analytics.tables import AmbiguousDatesError, CellError, Table, read_table

SECONDS_A_YEAR = 365.25 * 86_400
USUAL_HEADERS = {
    "age": ("age",),
    "sex": ("sex", "gender"),
    "education": ("education", "education_years"),
    "channel": ("channel",),
}
RESERVED = {"person", "time", *OUTCOMES, *USUAL_HEADERS}
YES_OR_NO = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "yes", "y"), 1),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "no", "n"), 0),
}
LABELS = {
    **YES_OR_NO,
    **dict.fromkeys(("mci", "impaired", "dementia", "ad"), 1),
    **dict.fromkeys(("hc", "cn", "nc", "control", "normal", "healthy", "unimpaired"), 0),
}


@dataclass(frozen=True)
class Columns:
    """Which header holds what. A feature may be a pattern, such as `bert_*`."""

    person: str
    time: str
    score: str | None = None
    label: str | None = None
    impaired: Sequence[str] = ()  # the labels that mean impaired, if not the usual words
    features: Sequence[str] = ()
    blocks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    demographics: Mapping[str, str | None] = field(default_factory=dict)


def read_frame(
    source: Path | bytes, columns: Columns, cutoff: float = 26
) -> tuple[pd.DataFrame, Schema]:
    named = [name for name in (columns.person, columns.time, columns.score, columns.label) if name]
    whole = read_table(source, expect=[*named, *columns.features])
    table = _consented(whole)
    person, time, *outcomes = map(table.require, named)
    blocks = {
        name: _expand(table, patterns, [person, *outcomes], time)
        for name, patterns in columns.blocks.items()
    }
    grouped = {header for block in blocks.values() for header in block}
    features = _expand(table, columns.features, [person, *outcomes], time)
    features = [header for header in features if header not in grouped]
    if len(features) > MAX_FEATURES:
        blocks, features = {"features": features, **blocks}, []

    # The frame has names of its own, which a header such as "score" must not overwrite.
    def column(header: str) -> str:
        return f"{header} (feature)" if header in RESERVED else header

    schema = Schema(
        features=tuple(map(column, features)),
        blocks={name: tuple(map(column, block)) for name, block in blocks.items()},
        cutoff=cutoff,
    )
    measured = {column(header): table.numbers(header) for header in (*features, *grouped)}
    if columns.score:
        measured["score"] = table.numbers(columns.score)
    if columns.label:
        measured["label"] = _labels(table, columns.label, columns.impaired)
    frame = pd.DataFrame({**measured, "time": _times(table, time)}, dtype=float)
    if frame[schema.columns].isna().all(axis=None) and schema.columns:
        raise InputError(f"{table.name} has no value in any of the features.")
    facts = {
        "person": [text or None for text in table.texts(person)],
        **_demographics(table, columns),
    }
    frame = pd.concat([frame, pd.DataFrame(facts)], axis=1)
    # A visit that never took place leaves a row with nothing measured.
    frame = frame.dropna(subset=list(measured), how="all")
    _check_keys(table, frame, {"person": person, "time": time})
    frame.attrs["without_consent"] = len(whole) - len(table)
    return frame, schema


def _consented(table: Table) -> Table:
    """An export marks those who did not agree to model training, and evaluating trains models."""
    if (header := table.find("may_train")) is None:
        return table
    agreed = table.convert(header, lambda text: YES_OR_NO[text.lower()], "1 or 0")
    if not any(agreed):
        raise InputError(f"Nobody in {table.name} has agreed to model training ({header}).")
    rows, numbers = compress(table.rows, agreed), compress(table.row_numbers, agreed)
    return replace(table, rows=tuple(rows), row_numbers=tuple(numbers))


def _expand(table: Table, patterns: Sequence[str], forbidden: list[str], time: str) -> list[str]:
    headers = []
    for pattern in patterns:
        if "*" in pattern:
            others = [header for header in table.columns if header not in (*forbidden, time)]
            found = [header for header in others if fnmatchcase(header.lower(), pattern.lower())]
            if not found:
                raise InputError(f"No column of {table.name} matches {pattern!r}.")
            headers += found
        elif (header := table.require(pattern)) in forbidden:
            raise InputError(
                f"{header!r} holds the person or the outcome, so it cannot be a feature."
            )
        else:
            headers.append(header)
    return list(dict.fromkeys(headers))


def _times(table: Table, header: str) -> list[float | None]:
    """Numbers in any unit, or dates."""
    try:
        return table.numbers(header)
    except CellError as as_numbers:
        try:
            moments = table.datetimes(header)
        except AmbiguousDatesError:
            raise
        except CellError as as_dates:
            raise max(as_numbers, as_dates, key=lambda error: error.row) from None
    return [
        moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / SECONDS_A_YEAR if moment else None
        for moment in moments
    ]


def _labels(table: Table, header: str, impaired: Sequence[str]) -> list[float | None]:
    if not impaired:
        wanted = "a label such as 1 or 0, MCI or HC (name the impaired ones with --impaired)"
        return table.convert(header, lambda text: float(LABELS[text.lower()]), wanted)
    positive = {label.lower() for label in impaired}
    if absent := positive - {text.lower() for text in table.texts(header)}:
        raise InputError(f"No row of {table.name} has the label {min(absent)!r}.")
    return table.convert(header, lambda text: float(text.lower() in positive), "a label")


def _demographics(table: Table, columns: Columns) -> dict[str, pd.Series]:
    found = {}
    for name, usual in USUAL_HEADERS.items():
        given = columns.demographics.get(name)
        if header := table.require(given) if given else table.find(*usual):
            problems: list[CellError] = []
            numbers = pd.Series(table.numbers(header, problems=problems), dtype=float)
            if len(problems) > numbers.count() or name == "channel":
                found[name] = pd.Series(table.convert(header, _category, "text"), dtype="string")
            elif problems:
                raise problems[0]
            else:
                found[name] = numbers
    return found


def _category(text: str) -> str:
    return normalize("NFKC", text).casefold().rstrip(".")


def _check_keys(table: Table, frame: pd.DataFrame, headers: dict[str, str]) -> None:
    for name, header in headers.items():
        if frame[name].isna().any():
            raise table.error(frame[name].isna().idxmax(), header, f"every row needs a {name}.")
    if (repeated := frame.duplicated(list(headers))).any():
        problem = "this person already has a row at this time."
        raise table.error(repeated.idxmax(), headers["time"], problem)

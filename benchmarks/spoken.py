"""Dates and numbers as people say them, written without the help of the parser under test."""

import csv
import re
from datetime import date

from benchmarks.data import DATA

Parts = dict[str, int]

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"  # noqa: E501
_TENS = "- - twenty thirty forty fifty sixty seventy eighty ninety"
_IRREGULAR = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}

# Model-labelled from the text: month, day and year of each date in the AN4 manifest, in its order,
# leaving out the two that are spelled letter by letter.
_AN4 = """
3/3/1928 9/15/1965 5/21/1960 11/9/68 10/1/1969 5/26/45 7/14/61 6/17/36 5/16/69 12/18/1944 10/1/68
1/16/48 12/9/60 3/14/67 5/7/1944 3/12/58 8/16/1965 9/9/1964 7/29/1969 10/31/58 8/22/1969 6/23/1969
3/25/1967 5/9/62 9/6/1967 10/12/67 2/18/1970 4/30/1969 8/24/1952 4/28/71 12/19/69 3/28/61 10/30/1961
5/25/55 3/11/67 9/30/65 1/31/63 10/28/69 12/10/69 10/23/1967 12/29/59 5/27/66 6/18/1968 10/24/1970
"""


def cardinal(number: int) -> str:
    if number < 20:
        return _UNITS.split()[number]
    return _TENS.split()[number // 10] + (f" {cardinal(number % 10)}" if number % 10 else "")


def ordinal(number: int) -> str:
    *start, last = cardinal(number).split()
    return " ".join([*start, _IRREGULAR.get(last, re.sub("y$", "ie", last) + "th")])


def an4_dates() -> list[tuple[str, Parts]]:
    with (DATA / "speech-an4/manifest.csv").open(encoding="utf-8", newline="") as stream:
        texts = [row["text"] for row in csv.DictReader(stream) if row["kind"] == "date"]
    said = [text for text in texts if not re.search(r"\b[a-z] [a-z]\b", text)]
    labels = (
        dict(zip(("month", "day", "year"), map(int, label.split("/")), strict=True))
        for label in _AN4.split()
    )
    return list(zip(said, labels, strict=True))


def spoken_forms(day: date) -> list[tuple[str, Parts]]:
    """In Alexa's lower case and in Whisper's punctuation, each with the parts that it gives."""
    month, weekday = f"{day:%B}", f"{day:%A}"
    nth, short = ordinal(day.day), cardinal(day.year % 100)
    written = f"{day.day}{nth[-2:]}"
    parts = {"month": day.month, "day": day.day}
    dated = parts | {"year": day.year}
    forms = [
        (f"{month} {nth}".lower(), parts),
        (f"{cardinal(day.month)} {cardinal(day.day)}", parts),
    ]
    for year in (
        f"twenty {short}",
        f"two thousand {short}",
        f"two thousand and {short}",
        str(day.year),
    ):
        forms += [
            (f"{month} {nth} {year}".lower(), dated),
            (f"{month} the {nth} {year}".lower(), dated),
            (f"{month} {cardinal(day.day)} {year}".lower(), dated),
            (f"the {nth} of {month} {year}".lower(), dated),
            (f"{cardinal(day.day)} {month} {year}".lower(), dated),
            (f"{cardinal(day.month)} {cardinal(day.day)} {year}", dated),
            (
                f"today is {weekday} {month} {nth} {year}".lower(),
                dated | {"weekday": day.weekday()},
            ),
        ]
    return [
        *forms,
        (f"{month} {nth} {short}".lower(), parts | {"year": day.year % 100}),
        (f"{cardinal(day.month)} {cardinal(day.day)} {short}", parts | {"year": day.year % 100}),
        (f"{month} {written}, {day.year}.", dated),
        (f"{month} {day.day}, {day.year}", dated),
        (f"{day.month}/{day.day}/{day.year}", dated),
        (f"{day:%m-%d-%y}", parts | {"year": day.year % 100}),
        (
            f"It's {weekday}, the {written} of {month}, {day.year}.",
            dated | {"weekday": day.weekday()},
        ),
    ]

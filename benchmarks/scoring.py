"""How well the scorers read real people's animal lists and dates."""

import csv
import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise
from statistics import fmean

from benchmarks.data import DATA
from benchmarks.report import Report
from benchmarks.spoken import an4_dates, spoken_forms
from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.battery.scoring import (
    Answer,
    Context,
    Score,
    Turn,
    parse_date,
    score_answer,
)
from voxtrail_analytics.battery.scoring.fluency import is_switch, named_animals
from voxtrail_analytics.battery.scoring.tokens import tokenise

SETS = {  # file, and its columns for the person and the response
    "fluency-memnet-lifespan": ("animal_fluency.csv", "participant", "response"),
    "fluency-lundin-switches": ("animals_switches.csv", "subject", "participant_response"),
}


def _rows(name: str) -> dict[str, list[dict[str, str]]]:
    file, person, response = SETS[name]
    lists = defaultdict(list)
    with (DATA / name / file).open(encoding="utf-8-sig", newline="") as stream:
        for row in csv.DictReader(stream):
            if row[response].strip() not in ("", "NA"):
                lists[row[person]].append(row | {"said": row[response]})
    return lists


def animal_lists(name: str) -> list[list[str]]:
    return [[row["said"] for row in rows] for rows in _rows(name).values()]


def _score(turns: list[str]) -> Score:
    return score_answer(default_battery(), Answer(16, tuple(map(Turn, turns))), Context())


def unrecognised(lists: list[list[str]]) -> list[str]:
    """Responses in which no animal is found, each taken by itself."""
    return [said for responses in lists for said in responses if not named_animals(tokenise(said))]


def changed_by_joining(lists: list[list[str]]) -> list[list[str]]:
    """Lists whose count differs between a turn for each response and one unpunctuated string."""
    return [said for said in lists if _score(said).value != _score([" ".join(said)]).value]


def _switches() -> Iterator[list[tuple[bool, bool]]]:
    """For each person, their mark and ours at each step. An unknown word starts a new cluster."""
    for rows in _rows("fluency-lundin-switches").values():
        if rows[0]["dataset"] == "LEA":
            found = [named_animals(tokenise(row["said"])) for row in rows]
            yield [
                (
                    float(row["participant_designated_switch"]) == 1,
                    not (one and other) or is_switch(one[-1][1], other[0][1]),
                )
                for row, (one, other) in zip(rows[1:], pairwise(found), strict=True)
            ]


def switch_agreement(shuffles: int = 200) -> tuple[float, float, float]:
    """Agreement with people's own marks; the same with ours shuffled within each list; and that
    of never marking a switch."""
    people = list(_switches())
    marks = [theirs for steps in people for theirs, _ in steps]
    rng = random.Random(0)
    chance = fmean(
        theirs == ours
        for _ in range(shuffles)
        for steps in people
        for (theirs, _), (_, ours) in zip(steps, rng.sample(steps, len(steps)), strict=True)
    )
    return (
        fmean(theirs == ours for steps in people for theirs, ours in steps),
        chance,
        1 - fmean(marks),
    )


def misread_an4_dates() -> tuple[list[str], int]:
    dates = an4_dates()
    return [text for text, parts in dates if parse_date(text) != parts], len(dates)


def misread_days(year: int = 2027, every: int = 1) -> tuple[list[str], int]:
    days = (date(year, 1, 1) + timedelta(days) for days in range(0, 365, every))
    said = [form for day in days for form in spoken_forms(day)]
    return [text for text, parts in said if parse_date(text) != parts], len(said)


def main() -> None:
    report = Report()
    for name in SETS:
        lists = animal_lists(name)
        responses = sum(map(len, lists))
        recognised = 100 * (1 - len(unrecognised(lists)) / responses)
        report.at_least(f"{name}: recognised, of {responses} responses", recognised, 98, "%")
        changed = 100 * len(changed_by_joining(lists)) / len(lists)
        report.at_most(f"{name}: count changed by joining, of {len(lists)} lists", changed, 5, "%")
    ours, chance, never = switch_agreement()
    report.note("switches: agreement with people's own marks", 100 * ours, "%")
    report.note("switches: by chance (ours shuffled within each list)", 100 * chance, "%")
    report.note("switches: never marking one", 100 * never, "%")
    report.note("switches: kappa against the shuffled baseline", (ours - chance) / (1 - chance))
    wrong, total = misread_an4_dates()
    report.at_least(
        f"speech-an4: dates read rightly, of {total}", 100 * (1 - len(wrong) / total), 95, "%"
    )
    wrong, total = misread_days()
    report.at_least(
        f"every day of 2027: read rightly, of {total} forms",
        100 * (1 - len(wrong) / total),
        100,
        "%",
    )
    report.finish()


if __name__ == "__main__":
    main()

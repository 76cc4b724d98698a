"""CHAT: a file for each session, with a gem for each answer, as the CHAT import reads them."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from voxtrail.exchange.exports import tables
from voxtrail.exchange.exports.dataset import Dataset
from voxtrail.exchange.exports.records import Json
from voxtrail_analytics.chat import main_tier


def write(dataset: Dataset, folder: Path) -> None:
    for record in dataset:
        said = list(tables.IDENTIFIABLE["transcripts"].rows(record))
        for session in record["sessions"]:
            number = session["session"]["session"]
            if answers := [row for row in said if row["session"] == number]:
                lines = _lines(dataset, record, session, answers)
                path = folder / record["id"] / f"{record['id']}-{number:02}.cha"
                path.parent.mkdir(exist_ok=True)
                path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="")


def _lines(dataset: Dataset, record: Json, session: Json, answers: list[Json]) -> Iterator[str]:
    about, person = session["session"], record["person"]
    corpus = re.sub(r"\W", "_", dataset.header["code"])
    age = "" if about["age"] is None else f"{about['age']};"
    sex = person["sex"] if person["sex"] in ("female", "male") else ""
    group = about["diagnosis"] or ""
    education = "" if person["education_years"] is None else f"{person['education_years']:g}"
    yield from ("@UTF8", "@Begin", "@Languages:\teng", "@Participants:\tPAR Participant")
    yield f"@ID:\teng|{corpus}|PAR|{age}|{sex}|{group}||Participant|{education}||"
    if day := session["private"].get("date"):
        yield "@Date:\t" + date.fromisoformat(day).strftime("%d-%b-%Y").upper()
    if about["form"]:
        yield f"@Comment:\tform {about['form']}"
    yield f"@Comment:\tday {about['day']} from baseline"
    yield f"@Comment:\t{dataset.notice}"
    for answer in answers:
        yield f"@G:\titem {answer['item']}" + (f" part {answer['part']}" if answer["part"] else "")
        yield f"*PAR:\t{main_tier(answer['transcript'])}"
    yield "@End"

"""CHAT: a file for each session, with a gem for each answer, as the CHAT import reads them.

With its index and its recordings, it is also a corpus for `voxtrail methods`.
"""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np

from voxtrail.exchange.exports import attachments, tables
from voxtrail.exchange.exports.dataset import Dataset
from voxtrail.exchange.exports.formats.tidy import save_csv
from voxtrail.exchange.exports.records import Json
from voxtrail.studies.models import Label
from voxtrail_analytics.chat import main_tier
from voxtrail_analytics.methods.layout import INDEX
from voxtrail_analytics.methods.sound import cut, without
from voxtrail_analytics.speech.audio import RATE, Samples, decode, to_wav

_COLUMNS = ("file", "person", "visit", "channel", "class", "may_train")


def write(dataset: Dataset, folder: Path) -> None:
    save_csv(folder / INDEX, _COLUMNS, _write_sessions(dataset, folder))


def _write_sessions(dataset: Dataset, folder: Path) -> Iterator[Json]:
    """Yields each one's row of the index."""
    for record in dataset:
        said = list(tables.IDENTIFIABLE["transcripts"].rows(record))
        for session in record["sessions"]:
            about = session["session"]
            if not (answers := [row for row in said if row["session"] == about["session"]]):
                continue
            path = folder / record["id"] / f"{record['id']}-{about['session']:02}.cha"
            path.parent.mkdir(exist_ok=True)
            if "audio" in record["extras"]:
                _write_media(record["id"], session, answers, path.with_suffix(".wav"))
            lines = _lines(dataset, record, session, answers, path.stem)
            path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="")
            yield {
                "file": path.relative_to(folder).as_posix(),
                "person": record["id"],
                "visit": about["session"],
                "channel": about["channel"],
                "class": _class(about, dataset.header["cutoff"]),
                "may_train": record["person"]["may_train"],
            }


def _class(about: Json, cutoff: int) -> str | None:
    """As the study's own models have it: a diagnosis stands in only where there is no total."""
    if about["moca_total"] is not None:
        return "impaired" if about["moca_total"] < cutoff else "control"
    if about["diagnosis"]:
        return "control" if about["diagnosis"] == Label.Diagnosis.NORMAL else "impaired"
    return None


def _write_media(owner: str, session: Json, answers: list[Json], path: Path) -> None:
    """The answers' recordings end to end, without the prompts. Each answer gets its time mark."""
    waiting = list(attachments.recordings(owner, session).select_related("answer"))
    pieces: list[Samples] = []
    for answer in answers:
        start = sum(map(len, pieces))
        for recording in [each for each in waiting if each.answer.item == answer["item"]]:
            if None in (recording.part, answer["part"]) or recording.part == answer["part"]:
                waiting.remove(recording)
                with attachments.opened(recording) as file:
                    audio = decode(file.read())
                pieces.append(cut(audio, without([(0, len(audio) / RATE)], recording.exclude)))
        if (end := sum(map(len, pieces))) > start:
            answer["mark"] = f" \x15{start * 1000 // RATE}_{end * 1000 // RATE}\x15"
    if any(piece.size for piece in pieces):
        path.write_bytes(to_wav(np.concatenate(pieces)))


def _lines(
    dataset: Dataset, record: Json, session: Json, answers: list[Json], name: str
) -> Iterator[str]:
    about, person = session["session"], record["person"]
    corpus = re.sub(r"\W", "_", dataset.header["code"])
    age = "" if about["age"] is None else f"{about['age']};"
    sex = person["sex"] if person["sex"] in ("female", "male") else ""
    group = about["diagnosis"] or ""
    education = "" if person["education_years"] is None else f"{person['education_years']:g}"
    yield from ("@UTF8", "@Begin", "@Languages:\teng", "@Participants:\tPAR Participant")
    yield f"@ID:\teng|{corpus}|PAR|{age}|{sex}|{group}||Participant|{education}||"
    if any("mark" in answer for answer in answers):
        yield f"@Media:\t{name}, audio"
    if day := session["private"].get("date"):
        yield "@Date:\t" + date.fromisoformat(day).strftime("%d-%b-%Y").upper()
    if about["form"]:
        yield f"@Comment:\tform {about['form']}"
    yield f"@Comment:\tday {about['day']} from baseline"
    yield f"@Comment:\t{dataset.notice}"
    for answer in answers:
        yield f"@G:\titem {answer['item']}" + (f" part {answer['part']}" if answer["part"] else "")
        yield f"*PAR:\t{main_tier(answer['transcript'])}{answer.get('mark', '')}"
    yield "@End"

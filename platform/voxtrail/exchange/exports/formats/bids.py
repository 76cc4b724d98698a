"""BIDS: each session's answers as behavioural data, with its label in the table of sessions."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from voxtrail.exchange.exports import tables
from voxtrail.exchange.exports.dataset import Dataset
from voxtrail.exchange.exports.formats.tidy import plain, save_json
from voxtrail.exchange.exports.records import Json
from voxtrail.exchange.exports.tables import Column
from voxtrail_analytics.tables import safe_cell

BIDS_VERSION = "1.11.1"
AGE_CAP = 89  # BIDS's own
TASK = "task-battery"

_AGE = Column(
    "age",
    "number",
    f"Age in whole years; {AGE_CAP} stands for {AGE_CAP} or older; {tables.WITHHELD}",
)
_SESSION = Column("session_id", "text", "The session, in order of date")


def write(dataset: Dataset, folder: Path) -> None:
    header = dataset.header
    save_json(
        folder / "dataset_description.json",
        {
            "Name": header["study"] + (" (simulated)" if header["simulated"] else ""),
            "BIDSVersion": BIDS_VERSION,
            "DatasetType": "raw",
            "GeneratedBy": [{"Name": "Voxtrail", "Version": header["voxtrail"]}],
        },
    )
    (folder / ".bidsignore").write_text("manifest.json\nSHA256SUMS\n", encoding="utf-8")

    people, sessions = tables.participants(dataset), tables.sessions(dataset)
    columns = [_AGE if c.name == "age_at_baseline" else c for c in people.columns]
    rows = (_subject(row, row["age_at_baseline"]) for r in dataset for row in people.rows(r))
    _save_tsv(folder / "participants.tsv", columns, rows)
    save_json(folder / "participants.json", _sidecar(columns))

    # Not in phenotype/, which allows one row for each participant.
    if dataset.counts["labels"]:
        labels = (_subject(row) for record in dataset for row in tables.LABELS.rows(record))
        _save_tsv(folder / "sourcedata" / "labels.tsv", tables.LABELS.columns, labels)
        save_json(folder / "sourcedata" / "labels.json", _sidecar(tables.LABELS.columns))

    own = (c for c in sessions.columns if c not in people.columns)
    session_columns = [_SESSION, *(_AGE if c.name == "age" else c for c in own)]
    answer_columns = tables.ANSWERS.columns[2:]
    if dataset.counts["sessions"] > dataset.counts["unscored"]:
        save_json(folder / "sessions.json", _sidecar(session_columns))
        task = {"TaskName": "battery", "TaskDescription": f"Spoken questions. {dataset.notice}"}
        save_json(folder / f"{TASK}_beh.json", task | _sidecar(answer_columns))
    for record in dataset:
        subject, held = f"sub-{record['id']}", []
        for session, row in zip(record["sessions"], sessions.rows(record), strict=True):
            if session["answers"]:  # BIDS has no place for a session without data
                name = f"ses-{row['session']:02}"
                held.append(_subject(row, row["age"]) | {"session_id": name})
                path = folder / subject / name / "beh" / f"{subject}_{name}_{TASK}_beh.tsv"
                _save_tsv(path, answer_columns, session["answers"])
        if held:
            _save_tsv(folder / subject / f"{subject}_sessions.tsv", session_columns, held)


def _subject(row: Json, age: int | None = None) -> Json:
    return row | {
        "participant_id": f"sub-{row['participant_id']}",
        "age": age and min(age, AGE_CAP),
    }


def _sidecar(columns: Sequence[Column]) -> Json:
    described: Json = {}
    for column in columns:
        if column.name not in ("participant_id", "session_id"):  # BIDS defines these itself
            described[column.name] = {"Description": column.meaning}
            if column.choices:
                described[column.name]["Levels"] = {value: value for value in column.choices}
            if column is _AGE:
                described[column.name]["Units"] = "year"
    return described


def _save_tsv(path: Path, columns: Sequence[Column], rows: Iterable[Json]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    names = [column.name for column in columns]
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("\t".join(names) + "\n")
        for row in rows:
            texts = (" ".join(safe_cell(plain(row.get(name))).split()) or "n/a" for name in names)
            file.write("\t".join(texts) + "\n")

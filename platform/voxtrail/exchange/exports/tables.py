"""The tidy tables: their columns, what each means, and their rows. Every format draws on these."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from voxtrail.exchange.exports.dataset import Dataset
from voxtrail.exchange.exports.records import AGE_CAP, Json
from voxtrail.studies.models import Channel, Label, Participant
from voxtrail_analytics.battery.scoring import Status


@dataclass(frozen=True)
class Column:
    name: str
    type: Literal["text", "integer", "number", "boolean"]
    meaning: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[Column]
    records: Callable[[Json], Iterator[Json]]  # from one participant's record

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def rows(self, record: Json) -> Iterator[Json]:
        for row in self.records(record):
            row[ID.name] = record["id"]
            yield row


ID = Column("participant_id", "text", "A random id, the same in every export of this study")
SESSION = Column("session", "integer", "The participant's sessions in order of date, from 1")
ITEM = Column("item", "integer", "The item's number in the battery")
PART = Column("part", "integer", "The item's part, from 1; empty for the whole answer")
DAY = Column("day", "integer", "Days from baseline: the first session, or else enrolment")
SEX = Column("sex", "text", "Sex", tuple(Participant.Sex.values))
EDUCATION = Column("education_years", "number", "Years of education")
MAY_TRAIN = Column("may_train", "boolean", "Whether they agreed to the training of models")
MOCA = Column("moca_total", "integer", "A clinician's MoCA total, with any education point")
DIAGNOSIS = Column("diagnosis", "text", "A clinician's diagnosis", tuple(Label.Diagnosis.values))
WITHHELD = f"empty if unknown, or if they turned {AGE_CAP} during the study"
_CAPPED = f"in whole years; {AGE_CAP} stands for {AGE_CAP} or older; {WITHHELD}"

MEASURES = {
    "learning": "Words recalled over both learning trials",
    "gain": "Second learning trial less the first",
    "retention": "Delayed recall as a share of the second learning trial",
    "raw_loss": "Words lost between learning and delayed recall",
    "recall_delay_minutes": "Minutes between learning and delayed recall",
    "intrusions": "Words given that were not on the list",
    "repetitions": "Words given more than once in recall",
    "corrections": "Answers that the participant corrected",
    "recognition_discrimination": "How well old words were told from new ones",
    "animal_cluster_size": "Mean size of runs of related animals",
    "animal_switches": "Changes between runs of related animals",
    "word_frequency": "How common the words of both fluency items are",
    "intrusions_earlier_form": "Intrusions that were on the list of an earlier session",
    "date_days_off": "Days between the date that was given and the true one",
    "sentence_proportion_correct": "Share of the sentence's words that were repeated",
    "recognition_hits": "List words that were recognised",
    "recognition_false_alarms": "New words that were taken for list words",
    "animal_lenient_count": "Animals named, by the lenient rule",
    "animal_word_frequency": "How common the animals' names are",
    "letter_word_frequency": "How common the words of letter fluency are",
    "fluency_repetitions": "Words repeated in the fluency items",
    "fluency_intrusions": "Words outside the category or letter in the fluency items",
    "fluency_rule_breaks": "Words that the fluency items' rules forbid",
    "procedure_words": "Words spoken in describing the procedure",
    "skipped_items": "Items that were skipped",
    "speech_rate": "Rate of connected speech, pauses included",
    "pause_share": "Share of connected speech spent in pauses",
    "latency": "Median seconds before an answer began",
}


def participants(dataset: Dataset) -> Table:
    columns = [
        ID,
        Column("age_at_baseline", "integer", f"Age at baseline, {_CAPPED}"),
        SEX,
        EDUCATION,
        Column("hearing", "text", "Hearing", ("normal", "aided", "unaided")),
        Column("cohort", "text", "Cohort"),
        Column("exit_reason", "text", "Why they left the study", tuple(Participant.Exit.values)),
        Column("exit_day", "integer", "When they left, in days from baseline"),
        MAY_TRAIN,
        *(
            Column(f"var_{v['name']}", "number", v["label"])
            if v["kind"] == "number"
            else Column(f"var_{v['name']}", "text", v["label"], tuple(v["choices"]))
            for v in dataset.header["variables"]
        ),
    ]
    return Table("participants", columns, lambda record: iter([dict(record["person"])]))


def sessions(dataset: Dataset) -> Table:
    """Holds all that `voxtrail evaluate` reads, so that nothing need be joined."""

    def rows(record: Json) -> Iterator[Json]:
        for session in record["sessions"]:
            yield session["measures"] | record["person"] | session["session"]

    window = f", from the nearest label within {dataset.header['label_window_days']} days"
    columns = [
        ID,
        SESSION,
        Column("visit", "integer", "The scheduled visit that it filled, if any"),
        DAY,
        Column("years", "number", "Years from baseline"),
        Column("age", "integer", f"Age on the day, {_CAPPED}"),
        SEX,
        EDUCATION,
        MAY_TRAIN,
        Column("channel", "text", "How it was given", tuple(Channel.values)),
        Column("form", "text", "The battery's form; empty if not known"),
        Column("finished", "boolean", "Whether it reached the last item"),
        Column("hearing_check", "text", "How the check of their hearing went"),
        Column("hearing_aids", "text", "Whether they wore their hearing aids"),
        Column("unwell", "boolean", "Whether they said that they were unwell"),
        Column("helper_present", "boolean", "Whether someone was with them"),
        Column("screen", "boolean", "Whether the device had a screen, which can show the date"),
        Column(MOCA.name, MOCA.type, MOCA.meaning + window),
        Column(DIAGNOSIS.name, "text", DIAGNOSIS.meaning + window, DIAGNOSIS.choices),
        *measures(dataset),
        Column("composite", "number", "The domains together, in SDs of the reference"),
        Column("change_z", "number", "The composite's reliable change from baseline"),
        Column("change_outcome", "text", "What that change amounts to"),
        Column("probability", "number", "The active model's estimate of a MoCA below the cutoff"),
        Column("battery", "text", "The battery's name, version and fingerprint"),
        Column("scorer", "text", "Version of the scoring rules; empty if not yet scored"),
        Column("recogniser", "text", "The speech recogniser; empty if the text was given"),
        Column("model", "integer", "The study's model that gave the probability"),
        Column("reference", "integer", "The study's reference; empty for the borrowed one"),
        Column("code_version", "text", "The release of Voxtrail that gave the results"),
    ]
    return Table("sessions", columns, rows)


def measures(dataset: Dataset) -> list[Column]:
    items = {
        f"item_{item['number']:02}": item["title"]
        + (f", 0 to {item['maximum']}" if item["maximum"] else ", a count")
        for item in dataset.header["items"]
    }

    def meaning(name: str) -> str:
        words = name.replace("_", " ")
        if name.startswith("z_"):
            return f"The domain {words[2:]}, in SDs of the reference; higher is better"
        return items.get(name) or MEASURES.get(name) or words.capitalize()

    names = [*items, *sorted(dataset.measures - items.keys())]
    return [Column(name, "number", meaning(name)) for name in names]


def _by_session(rows: Callable[[Json], Iterator[Json]]) -> Callable[[Json], Iterator[Json]]:
    return lambda record: (
        row | {"session": session["session"]["session"]}
        for session in record["sessions"]
        for row in rows(session)
    )


def _features(session: Json) -> Iterator[Json]:
    for number, recording in enumerate(session["recordings"], 1):
        place = {"recording": number, "item": recording["item"], "part": recording["part"]}
        for name, values in recording["features"].items():
            source = place | {"feature_set": name, "version": recording["versions"].get(name)}
            yield from (source | {"feature": key, "value": value} for key, value in values.items())


def _transcripts(session: Json) -> Iterator[Json]:
    for item, text in session["private"].get("transcripts", ()):
        lines = text.split("\n")
        for part, line in enumerate(lines, 1):
            if line:
                yield {"item": item, "part": part if len(lines) > 1 else None, "transcript": line}


def _key(record: Json) -> Iterator[Json]:
    if "code" in record["private"]:
        yield {"code": record["private"]["code"]}


def _dates(record: Json) -> Iterator[Json]:
    if "baseline" in record["private"]:
        yield {"baseline_date": record["private"]["baseline"]}


ANSWERS = Table(
    "answers",
    [
        ID,
        SESSION,
        ITEM,
        Column("score", "number", "Points; empty if missing, for the reason in status"),
        Column("maximum", "number", "The most points; empty for an open count"),
        Column("status", "text", "Scored, or why not; dont_know is worth 0", tuple(Status)),
        Column("flags", "text", "What a reader should know, separated by spaces"),
        Column("corrected", "boolean", "Whether a clinician corrected it"),
    ],
    _by_session(lambda session: session["answers"]),
)
LABELS = Table(
    "labels",
    [
        ID,
        Column("label", "integer", "The participant's labels in order of date, from 1"),
        DAY,
        Column("moca_raw", "integer", "The MoCA score without the education point"),
        Column("education_point", "boolean", "Whether the education point applies"),
        MOCA,
        Column("moca_version", "text", "The version of the MoCA that was given"),
        DIAGNOSIS,
    ],
    lambda record: (dict(label["label"]) for label in record["labels"]),
)
FEATURES = Table(
    "features",
    [
        ID,
        SESSION,
        Column("recording", "integer", "The session's recordings in order, from 1"),
        ITEM,
        PART,
        Column("feature_set", "text", "Timing, lexical or eGeMAPS"),
        Column("version", "text", "Version of the extractor"),
        Column("feature", "text", "The feature's name in its set"),
        Column("value", "number", "Empty if it could not be measured"),
    ],
    _by_session(_features),
)
# By the extra that each holds.
IDENTIFIABLE = {
    "key": Table("key", [ID, Column("code", "text", "The participant's code in the study")], _key),
    "dates": Table("dates", [ID, Column("baseline_date", "text", "Day 0, as YYYY-MM-DD")], _dates),
    "transcripts": Table(
        "transcripts",
        [ID, SESSION, ITEM, PART, Column("transcript", "text", "The words that were scored")],
        _by_session(_transcripts),
    ),
}


def tidy(dataset: Dataset) -> list[Table]:
    return [participants(dataset), sessions(dataset), ANSWERS, LABELS, FEATURES]


def identifiable(dataset: Dataset) -> list[Table]:
    return [table for extra, table in IDENTIFIABLE.items() if extra in dataset.export.extras]

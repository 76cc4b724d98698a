"""A folder of CHAT files and recordings as a corpus, all checked before anything is trained."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from voxtrail_analytics.chat import MAX_BYTES, Transcript, read_chat, spans
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.corpus import Corpus, Sample, Sentence, Span
from voxtrail_analytics.methods.layout import Entry, Layout
from voxtrail_analytics.methods.sound import without

_SIMULATED = re.compile(r"Simulated (study|data):")


def read_corpus(
    folder: Path,
    *,
    impaired: Sequence[str] = (),
    only: Sequence[str] = (),
    person: str = "",
    all_voices: bool = False,
) -> Corpus:
    """`impaired` names classes, `only` subfolders, and `person` is a pattern for a file's name.

    `all_voices` keeps a recording whole where no time marks set the participant's speech apart.
    """
    layout = Layout(folder)
    entries = layout.entries(impaired, only, person)
    labels = layout.labels({entry.group for entry in entries if entry.group}, impaired)
    progress = tqdm(entries, desc="Transcripts", leave=False, disable=None)
    transcripts = {entry: _transcript(folder / entry.file) for entry in progress}
    samples: list[Sample] = []
    for entry in sorted(entries, key=_order(transcripts)):
        transcript = transcripts[entry]
        samples.append(
            Sample(
                id=entry.file.with_suffix("").as_posix(),
                person=entry.person,
                visit=len(samples),
                label=labels.get(entry.group),
                sentences=_sentences(transcript),
                recording=layout.recording(entry, transcript.media, labels),
                floor=_floor(transcript, all_voices),
                channel=entry.channel,
            )
        )
    notes = layout.notes
    if unlabelled := sum(sample.label is None for sample in samples):
        notes.append(f"Neither learnt nor scored, having no class: {unlabelled:,} files.")
    if spare := layout.unclaimed([each.recording for each in samples if each.recording]):
        notes.append(f"Unused, with no transcript in the corpus: {len(spare):,} recordings.")
    if not any(transcript.speakers for transcript in transcripts.values()):
        notes.append("There are no transcripts, so every voice in a recording counts.")
    if guessed := sum(transcript.guessed for transcript in transcripts.values()):
        notes.append(f"In {guessed:,} files, whoever speaks most was taken for the participant.")
    healthy, ill = (" + ".join(name for name in labels if labels[name] == k) for k in (0, 1))
    simulated = any(_SIMULATED.search(c) for each in transcripts.values() for c in each.comments)
    return Corpus(tuple(samples), (healthy, ill), simulated, tuple(notes))


def _transcript(path: Path) -> Transcript:
    if path.suffix.lower() != ".cha":
        return Transcript(speaker="", utterances=())
    try:
        with path.open("rb") as file:
            return read_chat(file.read(MAX_BYTES + 1), name=str(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def _order(transcripts: dict[Entry, Transcript]) -> Any:
    """By the index's visits or the dates, if all have one; then by the numbers in the names."""
    numbered = all(entry.visit is not None for entry in transcripts)
    dated = all(transcript.recorded_on for transcript in transcripts.values())

    def key(entry: Entry) -> tuple[Any, ...]:
        name = re.sub(r"\d+", lambda digits: digits.group().zfill(20), entry.file.stem)
        when = entry.visit if numbered else dated and transcripts[entry].recorded_on
        return entry.person, when, name

    return key


def _sentences(transcript: Transcript) -> tuple[Sentence, ...]:
    return tuple(
        Sentence(
            said.words,
            (said.start, said.end) if said.start is not None and said.end else None,
            said.word_times,
            said.gem,
        )
        for said in transcript.utterances
        if said.words
    )


def _floor(transcript: Transcript, all_voices: bool) -> tuple[Span, ...] | None:
    if marked := spans(transcript.utterances):
        return without(marked, transcript.others)
    alone = set(transcript.speakers) <= {transcript.speaker}
    return None if alone or all_voices else ()

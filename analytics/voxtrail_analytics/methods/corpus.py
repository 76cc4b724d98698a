"""What a method learns from: each visit's words and sound, the participant's alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from voxtrail_analytics.longitudinal.panel import Panel, Schema
from voxtrail_analytics.longitudinal.results import Task

Span = tuple[float, float]  # seconds into the recording


@dataclass(frozen=True)
class Sentence:
    words: tuple[str, ...]
    span: Span | None = None
    word_times: tuple[Span, ...] = ()  # one for each word, or none
    gem: str = ""  # the task or question, if the transcript names it

    @property
    def text(self) -> str:
        return " ".join(self.words) + "."


@dataclass(frozen=True)
class Sample:
    """One visit. An augmented copy keeps its parent's person, label, recording and history."""

    id: str
    person: str
    visit: float  # orders one person's samples
    #: 1 for impaired and 0 for not; in the change task, a position in `CHANGES`. None if hidden.
    label: int | None
    sentences: tuple[Sentence, ...]
    recording: Path | None = None
    #: Where the participant holds the floor. None if nobody else is known to speak.
    floor: tuple[Span, ...] | None = None
    #: Oldest first: the person's earlier visits or, in the change task, the first of the pair.
    earlier: tuple["Sample", ...] = ()
    channel: str = ""  # history and pairs stay within one, so that like is set against like
    parent: str | None = None  # the id of the sample that this is an augmented copy of

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    @property
    def words(self) -> list[str]:
        return [word for sentence in self.sentences for word in sentence.words]

    def copy(self, tag: str, sentences: Sequence[Sentence]) -> "Sample":
        """An augmented copy. `tag` sets it apart from the other copies of this sample."""
        parent = self.parent or self.id
        return replace(self, id=f"{self.id}+{tag}", sentences=tuple(sentences), parent=parent)

    def blind(self) -> "Sample":
        return replace(self, label=None, earlier=tuple(each.blind() for each in self.earlier))


@dataclass(frozen=True)
class Corpus:
    samples: tuple[Sample, ...]
    classes: tuple[str, str] = ("control", "impaired")  # what labels 0 and 1 are called
    simulated: bool = False
    notes: tuple[str, ...] = ()  # what the reader left out or assumed

    @cached_property
    def panel(self) -> Panel:
        """The samples as the longitudinal evaluation sees them; a session is a position here."""
        rows = [(each.person, each.visit, each.label, each.channel) for each in self.samples]
        frame = pd.DataFrame(rows, columns=["person", "time", "label", "channel"])
        return Panel.of(frame, Schema(features=("time",)))

    def noting(self, note: str) -> "Corpus":
        return replace(self, notes=(*self.notes, note))

    def posed(self, task: Task) -> list[Sample]:
        """The labelled questions of a task, in the panel's order. None looks into the future."""
        visits = [self.samples[position] for position in self.panel.session]
        if task == "change":
            pairs = ((visits[a], visits[b]) for a, b in zip(*self.panel.pairs, strict=True))
            return [
                replace(b, id=f"{a.id}>{b.id}", label=1 + b.label - a.label, earlier=(a,))
                for a, b in pairs
                if a.label is not None and b.label is not None
            ]
        history: list[list[Sample]] = [[] for _ in visits]
        for a, b in zip(*self.panel.pairs, strict=True):
            history[b].append(visits[a])
        return [
            replace(visit, earlier=tuple(before))
            for visit, before in zip(visits, history, strict=True)
            if visit.label is not None
        ]

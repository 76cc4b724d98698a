"""A session's answers as a page shows them: words with their credit, sound, and features."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from textwrap import shorten
from typing import Any, NamedTuple

from voxtrail.interviews.models import Recording, Session
from voxtrail.results.answers import corrections_of, recordings_of, said_in, with_answers
from voxtrail.results.models import Analysis, Correction, Scoring
from voxtrail.studies.models import BatteryVersion
from voxtrail_analytics.battery.definition import Item, Part
from voxtrail_dashboards import wording

# Reasons that a reader need not be told: the words are neither right nor wrong.
_IDLE = {"filler", "not part of the answer", "names no step", "the same answer"}


class Run(NamedTuple):
    text: str
    credit: float
    reason: str
    kind: str  # earned, weighed or idle


@dataclass(frozen=True)
class Player:
    """A recording, with shapes for a drawing that is 100 units wide and 100 high."""

    recording: Recording
    analysis: Analysis | None
    audible: bool  # the sound is still kept, and consent still covers it

    @property
    def waveform(self) -> str:
        peaks = self.analysis.peaks if self.analysis else []
        loudest = max(peaks, default=0) or 1
        heights = (max(92 * peak / loudest, 2) for peak in peaks)
        return "".join(
            f"M{100 * (index + 0.5) / len(peaks):.2f} {50 - height / 2:.0f}v{height:.0f}"
            for index, height in enumerate(heights)
        )

    @property
    def pauses(self) -> list[dict[str, str]]:
        return [self._stretch(*pause) for pause in (self.analysis.pauses if self.analysis else [])]

    @property
    def salience(self) -> list[dict[str, str]]:
        chunks = self.analysis.salience if self.analysis else []
        strongest = max((abs(chunk["value"]) for chunk in chunks), default=0) or 1
        return [
            self._stretch(chunk["start"], chunk["end"])
            | {
                "tone": "worse" if chunk["value"] > 0 else "better",
                "strength": f"{0.1 + 0.9 * abs(chunk['value']) / strongest:.2f}",
                "value": wording.signed(chunk["value"], 2),
            }
            for chunk in chunks
        ]

    @property
    def features(self) -> Iterator[tuple[str, dict[str, Any], str]]:
        """Each set's title, its named measures, and its version or why it is missing."""
        found = self.analysis or Analysis()
        for key, title in wording.FEATURE_SETS.items():
            if key in found.missing:
                yield title, {}, f"Missing. {found.missing[key]}"
            elif key in found.versions:
                yield title, found.measures.get(key, {}), f"Extracted by {found.versions[key]}"

    def _stretch(self, start: float, end: float) -> dict[str, str]:
        scale = 100 / (self.recording.seconds or 1)
        return {
            "x": f"{start * scale:.2f}",
            "width": f"{(end - start) * scale:.2f}",
            "times": f"{start:.1f} to {end:.1f} s",
        }


@dataclass(frozen=True)
class Evidence:
    item: Item
    parts: tuple[Part, ...]  # none if they depend on a form that is not known
    text: str
    score: dict[str, Any] | None  # an entry of `Scoring.items`; None until it is scored
    players: list[Player]
    corrections: list[Correction]
    heard: str  # the words before any correction

    @property
    def points(self) -> str:
        return wording.points(self.score["value"] if self.score else None, self.item.maximum)

    @property
    def status(self) -> str:
        return wording.STATUSES[self.score["status"]] if self.score else ""

    @cached_property
    def credits(self) -> list[tuple[str, list[Run]]]:
        """For each part, what was put to the participant and the words of their reply."""
        words = self.score["words"] if self.score else []
        cues = {part.number: _cue(part) for part in self.parts if len(self.parts) > 1}
        by_part = groupby(words, lambda word: word["part"] if cues else 0)
        return [(cues.get(part, ""), list(_runs(line))) for part, line in by_part]

    @property
    def wholly_weighed(self) -> bool:
        """Whether the credits hold every word, so that the transcript need not stand twice."""
        weighed = "".join(run.text for _, runs in self.credits for run in runs)
        return [*filter(str.isalnum, weighed)] == [*filter(str.isalnum, self.text)]


def _cue(part: Part) -> str:
    return shorten(
        ", ".join(part.pair) or " ".join(part.stimulus) or part.prompt, 60, placeholder="\u2026"
    )


def _runs(words: Iterable[dict[str, Any]]) -> Iterator[Run]:
    """Neighbours of like reason join, up to the word that carries their credit."""
    for reason, alike in groupby(words, lambda w: "" if w["reason"] in _IDLE else w["reason"]):
        waiting = []
        for word in alike:
            waiting.append(word["text"])
            if word["credit"]:
                yield Run(" ".join(waiting), float(word["credit"]), reason, "earned")
                waiting = []
        if waiting:
            yield Run(" ".join(waiting), 0, reason, "weighed" if reason else "idle")


def evidence_in(session_id: int) -> list[Evidence]:
    sessions = Session.objects.select_related("participant__consent")
    session = with_answers(sessions, to_show=True).get(pk=session_id)
    battery = BatteryVersion.load(session.battery_id)
    scoring = Scoring.objects.filter(session=session, current=True).first()
    answers = {answer.item: answer for answer in session.answers.all()}
    said, audio = said_in(session), session.participant.allows("audio")
    found = []
    for item in (battery.practice if session.practice else battery).items:
        answer, score = answers.get(item.number), scoring and scoring.items[str(item.number)]
        players = [
            Player(recording, getattr(recording, "analysis", None), audio and bool(recording.file))
            for recording in (recordings_of(answer) if answer else ())
        ]
        typed = " ".join(turn.text for turn in session.turns.all() if turn.item == item.number)
        known = session.form and item.needs_form
        found.append(
            Evidence(
                item=item,
                parts=battery.parts(item.number, session.form) if known else item.fixed_parts,
                text=score["text"] if score else said[item.number].text,
                score=score or None,
                players=players,
                corrections=corrections_of(answer) if answer else [],
                heard=typed.strip() or " ".join(p.analysis.text for p in players if p.analysis),
            )
        )
    return found

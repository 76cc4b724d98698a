"""What a stored session's answers say, in the form that the scorers take."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Prefetch, QuerySet

from voxtrail.interviews.models import Answer, Recording, Session, Turn
from voxtrail.results.models import Analysis, Correction
from voxtrail.studies.models import BatteryVersion, Channel
from voxtrail_analytics.battery import scoring
from voxtrail_analytics.speech.analysis import Problem

UNHEARD = "unreadable"  # among an analysis's problems: the recogniser could not be run on it
ON_ITS_WAY = 0  # among the ids of awaited recordings: sound that is no recording yet
LOST = "Some or all of this answer's sound did not arrive."
LEEWAY_SECONDS = 2  # by which the recording of a timed item may fall short


@dataclass(frozen=True)
class Said:
    answer: scoring.Answer
    recogniser: str = ""  # of the words, if they came from a recording
    override: int | None = None
    corrected: bool = False
    # Why the words cannot be had, where that is no doing of the participant's.
    unusable: str = ""

    @property
    def text(self) -> str:
        """A line for each part, as a correction is written."""
        parts: dict[int, list[str]] = {}
        for turn in self.answer.turns:
            parts.setdefault(turn.part or 1, []).append(turn.text)
        lines = (" ".join(parts.get(part, [])) for part in range(1, max(parts, default=0) + 1))
        return "\n".join(" ".join(line.split()) for line in lines).rstrip()


def with_answers(sessions: QuerySet[Session], *, to_show: bool = False) -> QuerySet[Session]:
    """Fetch all that this module reads, in a fixed number of queries."""
    recordings = Recording.objects.select_related("analysis").defer("analysis__vectors")
    corrections = Correction.objects.select_related("by")
    if not to_show:
        recordings = recordings.defer("analysis__peaks", "analysis__words", "analysis__pauses")
    return sessions.prefetch_related(
        Prefetch("turns", Turn.objects.filter(item__isnull=False).defer("reply")),
        # Into lists: Django would otherwise build a query set for every answer.
        Prefetch("answers__recordings", recordings, "fetched_recordings"),
        Prefetch("answers__corrections", corrections, "fetched_corrections"),
        "missing_sounds",
    )


def recordings_of(answer: Any) -> list[Recording]:
    return answer.fetched_recordings


def corrections_of(answer: Any) -> list[Correction]:
    return answer.fetched_corrections


def analyses(answer: Answer) -> list[Analysis]:
    """But for the silence before a press of Skip or Repeat, which is no fault of the microphone."""
    found = _analysed(answer)
    spoken = {each.recording.part for each in found if each.text}
    return [
        each
        for each in found
        if Problem.NO_SPEECH not in each.problems
        or (answer.ending == Answer.Ending.ANSWERED and each.recording.part not in spoken)
    ]


def lost_items(session: Session) -> set[int]:
    """Those of which some sound never came."""
    missing = session.missing_sounds.all()
    if any(each.item is None for each in missing):
        return {answer.item for answer in session.answers.all()}
    return {each.item for each in missing if each.item}


def said_in(session: Session) -> dict[int, Said]:
    """Every item of the session's battery, by number."""
    battery = BatteryVersion.load(session.battery_id)
    turns: dict[int, list[scoring.Turn]] = {item.number: [] for item in battery.items}
    timed = session.channel != Channel.UPLOAD  # an upload has one time for all its answers
    for turn in session.turns.all():
        if turn.item is not None:
            turns[turn.item].append(scoring.Turn(turn.text, turn.part, turn.at if timed else None))
    said = {
        item: Said(scoring.Answer(item, tuple(spoken), scoring.Ending.INTERRUPTED))
        for item, spoken in turns.items()
    }
    lost = lost_items(session)
    for answer in session.answers.all():
        heard = _heard(session, answer, turns[answer.item], lost)
        corrections = corrections_of(answer)
        said[answer.item] = _corrected(heard, answer, corrections[-1]) if corrections else heard
    return said


def awaited(session: Session) -> list[int]:
    """The ids of recordings that have not been transcribed and are the only source of words."""
    if any(each.awaited for each in session.missing_sounds.all()):
        return [ON_ITS_WAY]
    turns = list(session.turns.all())
    return [
        recording.pk
        for answer in session.answers.all()
        if _words_are_recorded(session, (turn.text for turn in turns if turn.item == answer.item))
        for recording in recordings_of(answer)
        if recording.file and not hasattr(recording, "analysis")
    ]


def _analysed(answer: Answer) -> list[Analysis]:
    return [each.analysis for each in recordings_of(answer) if hasattr(each, "analysis")]


def _words_are_recorded(session: Session, given: Iterable[str]) -> bool:
    """Each channel has one source of words, so that its sessions compare like with like."""
    if session.channel == Channel.UPLOAD:
        return not any(given)
    return session.channel != Channel.ALEXA


def _heard(session: Session, answer: Answer, turns: list[scoring.Turn], lost: set[int]) -> Said:
    given = scoring.Answer(
        answer.item, tuple(turns), scoring.Ending(answer.ending), answer.replayed
    )
    if answer.item in lost:
        # What did come would look like a poor answer.
        return Said(replace(given, turns=()), unusable=LOST)
    if not _words_are_recorded(session, (turn.text for turn in turns)):
        return Said(given)
    recordings, found = recordings_of(answer), _analysed(answer)
    if not recordings:
        gone = answer.ending == Answer.Ending.ANSWERED and session.channel != Channel.UPLOAD
        return Said(replace(given, turns=()), unusable=LOST if gone else "")
    if len(found) < len(recordings) or any(UNHEARD in each.problems for each in found):
        return Said(given, unusable="A recording of this answer could not be transcribed.")
    spoken = (scoring.Turn(each.text, each.recording.part, answer.ended_at) for each in found)
    return Said(
        replace(given, turns=tuple(spoken)),
        recogniser=found[0].versions["recogniser"],
        unusable="The recording stopped before the time was up."
        if _cut_short(session, answer)
        else "",
    )


def _cut_short(session: Session, answer: Answer) -> bool:
    """In a browser a timed item always runs its whole time, unless something broke it off."""
    limit = BatteryVersion.load(session.battery_id).item(answer.item).time_limit
    if session.channel != Channel.BROWSER or not limit:
        return False
    return sum(each.seconds for each in recordings_of(answer)) < limit - LEEWAY_SECONDS


def _corrected(heard: Said, answer: Answer, correction: Correction) -> Said:
    if correction.invalid:
        return replace(heard, corrected=True, unusable=f"Set aside: {correction.reason}")
    if correction.score is None and not correction.transcript:
        return heard
    said = replace(heard, corrected=True, unusable="", override=correction.score)
    if not correction.transcript:
        return said
    lines = correction.transcript.splitlines()
    battery = BatteryVersion.load(answer.session.battery_id)
    by_part = 1 < len(lines) <= battery.part_count(answer.item)
    at = heard.answer.turns[0].at if heard.answer.turns else answer.ended_at
    turns = tuple(
        scoring.Turn(line, number if by_part else None, at)
        for number, line in enumerate(lines, start=1)
        if line.strip()
    )
    return replace(said, answer=replace(said.answer, turns=turns, ending=scoring.Ending.ANSWERED))

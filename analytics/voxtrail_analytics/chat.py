"""CHAT, TalkBank's transcript format: what the participant said, and when."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from difflib import SequenceMatcher
from itertools import groupby

import pylangacq

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.text import decode_text

MAX_BYTES = 10_000_000

# Who the participant is, in order of how sure the sign is.
_PARTICIPANT_ROLES = ("Participant", "Subject", "Target_Adult", "Patient", "Target_Child")
_PARTICIPANT_CODES = ("PAR", "CHI")
_STAFF = {"Investigator", "Clinician", "Therapist", "Doctor", "Environment", "INV", "EXP"}

_GEM = re.compile(r"^@(G|Bg|Eg)(?::[ \t]*(.*))?[ \t]*$", re.MULTILINE)
_MAIN_TIER = re.compile(r"^\*([^\s:]*)(:?)(.*(?:\n(?![*%@]).*)*)", re.MULTILINE)
_BULLET = re.compile(r"\x15(?:[^\x15]*_)?(\d{1,12})_(\d{1,12})-?\x15")
# The parser leaves these among the words: events, their spans, and marks for untranscribed speech.
_NOT_SPEECH = re.compile(r"&=\S*|[{}][ln]=\S*|\b(?:xxx|yyy|www)\b", re.IGNORECASE)
_WITHIN_WORD = re.compile(r"[:\u00b7\u2051\u2191\u2193\u2219\u2260\x01\x02]")
_UNSPEAKABLE = re.compile(r"^(?:xx+|yy+|www)$", re.IGNORECASE)  # CHAT reserves these
_WORD = re.compile(r"[^\W_](?:['\u2019\-]?(?:[^\W_]|[\u02b0-\u036f\u0900-\u0dff]))*")


@dataclass(frozen=True)
class Utterance:
    """As it was said: fillers, repetitions and errors stay, and the transcriber's codes go."""

    words: tuple[str, ...]
    start: float | None  # seconds into the media
    end: float | None
    gem: str  # the label of the task that it belongs to, if the transcriber gave one
    turn: int  # the same for utterances with no other speaker between them
    word_times: tuple[tuple[float, float], ...] = ()  # one for each word, if a %wor tier has any

    @property
    def text(self) -> str:
        return " ".join(self.words)


@dataclass(frozen=True)
class Transcript:
    speaker: str  # the participant's speaker code; empty if only staff speak
    utterances: tuple[Utterance, ...]
    speakers: tuple[str, ...] = ()  # everyone who speaks
    others: tuple[tuple[float, float], ...] = ()  # when the rest speak, as far as it is marked
    guessed: bool = False  # several could be the participant, and this one speaks most
    media: str = ""  # the recording's name, without its extension
    recorded_on: date | None = None
    comments: tuple[str, ...] = ()
    age: float | None = None
    sex: str = ""
    group: str = ""
    custom: str = ""

    @property
    def text(self) -> str:
        return " ".join(utterance.text for utterance in self.utterances if utterance.words)

    @property
    def word_count(self) -> int:
        return sum(len(utterance.words) for utterance in self.utterances)


def read_chat(data: bytes, *, name: str = "The file", speaker: str | None = None) -> Transcript:
    """Reads one speaker's side of a transcript: the participant's, unless another is named."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES // 10**6} MB.")
    text = "\n".join(map(str.rstrip, (decode_text(data) or "").splitlines()))
    if not re.search(r"^@Participants:", text, re.MULTILINE):
        raise InputError(f"{name} is not a CHAT transcript: it has no @Participants line.")
    if not re.search(r"^@End\b", text, re.MULTILINE):
        raise InputError(f"{name} has no @End line, so it may have been cut short.")

    # Parsed gem by gem, since the parser drops a gem header that comes before the first utterance.
    head, *rest = _GEM.split(text)
    gems = [
        "" if kind == "Eg" else label or ""
        for kind, label in zip(rest[::3], rest[1::3], strict=True)
    ]
    chat = _parse([head, *rest[2::3]], name)
    lines = [
        (gem, line)
        for gem, section in zip(["", *gems], chat.utterances(by_file=True), strict=True)
        for line in section
        if line.participant
    ]
    headers = chat.headers()[0]
    spoken = Counter(line.participant or "" for _, line in lines)
    candidates = [speaker] if speaker else _candidates(headers.participants, spoken)
    chosen = max(candidates, key=spoken.__getitem__, default="")
    person = next((p for p in headers.participants if p.code == chosen), None)
    if speaker and person is None:
        raise InputError(f"{name} has no speaker {speaker}. It has {', '.join(spoken)}.")
    _check_tiers(text, chosen, name)
    return Transcript(
        speaker=chosen,
        utterances=tuple(_utterances(lines, chosen)),
        speakers=tuple(spoken),
        others=tuple(
            (line.time_marks[0] / 1000, line.time_marks[1] / 1000)
            for _, line in lines
            if line.participant != chosen and line.time_marks
        ),
        guessed=len(candidates) > 1,
        media=(headers.media or {}).get("filename") or "",
        recorded_on=headers.date,
        comments=tuple(headers.comments or ()),
        age=person.age.in_months() / 12 if person and person.age else None,
        sex=(person and person.sex) or "",
        group=(person and person.group) or "",
        custom=(person and person.custom) or "",
    )


def spans(utterances: Sequence[Utterance]) -> list[tuple[float, float]]:
    """Where the speaker holds the floor in the media: their own pauses stay, other voices go."""
    timed = [(u.turn, u.start, u.end) for u in utterances if u.start is not None and u.end]
    turns = (list(turn) for _, turn in groupby(timed, key=lambda mark: mark[0]))
    return [(turn[0][1], max(end for _, _, end in turn)) for turn in turns]


def main_tier(text: str) -> str:
    """Free text as an utterance: numbers are spelled out, and nothing in it can act as a code."""
    from num2words import num2words

    def spell(number: re.Match[str]) -> str:
        digits, ordinal = number.groups()
        # A string of digits, as in a digit span, is read out one by one.
        if len(digits) > 4 or digits.startswith("0"):
            return f" {' '.join(num2words(int(digit)) for digit in digits)} "
        style = "ordinal" if ordinal else "year" if len(digits) == 4 else "cardinal"
        return f" {num2words(int(digits), to=style)} "

    words = _WORD.findall(re.sub(r"(\d+)(st|nd|rd|th)?", spell, text))
    words = ["xxx" if _UNSPEAKABLE.search(word) else word for word in words]
    return " ".join(words or ["0"]).replace("\u2019", "'") + " ."


def _check_tiers(text: str, speaker: str, name: str) -> None:
    """Slips of typing at which the parser drops words in silence, which would lower a score."""
    for tier in _MAIN_TIER.finditer(text):
        code, colon, said = tier.groups()
        if not colon or (code != speaker and code.upper() == speaker.upper()):
            problem = f"an utterance begins with a speaker's code, such as *{speaker}:"
        elif code == speaker and any(said.count(a) > said.count(b) for a, b in ("[]", "()")):
            problem = "a bracket is left open."
        elif code == speaker and any(int(a) > int(b) for a, b in _BULLET.findall(said)):
            problem = "a time mark ends before it starts."
        else:
            continue
        line = text.count("\n", 0, tier.start()) + 1
        raise InputError(f"{name}, line {line}: {problem}")


def _parse(sections: list[str], name: str) -> pylangacq.CHAT:
    # Without the morphology tiers, which we never use and which often disagree with the words.
    try:
        with warnings.catch_warnings(action="ignore"):
            return pylangacq.CHAT.from_strs(
                sections, parallel=False, strict=False, mor_tier=None, gra_tier=None
            )
    except ValueError as error:
        raise InputError(f"{name} cannot be read as CHAT: {error}") from error
    except BaseException as error:
        # The parser is written in Rust. Its panic is no Exception, and would end a whole worker.
        if type(error).__name__ != "PanicException":
            raise
        raise InputError(f"{name} cannot be read as CHAT. Is a bracket out of place?") from error


def _candidates(people: Sequence[pylangacq.Participant], spoken: Counter[str]) -> list[str]:
    for role in _PARTICIPANT_ROLES:
        if codes := [person.code for person in people if person.role == role]:
            return codes
    for code in _PARTICIPANT_CODES:
        if any(person.code == code for person in people):
            return [code]
    return [p.code for p in people if spoken[p.code] and not {p.code, p.role} & _STAFF]


def _utterances(lines: list[tuple[str, pylangacq.Utterance]], speaker: str) -> Iterator[Utterance]:
    turns = groupby(lines, key=lambda pair: (pair[0], pair[1].participant))
    for turn, ((gem, code), pairs) in enumerate(turns):
        if code != speaker:
            continue
        for _, line in pairs:
            said = _WITHIN_WORD.sub("", _NOT_SPEECH.sub(" ", line.audible or ""))
            # The parser gives only the first bullet of an utterance that has several.
            tiers, words = line.tiers or {}, tuple(_WORD.findall(said))
            marks = _BULLET.findall(tiers.get(speaker, ""))
            times = [int(time) / 1000 for mark in marks for time in mark]
            yield Utterance(
                words=words,
                start=min(times, default=None),
                end=max(times, default=None),
                gem=gem.strip(),
                turn=turn,
                word_times=_word_times(words, tiers.get("%wor") or tiers.get("%xwor") or ""),
            )


def _word_times(words: tuple[str, ...], tier: str) -> tuple[tuple[float, float], ...]:
    """A word that the tier omits, as it often does a filler, takes the gap that it falls in."""
    parts = _BULLET.split(tier)
    marked = [(_WORD.findall(before) or [""])[-1] for before in parts[:-1:3]]
    known = {
        at + k: (int(parts[3 * (there + k) + 1]) / 1000, int(parts[3 * (there + k) + 2]) / 1000)
        for at, there, size in SequenceMatcher(None, words, marked).get_matching_blocks()
        for k in range(size)
    }
    times: list[tuple[float, float]] = []
    for position in range(len(words)) if known else ():
        following = next((span[0] for at, span in known.items() if at >= position), 0)
        start = times[-1][1] if times else following
        times.append(known.get(position, (start, max(start, following))))
    return tuple(times)

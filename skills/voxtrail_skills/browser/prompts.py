"""The interviewer's voice. Jobs make each line once; a request only joins stored lines."""

import io
import wave
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from voxtrail.interviews.services.staged import listed
from voxtrail_analytics.battery.interview import Reply
from voxtrail_analytics.battery.interview.reply import STIMULUS_RATE, stimuli
from voxtrail_skills.browser.script import Line, line

# A change of voice, or of how a line is made, needs a new folder.
FOLDER = "prompts/1"
RATE = 16_000
BETWEEN_SENTENCES = 0.35
# The microphone opens when the sound ends, and must not catch a slow loudspeaker's last syllable.
TAIL = 0.2
# What the interview allows for one word of a list, before the pause that follows it.
USUAL_WORD = 1 - stimuli(("one", "two"), 1)[2].seconds
SHORTEST_GAP = 0.15
LONGEST_WRITE = timedelta(seconds=10)


class Unvoiced(Exception):
    """A line has not been made yet."""


def unvoiced(wanted: Iterable[Line]) -> list[Line]:
    stored = set(listed(FOLDER))
    return sorted(each for each in wanted if _name(each) not in stored)


def voice(wanted: Iterable[Line]) -> None:
    """Make and store the lines that are not there yet."""
    from voxtrail_analytics.speech.audio import to_wav
    from voxtrail_skills.browser.voicing import say_sentences, say_words

    batches = defaultdict(list)
    for each in unvoiced(wanted):
        batches[each.rate, each.rate == STIMULUS_RATE and " " not in each.words].append(each)
    for (rate, single), batch in batches.items():
        sounds = (say_words if single else say_sentences)([each.words for each in batch], rate)
        for each, sound in zip(batch, sounds, strict=True):
            name = default_storage.save(_name(each), ContentFile(to_wav(sound)))
            if name != _name(each):  # another worker was quicker
                default_storage.delete(name)


def spoken(reply: Reply) -> bytes:
    """The whole reply as one WAV file, in which no stimulus can be told from its instruction."""
    blocks: list[bytes] = []
    before, overrun = "pause", 0.0
    for segment in reply.segments:
        if segment.text:
            frames = _frames(line(reply, segment))
            blocks += [_silence(0 if before == "pause" else BETWEEN_SENTENCES), frames]
            overrun = len(frames) / 2 / RATE - USUAL_WORD if segment.kind == "stimulus" else 0
        else:
            blocks.append(_silence(max(segment.seconds - overrun, SHORTEST_GAP)))
        before = segment.kind
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes(b"".join([*blocks, _silence(TAIL)]))
    return file.getvalue()


def _name(wanted: Line) -> str:
    return f"{FOLDER}/{sha256(f'{wanted.rate} {wanted.words}'.encode()).hexdigest()}.wav"


def _frames(wanted: Line) -> bytes:
    name = _name(wanted)
    with suppress(FileNotFoundError):
        with suppress(EOFError, wave.Error), default_storage.open(name) as file:
            reader = wave.Wave_read(file)
            if len(frames := reader.readframes(reader.getnframes())) == 2 * reader.getnframes():
                return frames
        # Unless it is being written at this moment, a kill or a full disk cut it short.
        if default_storage.get_modified_time(name) < timezone.now() - LONGEST_WRITE:
            default_storage.delete(name)
    raise Unvoiced


def _silence(seconds: float) -> bytes:
    return bytes(2 * round(seconds * RATE))

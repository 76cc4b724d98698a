"""Speech to words, guarded against Whisper's three faults: it invents, it loops and it skips."""

from collections.abc import Sequence
from itertools import pairwise

from voxtrail_analytics.speech.activity import Span, quietest
from voxtrail_analytics.speech.alignment import Heard
from voxtrail_analytics.speech.analysis import Expect
from voxtrail_analytics.speech.audio import RATE, Samples
from voxtrail_analytics.speech.kernels import Hardware
from voxtrail_analytics.speech.measures import words_spoken
from voxtrail_analytics.speech.transcriber import Transcriber, Transcript

# Raise this with any change that can alter a transcript.
_VERSION = 1

_HEARINGS = 3  # the most times that any sound is decoded
_MAYBE_NO_SPEECH, _NO_SPEECH = 0.45, 0.8  # probabilities
_UNSURE, _GUESSED = -0.85, -2.0  # mean log probabilities


class Recogniser:
    def __init__(self, name: str, hardware: Hardware) -> None:
        self._transcriber = Transcriber(name, hardware)
        self.version = f"{self._transcriber.version}/{_VERSION}"

    def __call__(self, windows: Sequence[tuple[Samples, Expect]]) -> list[list[Heard]]:
        """The words in each window, which holds well under 30 seconds of speech."""
        return self._hear([Transcript(audio, expect) for audio, expect in windows], _HEARINGS)

    def _hear(self, wholes: Sequence[Transcript], hearings: int) -> list[list[Heard]]:
        """A doubtful window is heard again in pieces, which replace it if they hold more words.

        Pieces never overlap, so no word can be written twice.
        """
        if not wholes:
            return []
        self._transcriber.fill(wholes)
        cuts = [_pieces(whole) if hearings > 1 else [] for whole in wholes]
        pieces = [
            whole.piece(span) for whole, spans in zip(wholes, cuts, strict=True) for span in spans
        ]
        heard = iter(self._hear(pieces, hearings - 1))
        results = []
        for whole, spans in zip(wholes, cuts, strict=True):
            again = [word.later(start) for start, _ in spans for word in next(heard)]
            results.append(max([] if _invented(whole) else whole.words, again, key=_count))
        return results


def _pieces(whole: Transcript) -> list[Span]:
    length = len(whole.audio)
    if not whole.looped:
        cuts = {edge for span in whole.passed_over for edge in span if 0 < edge < length}
    elif length > RATE:
        cuts = {length // 3 + quietest(whole.audio[length // 3 : length * 2 // 3])}
    else:
        cuts = set()
    return [*pairwise([0, *sorted(cuts), length])] if cuts else []


def _invented(transcript: Transcript) -> bool:
    unsure = transcript.confidence < _UNSURE
    # What Whisper passed over the first time is often a cough or a breath.
    if transcript.looped or (transcript.suspect and unsure):
        return True
    if transcript.no_speech is None:
        return transcript.confidence < _GUESSED
    return transcript.no_speech > (_MAYBE_NO_SPEECH if unsure else _NO_SPEECH)


def _count(words: Sequence[Heard]) -> int:
    return words_spoken(" ".join(word.word for word in words))

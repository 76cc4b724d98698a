"""Synthetic speech. Piper is GPL, so it runs as a separate program and is never imported."""

import subprocess
import sys
from collections.abc import Sequence
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.audio import Samples, decode
from voxtrail_analytics.speech.hub import fetch_file


class Voice(StrEnum):
    #: Reads every prompt, so that a change of voice never looks like a change in the person.
    PROMPT = "en/en_US/ljspeech/medium/en_US-ljspeech-medium"
    #: For simulated people.
    MAN = "en/en_US/john/medium/en_US-john-medium"
    WOMAN = "en/en_GB/cori/high/en_GB-cori-high"


def synthesize(text: str, voice: Voice = Voice.PROMPT, *, pace: float = 1.0) -> Samples:
    """`text` spoken at 16 kHz; a pace under 1 is slower. The same text always sounds the same."""
    return synthesize_all([text], voice, pace=pace)[0]


def synthesize_all(
    texts: Sequence[str], voice: Voice = Voice.PROMPT, *, pace: float = 1.0
) -> list[Samples]:
    """Several texts in one run of Piper, which takes a second or two to start."""
    lines = [" ".join(text.split()) for text in texts]
    if not all(any(character.isalnum() for character in line) for line in lines):
        raise InputError("There is nothing to say in an empty text.")
    if not lines:
        return []
    if find_spec("piper") is None:
        raise InputError("Spoken prompts need the Piper program: pip install piper-tts.")
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-PX", "utf8", "-m", "piper", "--model", str(fetch_voice(voice))]
        command += ["--output-dir", folder, "--length-scale", str(1 / pace), "--volume", "0.7"]
        command += ["--noise-scale", "0", "--noise-w-scale", "0", "--sentence-silence", "0.3"]
        subprocess.run(command, input="\n".join(lines).encode(), capture_output=True, check=True)
        # Piper names each line's file by a monotonic clock.
        files = sorted(Path(folder).iterdir(), key=lambda file: int(file.stem))
        return [decode(file) for _, file in zip(lines, files, strict=True)]


def fetch_voice(voice: Voice = Voice.PROMPT) -> Path:
    """Downloads a voice, once."""
    _, model = (
        fetch_file("rhasspy/piper-voices", f"{voice}.{end}") for end in ("onnx.json", "onnx")
    )
    return model

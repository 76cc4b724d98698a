"""OVBM on a researcher's own corpus of picture descriptions or other free speech."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING

import pandas as pd
from tqdm import tqdm

from voxtrail_analytics.chat import read_chat, spans
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.analysis import Clip, FeatureSet
from voxtrail_analytics.speech.audio import RATE, decode

from .folders import Example
from .model import Reading, VoiceModel
from .speech import Speech, listen
from .training import train_voice_model

if TYPE_CHECKING:
    from voxtrail_analytics.speech.analyzer import Analyzer

    from .resnet import Network


@dataclass(frozen=True)
class CorpusRun:
    model: VoiceModel
    readings: dict[Example, Reading]  # each by the fold that left its speaker out
    silent: list[Example]  # left out, for want of usable speech
    unmarked: list[Example]  # no timed transcript, so any other voice in them was kept


def run_corpus(
    examples: Sequence[Example],
    impaired: str,
    analyzer: "Analyzer",
    *,
    networks: Sequence["Network"] = (),
    cookie_theft: bool = False,
    seed: int = 0,
) -> CorpusRun:
    """Cross-validate by speaker. `impaired` names a class; all the others count as healthy."""
    classes = sorted({example.label for example in examples})
    if impaired not in classes:
        raise InputError(f"There is no class {impaired!r}. The classes are {', '.join(classes)}.")
    if len({network.biomarker.axis for network in networks}) < len(networks):
        raise InputError("Two of the networks are for the same axis.")
    speech: list[Speech | None] = []
    unmarked = []
    for example in tqdm(examples, desc="Recordings", disable=None):
        clip = participant_clip(example)
        if not clip.exclude:
            unmarked.append(example)
        (analysis,) = analyzer.analyze([clip], features=[FeatureSet.SPEECH_EMBEDDING])
        found = listen(analysis, clip.audio, networks)
        speech.append(found.with_cookie_theft(analysis.text) if found and cookie_theft else found)
    frame = pd.DataFrame(
        {"person": example.person, "time": index, "label": int(example.label == impaired)}
        for index, example in enumerate(examples)
    )
    model = train_voice_model(frame, speech.__getitem__, simulated=False, seed=seed)
    heard = dict(zip(examples, speech, strict=True))
    return CorpusRun(
        model,
        {each: read for each in examples if (read := model.read(each.person, heard[each]))},
        silent=[each for each in examples if heard[each] is None],
        unmarked=unmarked,
    )


def participant_clip(example: Example) -> Clip:
    """With a CHAT file of the same name beside it: its words, and the investigator cut out."""
    audio, path = decode(example.path), example.path.with_suffix(".cha")
    if not path.exists():
        return Clip(audio)
    transcript = read_chat(path.read_bytes(), name=str(path))
    edges = [edge for span in spans(transcript.utterances) for edge in span]
    gaps = zip([0, *edges[1::2]], [*edges[::2], inf], strict=True) if edges else []
    seconds = len(audio) / RATE
    others = tuple((min(a, seconds), min(b, seconds)) for a, b in gaps if a < b)
    return Clip(audio, exclude=others, transcript=transcript.text)

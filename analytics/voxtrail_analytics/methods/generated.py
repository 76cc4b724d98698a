"""A simulated corpus with a planted difference, to check that a method can learn at all.

Everyone describes a kitchen in sentences of the same length. The impaired mostly put fillers and
vague words where the others name things, and aloud they drawl and pause. Each person also starts
every sentence with a name of their own, which helps a method only if their visits cross the folds.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

from voxtrail_analytics.methods.corpus import Corpus, Sample, Sentence
from voxtrail_analytics.speech.audio import RATE, Samples, to_wav
from voxtrail_analytics.speech.voice import synthesize_all

_PRECISE = (
    ("the mother", "the boy", "the girl", "the woman", "her son", "his sister"),
    ("dries", "takes", "holds", "drops", "washes", "wants"),
    ("a plate", "a cookie", "the stool", "the jar", "a towel", "the cups"),
)
_VAGUE = (
    ("uh somebody", "um she", "that one", "uh he", "um they", "er someone"),
    ("does", "has", "gets", "did", "got", "had"),
    ("uh something", "that thing", "some stuff", "um whatever", "those things", "er that"),
)
# An odd number of them, so that in a larger corpus those who share a name differ in their label.
_NAMES = (
    "alice amy ann ben beth bill bob carl claire dan dave diane ed ellen emma eric frank fred "
    "george grace hank helen henry ian jack jane jill joe john julie kate ken laura lee lucy mark "
    "mary max nick nora paul pete rose ruth sam sue ted tom will"
)
_VAGUENESS = (0.1, 0.9)  # the share of phrases, for each label
_PACE, _PAUSE = (1.4, 0.9), (0.02, 0.1)  # for each label; a pause is the mean, in seconds
_QUESTION = "tell me more"
_HEAD = """@UTF8
@Begin
@Languages:\teng
@Participants:\tPAR Participant, INV Investigator
@Comment:\tSimulated data: this person does not exist.
"""


def generate(
    people: int = 40, *, visits: int = 1, sentences: int = 3, changing: float = 0, seed: int = 0
) -> Corpus:
    """Half of the people start impaired. The share `changing` cross over at their last visit."""
    random, names = np.random.default_rng(seed), _NAMES.split()
    samples = []
    for number in range(people):
        person, name = f"{number:03}", names[number % len(names)]
        for visit in range(visits):
            crossed = visit == visits - 1 and number < changing * people
            label = (number + crossed) % 2
            said = tuple(_sentence(name, label, random) for _ in range(sentences))
            samples.append(Sample(f"{person}-{visit}", person, visit, label, said))
    return Corpus(tuple(samples), simulated=True)


def shuffle_by_person(corpus: Corpus, seed: int = 0) -> Corpus:
    """Each person takes the labels of another who has as many visits."""
    random = np.random.default_rng(seed)
    visits: dict[str, list[Sample]] = {}
    for position in corpus.panel.session:
        visits.setdefault(corpus.samples[position].person, []).append(corpus.samples[position])
    labels: dict[str, int | None] = {}
    for count in sorted(set(map(len, visits.values()))):
        alike = [each for each in visits.values() if len(each) == count]
        for own, other in zip(alike, random.permutation(len(alike)), strict=True):
            labels |= {a.id: b.label for a, b in zip(own, alike[other], strict=True)}
    return replace(corpus, samples=tuple(replace(s, label=labels[s.id]) for s in corpus.samples))


def write(corpus: Corpus, folder: Path, *, aloud: bool = False, seed: int = 0) -> None:
    """As CHAT files in a subfolder for each class, with recordings beside them if `aloud`."""
    random = np.random.default_rng(seed)
    words = sorted({*_QUESTION.split(), *(word for each in corpus.samples for word in each.words)})
    # A word at a time, so that every word's times are exact.
    voices = [
        dict(zip(words, map(_trimmed, synthesize_all(words, pace=pace)), strict=True))
        for pace in (_PACE if aloud else ())
    ]
    pitches = {person: random.integers(18, 23) for person in corpus.panel.people}
    for sample in corpus.samples:
        label = sample.label or 0
        path = folder / corpus.classes[label] / f"{sample.id}.cha"
        path.parent.mkdir(parents=True, exist_ok=True)
        lines, sound = [], [np.zeros(RATE // 10)]
        turns = [("INV", _QUESTION.split()), *(("PAR", each.words) for each in sample.sentences)]
        for speaker, said in turns:
            if not aloud:
                lines.append(f"*{speaker}:\t{' '.join(said)} .")
                continue
            manner, pitch = (label, pitches[sample.person]) if speaker == "PAR" else (0, 25)
            times = []
            for word in said:
                start = sum(map(len, sound))
                sound.append(resample_poly(voices[manner][word], 20, pitch))
                times.append((start, start + len(sound[-1])))
                sound.append(np.zeros(round(random.exponential(_PAUSE[manner]) * RATE)))
            timed = (f"{word} {_bullet(*time)}" for word, time in zip(said, times, strict=True))
            lines.append(f"*{speaker}:\t{' '.join(said)} . {_bullet(times[0][0], times[-1][1])}")
            lines.append(f"%wor:\t{' '.join(timed)} .")
        path.write_text(_HEAD + "\n".join([*lines, "@End\n"]), encoding="utf-8")
        if aloud:
            audio = np.concatenate(sound)
            audio += random.normal(0, 0.001, len(audio))
            path.with_suffix(".wav").write_bytes(to_wav(audio.astype(np.float32)))


def _trimmed(audio: Samples) -> Samples:
    loud = np.flatnonzero(np.abs(audio) > 0.02)
    return audio[loud[0] : loud[-1]]


def _bullet(start: int, end: int) -> str:
    return f"\x15{start * 1000 // RATE}_{end * 1000 // RATE}\x15"


def _sentence(name: str, label: int, random: np.random.Generator) -> Sentence:
    phrases = [
        str(random.choice(vague if random.random() < _VAGUENESS[label] else precise))
        for precise, vague in zip(_PRECISE, _VAGUE, strict=True)
    ]
    return Sentence((name, *" ".join(phrases).split()))

"""Methods as a user asks for them, run on the samples that all of them can use."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal import metrics
from voxtrail_analytics.longitudinal.evaluation import Truth, score
from voxtrail_analytics.longitudinal.folds import FOLDS
from voxtrail_analytics.longitudinal.results import Result, Task
from voxtrail_analytics.methods import augment
from voxtrail_analytics.methods.cache import Cache, digest, stamp
from voxtrail_analytics.methods.corpus import Corpus, Sample
from voxtrail_analytics.methods.estimator import Context
from voxtrail_analytics.methods.evaluation import HeldOut, cross_validate
from voxtrail_analytics.methods.extras import needing_extra
from voxtrail_analytics.methods.registry import find
from voxtrail_analytics.methods.sound import Sound
from voxtrail_analytics.speech.audio import probe

FEWEST_PEOPLE = 4
_OVERRUN = 2.0  # seconds by which a transcriber's last mark may pass the end of the recording


@dataclass(frozen=True)
class Design:
    """What methods must share for a comparison to be fair."""

    task: Task = "state"
    folds: int = FOLDS
    repeats: int = 1
    seed: int = 0
    cache: Cache = field(default_factory=Cache)


class Run:
    """One method with its settings, all checked on making it. `augment.KEY` sets an augmenter's."""

    def __init__(
        self, name: str, given: Mapping[str, Any], design: Design, *, title: str = ""
    ) -> None:
        self.name, self.title, self.design = name, title or name, design
        self.context = Context(design.task, design.seed, design.cache)
        own = {key: value for key, value in given.items() if key.partition(".")[0] != "augment"}
        self.estimator = find(name).build(own, self.context)
        self.settings = self.estimator.settings.model_dump(mode="json")
        names = [each.strip() for each in given.get("augment", "").split(",") if each.strip()]
        options = {k.partition(".")[2]: v for k, v in given.items() if k.startswith("augment.")}
        self.augment = None
        if names and not self.estimator.needs_text:
            raise InputError(f"Augmenting changes words, and {name} reads none.")
        if names:
            settings = augment.AugmentSettings.parse(options)
            with needing_extra():
                self.augment = augment.build(names, settings, self.context)
            self.settings["augment"] = ",".join(names)
            self.settings |= {
                f"augment.{k}": v for k, v in settings.model_dump(mode="json").items()
            }
        elif options:
            raise InputError(f"The setting augment.{min(options)} needs --augment.")

    def __call__(self, corpus: Corpus) -> "Outcome":
        design = self.design
        truth = Truth.of(corpus.panel, design.task)
        if len(np.unique(truth.code)) < FEWEST_PEOPLE:
            what = "two labelled visits" if design.task == "change" else "a label"
            raise InputError(f"Fewer than {FEWEST_PEOPLE} people have {what}.")
        folds, resume = design.folds, self._digest(corpus)
        repeats = [
            cross_validate(
                self.estimator,
                corpus,
                folds=folds,
                augment=self.augment,
                repeat=repeat,
                resume=resume,
            )
            for repeat in range(design.repeats)
        ]
        # The guesses have rows for the labelled questions only.
        truth = replace(truth, rows=np.ones(len(truth.labels), bool))
        draws = metrics.resample(len(corpus.panel.people), design.seed)
        result = score(self.title, truth, [each.guesses for each in repeats], draws)
        return Outcome(self, result, repeats)

    def _digest(self, corpus: Corpus) -> str:
        values = [v for each in self.settings.values() for v in np.ravel(each).tolist()]
        named = [Path(value).expanduser() for value in values if value and isinstance(value, str)]
        sounds = {sample.recording for sample in corpus.samples if sample.recording}
        code = sorted(Path(__file__).parent.rglob("*.py"))
        hardware = self.context.hardware if self.estimator.needs_torch or self.augment else None
        return digest(
            [self.name, self.settings, self.design.task, self.design.seed, hardware],
            [version(library) for library in ("voxtrail", "torch", "transformers")],
            [stamp(path) for path in (*filter(os.path.exists, named), *sorted(sounds), *code)],
            [repr(sample) for sample in corpus.samples],
        )


@dataclass(frozen=True, eq=False)
class Outcome:
    run: Run
    result: Result
    repeats: list[HeldOut]


def usable(corpus: Corpus, runs: Sequence[Run]) -> Corpus:
    """Without the samples that lack what any of the runs needs, which the notes then name."""
    if reader := next((run for run in runs if run.estimator.needs_text), None):
        corpus = _keep(corpus, reader, lambda each: each.words, "no words of the participant's")
    if listener := next((run for run in runs if run.estimator.needs_audio), None):
        corpus = _keep(corpus, listener, lambda each: each.recording, "no recording")
        untimed = "another speaker, and no time marks to cut them out (--all-voices keeps them in)"
        corpus = _keep(corpus, listener, lambda each: each.floor != (), untimed)
        _check_recordings(corpus.samples)
    return corpus


def _keep(corpus: Corpus, run: Run, has: Callable[[Sample], object], lack: str) -> Corpus:
    kept = tuple(filter(has, corpus.samples))
    if not (lost := [sample.id for sample in corpus.samples if not has(sample)]):
        return corpus
    which = ", ".join(lost[:3]) + f" and {len(lost) - 3:,} more" * (len(lost) > 3)
    if len({sample.label for sample in kept} - {None}) < 2:
        raise InputError(f"{run.name} cannot run: there is {lack} in {which}.")
    return replace(corpus, samples=kept).noting(f"Left out, with {lack}: {which}.")


def _check_recordings(samples: Iterable[Sample]) -> None:
    """Now, so that none fails hours into a run."""
    owners: dict[Any, Sample] = {}
    for sample in tqdm(samples, desc="Recordings", leave=False, disable=None):
        sound = Sound.of(sample)
        seconds, last = probe(sound.recording), max(end for _, end in sample.floor or [(0, 0)])
        if last > seconds + _OVERRUN:
            raise InputError(
                f"{sample.id} has speech at {last:.0f} s, but its recording lasts {seconds:.0f} s."
            )
        if (other := owners.setdefault(sound, sample)).person != sample.person:
            raise InputError(f"{other.id} and {sample.id} both claim {sound.recording}.")

"""Fitting a voice model by folds of people, under the same activation test as any other model."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal.baselines import run_baselines
from voxtrail_analytics.longitudinal.evaluation import summarise
from voxtrail_analytics.longitudinal.folds import Guesses, Predictions, assign_folds
from voxtrail_analytics.longitudinal.panel import DEMOGRAPHICS, OUTCOMES, Panel, Schema
from voxtrail_analytics.longitudinal.permutation import permute_learning
from voxtrail_analytics.longitudinal.training import labelled_panel, one_thread
from voxtrail_analytics.saliency.axes import CHUNK_SECONDS
from voxtrail_analytics.saliency.evidence import Norm

from .chunks import chunk_means
from .heads import Joined
from .model import VoiceModel
from .speech import Biomarker, Speech

FOLDS = 5
# Overlapping chunks repeat each other, so a sample of them teaches as much, in bounded memory.
CHUNKS_A_SIZE = 6
WELL_SAMPLED = 200  # sessions; each further one gives a single chunk of each size
FEWEST_IN_A_NORM = 5

Loader = Callable[[Any], Speech | None]


@dataclass(frozen=True)
class Sample:
    """What training keeps of a session."""

    chunks: dict[Biomarker, np.ndarray]
    means: dict[Biomarker, np.ndarray]

    @classmethod
    def of(cls, speech: Speech, each_size: int, random: np.random.Generator) -> "Sample":
        steps = np.hstack(list(speech.features.values()))
        sizes = [chunk_means(steps, seconds) for seconds in CHUNK_SECONDS]
        picked = np.vstack([rows[random.permutation(len(rows))[:each_size]] for rows in sizes])
        edges = np.cumsum([rows.shape[1] for rows in speech.features.values()])[:-1]
        return cls(
            dict(zip(speech.features, np.hsplit(picked, edges), strict=True)),
            {biomarker: rows.mean(axis=0) for biomarker, rows in speech.features.items()},
        )

    def only(self, biomarkers: list[Biomarker]) -> "Sample":
        return Sample(
            {each: self.chunks[each] for each in biomarkers},
            {each: self.means[each] for each in biomarkers},
        )


@one_thread
def train_voice_model(
    frame: pd.DataFrame, load: Loader, *, simulated: bool, cutoff: float = 26, seed: int = 0
) -> VoiceModel:
    """`frame` is a study's sessions and labels, as `longitudinal.training.train` takes them.

    `load` gives the speech of the session that an index of the frame names, or None. It is called
    twice for each labelled session, so that the recordings need not all fit in memory.
    """
    frame = frame.filter(["person", "time", "channel", *OUTCOMES, *DEMOGRAPHICS])
    frame = frame[frame.reindex(columns=OUTCOMES).notna().any(axis="columns")]
    samples = _samples(frame.index, load, np.random.default_rng(seed))
    biomarkers = list(next(iter(samples.values())).means)
    panel = _panel(frame, samples, cutoff)

    folds = assign_folds(panel, FOLDS, seed)
    fold_fits = [_fit(panel.take(folds[panel.code] != k), samples, seed) for k in np.unique(folds)]
    verdicts = []
    for session, fold in zip(panel.session, folds[panel.code], strict=True):
        if (speech := load(session)) is None:
            raise InputError("A recording was removed during training. Train again.")
        verdict = fold_fits[fold].predict([speech.features[each] for each in biomarkers])
        verdicts.append(verdict.by_axis([each.axis for each in biomarkers]))
    held_out = pd.DataFrame(verdicts)

    guesses = Guesses.binary(expit(held_out["mean"].to_numpy()), prevalence=0.5)
    predictions = {"default": Predictions(guesses), **run_baselines(panel, folds)}
    evaluation = summarise(
        panel,
        {method: [Predictions(found.state)] for method, found in predictions.items()},
        # Refitting the network for each permutation would take hours. This asks whether its
        # inputs carry the labels; the baselines ask whether the network made use of them.
        permute_learning(panel, seed),
        folds=len(fold_fits),
        simulated=simulated,
        seed=seed,
    )
    return VoiceModel(
        kind="ovbm",
        biomarkers=biomarkers,
        evaluation=evaluation,
        norms=_norms(held_out[panel.below == 0], panel.code[panel.below == 0]),
        fit=_fit(panel, samples, seed),
        fold_fits=fold_fits,
        fold_of=dict(zip(panel.people.tolist(), folds.tolist(), strict=True)),
    )


def fit_sessions(
    sessions: Sequence[tuple[Speech, str, bool]], seed: int = 0
) -> tuple[Joined, list[Biomarker]]:
    """One network, and what it reads, from each session's speech, person and impairment."""
    rows = [(person, time, int(label)) for time, (_, person, label) in enumerate(sessions)]
    frame = pd.DataFrame(rows, columns=["person", "time", "label"])
    samples = _samples(frame.index, lambda row: sessions[row][0], np.random.default_rng(seed))
    panel = Panel.of(frame.loc[[*samples]], Schema(features=("time",)))
    return _fit(panel, samples, seed), list(next(iter(samples.values())).means)


def _samples(sessions: pd.Index, load: Loader, random: np.random.Generator) -> dict[Any, Sample]:
    """The sessions that have speech from the commonest set of biomarkers."""
    samples: dict[Any, Sample] = {}
    for session in sessions[random.permutation(len(sessions))]:
        if speech := load(session):
            each_size = CHUNKS_A_SIZE if len(samples) < WELL_SAMPLED else 1
            samples[session] = Sample.of(speech, each_size, random)
    if not samples:
        raise InputError("No labelled session has a recording with speech in it.")
    usual = Counter(frozenset(sample.means) for sample in samples.values()).most_common(1)[0][0]
    ordered = sorted(usual, key=lambda biomarker: biomarker.axis)
    return {key: each.only(ordered) for key, each in samples.items() if usual <= each.means.keys()}


def _panel(frame: pd.DataFrame, samples: dict[Any, Sample], cutoff: float) -> Panel:
    """The sessions, with each biomarker's mean as a block of features."""
    tables = [
        pd.DataFrame([s.means[each] for s in samples.values()], [*samples]).add_prefix(f"{index}_")
        for index, each in enumerate(next(iter(samples.values())).means)
    ]
    blocks = {str(index): tuple(table.columns) for index, table in enumerate(tables)}
    joined = pd.concat([frame, *tables], axis="columns", join="inner")
    return labelled_panel(joined, Schema(blocks=blocks, cutoff=cutoff))


def _fit(panel: Panel, samples: dict[Any, Sample], seed: int) -> Joined:
    if len(np.unique(panel.below)) < 2:
        raise InputError("Too few people on one side of the cutoff have a recording.")
    chunks = [list(samples[session].chunks.values()) for session in panel.session]
    counts = [len(rows[0]) for rows in chunks]
    return Joined.fit(
        [np.vstack(rows) for rows in zip(*chunks, strict=True)],
        np.repeat(panel.below.astype(int), counts),
        np.repeat(panel.code, counts),
        seed,
    )


def _norms(healthy: pd.DataFrame, person: np.ndarray) -> dict[str, Norm]:
    return {
        str(axis): Norm(
            mean=values.mean(), deviation=values.std(), source="against its healthy sessions"
        )
        for axis, values in healthy.items()
        if len(set(person[values.notna()])) >= FEWEST_IN_A_NORM and values.std() > 1e-6
    }

"""Each sentence is classified alone, from its word vectors, sound and word times."""

from collections.abc import Sequence
from math import inf
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from pydantic import Field, FilePath, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.corpus import Sample, Sentence
from voxtrail_analytics.methods.encoders import BERT, Ear, Hearing
from voxtrail_analytics.methods.estimator import Context, Estimator, Predictor
from voxtrail_analytics.methods.networks import Standardise, padded
from voxtrail_analytics.methods.sound import Sound
from voxtrail_analytics.methods.training import Training, infer, snapshot, train
from voxtrail_analytics.methods.vectors import WordVectors

_VALIDATION = 5  # one in this many of each class's people decides when to stop


class SentenceLstmSettings(Hearing, Training):
    inputs: Literal["text", "audio", "text+time", "audio+time", "audio+text", "audio+text+time"] = (
        "text"
    )
    short_sentences: Literal["kept", "removed"] = "kept"
    """Those of one word."""
    vectors: FilePath | None = None
    """word2vec or GloVe. Without a file, the backbone's static embeddings stand in."""
    backbone: str = BERT
    epochs: PositiveInt = 50
    batch_size: PositiveInt = 16
    patience: PositiveInt = 10
    """Epochs without a lower validation loss before training stops."""
    units: int = Field(default=16, ge=1, le=4096)
    dropout: float = Field(default=0.2, ge=0, lt=1)


class _Row(NamedTuple):
    owner: int  # the sample's position
    steps: np.ndarray  # a row for each word: its vector, its times, both or neither
    sound: np.ndarray  # empty without audio


class _Network(nn.Module):
    def __init__(self, rows: Sequence[_Row], settings: SentenceLstmSettings, classes: int) -> None:
        super().__init__()
        inputs, heard = rows[0].steps.shape[1], len(rows[0].sound)
        self.cell: Any = nn.LSTMCell(inputs, settings.units) if inputs else None
        self.scale = Standardise([row.sound for row in rows]) if heard else None
        self.dropout = nn.Dropout(settings.dropout)
        self.classify = nn.Linear(settings.units * bool(inputs) + heard, classes)

    def forward(self, rows: Sequence[_Row]) -> Tensor:
        parts = [self._read([row.steps for row in rows])] if self.cell else []
        if self.scale:
            parts.append(self.dropout(self.scale([row.sound for row in rows])))
        return self.classify(torch.cat(parts, -1))

    def _read(self, sentences: list[np.ndarray]) -> Tensor:
        """A word at a time, since PyTorch's whole LSTM has no recurrent dropout."""
        steps, mask = padded(sentences, self.classify.weight.device)
        output = cell = steps.new_zeros(len(steps), self.cell.hidden_size)
        # The same units drop out at every word of a sentence.
        steps = steps * self.dropout(torch.ones_like(steps[:, :1]))
        kept, outputs = self.dropout(torch.ones_like(output)), []
        for step in steps.unbind(1):
            output, cell = self.cell(step, (output * kept, cell))
            outputs.append(output)
        return torch.stack(outputs, 1)[range(len(steps)), mask.sum(1) - 1]


class SentenceLstm(Estimator[SentenceLstmSettings]):
    defaults = SentenceLstmSettings()

    def __init__(self, settings: SentenceLstmSettings, context: Context) -> None:
        super().__init__(settings, context)
        self.needs_audio = "audio" in settings.inputs
        self._vectors = WordVectors(settings.vectors, settings.backbone, context)
        self._hear = Ear(settings, context)

    def fit(self, samples: Sequence[Sample]) -> Predictor:
        settings, context = self.settings, self.context
        learning, checking = split_for_validation(samples, context.seed)
        rows, checks = self._rows(learning), self._rows(checking)
        if not rows:
            wanted = "two words" if settings.inputs == "text" else "time marks"
            raise InputError(f"sentence-lstm on {settings.inputs} needs sentences with {wanted}.")
        model = _Network(rows, settings, context.classes)
        best = (inf, 0, snapshot(model))

        def losses(batch: list[_Row], owners: Sequence[Sample]) -> Tensor:
            labels = [owners[row.owner].label for row in batch]
            labels = torch.tensor(labels, device=context.hardware.device)
            return functional.cross_entropy(model(batch), labels, reduction="none")

        def stale(epoch: int) -> bool:
            nonlocal best
            # With nobody to spare for validation, the latest epoch counts as the best.
            loss = -epoch
            if checks:
                loss = infer(model, checks, lambda b: losses(b, checking), settings, context).mean()
            if loss < best[0]:
                best = (loss, epoch, snapshot(model))
            return epoch - best[1] >= settings.patience

        train(
            model, rows, lambda b: losses(b, learning).mean(), settings, context, after_epoch=stale
        )
        model.load_state_dict(best[2], strict=False)
        return lambda new: self._predict(model, new)

    def _predict(self, model: nn.Module, samples: Sequence[Sample]) -> np.ndarray:
        """A visit's probabilities are the mean of its sentences'."""
        totals = np.zeros((len(samples), self.context.classes))
        if rows := self._rows(samples):
            found = infer(model, rows, lambda b: model(b).softmax(-1), self.settings, self.context)
            np.add.at(totals, [row.owner for row in rows], found)
        for position in np.flatnonzero(~totals.any(axis=1)).tolist():
            self.context.note(f"{samples[position].id} has no usable sentence, and got even odds.")
            totals[position] = 1
        return totals / totals.sum(axis=1, keepdims=True)

    def _rows(self, samples: Sequence[Sample]) -> list[_Row]:
        inputs, fewest = self.settings.inputs, 1 + (self.settings.short_sentences == "removed")
        usable = [
            (owner, sentence)
            for owner, sample in enumerate(samples)
            for sentence in sample.sentences
            if len(sentence.words) >= fewest and (sentence.span or inputs == "text")
        ]
        steps = [np.empty((len(sentence.words), 0), np.float32) for _, sentence in usable]
        sounds = np.empty((len(usable), 0), np.float32)
        if "text" in inputs:
            steps = self._vectors.for_each([sentence.words for _, sentence in usable])
        if "time" in inputs:
            steps = [
                np.hstack([a, self._times(s)]) for a, (_, s) in zip(steps, usable, strict=True)
            ]
        if "audio" in inputs and usable:
            sounds = self._hear([Sound.of(samples[owner], s.span) for owner, s in usable])
        return [_Row(owner, *rest) for (owner, _), *rest in zip(usable, steps, sounds, strict=True)]

    def _times(self, sentence: Sentence) -> np.ndarray:
        """Each word's start and end, in seconds from the first word's start."""
        times = np.array(sentence.word_times, np.float32)
        if len(times) != len(sentence.words):
            self.context.note("Words with no times of their own share out their sentence's evenly.")
            start, end = sentence.span or (0, 0)
            edges = np.linspace(start, end, len(sentence.words) + 1, dtype=np.float32)
            times = np.column_stack([edges[:-1], edges[1:]])
        return times - times[0, 0]


def split_for_validation(samples: Sequence[Sample], seed: int) -> tuple[list[Sample], list[Sample]]:
    """By person. Copies of the validation people's speech go to neither side."""
    random, held = np.random.default_rng(seed), set()
    label_of = {sample.person: sample.label for sample in samples}
    for label in (0, 1):
        people = [person for person, own in label_of.items() if own == label]
        held |= {people[k] for k in random.permutation(len(people))[: len(people) // _VALIDATION]}
    return (
        [sample for sample in samples if sample.person not in held],
        [sample for sample in samples if sample.person in held and not sample.parent],
    )

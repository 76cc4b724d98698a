"""Frozen encoders. Each loads only when the cache lacks something, and never sees a label."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.cache import stamp
from voxtrail_analytics.methods.estimator import Context, Settings
from voxtrail_analytics.methods.sound import Sound
from voxtrail_analytics.speech import hub
from voxtrail_analytics.speech.audio import RATE, Samples
from voxtrail_analytics.speech.embeddings import SpeechEmbedder
from voxtrail_analytics.speech.voice import Voice, synthesize_all

T = TypeVar("T")

BERT = "google-bert/bert-base-uncased"
# Raise this with any change that can alter a feature.
_VERSION = 1
_WINDOW = 10 * RATE  # attention's cost grows with the square of the length
_SHORTEST = RATE // 10


class Hearing(Settings):
    audio_backbone: str = "facebook/wav2vec2-base-960h"
    """WavLM, wav2vec 2.0, HuBERT or XLS-R, by hub name or folder."""
    audio_layer: Literal["middle", "last"] = "middle"
    """In a model tuned to recognise words, the last keeps little of the voice."""


def windows(audio: Samples) -> list[Samples]:
    audio = np.pad(audio, (0, max(_SHORTEST - len(audio), 0)))
    return np.array_split(audio, -(-len(audio) // _WINDOW))


class _Frozen:
    def __init__(self, backbone: str, context: Context) -> None:
        self._backbone, self._context = backbone, context

    def _map(
        self,
        title: str,
        items: Sequence[T],
        compute: Callable[[list[T]], Sequence[np.ndarray]],
        **options: Any,
    ) -> list[np.ndarray]:
        maker = [title, _VERSION, stamp(hub.locate(self._backbone)), self._context.hardware]
        # Loading and running a model draws random numbers, which a cached run would not draw.
        with torch.random.fork_rng(), torch.no_grad():
            return self._context.cache.map(maker, items, compute, **options)


class Ear(_Frozen):
    """A vector for each sound: the mean of a speech encoder's frames."""

    def __init__(self, settings: Hearing, context: Context) -> None:
        super().__init__(settings.audio_backbone, context)
        self._layer = ("last", "middle").index(settings.audio_layer)

    def __call__(self, sounds: Sequence[Sound]) -> np.ndarray:
        def compute(batch: list[Sound]) -> list[np.ndarray]:
            return [self._pool(sound.joined()) for sound in batch]

        found = self._map("Hearing", sounds, compute, key=lambda sound: sound.key, batch=1)
        return np.stack(found)[:, self._layer]

    def read_aloud(self, texts: Sequence[str]) -> np.ndarray:
        """The same, for each text in the synthetic voice."""

        def compute(batch: list[str]) -> list[np.ndarray]:
            return [self._pool(audio) for audio in synthesize_all(batch)]

        found = self._map("Synthesising", texts, compute, key=lambda text: (Voice.PROMPT, text))
        return np.stack(found)[:, self._layer]

    def _pool(self, audio: Samples) -> np.ndarray:
        frames = np.concatenate([self._embedder(window) for window in windows(audio)], axis=1)
        return frames.mean(axis=1)

    @cached_property
    def _embedder(self) -> SpeechEmbedder:
        return SpeechEmbedder(self._backbone, self._context.hardware)


class WordsInContext(_Frozen):
    """For each text, a row a word: the mean of BERT's last layer over the word's pieces."""

    def __call__(self, texts: Sequence[Sequence[str]]) -> list[np.ndarray]:
        return self._map("Reading", texts, lambda batch: [*map(self._encode, batch)], batch=1)

    def _encode(self, words: Sequence[str]) -> np.ndarray:
        tokenizer, model = self._loaded
        hardware = self._context.hardware
        # RoBERTa keeps two of its positions for padding.
        longest = min(tokenizer.model_max_length, model.config.max_position_embeddings - 2)
        pieces = tokenizer(
            list(words),
            is_split_into_words=True,
            truncation=True,
            max_length=longest,
            return_overflowing_tokens=True,
        )
        sums = np.zeros((len(words), model.config.hidden_size), np.float32)
        counts = np.zeros((len(words), 1), np.float32)
        for number, tokens in enumerate(pieces["input_ids"]):
            states = model(input_ids=torch.tensor([tokens], device=hardware.device))[0][0]
            for word, state in zip(pieces.word_ids(number), states.float().cpu(), strict=True):
                if word is not None:
                    sums[word] += state.numpy()
                    counts[word] += 1
        return sums / np.maximum(counts, 1)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        model, _ = hub.load_network(AutoModel, self._backbone)
        if model.main_input_name != "input_ids" or model.config.is_encoder_decoder:
            raise InputError(f"The model {self._backbone} is not a text encoder such as BERT.")
        self._context.hardware.accelerate(model)
        tokenizer = hub.load(AutoTokenizer, self._backbone, add_prefix_space=True)
        return tokenizer, self._context.hardware.adopt(model)

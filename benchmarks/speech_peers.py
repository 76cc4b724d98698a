"""The stacks that ours is measured against, written as their own documentation would have it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
import transformers

from voxtrail_analytics.speech.analysis import Clip
from voxtrail_analytics.speech.audio import RATE, Samples
from voxtrail_analytics.speech.hub import fetch_models
from voxtrail_analytics.speech.settings import SpeechSettings


class PapersStack:
    """transformers' Whisper, wav2vec 2.0 and BERT in float32, and openSMILE, answer by answer."""

    def __init__(self, settings: SpeechSettings, threads: int) -> None:
        torch.set_num_threads(threads)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.threads = threads
        self.whisper, self.audio_model, self.text_model = map(str, fetch_models(settings))

    def analyze(self, clips: Sequence[Clip]) -> list[dict[str, Any]]:
        results = []
        for clip in clips:
            text, words = self.transcribe(clip.audio)
            results.append(
                {
                    "text": text,
                    "words": words,
                    "opensmile": [smile(clip.audio, RATE) for smile in self._smiles],
                    "speech_embedding": self.speech_frames(clip.audio).mean(0),
                    "text_embedding": self.text_embedding(text),
                }
            )
        return results

    def transcribe(self, audio: Samples) -> tuple[str, list[Any]]:
        found = self._recogniser(audio, return_timestamps="word", generate_kwargs={"num_beams": 1})
        return found["text"], found["chunks"]

    @torch.inference_mode()
    def speech_frames(self, audio: Samples) -> np.ndarray:
        extractor, model = self._speech_model
        inputs = extractor(audio, sampling_rate=RATE, return_tensors="pt")
        return model(inputs.input_values).last_hidden_state[0].numpy()

    @torch.inference_mode()
    def text_embedding(self, text: str) -> np.ndarray:
        tokenizer, model = self._text_model
        inputs = tokenizer(text, truncation=True, return_tensors="pt")
        return model(**inputs).last_hidden_state[0].mean(0).numpy()

    @cached_property
    def _recogniser(self) -> Any:
        return transformers.pipeline(
            "automatic-speech-recognition", self.whisper, device="cpu", dtype=torch.float32
        )

    @cached_property
    def _speech_model(self) -> tuple[Any, Any]:
        extractor = transformers.AutoFeatureExtractor.from_pretrained(self.audio_model)
        return extractor, _float32(self.audio_model)

    @cached_property
    def _text_model(self) -> tuple[Any, Any]:
        tokenizer = transformers.AutoTokenizer.from_pretrained(self.text_model)
        return tokenizer, _float32(self.text_model)

    @cached_property
    def _smiles(self) -> list[Any]:
        from opensmile import FeatureLevel, FeatureSet, Smile

        sets = (FeatureSet.eGeMAPSv02, FeatureSet.ComParE_2016)
        return [Smile(name, FeatureLevel.Functionals) for name in sets]


class PeerStack(PapersStack):
    """The same with faster-whisper: int8, greedy, its voice detector, and word times."""

    def transcribe(self, audio: Samples) -> tuple[str, list[Any]]:
        # A temperature of 0 turns off its retries, which would only make it slower.
        segments, _ = self._recogniser.transcribe(
            audio, "en", beam_size=1, temperature=0, vad_filter=True, word_timestamps=True
        )
        words = [word for segment in segments for word in segment.words]
        return "".join(word.word for word in words).strip(), words

    @cached_property
    def _recogniser(self) -> Any:
        from ctranslate2.converters import TransformersConverter
        from faster_whisper import WhisperModel

        with TemporaryDirectory() as scratch:
            files = ["tokenizer.json", "preprocessor_config.json"]
            converter = TransformersConverter(self.whisper, copy_files=files)
            folder = converter.convert(str(Path(scratch, "model")), quantization="int8")
            return WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=self.threads)


def _float32(folder: str) -> Any:
    return transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)

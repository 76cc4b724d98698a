"""Speech to words. The recogniser may know the kind of answer to expect, never the answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, WhisperFeatureExtractor, WhisperForConditionalGeneration

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech import hub, whisper
from voxtrail_analytics.speech.alignment import token_edges
from voxtrail_analytics.speech.analysis import Expect
from voxtrail_analytics.speech.audio import RATE, Samples
from voxtrail_analytics.speech.kernels import Hardware

# Raise this with any change that can alter a transcript.
_VERSION = 1

# What Whisper is told came before. None holds a number, a date or a word of any list.
_PROMPTS = {Expect.NUMBERS: " The numbers are:", Expect.DATE: " The date is:"}
_NUMBER = re.compile(r" (\d+|zero|one|two|three|four|five|six|seven|eight|nine|ten)", re.I)
_NUMBER_BONUS = 2.5
_TOKENS_A_SECOND = 9  # more than anyone says; a transcript that reaches it is looping


class Heard(NamedTuple):
    word: str
    start: int  # samples
    end: int


@dataclass(eq=False)
class _Transcript:
    audio: Samples
    expect: Expect
    prompt: list[int]
    limit: int
    tokens: list[int] = field(default_factory=list)
    words: list[Heard] | None = None  # until it ends


class Recogniser:
    def __init__(self, name: str, hardware: Hardware) -> None:
        name = hub.whisper_name(name)
        if hub.load(AutoConfig, name).model_type != "whisper":
            raise InputError(f"The model {name} is not a Whisper model.")
        model, weights = hub.load_network(WhisperForConditionalGeneration, name)
        self.version = f"{weights}/{_VERSION}"
        filters = WhisperFeatureExtractor(model.config.num_mel_bins).mel_filters
        self._encoder = whisper.Encoder(model.model.encoder, torch.from_numpy(filters), hardware)
        self._decoder = whisper.Decoder(model.model.decoder, hardware)
        self._tokenizer = Tokenizer.from_file(str(hub.locate(name) / "tokenizer.json"))
        self._end = self._tokenizer.token_to_id("<|endoftext|>")

        rules, config = model.generation_config, model.config
        self._heads = getattr(rules, "alignment_heads", None) or [
            (layer, head)
            for layer in range(config.decoder_layers // 2, config.decoder_layers)
            for head in range(config.decoder_attention_heads)
        ]
        task = "<|en|><|transcribe|>" if getattr(rules, "is_multilingual", False) else ""
        start = f"<|startoftranscript|>{task}<|notimestamps|>"
        self._prompts = {
            expect: self._encode(
                f"<|startofprev|>{_PROMPTS[expect]}{start}" if expect in _PROMPTS else start
            )
            for expect in Expect
        }
        self._allowed = torch.zeros(config.vocab_size, device=hardware.device)
        self._allowed[rules.suppress_tokens or []] = -torch.inf
        self._allowed[self._end + 1 :] = -torch.inf
        self._pieces = self._tokenizer.decode_batch([[token] for token in range(self._end)])
        self._word_starts = {i for i, p in enumerate(self._pieces) if re.match(" [A-Za-z]", p)}
        numbers = [i for i, piece in enumerate(self._pieces) if _NUMBER.fullmatch(piece)]
        self._number_bonus = torch.zeros_like(self._allowed)
        self._number_bonus[numbers] = _NUMBER_BONUS

    def __call__(self, windows: Sequence[tuple[Samples, Expect]]) -> list[list[Heard]]:
        """The words in each window, which holds up to 30 seconds of speech."""
        transcripts = [self._begin(audio, expect) for audio, expect in windows]
        self._decode(transcripts)
        return [transcript.words or [] for transcript in transcripts]

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _begin(self, audio: Samples, expect: Expect) -> _Transcript:
        limit = 10 + round(len(audio) / RATE * _TOKENS_A_SECOND)
        return _Transcript(audio, expect, self._prompts[expect], limit)

    def _decode(self, transcripts: Sequence[_Transcript]) -> None:
        """Greedy, with no penalty on repeats: they are scored."""
        rows = [*transcripts]
        sounds = [self._encoder(each.audio) for each in rows]
        prompts, limit = [each.prompt for each in rows], max(each.limit for each in rows)
        batch = whisper.Batch(self._decoder, sounds, prompts, limit)
        while rows:
            logits = batch.step([token for each in rows for token in each.tokens[-1:]])
            logits += self._allowed
            for row, token in reversed([*enumerate(logits.argmax(-1).tolist())]):
                each = rows[row]
                if each.expect is Expect.NUMBERS and token in self._word_starts:
                    # "Five" may win over "bye", but no number ever takes the place of nothing.
                    token = int((logits[row] + self._number_bonus).argmax())
                if token != self._end and len(each.tokens) < each.limit:
                    each.tokens.append(token)
                    continue
                each.words = self._words(each, batch.attention(row, self._heads))
                last = rows.pop()
                if last is not each:
                    rows[row] = last
                    batch.move(len(rows), row)

    def _words(self, transcript: _Transcript, attention: torch.Tensor) -> list[Heard]:
        tokens, frames = transcript.tokens, -(-len(transcript.audio) // whisper.FRAME)
        if not tokens:
            return []
        scores = attention[..., :frames]
        edges = [edge * whisper.FRAME for edge in token_edges(scores.cpu().numpy())]
        pieces = [self._pieces[token] for token in tokens]
        starts = [i for i, piece in enumerate(pieces) if i == 0 or piece.startswith(" ")]
        words = []
        for first, after in zip(starts, [*starts[1:], len(tokens)], strict=True):
            # The time that Whisper spends on a comma is the pause after the word.
            spoken = [i for i in range(first, after) if any(map(str.isalnum, pieces[i]))]
            if spoken:
                text = self._tokenizer.decode(tokens[first:after]).strip()
                words.append(Heard(text, edges[first], edges[spoken[-1] + 1]))
        return words

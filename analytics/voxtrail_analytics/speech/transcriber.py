"""Greedy decoding of windows of speech, with no penalty on repeats: they are scored."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, WhisperFeatureExtractor, WhisperForConditionalGeneration

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech import hub, whisper
from voxtrail_analytics.speech.activity import Span
from voxtrail_analytics.speech.alignment import Heard, focus, passed_over, token_edges
from voxtrail_analytics.speech.analysis import Expect
from voxtrail_analytics.speech.audio import FRAME, RATE, Samples
from voxtrail_analytics.speech.kernels import Hardware
from voxtrail_analytics.speech.measures import words_spoken

# What Whisper is told came before. None holds a number, a date or a word of any list.
_PROMPTS = {Expect.NUMBERS: " The numbers are:", Expect.DATE: " The date is:"}
_NUMBER = re.compile(r" (\d+|zero|one|two|three|four|five|six|seven|eight|nine|ten)", re.I)
_NUMBER_BONUS = 2.5  # log odds, the same for every number
# Once Whisper has written "twenty, nineteen" as a year, it drops numbers from the rest of the run.
_YEAR = re.compile(r" ?(19|20)(?!00)\d\d")
_TOKENS_A_SECOND = 9  # more than anyone says; a transcript that reaches it is looping


@dataclass(eq=False)
class Transcript:
    """A window, and after `Transcriber.fill` what was heard in it."""

    audio: Samples
    expect: Expect
    #: Whether Whisper passed over it when it was part of a longer window.
    suspect: bool = False
    tokens: list[int] = field(default_factory=list)
    words: list[Heard] = field(default_factory=list)
    passed_over: list[Span] = field(default_factory=list)
    #: Whisper's own estimate that it heard no speech. After a prompt it is always near a half.
    no_speech: float | None = None
    log_probability: float = 0.0

    def piece(self, span: Span) -> "Transcript":
        suspect = self.suspect or span in self.passed_over
        return Transcript(self.audio[slice(*span)], self.expect, suspect)

    @property
    def limit(self) -> int:
        return 10 + round(len(self.audio) / RATE * _TOKENS_A_SECOND)

    @property
    def looped(self) -> bool:
        return len(self.tokens) == self.limit

    @property
    def confidence(self) -> float:
        """The mean log probability of its tokens and its end."""
        return self.log_probability / (len(self.tokens) + 1)


class Transcriber:
    def __init__(self, name: str, hardware: Hardware) -> None:
        name = hub.whisper_name(name)
        if hub.load(AutoConfig, name).model_type != "whisper":
            raise InputError(f"The model {name} is not a Whisper model.")
        model, self.version = hub.load_network(WhisperForConditionalGeneration, name)
        rules, config = model.generation_config, model.config
        filters = WhisperFeatureExtractor(config.num_mel_bins).mel_filters
        self._encoder = whisper.Encoder(model.model.encoder, torch.from_numpy(filters), hardware)
        self._decoder = whisper.Decoder(model.model.decoder, hardware)
        self._heads = getattr(rules, "alignment_heads", None) or [
            (layer, head)
            for layer in range(config.decoder_layers // 2, config.decoder_layers)
            for head in range(config.decoder_attention_heads)
        ]

        if not (vocabulary := hub.locate(name) / "tokenizer.json").exists():
            raise InputError(f"The model {name} lacks its tokenizer.json.")
        self._tokenizer = Tokenizer.from_file(str(vocabulary))
        self._end = self._encode("<|endoftext|>")[0]
        self._no_speech = self._encode("<|notimestamps|>")[0] - 1
        task = "<|en|><|transcribe|>" if getattr(rules, "is_multilingual", False) else ""
        self._start = self._encode(f"<|startoftranscript|>{task}<|notimestamps|>")
        self._prompts = dict.fromkeys(Expect, self._start) | {
            expect: self._encode(f"<|startofprev|>{text}") + self._start
            for expect, text in _PROMPTS.items()
        }

        self._pieces = self._tokenizer.decode_batch([[token] for token in range(self._end)])
        self._word_starts = {i for i, p in enumerate(self._pieces) if re.match(" [A-Za-z]", p)}
        self._allowed = torch.zeros(config.vocab_size, device=hardware.device)
        self._allowed[rules.suppress_tokens or []] = -torch.inf
        self._allowed[self._end + 1 :] = -torch.inf
        numbers = [i for i, piece in enumerate(self._pieces) if _NUMBER.fullmatch(piece)]
        self._number_bonus = torch.zeros_like(self._allowed)
        self._number_bonus[numbers] = _NUMBER_BONUS
        self._years = torch.tensor([i for i, p in enumerate(self._pieces) if _YEAR.fullmatch(p)])

    def fill(self, transcripts: Sequence[Transcript]) -> None:
        rows = [*transcripts]
        batch = whisper.Batch(
            self._decoder,
            [self._encoder(each.audio) for each in rows],
            [self._prompts[each.expect] for each in rows],
            max(each.limit for each in rows),
        )
        states = batch.step()
        opening = self._decoder.logits(states[:, -len(self._start)]).float().softmax(-1)
        for each, no_speech in zip(rows, opening[:, self._no_speech].tolist(), strict=True):
            each.no_speech = None if each.expect in _PROMPTS else no_speech
        while True:
            scores = self._decoder.logits(states[:, -1]).float().add_(self._allowed).log_softmax(-1)
            for row in reversed(range(len(rows))):
                if not self._extend(each := rows[row], scores[row]):
                    self._align(each, batch.attention(row, self._heads))
                    if (last := rows.pop()) is not each:
                        rows[row] = last
                        batch.move(len(rows), row)
            if not rows:
                return
            states = batch.step([each.tokens[-1] for each in rows])

    def _extend(self, transcript: Transcript, scores: torch.Tensor) -> bool:
        """Adds the next token, unless the transcript has ended."""
        if transcript.expect is Expect.NUMBERS:
            scores[self._years] = -torch.inf
        choices = scores if transcript.tokens else scores[: self._end]
        token = int(choices.argmax())
        if transcript.expect is Expect.NUMBERS and token in self._word_starts:
            # "Five" may win over "bye", but no number ever takes the place of nothing.
            token = int((scores + self._number_bonus)[: self._end].argmax())
        transcript.log_probability += float(scores[token])
        if token == self._end or transcript.looped:
            return False
        transcript.tokens.append(self._spaced(transcript, token) if transcript.tokens else token)
        return True

    def _spaced(self, transcript: Transcript, token: int) -> int:
        """Steers Whisper from writing a list as a serial number, of which it drops parts."""
        before, piece = self._pieces[transcript.tokens[-1]], self._pieces[token]
        if transcript.expect is Expect.NUMBERS and piece == "-" and before[-1:].isdigit():
            return self._encode(",")[0]
        if (
            piece.isdigit()
            and before[-1:].isalpha()
            and len(apart := self._encode(f" {piece}")) == 1
        ):
            return apart[0]
        return token

    def _align(self, transcript: Transcript, attention: torch.Tensor) -> None:
        tokens, frames = transcript.tokens, max(len(transcript.audio) // FRAME - 1, 1)
        weights = attention.softmax(-1)[..., whisper.LEAD : whisper.LEAD + frames].cpu().numpy()
        pieces = [self._pieces[token] for token in tokens]
        # The time that Whisper spends on a comma is the pause after the word.
        spoken = [i for i, piece in enumerate(pieces) if any(map(str.isalnum, piece))]
        counts = [words_spoken(pieces[i]) for i in spoken]
        transcript.passed_over = passed_over(weights[:, spoken], counts, transcript.audio)
        edges = token_edges(weights)
        starts = [i for i, piece in enumerate(pieces) if i == 0 or piece.startswith(" ")]
        for first, after in zip(starts, [*starts[1:], len(tokens)], strict=True):
            if said := [i for i in spoken if first <= i < after]:
                text = self._tokenizer.decode(tokens[first:after]).strip()
                at = focus(weights[:, said[0]], edges[said[0]], edges[said[0] + 1])
                transcript.words.append(Heard(text, edges[first], at, edges[said[-1] + 1]))

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

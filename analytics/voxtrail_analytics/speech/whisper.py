"""Whisper's network, run on as many frames as there is speech.

Whisper was trained on 30-second windows padded with silence. Given a shorter window it cannot tell
where the speech ends, and loops. But the padding's activations hardly depend on the speech before
it. So they are computed once, from pure silence, and averaged over half-seconds; every window then
attends to those averages in place of its own padding, each weighted as the frames it stands for.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from voxtrail_analytics.speech.audio import FRAME, Samples
from voxtrail_analytics.speech.kernels import Convolution, Hardware, attend

FULL_WINDOW = 1500  # frames
LEAD = 10  # frames of silence before the speech, or first words suffer; as many follow it
_GROUP = 25  # frames of padding that one average stands for
_HEAD = 64  # the width of an attention head, in every size of Whisper
_LOUDEST = 1.3  # every spectrogram is shifted to this peak, so that all have the same silence
_SILENCE = _LOUDEST - 2


def _heads(x: Tensor, parts: int) -> Tensor:
    """(positions, parts * width) as (parts, heads, positions, head width)."""
    return x.view(len(x), parts, -1, _HEAD).permute(1, 2, 0, 3).contiguous()


def _averaged(x: Tensor) -> Tensor:
    return x.unflatten(-2, (-1, _GROUP)).mean(-2)


class _Attention:
    def __init__(self, source: Any, norm: nn.Module, hardware: Hardware, *, cross: bool) -> None:
        q, k, v, out = source.q_proj, source.k_proj, source.v_proj, source.out_proj
        weights = [q.weight * _HEAD**-0.5, k.weight, v.weight]
        biases = [q.bias * _HEAD**-0.5, torch.zeros_like(v.bias), v.bias]

        def fused(part: slice) -> nn.Module:
            return hardware.linear(torch.cat(weights[part]), torch.cat(biases[part]), quantise=True)

        self.norm = hardware.adopt(norm)
        self.project = fused(slice(1) if cross else slice(3))
        if cross:
            self.remember = fused(slice(1, 3))
        self.out = hardware.linear(out.weight, out.bias, quantise=True)


class _Layer:
    def __init__(self, source: Any, hardware: Hardware) -> None:
        self.own = _Attention(source.self_attn, source.self_attn_layer_norm, hardware, cross=False)
        if hasattr(source, "encoder_attn"):
            norm = source.encoder_attn_layer_norm
            self.cross = _Attention(source.encoder_attn, norm, hardware, cross=True)
        self.feed = nn.Sequential(
            hardware.adopt(source.final_layer_norm),
            hardware.linear(source.fc1.weight, source.fc1.bias, quantise=True),
            nn.GELU(),
            hardware.linear(source.fc2.weight, source.fc2.bias, quantise=True),
        )


class Encoder:
    def __init__(self, source: Any, mel_filters: Tensor, hardware: Hardware) -> None:
        self._hardware = hardware
        self._filters = mel_filters.T.float()
        self._stem = nn.Sequential(
            Convolution(source.conv1, hardware),
            nn.GELU(),
            Convolution(source.conv2, hardware),
            nn.GELU(),
        )
        self._positions = hardware.place(source.embed_positions.weight)
        self._layers = [_Layer(layer, hardware) for layer in source.layers]
        self._norm = hardware.adopt(source.layer_norm)
        silence = torch.full((len(self._filters), 2 * FULL_WINDOW), _SILENCE)
        self._padding: list[Tensor] = []  # each layer's keys and values, filled by the first run
        self._padding_output = _averaged(self._run(silence))

    def __call__(self, audio: Samples) -> tuple[Tensor, Tensor]:
        """What the decoder attends to, and a bias that weights each position."""
        groups = math.ceil((len(audio) / FRAME + 2 * LEAD) / _GROUP)
        frames = min(groups * _GROUP, FULL_WINDOW)
        sound = self._run(self._spectrogram(audio, frames))
        return torch.cat([sound, self._padding_output[frames // _GROUP :]]), self._bias(frames)

    def _spectrogram(self, audio: Samples, frames: int) -> Tensor:
        padded = torch.zeros(frames * FRAME)
        padded[LEAD * FRAME :][: len(audio)] = torch.from_numpy(audio)
        spectrum = torch.stft(padded, 400, 160, window=torch.hann_window(400), return_complex=True)
        power = spectrum.real[:, :-1].square() + spectrum.imag[:, :-1].square()
        level = (self._filters @ power).clamp_min(1e-20).log10()
        return ((level - level.max()) / 4 + _LOUDEST).clamp_min(_SILENCE)

    def _bias(self, frames: int) -> Tensor:
        bias = self._positions.new_zeros(frames + (FULL_WINDOW - frames) // _GROUP)
        bias[frames:] = math.log(_GROUP)
        return bias

    def _run(self, spectrogram: Tensor) -> Tensor:
        x = self._stem(self._hardware.place(spectrogram.T))
        x, bias = self._positions[: len(x)] + x, self._bias(len(x))
        for index, layer in enumerate(self._layers):
            projected = _heads(layer.own.project(layer.own.norm(x)), 3)
            if index == len(self._padding):
                self._padding.append(_averaged(projected[1:]))
            padding = self._padding[index][:, :, len(x) // _GROUP :]
            keys, values = torch.cat([projected[1:], padding], 2)
            x += layer.own.out(attend(projected[0], keys, values, bias).transpose(0, 1).flatten(1))
            x += layer.feed(x)
        return self._norm(x)


class Decoder:
    def __init__(self, source: Any, hardware: Hardware) -> None:
        self.tokens = hardware.place(source.embed_tokens.weight)
        self.positions = hardware.place(source.embed_positions.weight)
        self.layers = [_Layer(layer, hardware) for layer in source.layers]
        self.norm = hardware.adopt(source.layer_norm)
        self.logits = hardware.linear(source.embed_tokens.weight, None, quantise=True)


class Batch:
    """Windows decoded together, since reading the weights is most of the cost of a step."""

    def __init__(
        self,
        decoder: Decoder,
        sounds: Sequence[tuple[Tensor, Tensor]],
        prompts: Sequence[Sequence[int]],
        limit: int,
    ) -> None:
        self._decoder, self._position = decoder, 0
        self._prompt = max(map(len, prompts))
        like, frames = sounds[0][0], max(len(sound) for sound, _ in sounds)
        rows, layers, heads = len(sounds), len(decoder.layers), like.shape[1] // _HEAD
        tokens = self._prompt + limit
        # Shorter prompts are padded on the left, and shorter windows on the right.
        self._starts = torch.tensor([self._prompt - len(p) for p in prompts], device=like.device)
        self._tokens = [[0] * (self._prompt - len(prompt)) + [*prompt] for prompt in prompts]
        self._bias = like.new_full((rows, 1, 1, frames), -torch.inf)
        self._heard = [like.new_zeros(2, rows, heads, frames, _HEAD) for _ in range(layers)]
        # In bfloat16, oneDNN would compile a new kernel for every length of transcript.
        self._said = like.new_empty(layers, 2, rows, heads, tokens, _HEAD, dtype=torch.float32)
        self._queries = like.new_empty(layers, rows, heads, tokens, _HEAD)
        for row, (sound, bias) in enumerate(sounds):
            self._bias[row, ..., : len(bias)] = bias
            for layer, heard in zip(decoder.layers, self._heard, strict=True):
                heard[:, row, :, : len(sound)] = _heads(layer.cross.remember(sound), 2)

    def step(self, chosen: Sequence[int] = ()) -> Tensor:
        """The states (rows, tokens, width) after each row's token or, at first, its prompt."""
        decoder, tokens = self._decoder, [[token] for token in chosen] or self._tokens
        rows, count = len(tokens), len(tokens[0])
        start, end = self._position, self._position + count
        self._position = end
        positions = torch.arange(end, device=self._starts.device) - self._starts[:rows, None]
        new, every = positions[:, None, start:, None], positions[:, None, None]
        visible = (every == new) | ((every >= 0) & (every < new))
        x = decoder.tokens[torch.tensor(tokens)] + decoder.positions[positions[:, start:]]
        for index, layer in enumerate(decoder.layers):
            projected = layer.own.project(layer.own.norm(x)).float()
            projected = projected.view(rows, count, 3, -1, _HEAD).permute(2, 0, 3, 1, 4)
            said = self._said[index, :, :rows, :, :end]
            said[..., start:, :] = projected[1:]
            found = functional.scaled_dot_product_attention(
                projected[0], said[0], said[1], visible, scale=1
            )
            x += layer.own.out(found.transpose(1, 2).flatten(2).to(x.dtype))
            queries = layer.cross.project(layer.cross.norm(x))
            queries = queries.view(rows, count, -1, _HEAD).transpose(1, 2)
            self._queries[index, :rows, :, start:end] = queries
            keys, values = self._heard[index][:, :rows]
            found = attend(queries, keys, values, self._bias[:rows])
            x += layer.cross.out(found.transpose(1, 2).flatten(2))
            x += layer.feed(x)
        return decoder.norm(x)

    def attention(self, row: int, heads: Sequence[Sequence[int]]) -> Tensor:
        """Where these (layer, head) pairs looked for each token: (heads, tokens, positions)."""
        steps = slice(self._prompt - 1, self._position)
        queries = torch.stack([self._queries[layer, row, head, steps] for layer, head in heads])
        keys = torch.stack([self._heard[layer][0, row, head] for layer, head in heads])
        return queries.float() @ keys.float().mT

    def move(self, source: int, target: int) -> None:
        """Puts a row in the place of one that has ended."""
        for rows in (self._starts, self._bias):
            rows[target] = rows[source]
        for rows in self._heard:
            rows[:, target] = rows[:, source]
        for rows in (self._queries, *self._said):
            rows[:, target, :, : self._position] = rows[:, source, :, : self._position]

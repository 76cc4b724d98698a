"""Embeddings of speech (wav2vec 2.0 and its relatives) and of text (BERT or a LLaMA)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoFeatureExtractor, AutoModel, AutoTokenizer

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech import hub
from voxtrail_analytics.speech.audio import Samples
from voxtrail_analytics.speech.kernels import Convolution, Hardware, attend

# Raise this with any change that can alter an embedding.
_VERSION = 1
_BLOCK = 100  # frames whose convolutions are computed together, within the processor's cache
_BATCH_TOKENS = 2048
_LONGEST_TEXT = 2048  # tokens; a longer text is embedded in pieces

Vectors = NDArray[np.float32]


class SpeechEmbedder:
    def __init__(self, name: str, hardware: Hardware) -> None:
        family = hub.load(AutoConfig, name).model_type
        if family not in ("wav2vec2", "hubert", "wavlm"):
            raise InputError(f"The model {name} is not wav2vec 2.0, HuBERT, WavLM or XLS-R.")
        model, weights = hub.load_network(AutoModel, name, dtype=torch.float32)
        self.version = f"{weights}/{_VERSION}"
        self._normalise = hub.load(AutoFeatureExtractor, name).do_normalize
        self._device = hardware.device
        model.feature_extractor = _Convolutions(model.feature_extractor.conv_layers, hardware)
        positions = model.encoder.pos_conv_embed
        positions.conv = _Positions(positions.conv, hardware)
        for layer in model.encoder.layers:
            hardware.accelerate(layer.feed_forward)
            if family != "wavlm":  # whose attention has a position bias of its own
                # The last layer's scores are large, and nothing after it evens out their rounding.
                exact = layer is model.encoder.layers[-1]
                layer.attention = _Attention(layer.attention, hardware.exact if exact else hardware)
        self._model = hardware.adopt(model)

    def __call__(self, audio: Samples) -> tuple[Vectors, Vectors]:
        """The frames of the last layer, and of the middle one, which keeps more of the voice."""
        if self._normalise:
            audio = (audio - audio.mean()) / np.sqrt(audio.var() + np.float32(1e-7))
        samples = torch.from_numpy(audio).to(self._device)[None]
        output = self._model(samples, output_hidden_states=True)
        middle = output.hidden_states[len(output.hidden_states) // 2]
        return output.last_hidden_state[0].float().cpu().numpy(), middle[0].float().cpu().numpy()


class _Attention(nn.Module):
    """One product for queries, keys and values, for a batch of one."""

    def __init__(self, source: Any, hardware: Hardware) -> None:
        super().__init__()
        q, k, v, scale = source.q_proj, source.k_proj, source.v_proj, source.scaling
        self._heads, self._dtype = source.num_heads, hardware.dtype
        # Softmax cancels a key's bias, which is big enough to drown the key in reduced precision.
        self._project = hardware.linear(
            torch.cat([q.weight * scale, k.weight, v.weight]),
            torch.cat([q.bias * scale, torch.zeros_like(v.bias), v.bias]),
        )
        self._out = hardware.linear(source.out_proj.weight, source.out_proj.bias)

    def forward(self, x: Tensor, **_: Any) -> tuple[Tensor, None]:
        projected = self._project(x[0].to(self._dtype)).unflatten(1, (3, self._heads, -1))
        found = attend(*projected.permute(1, 2, 0, 3).contiguous())
        return self._out(found.transpose(0, 1).flatten(1))[None].to(x.dtype), None


class _Positions(nn.Module):
    """The convolution that encodes position, with channels last and in few distinct lengths."""

    def __init__(self, source: nn.Conv1d, hardware: Hardware) -> None:
        super().__init__()
        weight = hardware.place(source.weight)[:, :, None]
        self._weight = weight.contiguous(memory_format=torch.channels_last)
        self._bias = hardware.place(source.bias)
        self._padding, self._groups = source.padding[0], source.groups

    def forward(self, x: Tensor) -> Tensor:
        extra = -x.shape[-1] % 32  # oneDNN compiles a kernel for each length
        x = functional.pad(x.mT, (0, 0, self._padding, self._padding + extra)).mT
        x = functional.conv2d(x[:, :, None], self._weight, self._bias, groups=self._groups)
        return x[:, :, 0, : x.shape[-1] - extra]


class _Convolutions(nn.Module):
    """The model's front end as matrix products, a block at a time."""

    def __init__(self, layers: Any, hardware: Hardware) -> None:
        super().__init__()
        self._dtype = hardware.dtype
        first = layers[0].conv
        self._patch = (first.kernel_size[0], first.stride[0])
        self._first = hardware.exact.place(first.weight[:, 0])
        bias = torch.zeros(len(self._first)) if first.bias is None else first.bias
        self._first_bias = hardware.exact.place(bias)
        self._rest = [Convolution(layer.conv, hardware) for layer in layers[1:]]
        norms = [getattr(layer, "layer_norm", nn.Identity()) for layer in layers]
        self._over_time = None
        if isinstance(norm := norms[0], nn.GroupNorm):
            scale, shift = map(hardware.exact.place, (norm.weight, norm.bias))
            self._over_time, norms[0] = (scale, shift, norm.eps), nn.Identity()
        self._norms = nn.ModuleList(norms)

    def forward(self, audio: Tensor) -> Tensor:
        patches = audio[0].unfold(0, *self._patch)
        weight, bias = self._first_layer(patches)
        reach, hop = 1, 1  # in patches, of one frame
        for convolution in self._rest:
            reach, hop = reach + (convolution.kernel - 1) * hop, hop * convolution.stride
        blocks = []
        for start in range(0, len(patches) - reach + 1, _BLOCK * hop):
            x = functional.linear(patches[start : start + (_BLOCK - 1) * hop + reach], weight, bias)
            x = functional.gelu(self._norms[0](x.to(self._dtype)))
            for convolution, norm in zip(self._rest, self._norms[1:], strict=True):
                x = functional.gelu(norm(convolution(x)))
            blocks.append(x)
        return torch.cat(blocks).T[None]

    def _first_layer(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        """Folds in the norm over time, whose mean and variance follow from the input's own."""
        if self._over_time is None:
            return self._first, self._first_bias
        scale, shift, epsilon = self._over_time
        filters, covariance = self._first.double(), patches.double().T.cov(correction=0)
        variance = ((filters @ covariance) * filters).sum(1).float()
        weight = self._first * (scale / (variance + epsilon).sqrt())[:, None]
        return weight, shift - weight @ patches.mean(0)


class TextEmbedder:
    def __init__(self, name: str, hardware: Hardware) -> None:
        model, weights = hub.load_network(AutoModel, name)
        if model.main_input_name != "input_ids" or model.config.is_encoder_decoder:
            raise InputError(f"The model {name} is not a BERT or LLaMA-family model.")
        self.version = f"{weights}/{_VERSION}"
        self._tokenizer = hub.load(AutoTokenizer, name)
        self._longest = min(
            self._tokenizer.model_max_length, model.config.max_position_embeddings, _LONGEST_TEXT
        )
        self._device = hardware.device
        hardware.accelerate(model)
        self._model = hardware.adopt(model)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """The last layer's mean over each text's tokens; NaN for an empty text."""
        distinct = {text: row for row, text in enumerate(dict.fromkeys(filter(str.strip, texts)))}
        sums = np.zeros((len(distinct) + 1, self._model.config.hidden_size), np.float32)
        counts = np.zeros((len(sums), 1), np.float32)
        pieces = sorted(self._pieces([*distinct]), key=lambda piece: len(piece[1]))
        while pieces:
            longest = len(pieces[-1][1])
            batch = [pieces.pop()]
            while pieces and len(pieces[-1][1]) + 4 > longest * 0.7:
                if (len(batch) + 1) * longest > _BATCH_TOKENS:
                    break
                batch.append(pieces.pop())
            for (row, tokens), total in zip(batch, self._sums([t for _, t in batch]), strict=True):
                sums[row] += total
                counts[row] += len(tokens)
        counts[counts == 0] = np.nan
        sums /= counts
        return sums[[distinct.get(text, -1) for text in texts]]

    def _pieces(self, texts: list[str]) -> list[tuple[int, list[int]]]:
        if not texts:
            return []
        encoded = self._tokenizer(
            texts, truncation=True, max_length=self._longest, return_overflowing_tokens=True
        )
        return list(zip(encoded["overflow_to_sample_mapping"], encoded["input_ids"], strict=True))

    def _sums(self, rows: list[list[int]]) -> Vectors:
        tokens = nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
        mask = torch.arange(tokens.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
        tokens, mask = tokens.to(self._device), mask.to(self._device)
        states = self._model(input_ids=tokens, attention_mask=mask.long()).last_hidden_state
        return (states.float() * mask[..., None]).sum(1).cpu().numpy()

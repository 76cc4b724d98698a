"""Trains a model's last layers on what the frozen ones below them gave, which is computed once."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.cache import stamp
from voxtrail_analytics.methods.estimator import Context
from voxtrail_analytics.methods.language.backbone import Backbone
from voxtrail_analytics.speech import hub

Window = tuple[int, ...]  # as many of a text's tokens as the model takes at once


def layers_of(model: Any) -> nn.ModuleList:
    for module in model.modules():
        if isinstance(module, nn.ModuleList) and len(module) == model.config.num_hidden_layers:
            return module
    raise InputError(f"The layers of a {model.config.model_type} model cannot be trained apart.")


class Lower:
    """All but the last `trained` layers. No label reaches them, so every fold shares their work."""

    def __init__(self, backbone: Backbone, trained: int, max_tokens: int, context: Context) -> None:
        self.backbone, self._context = backbone, context
        self.depth = max(0, len(layers_of(backbone.model)) - trained)
        self._longest = min(max_tokens, backbone.longest)
        self._states: dict[Window, np.ndarray] = {}
        self._windows: dict[str, list[Window]] = {}
        # Some architectures' layers return a tuple that starts with the states.
        output = self._run((0,)) if self.depth else None
        self._padding = (None,) * (len(output) - 1) if isinstance(output, tuple) else None

    def windows(self, text: str) -> list[Window]:
        if text not in self._windows:
            encoded = self.backbone.tokenizer(
                [text],
                truncation=True,
                max_length=self._longest,
                return_overflowing_tokens=True,
                split_special_tokens=True,
            )
            self._windows[text] = list(map(tuple, encoded["input_ids"]))
        return self._windows[text]

    def prepare(self, texts: Iterable[str]) -> None:
        """Computes, or reads from the cache, all that `output` will be asked for next."""
        windows, self._states = [each for text in texts for each in self.windows(text)], {}
        if self.depth:
            weights = stamp(hub.locate(self.backbone.name))
            maker = ["Frozen layers", weights, self.depth, self.backbone.model.dtype]
            found = self._context.cache.map(maker, windows, lambda b: [*map(self._compute, b)])
            self._states = dict(zip(windows, found, strict=True))

    def output(self, windows: Sequence[Window]) -> Any:
        """What the last frozen layer would return for this batch."""
        rows = [torch.from_numpy(self._states[window]) for window in windows]
        padded = nn.utils.rnn.pad_sequence(rows, batch_first=True)
        states = padded.to(self.backbone.device, self.backbone.model.dtype)
        return states if self._padding is None else (states, *self._padding)

    def _compute(self, window: Window) -> np.ndarray:
        output = self._run(window)
        return (output if self._padding is None else output[0])[0].float().cpu().numpy()

    def _run(self, window: Window) -> Any:
        model, outputs = self.backbone.model, []
        last = layers_of(model)[self.depth - 1]
        with torch.no_grad(), last.register_forward_hook(lambda *call: outputs.append(call[2])):
            model(**self.backbone.pad([window]))
        return outputs[0]


class Upper(nn.Module):
    """A fold's own copy of the model, whose lower layers only hand on what is already known."""

    def __init__(self, model: Any, lower: Lower) -> None:
        super().__init__()
        self.model, self._lower = model, lower
        # A list that the layers share: a reference to `self` would keep each fold's weights alive.
        known: list[Any] = [None]
        self._known = known
        for layer in layers_of(model)[: lower.depth]:
            layer.forward = lambda *_, **__: known[0]

    def forward(self, texts: Sequence[str]) -> Tensor:
        """The mean over all the tokens of each text, however long it is."""
        lower = self._lower
        owner = [row for row, text in enumerate(texts) for _ in lower.windows(text)]
        windows = [window for text in texts for window in lower.windows(text)]
        if lower.depth:
            self._known[0] = lower.output(windows)
        inputs = lower.backbone.pad(windows)
        mask = inputs["attention_mask"]
        sums = (self.model(**inputs).last_hidden_state.float() * mask[..., None]).sum(1)
        rows = torch.tensor(owner, device=sums.device)
        totals = sums.new_zeros(len(texts), sums.shape[1]).index_add(0, rows, sums)
        return totals / rows.bincount(mask.sum(1))[:, None].float()

"""The one training loop."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from math import ceil
from typing import Literal, TypeVar

import numpy as np
import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn
from tqdm import trange

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.estimator import Context, Settings

T = TypeVar("T")


class Training(Settings):
    epochs: PositiveInt = 30
    batch_size: PositiveInt = 20
    learning_rate: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 0.0
    warmup_steps: NonNegativeInt = 0
    schedule: Literal["constant", "linear"] = "constant"
    """After the warm-up, the learning rate stays or falls to nothing."""
    clip_norm: PositiveFloat | None = None
    """The longest gradient."""
    micro_batch: PositiveInt | None = None
    """Works through a batch this many at a time, in less memory."""


def train(
    model: nn.Module,
    examples: Sequence[T],
    loss: Callable[[list[T]], Tensor],
    settings: Training,
    context: Context,
    *,
    after_epoch: Callable[[int], bool | None] = lambda epoch: None,
) -> None:
    """AdamW on the parameters that need a gradient. `loss` is the mean over a batch.

    `after_epoch` gets the count of epochs done, and returns True to stop early.
    """
    model.to(context.hardware.device)
    parameters = [each for each in model.parameters() if each.requires_grad]
    optimiser = torch.optim.AdamW(
        parameters, settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    steps = settings.epochs * ceil(len(examples) / settings.batch_size)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda at: _pace(at, steps, settings))
    random = np.random.default_rng(context.seed)
    with trange(settings.epochs, desc="Epochs", leave=False, disable=None) as epochs:
        for epoch in epochs:
            model.train()
            total = 0.0
            shuffled = [examples[index] for index in random.permutation(len(examples))]
            for batch in batches(shuffled, settings.batch_size):
                for part in batches(batch, settings.micro_batch or len(batch)):
                    with autocast(context):
                        value = loss(part)
                    (value * len(part) / len(batch)).backward()
                    total += value.item() * len(part)
                if not np.isfinite(total):
                    raise InputError("Training diverged. Set a lower learning_rate.")
                if settings.clip_norm:
                    nn.utils.clip_grad_norm_(parameters, settings.clip_norm)
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
            epochs.set_postfix(loss=total / len(examples))
            if after_epoch(epoch + 1):
                break
    model.eval()


def infer(
    model: nn.Module,
    examples: Sequence[T],
    forward: Callable[[list[T]], Tensor],
    settings: Training,
    context: Context,
) -> np.ndarray:
    """`forward`'s rows for all the examples, with no dropout and no gradients."""
    model.to(context.hardware.device).eval()
    with torch.no_grad(), autocast(context):
        size = settings.micro_batch or settings.batch_size
        return torch.cat(
            [forward(batch).float().cpu() for batch in batches(examples, size)]
        ).numpy()


def snapshot(model: nn.Module) -> dict[str, Tensor]:
    """The trained weights as they stand, for `model.load_state_dict(..., strict=False)`."""
    trained = ((name, each) for name, each in model.named_parameters() if each.requires_grad)
    return {name: each.detach().to("cpu", copy=True) for name, each in trained}


def batches(items: Sequence[T], size: int) -> Iterator[list[T]]:
    return (list(items[start : start + size]) for start in range(0, len(items), size))


def autocast(context: Context) -> AbstractContextManager[None]:
    """bfloat16 where the hardware has it: unlike float16, it needs no scaling of the loss."""
    device, dtype = context.hardware.device, context.hardware.dtype
    native = device.type == "cpu" or torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=native and dtype != torch.float32)


def _pace(step: int, steps: int, settings: Training) -> float:
    if step < settings.warmup_steps:
        return (step + 1) / settings.warmup_steps
    if settings.schedule == "constant":
        return 1.0
    return (steps - step) / max(1, steps - settings.warmup_steps)

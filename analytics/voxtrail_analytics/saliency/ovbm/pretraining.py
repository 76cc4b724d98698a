"""Pre-training a biomarker network on a researcher's own recordings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
import torch
from sklearn.metrics import recall_score
from sklearn.model_selection import GroupShuffleSplit
from tqdm import trange

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.audio import RATE, Samples, decode

from .folders import Example
from .mfcc import mfcc
from .resnet import BATCH, RESNET_50, Description, Network
from .tasks import TASKS

HELD_OUT = 0.3  # the paper's split, here by speaker
SAMPLED = 256  # recordings that the input's and the layers' statistics are taken from


@dataclass(frozen=True)
class Pretrained:
    network: Network
    balanced_accuracy: float  # on the speakers who were held out
    speakers: int
    recordings: int


def pretrain(
    examples: Sequence[Example],
    axis: str,
    *,
    epochs: int = 10,
    seconds: float | None = None,
    masked: bool = False,
    depths: tuple[int, int, int, int] = RESNET_50,
    seed: int = 0,
) -> Pretrained:
    """Train from random weights with Adam. Audio is read as needed, so any number of files fits."""
    task, random = TASKS[axis], np.random.default_rng(seed)
    length = round((seconds or task.seconds) * RATE)
    classes = sorted({example.label for example in examples})
    known, unknown = _split(examples, seed)
    some = [known[i] for i in random.permutation(len(known))[:SAMPLED]]
    frames = np.vstack([mfcc(_clip(example, length)) for example in some])
    description = Description(
        axis=axis,
        classes=classes,
        masked=masked,
        depths=depths,
        centre=frames.mean(axis=0).tolist(),
        spread=np.maximum(frames.std(axis=0), 1e-3).tolist(),
    )
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        network = Network(description)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    module = network.module.to(device).train()

    def batches(
        among: Sequence[Example], shuffle: np.random.Generator | None = None
    ) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        order = shuffle.permutation(len(among)) if shuffle else np.arange(len(among))
        for rows in np.array_split(order, ceil(len(among) / BATCH)):
            images = network.images([_clip(among[row], length, shuffle) for row in rows])
            labels = torch.tensor([classes.index(among[row].label) for row in rows])
            yield images.to(device), labels.to(device)

    counts = np.bincount([classes.index(example.label) for example in known])
    loss = torch.nn.CrossEntropyLoss(torch.tensor(1 / counts, dtype=torch.float32, device=device))
    optimiser = torch.optim.Adam(module.parameters(), lr=task.learning_rate)
    for _ in trange(epochs, desc="Epochs", disable=None):
        for images, labels in batches(known, random):
            optimiser.zero_grad()
            loss(module(images).logits, labels).backward()
            optimiser.step()

    # After few updates, batch normalisation's running statistics still describe earlier weights.
    torch.optim.swa_utils.update_bn(batches(some), module)
    module.eval()
    with torch.inference_mode():
        chosen = torch.cat([module(images).logits.argmax(1) for images, _ in batches(unknown)])
    module.cpu()
    truth = [classes.index(example.label) for example in unknown]
    accuracy = recall_score(truth, chosen.cpu(), average="macro")
    return Pretrained(network, accuracy, len({each.person for each in unknown}), len(unknown))


def _split(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Training and held-out recordings: no speaker in both, and every class in each."""
    people, classes = [each.person for each in examples], {each.label for each in examples}
    if len(set(people)) > 1:
        splitter = GroupShuffleSplit(n_splits=50, test_size=HELD_OUT, random_state=seed)
        for sides in splitter.split(people, groups=people):
            known, unknown = ([examples[row] for row in side] for side in sides)
            if all({each.label for each in side} == classes for side in (known, unknown)):
                return known, unknown
    raise InputError(
        f"Each class needs several speakers, so that some can be held out. The file names give "
        f"{len(set(people))} in all, such as {people[0]!r}; --person says where a name has one."
    )


def _clip(example: Example, length: int, random: np.random.Generator | None = None) -> Samples:
    """A window of the recording, anywhere or in the middle. A short one is repeated to fill it."""
    audio = decode(example.path)
    spare = max(len(audio) - length, 0)
    start = random.integers(spare + 1) if random else spare // 2
    return np.resize(audio[start:], length)

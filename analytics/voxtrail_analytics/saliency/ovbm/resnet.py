"""The paper's biomarker: a ResNet-50 on MFCC images, pre-trained on a task of its own."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import safetensors.torch
import torch
from pydantic import BaseModel, Field, ValidationError
from safetensors import SafetensorError, safe_open
from transformers import ResNetConfig, ResNetForImageClassification

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.saliency.evidence import Provenance
from voxtrail_analytics.speech.audio import Samples

from .mfcc import FILTERS, mfcc, poisson_mask
from .speech import Biomarker
from .tasks import TASKS

RESNET_50 = (3, 4, 6, 3)
BATCH = 16
_Blocks = Annotated[int, Field(ge=1, le=36)]


class Description(BaseModel, frozen=True):
    format: Literal[1] = 1
    axis: str = Field(pattern=f"^({'|'.join(TASKS)})$")
    classes: list[str] = Field(min_length=2, max_length=1000)
    masked: bool = False  # whether its input passes through the Poisson mask
    depths: tuple[_Blocks, _Blocks, _Blocks, _Blocks] = RESNET_50
    # Each coefficient's mean and standard deviation in the training audio.
    centre: list[float] = Field(min_length=FILTERS, max_length=FILTERS)
    spread: list[float] = Field(min_length=FILTERS, max_length=FILTERS)


class Network:
    def __init__(self, description: Description) -> None:
        self.description = description
        config = ResNetConfig(
            num_channels=1, depths=list(description.depths), num_labels=len(description.classes)
        )
        self.module = ResNetForImageClassification(config).eval()

    def images(self, clips: Sequence[Samples]) -> torch.Tensor:
        """Clips of one length as a batch of one-channel images."""
        about = self.description
        images = (np.array([mfcc(clip) for clip in clips]) - about.centre) / about.spread
        images = poisson_mask(images) if about.masked else images.astype(np.float32)
        return torch.from_numpy(images)[:, None]

    @torch.inference_mode()
    def embed(self, clips: Sequence[Samples]) -> np.ndarray:
        """The 2,048 features under the pre-training task's own output, a row for each clip."""
        batches = (self.images(clips[i : i + BATCH]) for i in range(0, len(clips), BATCH))
        return torch.cat([self.module.resnet(b).pooler_output.flatten(1) for b in batches]).numpy()

    @cached_property
    def biomarker(self) -> Biomarker:
        about = self.description
        papers = about.depths == RESNET_50
        name = "ResNet-50" if papers else "ResNet"
        return Biomarker(
            version=hashlib.sha256(self.to_bytes()).hexdigest()[:12],
            title=f"a {name} pre-trained for {TASKS[about.axis].title}",
            axis=about.axis,
            provenance=Provenance.REPLICATED if papers else Provenance.PROXY,
        )

    def to_bytes(self) -> bytes:
        metadata = {"voxtrail": self.description.model_dump_json()}
        return safetensors.torch.save(self.module.state_dict(), metadata)

    @classmethod
    def load(cls, path: Path) -> "Network":
        try:
            with safe_open(path, "pt") as file:
                network = cls(Description.model_validate_json((file.metadata() or {})["voxtrail"]))
            network.module.load_state_dict(safetensors.torch.load_file(path))
        except (OSError, SafetensorError, KeyError, ValidationError, RuntimeError) as error:
            raise InputError(f"{path} is not a network from `voxtrail ovbm pretrain`.") from error
        return network

"""Each paper's own accuracy. None was reproduced here, since their data is restricted."""

from typing import NamedTuple

CAVEAT = (
    "The papers' figures are their own, on restricted data, and were not reproduced. Each is for "
    "the paper's main setting, and most do not say that their folds kept people apart."
)


class Published(NamedTuple):
    accuracy: float
    data: str


_PITT, _ADRESS, _VISITS = "Pitt", "ADReSS", "35 people's visits"

PUBLISHED = {
    ("ad-gnn", "state"): Published(0.8504, _PITT),
    ("speech-encoder", "state"): Published(0.7714, _PITT),
    ("fusion", "state"): Published(0.8475, _PITT),
    ("clippo", "state"): Published(0.8484, _PITT),
    ("sentence-lstm", "state"): Published(0.691, "Pitt, by sentence"),
    ("masked-prompt", "state"): Published(0.7685, _ADRESS),
    ("lora-prompt", "state"): Published(0.8131, _ADRESS),
    ("prompt-tuning", "state"): Published(0.5, f"{_ADRESS}, at most"),
    ("conditional", "state"): Published(0.5741, _ADRESS),
    ("bert-finetune", "state"): Published(0.844, _VISITS),
    ("bert-finetune", "change"): Published(0.700, _VISITS),
    ("lora-finetune", "state"): Published(0.710, _VISITS),
    ("lora-finetune", "change"): Published(0.591, _VISITS),
    ("ovbm", "state"): Published(0.938, _ADRESS),
}

"""Each paper's own accuracy. None was reproduced here, since their data is restricted."""

from collections.abc import Mapping
from typing import Any, NamedTuple

CAVEAT = (
    "The papers' figures are their own, on restricted data, and were not reproduced. Each is for "
    "the paper's nearest setting, and most do not say that their folds kept people apart."
)


class Published(NamedTuple):
    accuracy: float
    data: str


_PITT, _ADRESS, _VISITS = "Pitt", "ADReSS", "35 people's visits"

_MAIN = {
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
# Where a paper reports other settings too. The first that fits a run is its nearest.
_VARIANTS: dict[tuple[str, str], list[tuple[dict[str, Any], float]]] = {
    ("ad-gnn", "state"): [
        ({"bert": False}, 0.8088),
        ({"gnn": "none"}, 0.8484),
        ({"gnn": "ggnn"}, 0.8444),
        ({"graph": "dynamic"}, 0.8444),
        ({"graph": "dependency"}, 0.8460),
    ],
    ("fusion", "state"): [({"fusion": "cross"}, 0.8418)],
    ("sentence-lstm", "state"): [
        ({"inputs": inputs, "short_sentences": short}, accuracy)
        for inputs, accuracies in {
            "text": (0.691, 0.6861),
            "audio": (0.6484, 0.5958),
            "text+time": (0.6909, 0.6683),
            "audio+time": (0.6123, 0.5897),
            "audio+text": (0.6731, 0.6052),
            "audio+text+time": (0.6539, 0.6257),
        }.items()
        for short, accuracy in zip(("kept", "removed"), accuracies, strict=True)
    ],
    ("bert-finetune", "state"): [({"history": False}, 0.574)],
    ("lora-finetune", "state"): [({"history": False}, 0.638)],
}


def published(name: str, task: str, settings: Mapping[str, Any]) -> Published | None:
    for variant, accuracy in _VARIANTS.get((name, task), ()):
        if variant.items() <= settings.items():
            return _MAIN[name, task]._replace(accuracy=accuracy)
    return _MAIN.get((name, task))

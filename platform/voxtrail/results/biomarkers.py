"""The pre-trained OVBM networks of an installation, in the store that every worker reads."""

import logging
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from voxtrail.interviews.services.staged import listed
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.saliency.axes import AXES, SENSORY

if TYPE_CHECKING:  # it imports torch, which removing a network does not need
    from voxtrail_analytics.saliency.ovbm.resnet import Network

logger = logging.getLogger(__name__)

FOLDER = "biomarkers"


def install(path: Path) -> str:
    """In place of the network of the same axis, which it returns."""
    from voxtrail_analytics.saliency.ovbm.resnet import Network

    network = Network.load(path)
    axis, sensory = network.description.axis, [a.key for a in AXES if a.module == SENSORY]
    if axis not in sensory:
        raise InputError(f"{path} is for {axis}. A study uses only {', '.join(sensory)}.")
    remove(axis)
    # Named by its weights, so that a change of name tells the workers of a change of network.
    name = f"{FOLDER}/{axis}-{network.biomarker.version}.safetensors"
    default_storage.save(name, ContentFile(network.to_bytes()))
    return axis


def remove(axis: str) -> bool:
    """False if there was none."""
    names = [name for name in _names() if name.rpartition("-")[0] == axis]
    for name in names:
        default_storage.delete(f"{FOLDER}/{name}")
    return bool(names)


def networks() -> list["Network"]:
    try:
        return _loaded(_names())
    except InputError:  # transcripts must not wait for an optional extra
        logger.error("A stored biomarker is damaged, so none is used. Install each again.")
        return []


def _names() -> tuple[str, ...]:
    return tuple(sorted(Path(name).name for name in listed(FOLDER)))


@lru_cache(maxsize=1)
def _loaded(names: tuple[str, ...]) -> list["Network"]:
    from voxtrail_analytics.saliency.ovbm.resnet import Network

    with TemporaryDirectory() as folder:
        for name in names:
            with default_storage.open(f"{FOLDER}/{name}") as source:
                Path(folder, name).write_bytes(source.read())
        return [Network.load(Path(folder, name)) for name in names]

"""Finds a model's files: in a local folder, in the hub's cache, or by downloading them."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.settings import SpeechSettings

_SMALL_FILES = ("*.json", "*.txt", "*.model")
# Some speech encoders are published only in PyTorch's format, which loads as tensors alone.
_WEIGHTS = (("model.safetensors", "model-*.safetensors"), ("pytorch_model*.bin",))
_UNUSED = re.compile(r"masked_spec_embed|pooler\.")  # random where a checkpoint lacks them


def fetch_models(settings: SpeechSettings) -> list[Path]:
    """Downloads the three models ahead of their first use. Several processes may do so at once."""
    names = (whisper_name(settings.whisper), settings.audio_model, settings.text_model)
    return [locate(name) for name in names]


def whisper_name(name: str) -> str:
    is_size = re.fullmatch(r"(tiny|base|small|medium)(\.en)?|large(-v\d)?(-turbo)?", name)
    return f"openai/whisper-{name}" if is_size else name


def locate(name: str) -> Path:
    """A cached model is never refreshed: new weights would look like a change in the person."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    for offline in (True, False):
        for weights in _WEIGHTS:
            patterns = [*_SMALL_FILES, *weights]
            with suppress(OSError, ValueError) if offline else _downloading(name):
                # The hub's client locks each file, and moves it into place whole.
                found = snapshot_download(name, allow_patterns=patterns, local_files_only=offline)
                if any(next(Path(found).glob(pattern), None) for pattern in weights):
                    return Path(found)
    raise InputError(f"The model {name} has no weights that PyTorch can load.")


def fetch_file(repository: str, name: str) -> Path:
    if isinstance(cached := try_to_load_from_cache(repository, name), str):
        return Path(cached)
    with _downloading(repository):
        return Path(hf_hub_download(repository, name))


@contextmanager
def _downloading(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # its HTTP library's errors share no other base with its own
        raise InputError(f"{name} is no folder, and did not download: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def load(loader: Any, name: str, **options: Any) -> Any:
    """`loader.from_pretrained`, without its progress bars and its list of unused heads."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    folder = locate(name)
    try:
        return loader.from_pretrained(folder, **options)
    except (OSError, ValueError) as error:
        raise InputError(f"The model {name} cannot be loaded: {_cause(error)}") from error


def load_network(loader: Any, name: str, **options: Any) -> tuple[Any, str]:
    """A model, and a version taken from its weights, which a copy in a folder shares."""
    model, report = load(loader, name, output_loading_info=True, **options)
    if absent := [key for key in report["missing_keys"] if not _UNUSED.match(key)]:
        raise InputError(f"The model {name} lacks weights, such as {min(absent)}.")
    digest = hashlib.sha256()
    for key, weight in sorted(model.named_parameters()):
        if not _UNUSED.match(key):
            digest.update(weight.detach().flatten()[:16].float().numpy().tobytes())
    return model, f"{model.config.model_type}-{digest.hexdigest()[:8]}"

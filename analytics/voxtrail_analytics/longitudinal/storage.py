"""A model as one safetensors file: its arrays, and a JSON manifest that points at them."""

import json
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.escapes import spells_nul

FORMAT = "voxtrail-model"
VERSION = 1
MAX_BYTES = 256 * 2**20
NOT_A_MODEL = "This is not a Voxtrail model file, or it is damaged."


def pack(content: dict[str, Any]) -> bytes:
    tensors: dict[str, np.ndarray] = {}

    def stash(array: np.ndarray) -> dict[str, str]:
        tensors[key := str(len(tensors))] = np.ascontiguousarray(array)
        return {"$tensor": key}

    manifest = json.dumps({"format": FORMAT, "version": VERSION, "model": content}, default=stash)
    tensors["manifest"] = np.frombuffer(manifest.encode(), np.uint8)
    return safetensors.numpy.save(tensors)


def unpack(data: bytes) -> Any:
    if len(data) > MAX_BYTES:
        raise InputError(f"A model file may be at most {MAX_BYTES // 2**20} MB.")

    def fetch(node: dict[str, Any]) -> Any:
        return tensors[node["$tensor"]] if isinstance(node.get("$tensor"), str) else node

    try:
        tensors = safetensors.numpy.load(bytes(data))
        manifest = json.loads(source := tensors["manifest"].tobytes().decode(), object_hook=fetch)
        kind, version, content = manifest["format"], manifest["version"], manifest["model"]
        if kind != FORMAT or spells_nul(source):
            raise ValueError(kind)
        newer = int(version) > VERSION
    except (SafetensorError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(NOT_A_MODEL) from error
    if newer:
        raise InputError("This model file comes from a newer release of Voxtrail.")
    return content

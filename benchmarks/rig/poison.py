"""Included in a worker, this stands in for a decoder that one file crashes and another trips."""

import os
import signal
from hashlib import sha256
from typing import Any

from voxtrail_analytics.speech import audio

_decode = audio.decode


def decode(data: bytes, **options: Any) -> audio.Samples:
    digest = sha256(data).hexdigest()
    if digest == os.environ["VOXTRAIL_POISON_KILLS"]:
        os.kill(os.getpid(), signal.SIGKILL)
    if digest == os.environ["VOXTRAIL_POISON_RAISES"]:
        raise MemoryError
    return _decode(data, **options)


audio.decode = decode

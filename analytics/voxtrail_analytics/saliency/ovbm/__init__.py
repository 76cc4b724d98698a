"""The Open Voice Brain Model: from a session's recordings to the map's audio axes.

Only `resnet` and `pretraining` import torch.
"""

from .model import Reading, Stretch, VoiceModel
from .speech import Speech, listen
from .training import train_voice_model

__all__ = ["Reading", "Speech", "Stretch", "VoiceModel", "listen", "train_voice_model"]

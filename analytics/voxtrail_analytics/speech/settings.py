"""Which models run, and on what."""

import os
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError

from voxtrail_analytics.errors import InputError

_PREFIX = "VOXTRAIL_SPEECH_"


class SpeechSettings(BaseModel):
    """Each model is a name on the Hugging Face hub, or a local folder."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    #: A size such as "small.en" or "large-v3-turbo" stands for OpenAI's model.
    whisper: str = "small.en"
    #: wav2vec 2.0, HuBERT, WavLM or XLS-R.
    audio_model: str = "facebook/wav2vec2-base-960h"
    #: BERT or a LLaMA-family model.
    text_model: str = "google-bert/bert-base-uncased"
    #: openSMILE is licensed for non-commercial research only. When off it is never imported.
    opensmile: bool = True
    device: Literal["auto", "cpu", "cuda"] = "auto"
    #: "auto" takes each reduced precision that the processor gains from; "int8" forgoes bfloat16.
    precision: Literal["auto", "int8", "float32"] = "auto"
    #: By default, one for each core.
    threads: PositiveInt | None = None

    @classmethod
    def from_environment(cls) -> Self:
        """Reads VOXTRAIL_SPEECH_WHISPER, VOXTRAIL_SPEECH_OPENSMILE and so on."""
        given = {name: os.environ.get(_PREFIX + name.upper()) for name in cls.model_fields}
        try:
            return cls.model_validate({name: value for name, value in given.items() if value})
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{_PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}.") from None

"""eGeMAPS and ComParE-2016, from openSMILE, which is licensed for non-commercial research."""

import numpy as np
import opensmile

from voxtrail_analytics.speech.analysis import Features, FeatureSet
from voxtrail_analytics.speech.audio import RATE, Samples

_SETS = {
    FeatureSet.EGEMAPS: opensmile.FeatureSet.eGeMAPSv02,
    FeatureSet.COMPARE: opensmile.FeatureSet.ComParE_2016,
}
# openSMILE holds 45 MB a minute, so longer speech gets the mean of its pieces' features.
_LONGEST = 5 * 60 * RATE


class Smile:
    def __init__(self, name: FeatureSet) -> None:
        self._extractor = opensmile.Smile(_SETS[name], opensmile.FeatureLevel.Functionals)
        self._names = tuple(self._extractor.feature_names)
        self._version = f"{_SETS[name].name}-opensmile-{opensmile.__version__}/1"

    def __call__(self, audio: Samples) -> Features:
        pieces = np.array_split(audio, -(-len(audio) // _LONGEST))
        # openSMILE casts to 16 bits without a check, so a full-scale sample would change sign.
        values = [self._extractor(piece.clip(-1, 32767 / 32768), RATE).ravel() for piece in pieces]
        return Features.of(np.mean(values, axis=0), self._version, self._names)

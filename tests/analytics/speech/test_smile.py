from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support.recordings import hiss, tone
from voxtrail_analytics.speech.analysis import FeatureSet
from voxtrail_analytics.speech.smile import Smile


@pytest.mark.parametrize("name", [FeatureSet.EGEMAPS, FeatureSet.COMPARE])
def test_threads_that_share_an_extractor_get_what_one_alone_would(name):
    """The analyzer relies on it, and earlier releases of openSMILE failed at random in threads."""
    smile, sounds = Smile(name), [tone(hertz, 0.5) + hiss(0.5) for hertz in (110, 170, 230, 290)]
    with ThreadPoolExecutor(8) as pool:
        together = [each.values for each in pool.map(smile, sounds * 4)]
    np.testing.assert_equal(together, [smile(sound).values for sound in sounds] * 4)

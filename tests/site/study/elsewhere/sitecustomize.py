"""Runs first in every process of the study's installation, which is otherwise as it ships.

It gives the process the test's clock, and the test's authority in place of Amazon's. The page's
questions are hummed, since nobody listens and voicing them would take as long as all the rest.
"""

import mmap
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import time_machine

from voxtrail_skills.alexa import verifier

WORLD = Path(os.environ["VOXTRAIL_TEST_WORLD"])

verifier.certifi = SimpleNamespace(where=lambda: WORLD / "root.pem")
verifier.download_chain = lambda url: (WORLD / "chain.pem").read_bytes()

if "celery" in sys.orig_argv:
    import numpy as np

    from voxtrail_skills.browser import voicing

    hum = np.sin(np.arange(8000, dtype=np.float32) / 10) / 4
    voicing.say_words = voicing.say_sentences = lambda texts, rate: [hum for _ in texts]

# After Amazon, so that a server which shows the test's date is known not to call out.
# Every reading looks at the shared offset, so all processes move at the same instant.
with (WORLD / "clock").open("rb") as file:
    ahead = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
real_time_ns = time_machine.escape_hatch.time.time_ns
clock = time_machine.travel(0).start()
clock.time_ns = lambda: real_time_ns() + int.from_bytes(ahead[:], signed=True)

"""Where the public data sets lie. They are read in place and never copied into the project."""

import os
from pathlib import Path

DATA = Path(os.environ.get("VOXTRAIL_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))

"""An installation for a benchmark to fill, away from any real one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from voxtrail_site.bootstrap import open_installation
from voxtrail_site.demo.isolation import isolate


@contextmanager
def scratch_installation(settings: str = "voxtrail_site.demo.settings") -> Iterator[None]:
    """Django's settings load once, so a process can have only one."""
    with TemporaryDirectory(prefix="voxtrail-bench-", ignore_cleanup_errors=True) as home:
        os.environ["VOXTRAIL_HOME"] = home
        isolate(port=8000)
        open_installation(settings)
        from voxtrail.jobs.services import finish_waking

        try:
            yield
        finally:
            finish_waking()

"""Hooks for the web server, which reads this before it loads the application."""

import logging
import os
import shutil
import tempfile
from contextlib import ExitStack
from typing import Any

from gunicorn.glogging import Logger

# Where this server's processes keep their counts, so that any of them can report the sum. It must
# be named before the Prometheus client is imported; a reload runs this module again.
_PREFIX = f"voxtrail-metrics-{os.getpid()}-"
if _PREFIX not in os.environ.get("PROMETHEUS_MULTIPROC_DIR", ""):
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix=_PREFIX)


class ThroughOurLog(Logger):
    """Left to itself, the server prints the path of a request that fails."""

    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers, self.error_log.propagate = [], True
        logging.captureWarnings(True)


logger_class = ThroughOurLog
_while_running = ExitStack()


def post_worker_init(worker: Any) -> None:
    from voxtrail.exchange import scratch
    from voxtrail_site.presence import announce

    announce(["web"])
    # In /tmp, an upload that a kill cut short would stay for good, where no erasure looks.
    scratch.clear_abandoned()
    tempfile.tempdir = str(_while_running.enter_context(scratch.folder("web")))


def worker_exit(server: Any, worker: Any) -> None:
    _while_running.close()


def on_exit(server: Any) -> None:
    shutil.rmtree(os.environ["PROMETHEUS_MULTIPROC_DIR"], ignore_errors=True)

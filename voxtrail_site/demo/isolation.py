"""Keeps the demo away from a real installation's data."""

import os

from voxtrail_site.home import home_path

# Which models to run is the only setting that the demo shares with a real installation.
SHARED = ("VOXTRAIL_SPEECH_",)


def isolate(port: int) -> None:
    """Point this process, and those that it starts, at the demo's own folder and nothing else."""
    home = home_path()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in list(os.environ):
        # Celery obeys its own variables before any setting.
        if name.startswith(("VOXTRAIL_", "CELERY_")) and not name.startswith(SHARED):
            del os.environ[name]
    os.environ["VOXTRAIL_HOME"] = str(home / "demo")
    os.environ["VOXTRAIL_URL"] = f"http://127.0.0.1:{port}"

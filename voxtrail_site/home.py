"""The folder that holds an installation's data."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile


def home_path() -> Path:
    return Path(os.environ.get("VOXTRAIL_HOME") or "~/.voxtrail").expanduser().resolve()


def secret_key(home: Path) -> str:
    """The installation's key, generated on first use."""
    return random_once(home / "secret-key")


def random_once(path: Path) -> str:
    if not path.exists():
        # Linking publishes the file whole, and fails if another process was first.
        with NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())  # or a power cut could leave it empty
            os.link(draft.name, path)
    return path.read_text()


def replace_secret_key(home: Path, key: str) -> None:
    with NamedTemporaryFile("w", dir=home, delete=False) as draft:
        draft.write(key)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(home / "secret-key")

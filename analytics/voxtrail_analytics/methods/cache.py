"""Work that no label went into, kept on disk for other folds, methods and runs.

It derives from health data, so only its owner can read it.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from voxtrail_analytics.errors import InputError

T = TypeVar("T")


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def stamp(path: Path) -> list[tuple[str, int, int]]:
    """Changes whenever a file, or one in a folder, does. For models, which are slow to hash."""
    files = sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
    return [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]


class Cache:
    """Arrays by key. Without a folder it keeps them in memory."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._memory: dict[str, np.ndarray] = {}

    def map(
        self,
        maker: Sequence[Any],
        items: Sequence[T],
        compute: Callable[[list[T]], Sequence[np.ndarray]],
        *,
        key: Callable[[T], Any] = lambda item: item,
        batch: int = 16,
    ) -> list[np.ndarray]:
        """An array for each item, computing only those not yet kept.

        `maker` is a title for the progress bar, then all else that the arrays depend on. An
        array must not depend on the other items of its batch.
        """
        prefix = digest(*maker)
        keys = [digest(prefix, key(item)) for item in items]
        distinct = dict(zip(keys, items, strict=True))
        found = {name: array for name in distinct if (array := self.get(name)) is not None}
        missing = [name for name in distinct if name not in found]
        quiet = None if missing else True
        with tqdm(desc=maker[0], total=len(missing), leave=False, disable=quiet) as bar:
            for start in range(0, len(missing), batch):
                names = missing[start : start + batch]
                for name, array in zip(names, compute([distinct[n] for n in names]), strict=True):
                    found[name] = self.put(name, array)
                bar.update(len(names))
        return [found[name] for name in keys]

    def get(self, key: str) -> np.ndarray | None:
        try:
            return np.load(self.folder / f"{key}.npy") if self.folder else self._memory.get(key)
        except (OSError, ValueError, EOFError):  # absent, or cut short by a power failure
            return None

    def put(self, key: str, array: np.ndarray) -> np.ndarray:
        if not self.folder:
            self._memory[key] = array
            return array
        try:
            for folder in (*reversed(self.folder.parents), self.folder):
                folder.mkdir(mode=0o700, exist_ok=True)
            with NamedTemporaryFile(dir=self.folder, suffix=".part", delete=False) as file:
                np.save(file, array, allow_pickle=False)
            Path(file.name).replace(self.folder / f"{key}.npy")
        except OSError as error:
            raise InputError(f"Cannot write to {self.folder}: {error.strerror}.") from error
        return array

"""The file store when it is a folder."""

import os
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class Folder(FileSystemStorage):
    """A file is on the disk before its row is committed, so a power cut cannot part the two."""

    def _save(self, name: str, content: "File[Any]") -> str:
        name = super()._save(name, content)  # type: ignore[misc]
        path = Path(self.path(name))
        for each in (path, path.parent):
            descriptor = os.open(each, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name

"""What can identify someone. It lies in one folder, apart from the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from typing import IO

import numpy as np
from django.db.models import QuerySet
from safetensors.numpy import save

from voxtrail.exchange.exports import tables
from voxtrail.exchange.exports.dataset import Dataset
from voxtrail.exchange.exports.formats.tidy import save_table
from voxtrail.exchange.exports.records import Json
from voxtrail.interviews.models import Recording
from voxtrail.results.models import Analysis, Embedding
from voxtrail_analytics.errors import InputError

_SUFFIXES = {"audio/mpeg": "mp3", "audio/mp4": "m4a"}


def write(dataset: Dataset, folder: Path) -> None:
    folder.mkdir(parents=True)
    for table in tables.identifiable(dataset):
        save_table(dataset, table, folder)
    for record in dataset:
        for session in record["sessions"]:
            place = Path(record["id"], f"session-{session['session']['session']:02}")
            if "audio" in record["extras"]:
                _audio(record["id"], session, folder / "audio" / place)
            if "embeddings" in record["extras"]:
                _embeddings(record["id"], session, folder / "embeddings" / place)


def _stems(owner: str, session: Json) -> dict[int, str]:
    """By recording id: 07, or 05_2 for a part, as a manifest names them."""
    stems: dict[int, str] = {}
    for recording in session["recordings"]:
        stem = f"{recording['item']:02}" + (f"_{recording['part']}" if recording["part"] else "")
        while stem in stems.values():
            stem += "-more"
        stems[recording["private"]["pk"]] = stem
    # A frozen session may since have turned out to be someone else's, whose consent is not asked.
    own = Recording.objects.filter(pk__in=stems, answer__session__participant__export_id=owner)
    return {pk: stems[pk] for pk in own.values_list("pk", flat=True)}


def recordings(owner: str, session: Json) -> QuerySet[Recording]:
    return Recording.objects.filter(pk__in=_stems(owner, session)).exclude(file="")


@contextmanager
def opened(recording: Recording) -> Iterator[IO[bytes]]:
    try:
        with recording.file.open("rb") as source:
            yield source
    except FileNotFoundError as error:
        raise InputError(f"The file of recording {recording.pk} is not in storage.") from error


def _audio(owner: str, session: Json, folder: Path) -> None:
    stems = _stems(owner, session)
    for recording in recordings(owner, session):
        folder.mkdir(parents=True, exist_ok=True)
        kind = recording.content_type
        path = folder / f"{stems[recording.pk]}.{_SUFFIXES.get(kind, kind.partition('/')[2])}"
        with opened(recording) as source, path.open("wb") as target:
            copyfileobj(source, target)


def _embeddings(owner: str, session: Json, folder: Path) -> None:
    stems = _stems(owner, session)
    voices = Analysis.objects.filter(pk__in=stems).values_list("pk", "vectors")
    files = {stems[pk]: bytes(vectors) for pk, vectors in voices if vectors}
    texts = Embedding.objects.filter(
        answer__session=session["private"]["pk"], answer__session__participant__export_id=owner
    )
    for item, version, vector in texts.values_list("answer__item", "version", "vector"):
        tensors = {"text_embedding": np.frombuffer(vector, "<f4")}
        files[f"{item:02}-text"] = save(tensors, metadata={"version": version})
    for stem, content in files.items():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{stem}.safetensors").write_bytes(content)

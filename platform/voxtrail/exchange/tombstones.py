"""Who has been erased, as digests. They lie in storage, where no restored database undoes them."""

from collections.abc import Iterable
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from voxtrail.exchange.models import Erasure
from voxtrail.interviews.models import Session
from voxtrail.interviews.services.staged import listed
from voxtrail.studies.models import Participant

FOLDER = "erasures"


def record(study_id: int, digests: Iterable[str]) -> None:
    """In the erasure's transaction. `write` follows its commit."""
    rows = (Erasure(study_id=study_id, digest=digest) for digest in digests)
    Erasure.objects.bulk_create(rows, ignore_conflicts=True)


def recorded() -> set[str]:
    return set(Erasure.objects.values_list("digest", flat=True))


def write(digests: Iterable[str]) -> list[str]:
    """Returns the names of those that storage did not have."""
    return [
        default_storage.save(f"{FOLDER}/{digest}.json", ContentFile(b'{"format": 1}\n'))
        for digest in set(digests) - stored()
    ]


def stored() -> set[str]:
    return {Path(name).stem for name in listed(FOLDER)}


def of_session(owner: Participant, session: Session) -> str:
    """Under a former owner. With its time, for a restored database gives out later ids again."""
    return Erasure.digest_of(f"{owner.export_id} {session.pk} {session.started_at.timestamp()}")


def of_former_owner(export_id: str) -> str:
    """Says whose sessions to look through, and so spares a look through all."""
    return Erasure.digest_of(f"a session of {export_id}")

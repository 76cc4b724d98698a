"""Deleting stored files, in a way that survives a rollback and a crash."""

from collections.abc import Iterable
from typing import Any

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import FileField, QuerySet
from django.db.models.deletion import Collector

from voxtrail.exchange.models import Discard
from voxtrail.jobs.services import enqueue


def discard(names: Iterable[str]) -> None:
    """Call this in the transaction that forgets the files."""
    if Discard.objects.bulk_create(Discard(name=name) for name in names if name):
        enqueue("exchange.discard", 0)


@transaction.atomic
def delete_with_files(rows: QuerySet[Any]) -> None:
    """For a model with a `file`."""
    discard(rows.select_for_update(of=["self"]).values_list("file", flat=True))
    rows.delete()


@transaction.atomic
def delete_with_all_files(rows: QuerySet[Any]) -> None:
    """With those of every row that goes with these, whichever app it belongs to."""
    collector = Collector(connection.alias)
    collector.collect(rows.all())
    doomed = [*collector.fast_deletes]
    doomed += [
        m._base_manager.filter(pk__in=[r.pk for r in found]) for m, found in collector.data.items()
    ]
    discard(
        name
        for each in doomed
        for field in each.model._meta.fields
        if isinstance(field, FileField)
        for name in each.values_list(field.name, flat=True)
    )
    rows.delete()


def empty_bin() -> None:
    while batch := list(Discard.objects.all()[:200]):
        for row in batch:
            default_storage.delete(row.name)
        Discard.objects.filter(pk__in=[row.pk for row in batch]).delete()

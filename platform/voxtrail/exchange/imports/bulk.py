"""Storing many rows while holding the database as briefly as possible."""

from collections.abc import Iterable
from typing import Any

from django.db import connections, models, router


class Batch:
    """Rows turned into database values beforehand, which is most of what `bulk_create` costs.

    Only their relations are left until `insert`, by when the rows that they refer to have ids.
    """

    def __init__(self, model: type[models.Model], rows: Iterable[models.Model]) -> None:
        self._database = database = connections[router.db_for_write(model)]
        fields = [f for f in model._meta.fields if not isinstance(f, models.AutoField)]
        plain = [f for f in fields if not f.is_relation]
        keys = [f for f in fields if f.is_relation]
        self._rows: list[tuple[list[Any], list[Any]]] = [
            (
                [f.get_db_prep_save(f.pre_save(row, True), database) for f in plain],
                [getattr(row, f.name) for f in keys],
            )
            for row in rows
        ]
        quote = database.ops.quote_name
        columns = ", ".join(quote(str(f.column)) for f in (*plain, *keys))
        marks = ", ".join(["%s"] * len(fields))
        self._sql = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({marks})"

    def insert(self) -> None:
        rows = [[*values, *(row and row.pk for row in related)] for values, related in self._rows]
        with self._database.cursor() as cursor:
            cursor.executemany(self._sql, rows)

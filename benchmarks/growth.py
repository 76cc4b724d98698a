"""Makes a study large by copying its people inside the database, which is the only quick way."""

from collections.abc import Collection
from typing import Any

IDS_A_COPY = 20_000  # more than the originals have rows in any table
UNIQUE = ("code", "export_id", "digest", "account")


def grow(originals: list[int], size: int, without: Collection[str] = ()) -> None:
    """Copy these participants until, with their copies, there are `size` of them.

    A copy has every row of its original, but for superseded results and the models named in
    `without`. It shares its original's files.
    """
    from django.apps import apps
    from django.db import connection, transaction

    from voxtrail.results.models import Result, Summary
    from voxtrail.studies.models import AuditEvent, Participant

    # Each table, with the way to its participant.
    tables: dict[Any, str] = {Participant: "pk", Summary: "pk", AuditEvent: "participant_id"}
    for table in apps.get_models():
        way = getattr(table, "STUDY_ID", "").removesuffix("__study_id")
        if way.endswith("participant") and table.__name__ not in without:
            tables[table] = way
    copies = Participant.objects.values_list("pk", flat=True)
    have = sum(pk % IDS_A_COPY in originals for pk in copies)
    with transaction.atomic(), connection.cursor() as cursor:
        for copy in range(have // len(originals), -(-size // len(originals))):
            people = originals[max(0, have - copy * len(originals)) : size - copy * len(originals)]
            for table, way in tables.items():
                fields = [*table._meta.concrete_fields]
                if table is AuditEvent:  # a page that was viewed meanwhile may have taken the id
                    fields.remove(table._meta.pk)
                rows = table.objects.filter(**{f"{way}__in": people}, pk__lt=IDS_A_COPY)
                rows = rows.filter(current=True) if table is Result else rows
                chosen, parameters = rows.values("pk").query.sql_with_params()
                names = ", ".join(f'"{field.column}"' for field in fields)
                values = ", ".join(_copied(field, copy, tables) for field in fields)
                cursor.execute(
                    f"INSERT INTO {table._meta.db_table} ({names}) SELECT {values} "
                    f"FROM {table._meta.db_table} WHERE {table._meta.pk.column} IN ({chosen})",
                    parameters,
                )


def _copied(field: Any, copy: int, tables: Collection[Any]) -> str:
    column = f'"{field.column}"'
    if field.primary_key or field.related_model in tables or field.name == "participant_id":
        return f"{column} + {copy * IDS_A_COPY}"
    if field.name not in UNIQUE:
        return column
    # Cut to fit, or PostgreSQL would refuse the row.
    return f"substr({column}, 1, {field.max_length - len(str(copy)) - 1}) || '-{copy}'"

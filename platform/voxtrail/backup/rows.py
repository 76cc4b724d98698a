"""Tables as lines of JSON, the same from SQLite and PostgreSQL.

Django's own serialisers would cut times to milliseconds and save one row at a time.
"""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.db import connection, models
from django.db.models.functions import Cast

from voxtrail.backup.folder import Folder
from voxtrail.backup.manifest import Table

Convert = Callable[[Any], Any]

# JSON holds these as they are. A JSON column goes as its text, which keeps its null from SQL's.
PLAIN = (
    *(models.IntegerField, models.FloatField, models.BooleanField),
    *(models.CharField, models.TextField, models.FileField, models.JSONField),
)
ROWS_AT_ONCE, LARGE_ROWS_AT_ONCE = 200, 8


def dump(model: type[models.Model], folder: Folder) -> Table:
    fields = model._meta.local_concrete_fields
    columns = [
        Cast(f.attname, models.TextField()) if isinstance(f, models.JSONField) else f.attname
        for f in fields
    ]
    large = any(isinstance(field, models.BinaryField) for field in fields)
    rows = model._base_manager.order_by("pk").values_list(*columns)
    stream = rows.iterator(LARGE_ROWS_AT_ONCE if large else ROWS_AT_ONCE)
    return Table(
        columns=[str(field.column) for field in fields],
        parts=list(folder.put_lines(_converted(stream, [_writer(field) for field in fields]))),
        rows=rows.count(),
        last_id=_last_id(model),
    )


def load(model: type[models.Model], table: Table, folder: Folder) -> None:
    by_column = {field.column: field for field in model._meta.local_concrete_fields}
    readers = [_reader(by_column[column]) for column in table.columns]
    name = connection.ops.quote_name(model._meta.db_table)
    target = f"{name} ({', '.join(map(connection.ops.quote_name, table.columns))})"
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {name}")  # what a migration or a first start put there
        for part in table.parts:
            rows = _converted(folder.lines(part), readers)
            if connection.vendor == "sqlite":
                marks = ", ".join(["%s"] * len(readers))
                cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", list(rows))
                continue
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
    if table.last_id:
        _set_last_id(model, table.last_id)


def _converted(rows: Any, converters: Sequence[Convert | None]) -> Iterator[list[Any]]:
    needed = [(index, convert) for index, convert in enumerate(converters) if convert]
    for row in map(list, rows):
        for index, convert in needed:
            if row[index] is not None:
                row[index] = convert(row[index])
        yield row


def _writer(field: Any) -> Convert | None:
    if field.is_relation:
        return _writer(field.target_field)
    if isinstance(field, models.BinaryField):
        return lambda value: b64encode(value).decode()
    return None if isinstance(field, PLAIN) else str


def _reader(field: Any) -> Convert | None:
    if field.is_relation:
        return _reader(field.target_field)
    if isinstance(field, PLAIN):
        return None
    return lambda text: field.get_db_prep_save(field.to_python(text), connection)


def _last_id(model: type[models.Model]) -> int:
    if not (field := model._meta.auto_field):
        return 0
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(
                "SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table]
            )
        else:
            cursor.execute(
                "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))",
                [connection.ops.quote_name(model._meta.db_table), field.column],
            )
        counted = cursor.fetchone()[0]
    return max(counted or 0, model._base_manager.aggregate(last=models.Max("pk"))["last"] or 0)


def _set_last_id(model: type[models.Model], last: int) -> None:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
        else:
            cursor.execute(
                "SELECT setval(pg_get_serial_sequence(%s, %s), %s)",
                [connection.ops.quote_name(table), model._meta.pk.column, last],
            )

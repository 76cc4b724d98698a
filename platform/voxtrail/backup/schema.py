"""The database's shape. Rows are read and written at the migrations that they were made under."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from voxtrail.accounts.models import User
from voxtrail.studies.models import Study

Migration = tuple[str, str]


def applied() -> list[Migration]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def unknown(migrations: Iterable[Migration]) -> list[Migration]:
    """Those that this release does not have."""
    return sorted(set(migrations) - set(MigrationLoader(None).graph.nodes))


def is_current(migrations: Iterable[Migration]) -> bool:
    return set(MigrationLoader(None).graph.nodes) <= set(migrations)


def models_at(migrations: list[Migration]) -> dict[str, type[Model]]:
    """By table."""
    state = MigrationLoader(None).project_state(migrations)
    models = state.apps.get_models(include_auto_created=True)
    return {m._meta.db_table: m for m in models if m._meta.managed and not m._meta.proxy}


def is_empty() -> bool:
    """An installation that has only ever been started holds jobs and the like, but nobody."""
    tables = connection.introspection.table_names()
    return not any(m._meta.db_table in tables and m.objects.exists() for m in (User, Study))


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside it sees the same moment, and no writer waits for it."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        sqlite: Any = connection
        usual, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            sqlite.transaction_mode = usual
    else:
        with transaction.atomic(durable=True), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """One transaction for tables and rows alike, so that even a kill leaves no half of a restore.

    SQLite changes tables in a transaction only if its checks were turned off beforehand.
    """
    with connection.constraint_checks_disabled(), transaction.atomic(durable=True):
        yield
        connection.check_constraints()


def rebuild(migrations: list[Migration]) -> None:
    """Gives an empty installation the tables that it would have at these migrations."""
    if applied() == sorted(migrations):
        return
    ours = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    ours |= {*models_at(applied()), MigrationRecorder.Migration._meta.db_table}
    with connection.schema_editor() as editor:
        for table in ours.intersection(connection.introspection.table_names()):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    executor = _executor()
    graph = executor.loader.graph
    # Only the last of each app: to name an earlier one would be to ask for a step back.
    earlier = {parent.key for each in migrations for parent in graph.node_map[each].parents}
    executor.migrate([each for each in migrations if each not in earlier])


def migrate_on() -> None:
    connection.check_constraints()
    executor = _executor()
    executor.migrate(executor.loader.graph.leaf_nodes())
    call_command("migrate", verbosity=0)  # for what Django does once all have run
    call_command("createcachetable", verbosity=0)


def _executor() -> MigrationExecutor:
    def settle(action: str, *_: Any) -> None:
        # As a commit would: PostgreSQL alters no table on which checks are pending.
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    return MigrationExecutor(connection, settle)

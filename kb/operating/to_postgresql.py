"""Streams every table of a SQLite base into PostgreSQL, the search index's entries included."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.apps import apps
from django.db import connection
from django.db.backends.utils import CursorWrapper
from django.db.models import Model

from kb.models.locking import one_writer

# How to drop, and to make again, the foreign keys and the indexes that no constraint rests on.
_FOREIGN_KEYS = """
    SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
        format('ALTER TABLE %%s ADD CONSTRAINT %%I ', conrelid::regclass, conname)
            || pg_get_constraintdef(oid)
    FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])
"""
_INDEXES = """
    SELECT format('DROP INDEX %%s', indexrelid::regclass), pg_get_indexdef(indexrelid) FROM pg_index
    WHERE indrelid = ANY(%s::regclass[]) AND indexrelid NOT IN (SELECT conindid FROM pg_constraint)
"""


def copy_to_postgresql(source: sqlite3.Connection, progress: Callable[[str], None]) -> None:
    models = apps.get_models(include_auto_created=True)
    tables = [model._meta.db_table for model in models]
    with one_writer(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL maintenance_work_mem = '256MB'; SET LOCAL statement_timeout = 0")
        cursor.execute(f"TRUNCATE {', '.join(tables)}")
        with _without_indexes(cursor, tables):
            for model in models:
                if count := _copy_table(source, cursor, model):
                    progress(f"{model._meta.db_table}: {count:,}")
            progress("Building the indexes.")
        _continue_ids(source, cursor, models)
        cursor.execute(f"ANALYZE {', '.join(tables)}")


@contextmanager
def _without_indexes(cursor: CursorWrapper, tables: list[str]) -> Iterator[None]:
    """Drops the indexes and foreign keys for the block.

    Building them once at the end is many times faster.
    """
    steps = [step for query in (_FOREIGN_KEYS, _INDEXES) for step in cursor.execute(query, [tables])]
    for drop, _ in steps:
        cursor.execute(drop)
    yield
    for _, create in reversed(steps):
        cursor.execute(create)


def _copy_table(source: sqlite3.Connection, cursor: CursorWrapper, model: type[Model]) -> int:
    """Copies one table, and returns its number of rows. PostgreSQL reads each value as SQLite keeps it."""
    table = model._meta.db_table
    columns = ", ".join(f'"{field.column}"' for field in model._meta.concrete_fields)
    statement = f"COPY {table} ({columns}) FROM STDIN (FREEZE)"
    with connection.wrap_database_errors, cursor.copy(statement) as copy:
        for row in source.execute(f"SELECT {columns} FROM {table}"):
            copy.write_row(row)
    return int(cursor.rowcount)


def _continue_ids(source: sqlite3.Connection, cursor: CursorWrapper, models: list[type[Model]]) -> None:
    """Makes new ids continue after SQLite's last, so that a link to a deleted bug never leads to another."""
    last_ids = dict(source.execute("SELECT name, seq FROM sqlite_sequence WHERE seq > 0"))
    for table in {model._meta.db_table for model in models} & last_ids.keys():
        cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last_ids[table]])

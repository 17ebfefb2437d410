"""Inserts many rows without compiling SQL for each value, which is most of what `bulk_create` spends."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils import timezone

from kb.batches import batched

# In a column of one of these kinds, values of these types need no conversion.
_PLAIN_FIELDS = (
    models.CharField,
    models.TextField,
    models.IntegerField,
    models.BooleanField,
    models.BinaryField,
    models.ForeignKey,
)
_PLAIN_TYPES = frozenset({str, int, bool, bytes, type(None)})


def insert_rows(rows: Iterable[models.Model]) -> None:
    """Inserts rows of one model, like `bulk_create`, but does not set their automatic ids."""
    if rows := list(rows):
        insert_values(type(rows[0]), map(vars, rows))


def insert_values(
    model: type[models.Model], rows: Iterable[Mapping[str, Any]], *, feeds_fulltext: bool = False
) -> None:
    """Inserts rows that map attributes such as `bug_id` to values.

    A field that is left out gets its default.
    """
    if not (rows := list(rows)):
        return
    database, meta = connections[DEFAULT_DB_ALIAS], model._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    values = zip(*(_column(field, rows, database) for field in fields), strict=True)
    quoted = database.ops.quote_name
    table = f"{quoted(meta.db_table)} ({', '.join(quoted(str(field.column)) for field in fields)})"
    marks = f"({', '.join(['%s'] * len(fields))})"
    with database.cursor() as cursor:
        if database.vendor == "postgresql":
            with database.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in values:
                    copy.write_row(row)
        elif feeds_fulltext:
            # FTS5 writes a segment for each statement, and each segment has to be merged later.
            for some in batched(values):
                cursor.execute(f"INSERT INTO {table} VALUES {','.join([marks] * len(some))}", [*chain(*some)])
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES {marks}", list(values))


def _column(
    field: "models.Field[Any, Any]", rows: Sequence[Mapping[str, Any]], database: BaseDatabaseWrapper
) -> list[Any]:
    """Returns one field's values, as the database's driver takes them."""
    name = field.attname
    if getattr(field, "auto_now", False) or getattr(field, "auto_now_add", False):
        return [field.get_db_prep_save(timezone.now(), database)] * len(rows)
    values = [row[name] if name in row else field.get_default() for row in rows]
    if isinstance(field, _PLAIN_FIELDS) and _PLAIN_TYPES.issuperset(map(type, values)):
        return values
    if isinstance(field, models.DateTimeField):
        # Many rows have the same time, such as that of the import.
        converted = {value: field.get_db_prep_save(value, database) for value in set(values)}
        return [converted[value] for value in values]
    return [field.get_db_prep_save(value, database) for value in values]

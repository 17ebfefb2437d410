"""Queries that the ORM builds once and the database plans once, instead of at every use.

Building and planning a query take several times as long as running it, and one answer runs a dozen.
"""

import json
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from django.db import connections, router
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorDebugWrapper, CursorWrapper
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from kb.models.bugs import Bug
from kb.models.visibility import Viewer, sees_restricted

Rows = QuerySet[Any, Any]
# Stands for the ids in a compiled statement.
_IDS = "the ids"
_ID_TABLES = {
    "sqlite": "SELECT value FROM json_each(%s)",
    "postgresql": "SELECT unnest(translate(%s, '[]', '{}')::bigint[])",
}

# Told how many ids there are, PostgreSQL would plan the statement anew each time. The subquery hides that.
_PREPARED_ID_TABLES = _ID_TABLES | {
    "postgresql": "SELECT unnest((SELECT translate(%s, '[]', '{}')::bigint[]))"
}


def listed(ids: Collection[int]) -> RawSQL:
    """Returns any number of ids as one parameter of an `in` lookup. The ORM would prepare them one by one."""
    return RawSQL(_ID_TABLES[_reader().vendor], [json.dumps(list(ids))])


def fetch(database: BaseDatabaseWrapper, sql: str, parameters: Any, *, as_text: bool = False) -> list[Any]:
    """Returns the rows of a statement that the connection keeps prepared. SQLite's driver keeps all so.

    PostgreSQL sends the values in binary, unless Django's converters need them `as_text`.
    """
    cursor = _preparing_cursor(database, as_text) if database.vendor == "postgresql" else database.cursor()
    with cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def _preparing_cursor(database: BaseDatabaseWrapper, as_text: bool) -> CursorWrapper:
    """Django's own cursors put the values into the SQL, which PostgreSQL must then plan anew."""
    database.close_if_health_check_failed()
    database.ensure_connection()
    with database.wrap_database_errors:
        cursor = database.Database.Cursor(database.connection)  # type: ignore[attr-defined]
    cursor.format = 0 if as_text else 1
    return _LoggingCursor(cursor, database) if database.queries_logged else database.make_cursor(cursor)


class _LoggingCursor(CursorDebugWrapper):
    """Logs the SQL as it is given. Django would ask psycopg, which has no text for a prepared statement."""

    def execute(self, sql: Any, params: Any = None) -> Any:
        with self.debug_sql(sql, params):
            return CursorWrapper.execute(self, sql, params)


class _Statement(NamedTuple):
    sql: str
    parameters: tuple[Any, ...]
    converters: dict[int, tuple[list[Callable[..., Any]], Any]]  # By column, as the compiler gives them.

    @classmethod
    def of(cls, rows: Rows, database: BaseDatabaseWrapper) -> "_Statement":
        compiler = rows.query.get_compiler(connection=database)
        sql, parameters = compiler.as_sql()
        return cls(sql, tuple(parameters), compiler.get_converters([each[0] for each in compiler.select]))

    def run(self, database: BaseDatabaseWrapper, ids: str = "") -> list[Any]:
        parameters = [ids if each == _IDS else each for each in self.parameters]
        rows = fetch(database, self.sql, parameters, as_text=bool(self.converters))
        return [self._converted(list(row), database) for row in rows] if self.converters else rows

    def _converted(self, row: list[Any], database: BaseDatabaseWrapper) -> tuple[Any, ...]:
        for column, (converters, expression) in self.converters.items():
            for convert in converters:
                row[column] = convert(row[column], expression, database)
        return tuple(row)


class PreparedQuery:
    """Decorates a function that makes a `values_list` from a subquery of ids and a viewer.

    Its SQL is kept for each audience, so nothing else may shape it: neither the time nor who the viewer is.
    """

    def __init__(self, build: Callable[[RawSQL, Viewer], Rows]) -> None:
        self._build = build
        self._statements: dict[tuple[str, bool], _Statement] = {}

    def __call__(self, ids: Collection[int], viewer: Viewer) -> list[Any]:
        if not ids:
            return []
        database = _reader()
        if (key := (database.vendor, sees_restricted(viewer))) not in self._statements:
            rows = self._build(RawSQL(_PREPARED_ID_TABLES[database.vendor], [_IDS]), viewer)
            self._statements[key] = _Statement.of(rows, database)
        return self._statements[key].run(database, json.dumps(list(ids)))


class FixedQuery:
    """Decorates a function that always makes the same `values_list`."""

    def __init__(self, build: Callable[[], Rows]) -> None:
        self._build = build
        self._statements: dict[str, _Statement] = {}

    def __call__(self, using: str = "") -> list[Any]:
        database = connections[using] if using else _reader()
        if database.vendor not in self._statements:
            self._statements[database.vendor] = _Statement.of(self._build(), database)
        return self._statements[database.vendor].run(database)


def _reader() -> BaseDatabaseWrapper:
    return connections[router.db_for_read(Bug)]

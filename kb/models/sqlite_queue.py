"""Makes SQLite's writers stand in line.

Left alone, each sleeps for up to a tenth of a second between tries. The lock would then often be idle while
they sleep, and an import that writes without a pause would shut them out.
"""

import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper

from kb.models.write_priority import waiting_for_lock

_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")
# Within this time SQLite tries again after 1, 3 and 8 milliseconds.
_TRY_MILLISECONDS = 8


def install(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    if connection.vendor == "sqlite" and _execute_in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _execute_in_turn)


def has_waiting_writer() -> bool:
    try:
        with file_lock("queue", wait=False):
            return False
    except BlockingIOError:
        return True


def _execute_in_turn(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
    """Executes a statement, but first waits in line if it starts a write.

    Only the first in line holds the queue's file lock and tries for SQLite's. The system lines up the rest.
    """
    if not sql.startswith(_WRITES) or connection.connection.in_transaction:
        return execute(sql, *arguments)
    arrived = time.monotonic()
    with waiting_for_lock(), file_lock("queue"):
        with connection.wrap_database_errors:
            _wait_until_free(connection.connection, arrived)
        return execute(sql, *arguments)


def _wait_until_free(database: sqlite3.Connection, arrived: float) -> None:
    """Polls until SQLite's lock is free.

    The connection's time limit counts from when the writer `arrived`.
    """
    (limit,) = database.execute("PRAGMA busy_timeout").fetchone()
    database.execute(f"PRAGMA busy_timeout = {_TRY_MILLISECONDS}")
    try:
        while True:
            try:
                database.executescript("BEGIN IMMEDIATE; ROLLBACK")
                return
            except sqlite3.OperationalError as error:
                is_busy = error.sqlite_errorname.startswith("SQLITE_BUSY")
                if not is_busy or time.monotonic() - arrived > limit / 1000:
                    raise
    finally:
        database.execute(f"PRAGMA busy_timeout = {limit}")


@contextmanager
def file_lock(name: str, *, wait: bool = True) -> Iterator[None]:
    """Holds a lock on a file beside the database. The system releases it if its holder is killed."""
    file = os.open(f"{connection.settings_dict['NAME']}-{name}", os.O_RDONLY | os.O_CREAT, 0o644)
    try:
        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(file)

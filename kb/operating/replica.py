"""Lets reads go to a PostgreSQL streaming replica, but only while it holds all that the primary does.

So everyone sees their own writes on any server, with no cookie, and what was just restricted stays hidden.
"""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import StrEnum
from functools import partial
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model

from kb.faults import DATABASE_FAULTS

REPLICA = "replica"
_CATCH_UP_SECONDS, _POLL_SECONDS = 0.02, 0.004
_PROBE_SECONDS, _QUERY_SECONDS = 1, 3
_REST_SECONDS = 10
# Without synchronous commits, a write is acknowledged before its part of the log is flushed.
_COMMITTED_POSITION = """
    SELECT CASE current_setting('synchronous_commit')
        WHEN 'off' THEN pg_current_wal_insert_lsn() ELSE pg_current_wal_flush_lsn() END
"""

logger = logging.getLogger(__name__)
_reading_from = ContextVar("reading_from", default=DEFAULT_DB_ALIAS)


class ReplicaState(StrEnum):
    CURRENT = "current"
    BEHIND = "behind"
    DOWN = "down"


class Router:
    def db_for_read(self, model: type[Model], **hints: Any) -> str:
        return _reading_from.get()

    def db_for_write(self, model: type[Model], **hints: Any) -> str:
        return DEFAULT_DB_ALIAS

    def allow_relation(self, one: Model, other: Model, **hints: Any) -> bool:
        return True

    def allow_migrate(self, db: str, app_label: str, **hints: Any) -> bool:
        return db == DEFAULT_DB_ALIAS


@contextmanager
def reading() -> Iterator[None]:
    token = _reading_from.set(REPLICA)
    try:
        with connections[REPLICA].execute_wrapper(partial(_within, _QUERY_SECONDS)):
            yield
    finally:
        _reading_from.reset(token)


class ReplicaMonitor:
    """Tells whether the replica is current. One that has kept a request waiting is left alone for a while."""

    def __init__(self) -> None:
        self._rests_until = 0.0

    def state(self) -> ReplicaState:
        if time.monotonic() < self._rests_until:
            return ReplicaState.DOWN
        with connection.cursor() as cursor:
            (position,) = cursor.execute(_COMMITTED_POSITION).fetchone()
        was_connected = connections[REPLICA].connection is not None
        try:
            return ReplicaState.CURRENT if _reaches(position) else ReplicaState.BEHIND
        except DATABASE_FAULTS as error:
            give_up(error)
            if was_connected:  # It may only have been restarted.
                return self.state()
            self.rest()
            return ReplicaState.DOWN

    def rest(self) -> None:
        self._rests_until = time.monotonic() + _REST_SECONDS


monitor = ReplicaMonitor()


def give_up(error: Exception) -> None:
    logger.warning("The replica failed, so the primary answers: %s", str(error).partition("\n")[0])
    connections[REPLICA].close()


def _reaches(position: str) -> bool:
    replica = connections[REPLICA]
    with replica.cursor() as cursor, replica.execute_wrapper(partial(_within, _PROBE_SECONDS)):
        deadline = time.monotonic() + _CATCH_UP_SECONDS
        while not cursor.execute("SELECT pg_last_wal_replay_lsn() >= %s::pg_lsn", [position]).fetchone()[0]:
            if time.monotonic() > deadline:
                return False
            time.sleep(_POLL_SECONDS)
    return True


def _within(seconds: float, execute: Callable[..., Any], *query: Any) -> Any:
    """Executes a query, and hangs up after `seconds`, since a frozen server heeds no timeout of its own."""
    with socket.socket(fileno=os.dup(connections[REPLICA].connection.fileno())) as line:
        alarm = threading.Timer(seconds, _hang_up, [line])
        alarm.start()
        try:
            return execute(*query)
        finally:
            alarm.cancel()


def _hang_up(line: socket.socket) -> None:
    monitor.rest()
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)

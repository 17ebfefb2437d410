"""Bugs have one writer at a time. Writers get the lock in the order in which they ask for it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from kb.models import sqlite_queue
from kb.models.write_priority import waiting_for_lock

_WRITER_LOCK, _MIGRATION_LOCK = 0x6B62, 0x6B6D
_WAITING_WRITERS = """
    SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND objid = %s AND NOT granted
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""


@contextmanager
def one_writer() -> Iterator[None]:
    """Opens a transaction in which no other writer of bugs runs. On SQLite, every transaction is one."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with waiting_for_lock(), connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_WRITER_LOCK])
        yield


@contextmanager
def one_migrator() -> Iterator[None]:
    """Holds a lock, so that servers and commands that start together do not all apply the same migration."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with sqlite_queue.file_lock("migrating"):
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
            yield
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


class BulkWriter:
    """Cuts a long job into short turns at the lock.

    When others wait, it shortens its turns and rests after each. A person then waits for one turn at most,
    and the job still has the lock for about a third of the time, however many people write.
    """

    TURN_SECONDS, SHARED_TURN_SECONDS = 0.5, 0.25
    _SMALLEST_SLICE = 10
    # For this long after someone has waited, the turns stay short.
    _SHARING_SECONDS = 10
    # A form takes the lock up to three times, so going to the back of the line would not be enough.
    _REST_FOR_EACH_SECOND = 1.5

    def __init__(self) -> None:
        self.slice = 50  # How many items the next turn has time for.
        self._turn_ends = self._shared_until = self._rest_ends = 0.0

    @property
    def has_time(self) -> bool:
        return time.monotonic() < self._turn_ends

    @contextmanager
    def turn(self, items: int) -> Iterator[None]:
        """Opens a transaction like `one_writer` for that many items, which should be at most `slice`."""
        # What the job did since its last turn, such as reading its next batch, counts as rest.
        if (rest := self._rest_ends - time.monotonic()) > 0:
            time.sleep(rest)
        with one_writer():
            started, worked_before = time.monotonic(), time.thread_time()
            self._turn_ends = started + self._turn_seconds()
            with transaction.atomic():  # A dry run rolls this back, and the next query must still work.
                yield
            is_awaited = has_waiting_writer()
        ended = time.monotonic()
        taken = ended - started
        if is_awaited:
            self._shared_until = ended + self._SHARING_SECONDS
            self._rest_ends = ended + min(taken, self.TURN_SECONDS) * self._REST_FOR_EACH_SECOND
        if ended >= self._shared_until:
            # Nobody waits, so time spent waiting for a processor must not shrink the turns without end.
            # The factor allows for the database's share of the work.
            taken = min(taken, 4 * (time.thread_time() - worked_before))
        self._fit_slice(items, taken)

    def _fit_slice(self, items: int, seconds: float) -> None:
        # A short slice that was quick says little, since every turn has a fixed cost.
        if items >= self.slice or (items and seconds > self._turn_seconds()):
            fitting = int(items * self._turn_seconds() / max(seconds, 0.001))
            self.slice = max(self._SMALLEST_SLICE, min(fitting, 4 * self.slice))

    def _turn_seconds(self) -> float:
        return self.SHARED_TURN_SECONDS if time.monotonic() < self._shared_until else self.TURN_SECONDS


def has_waiting_writer() -> bool:
    if connection.vendor == "sqlite":
        return sqlite_queue.has_waiting_writer()
    with connection.cursor() as cursor:
        return bool(cursor.execute(_WAITING_WRITERS, [_WRITER_LOCK]).fetchone())

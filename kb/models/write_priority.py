"""Lets a web worker's writes run ahead of its reads.

Threads share one interpreter. Among six readers, a write would hold the writer's lock seven times as long,
and every other writer of every process would wait for it.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from django.db import connection

# However many writes there are, a read goes ahead this often.
_PATIENCE_SECONDS = 0.2
# A write that runs or waits for longer is held up by something large, such as a purge, and not by reads.
_SHORT_SECONDS = 2


@dataclass(eq=False)
class WriteRequest:
    is_waiting: bool = False
    since: float = field(default_factory=time.monotonic)  # When it last began to run or to wait.
    seconds_at_the_lock: float = 0.0


_own_write: ContextVar[WriteRequest | None] = ContextVar("own_write", default=None)
_writes: set[WriteRequest] = set()
_writes_changed = threading.Condition()
_first_read_in_line = threading.Lock()


@contextmanager
def with_write_priority() -> Iterator[WriteRequest]:
    """Marks this thread as one that reads give way to."""
    token = _own_write.set(write := WriteRequest())
    _writes.add(write)
    try:
        yield write
    finally:
        _own_write.reset(token)
        with _writes_changed:
            _writes.remove(write)
            _writes_changed.notify()


@contextmanager
def waiting_for_lock() -> Iterator[None]:
    write = _own_write.get() or WriteRequest()
    with _writes_changed:
        write.is_waiting, write.since = True, time.monotonic()
        _writes_changed.notify()
    try:
        yield
    finally:
        write.seconds_at_the_lock += time.monotonic() - write.since
        write.is_waiting, write.since = False, time.monotonic()


def may_read() -> bool:
    """Whether reads may go ahead: no write is running, and no backlog of writes is waiting.

    During a backlog, the process that has the lock needs the processors.
    """
    writes = list(_writes)
    short = [write for write in writes if time.monotonic() - write.since < _SHORT_SECONDS]
    is_backlog = len(short) == len(writes) > 1
    return all(write.is_waiting for write in short) and not is_backlog


@contextmanager
def yielding_to_writes() -> Iterator[None]:
    """Pauses this thread before each query until `may_read`, for `_PATIENCE_SECONDS` at most in all.

    Only the first paused read counts its time. If all did at once, they would soon all run again.
    """
    patience = _PATIENCE_SECONDS

    def give_way(execute: Callable[..., Any], *query: Any) -> Any:
        nonlocal patience
        # A thread in a transaction may hold what the write needs next.
        if _writes and patience > 0 and not connection.in_atomic_block and not may_read():
            with _first_read_in_line, _writes_changed:
                started = time.monotonic()
                _writes_changed.wait_for(may_read, patience)
                patience -= time.monotonic() - started
        return execute(*query)

    with connection.execute_wrapper(give_way):
        yield

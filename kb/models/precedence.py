"""Lets a web worker's writes run ahead of its reads.

Threads share one interpreter. Among six readers, a write would hold the writer's lock seven times as long,
and every other writer of every process would wait for it.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.db import connection

LONGEST_GIVING_WAY = 0.5


@dataclass(eq=False)
class WriteRequest:
    seconds_at_the_lock: float = 0.0


_own_write: ContextVar[WriteRequest | None] = ContextVar("own_write", default=None)
_running: set[WriteRequest] = set()
_running_changed = threading.Condition()


@contextmanager
def going_first() -> Iterator[WriteRequest]:
    """Marks this thread as one that reads give way to."""
    token = _own_write.set(write := WriteRequest())
    _running.add(write)
    try:
        yield write
    finally:
        _own_write.reset(token)
        _pause(write)


@contextmanager
def waiting_for_lock() -> Iterator[None]:
    """Reads go on while a write only waits, as it does during an import's turn."""
    started = time.monotonic()
    if write := _own_write.get():
        _pause(write)
    try:
        yield
    finally:
        if write:
            write.seconds_at_the_lock += time.monotonic() - started
            _running.add(write)


def _pause(write: WriteRequest) -> None:
    with _running_changed:
        _running.discard(write)
        if not _running:
            _running_changed.notify_all()


@contextmanager
def giving_way() -> Iterator[None]:
    """Pauses this thread before each query while a write runs, up to `LONGEST_GIVING_WAY` seconds in all."""
    patience = LONGEST_GIVING_WAY

    def give_way(execute: Callable[..., Any], *query: Any) -> Any:
        nonlocal patience
        # A thread in a transaction may hold what the write needs next.
        if _running and patience > 0 and not connection.in_atomic_block:
            started = time.monotonic()
            with _running_changed:
                _running_changed.wait_for(lambda: not _running, patience)
            patience -= time.monotonic() - started
        return execute(*query)

    with connection.execute_wrapper(give_way):
        yield

"""Runs the background work beside the web server, so that no request shares an interpreter with it.

A small keeper process starts it again whenever it dies. Both end with the server, however that ends.
"""

import logging
import os
import select
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import connection, connections

from kb.runs import background

_RESTART_SECONDS = 1
_NICENESS = 10

logger = logging.getLogger(__name__)


@contextmanager
def running(without: socket.socket) -> Iterator[None]:
    """Runs the background process for the length of the block. It closes its copy of the socket `without`.

    It ends when a pipe closes that only the server holds open, so it also ends if the server is killed.
    """
    connections.close_all()
    lifeline, held_end = os.pipe()

    def keep() -> None:
        os.close(held_end)
        without.close()  # Or the port would stay taken for a moment after the server has ended.
        for name in (signal.SIGINT, signal.SIGHUP):  # A terminal sends these to the server as well.
            signal.signal(name, signal.SIG_IGN)
        _keep_working(lifeline)

    _fork(keep)
    os.close(lifeline)
    try:
        yield
    finally:
        os.close(held_end)


def _keep_working(lifeline: int) -> None:
    while not select.select([lifeline], [], [], 0)[0]:
        _, status = os.waitpid(_fork(lambda: _work(lifeline)), 0)
        if status:
            logger.error("The background process died, and is started again.")
            time.sleep(_RESTART_SECONDS)


def _work(lifeline: int) -> None:
    # On SQLite its every write takes the one lock. At a low priority it would keep that lock from all other
    # writers while it waits for a processor.
    if connection.vendor != "sqlite":
        os.nice(_NICENESS)
    background.start()
    os.read(lifeline, 1)


def _fork(job: Callable[[], None]) -> int:
    """Runs the job in a child process, which then exits, and returns the child's id."""
    if pid := os.fork():
        return pid
    try:
        job()
    except Exception:
        logger.exception("The background process failed.")
        os._exit(1)
    os._exit(0)

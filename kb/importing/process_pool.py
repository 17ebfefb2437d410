"""Processes that run pure functions for an import. Each loads this module before Django is set up."""

import gc
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor

import django

_YIELDING_NICENESS = 3


def process_pool(size: int) -> ProcessPoolExecutor:
    """The processes are spawned, because forked ones would share this one's connections and locks."""
    return ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), initializer=_start)


def collect_garbage_seldom() -> None:
    """A batch is many small objects that all stay alive, which Python by default scans again and again."""
    gc.freeze()
    gc.set_threshold(100_000, 50, 100)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    django.setup()
    # The process that stores the batches is the one that nothing else can stand in for.
    os.nice(_YIELDING_NICENESS)
    collect_garbage_seldom()


def _end_with_parent() -> None:
    """An import that is killed cannot ask its processes to stop."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

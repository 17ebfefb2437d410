"""Processes that run pure functions for an import. Each loads this module before Django is set up."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor

import django

from kb.cli import collect_garbage_rarely


def process_pool(size: int) -> ProcessPoolExecutor:
    """The processes are spawned, because forked ones would share this one's connections and locks."""
    return ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), initializer=_start)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    collect_garbage_rarely()
    django.setup()


def _end_with_parent() -> None:
    """An import that is killed cannot ask its processes to stop."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

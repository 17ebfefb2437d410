"""An import outlives the processes that prepare its batches."""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor

import pytest

from kb.importing import preparing


def prepare_or_die(batch):
    """The pauses make the importer do a late batch itself, and hand out others, before a process dies."""
    if multiprocessing.parent_process():
        time.sleep({1: 0.3, 3: 0.5}.get(batch, 0))
        if batch == 3:
            os._exit(1)
    elif batch in (6, 8):
        time.sleep(0.35)
    return ("prepared", batch)


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_process_that_dies_after_the_importer_has_helped_loses_no_batch(monkeypatch):
    forking = multiprocessing.get_context("fork")
    monkeypatch.setattr(preparing, "process_pool", lambda size: ProcessPoolExecutor(size, forking))
    monkeypatch.setattr(preparing, "_job_for", lambda batch: batch)
    monkeypatch.setattr(preparing, "_prepare", prepare_or_die)
    monkeypatch.setattr(preparing.os, "cpu_count", lambda: 2)
    results = []
    for result in preparing.prepared(range(12)):
        results.append(result)
        time.sleep(0.1)  # The writer stores the batch.
    assert results == [(batch, ("prepared", batch)) for batch in range(12)]

"""Mines, redacts and analyses the coming batches on other cores, while this process stores a batch."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from kb.importing.batching import Batch
from kb.importing.process_pool import process_pool
from kb.models import Bug
from kb.records import Record
from kb.search.analyses import Analyses
from kb.sources.entries import MALFORMED, TrackerReport
from kb.sources.plain.exported import ExportedBug
from kb.sources.report_records import updated
from kb.writing import derived
from kb.writing.reconciling import cleaned

# Starting the processes would take longer than they could save on an import of this many batches.
_FEW_BATCHES = 2
# The one writer cannot keep up with more.
_MOST_PROCESSES = 3
# This many batches are read beyond those that the pool has, for this process to prepare while it would wait.
_SPARE_BATCHES = 3


class Preparation(NamedTuple):
    """What can be worked out for a batch without reading the base."""

    drafts: dict[int, Record]
    """By an entry's place in the batch, what `storable` gives if the base does not hold its bug."""
    analyses: Analyses


class _Job(NamedTuple):
    records: dict[int, Record]
    stored_ids: set[str]


def storable(record: Record, stored: Record | None) -> Record:
    """A plain record that is ready for the writer. Only a tracker's report depends on what is `stored`."""
    if isinstance(record, TrackerReport):
        record = updated(stored, record)
    return cleaned(record.record if isinstance(record, ExportedBug) else record)


class _Pending:
    """A batch that a process of the pool prepares, unless this process has time to do it first."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self._job = batch, _job_for(batch)
        self._future: Future[Preparation] | None = None
        self._prepared_here: Preparation | None = None

    @property
    def is_started(self) -> bool:
        return bool(self._future or self._prepared_here)

    @property
    def is_with_the_pool(self) -> bool:
        return bool(self._future and not self._future.done())

    def hand_to(self, pool: Executor) -> None:
        with suppress(BrokenExecutor):
            self._future = pool.submit(_prepare, self._job)

    def prepare_here(self) -> None:
        self._prepared_here = _prepare(self._job)

    def preparation(self) -> Preparation:
        """If a process of the pool has died, the work is done here."""
        if self._future:
            with suppress(BrokenExecutor):
                return self._future.result()
        return self._prepared_here or _prepare(self._job)


class _Backlog:
    """The batches that have been read and not yet stored, in order.

    The pool gets only as many as keep it busy, and none is taken back: in Python 3.11, a cancelled future
    leaves the later ones waiting for ever if a process dies.
    """

    def __init__(self, first: Batch, pool: Executor, processes: int) -> None:
        # This process prepares the first batch itself, while the others start.
        self._next: _Pending | None = _Pending(first)
        self._later: deque[_Pending] = deque()
        self._pool, self._most_with_the_pool = pool, 2 * processes

    def __bool__(self) -> bool:
        return self._next is not None

    @property
    def is_full(self) -> bool:
        return len(self._later) >= self._most_with_the_pool + _SPARE_BATCHES

    def add(self, batch: Batch) -> None:
        self._later.append(_Pending(batch))
        self._keep_pool_busy()

    def take_next(self) -> tuple[Batch, Preparation]:
        """Instead of waiting for the next batch, this process prepares those furthest back."""
        assert self._next
        for later in reversed(self._later):
            if self._next.is_with_the_pool and not later.is_started:
                later.prepare_here()
                self._keep_pool_busy()
        result = self._next.batch, self._next.preparation()
        self._keep_pool_busy()
        self._next = self._later.popleft() if self._later else None
        return result

    def _keep_pool_busy(self) -> None:
        busy = sum(each.is_with_the_pool for each in (self._next, *self._later) if each)
        unstarted = (each for each in self._later if not each.is_started)
        for each in islice(unstarted, self._most_with_the_pool - busy):
            each.hand_to(self._pool)


def prepared(batches: Iterable[Batch]) -> Iterator[tuple[Batch, Preparation]]:
    remaining = iter(batches)
    first = list(islice(remaining, _FEW_BATCHES + 1))
    # This process needs a core of its own.
    processes = min((os.cpu_count() or 1) - 1, _MOST_PROCESSES)
    if len(first) <= _FEW_BATCHES or not processes:
        yield from ((batch, _prepare(_job_for(batch))) for batch in chain(first, remaining))
        return
    with process_pool(processes) as pool:
        backlog = _Backlog(first[0], pool, processes)
        for batch in chain(first[1:], remaining):
            backlog.add(batch)
            if backlog.is_full:
                yield backlog.take_next()
        while backlog:
            yield backlog.take_next()


def _job_for(batch: Batch) -> _Job:
    """A report on a stored bug is left out, since it is mined together with what the base holds."""
    records = {
        place: each for place, (_, each) in enumerate(batch) if isinstance(each, Record) and each.title
    }
    namesakes = Bug.objects.filter(external_id__in={record.id for record in records.values()})
    stored_ids = set(namesakes.values_list("external_id", flat=True))
    for place, record in list(records.items()):
        if isinstance(record, TrackerReport) and record.id in stored_ids:
            del records[place]
    return _Job(records, stored_ids)


def _prepare(job: _Job) -> Preparation:
    """Each step is done for the whole batch before the next, which is a quarter faster than bug by bug."""
    drafts, analyses = {}, Analyses()
    for place, record in job.records.items():
        # The plan meets the same error, and reports it.
        with suppress(*MALFORMED):
            drafts[place] = storable(record, None)
    # Most stored bugs arrive unchanged, and are not indexed again.
    derived.analyse([draft for draft in drafts.values() if draft.id not in job.stored_ids], analyses)
    return Preparation(drafts, analyses)

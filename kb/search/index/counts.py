"""How many bugs hold each term.

A paste needs the counts of thousands of terms, which is too many to ask the database for. So each process
keeps a count-min sketch, whose size never changes, and brings it up to date from a journal of changes.
"""

import threading
import zlib
from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

import numpy as np
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Count, QuerySet, Sum
from numpy.typing import NDArray

from kb.logs.terms import Ids
from kb.models.prepared import FixedQuery, Rows
from kb.models.search import TermCountChange
from kb.search.index.profiles import ANALYSIS_VERSION, KEY_BITS

# Each shelf has cells of its own, so that nothing restricted can change a count that the public is given.
_CELL_BITS = (24, 22, 21, 20)
_OFFSETS = np.cumsum([0, *(1 << bits for bits in _CELL_BITS)]).tolist()
HIGHEST_COUNT = np.iinfo(np.uint16).max
JOURNAL_TERMS = 3_000_000
JOURNAL_ROWS = 1000


def _cells(keys: Ids, shelf: int) -> tuple[Ids, Ids]:
    bits, offset = _CELL_BITS[shelf], _OFFSETS[shelf]
    return (keys & ((1 << bits) - 1)) + offset, ((keys * np.uint32(0x2545F491)) >> (32 - bits)) + offset


class TermCounts:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._reset()

    def of(self, keys: Ids) -> NDArray[np.uint16]:
        """For keys of one shelf. Never too low, and too high by a few at most. Counts stop at 65,535."""
        first, second = _cells(keys, int(keys[0]) >> KEY_BITS if len(keys) else 0)
        return np.minimum(self._sketch.take(first), self._sketch.take(second))

    def catch_up(self, database: str) -> None:
        with self._lock:
            if _last_change(database) == [(self._last_id, self.generation)]:
                return
            journal = _journal().using(database).order_by("pk")
            # One query, so that a writer cannot fold the journal between two of them.
            changes = list(journal.filter(pk__gte=self._last_id))
            if changes and changes[0].token == self.generation:
                del changes[0]
            elif self.generation and not (changes and changes[0].snapshot):
                self._reset()
                changes = list(journal)
            self._apply(changes)

    def snapshot(self) -> bytes:
        return zlib.compress(self._sketch.data, 1)

    def _reset(self) -> None:
        self.bugs = 0  # The public ones.
        self.generation: UUID | None = None
        self._last_id = 0
        self._sketch = np.zeros(_OFFSETS[-1], np.uint16)

    def _apply(self, changes: Sequence[TermCountChange]) -> None:
        for change in changes:
            if change.snapshot:
                cells = zlib.decompress(change.snapshot, bufsize=self._sketch.nbytes)
                self._sketch, self.bugs = np.frombuffer(cells, np.uint16).copy(), 0
            self._add(np.frombuffer(change.added, np.uint32), 1)
            self._add(np.frombuffer(change.removed, np.uint32), -1)
            self.bugs += change.bugs
            self._last_id, self.generation = change.pk, change.token

    def _add(self, keys: Ids, sign: int) -> None:
        shelves = keys >> KEY_BITS
        by_shelf = [
            each for shelf in range(len(_CELL_BITS)) for each in _cells(keys[shelves == shelf], shelf)
        ]
        cells, times = np.unique(np.concatenate(by_shelf), return_counts=True)
        held = self._sketch[cells]
        self._sketch[cells] = np.where(
            held == HIGHEST_COUNT, HIGHEST_COUNT, np.clip(held + sign * times, 0, HIGHEST_COUNT)
        )


_BY_DATABASE: dict[str, TermCounts] = defaultdict(TermCounts)


def current_counts(database: str) -> TermCounts:
    counts = _BY_DATABASE[database]
    counts.catch_up(database)
    return counts


def record_change(added: Sequence[Ids], removed: Sequence[Ids], bugs: int) -> None:
    """Journal the keys gained and lost, and the change in public bugs. Only the one writer may call this."""
    TermCountChange.objects.create(
        analysis=ANALYSIS_VERSION,
        bugs=bugs,
        size=sum(map(len, (*added, *removed))),
        added=b"".join(ids.tobytes() for ids in added),
        removed=b"".join(ids.tobytes() for ids in removed),
    )
    journal = TermCountChange.objects.aggregate(terms=Sum("size"), rows=Count("pk"))
    if journal["terms"] > JOURNAL_TERMS or journal["rows"] > JOURNAL_ROWS:
        fold_journal()


def fold_journal() -> None:
    counts = current_counts(DEFAULT_DB_ALIAS)
    snapshot = TermCountChange.objects.create(
        analysis=ANALYSIS_VERSION, bugs=counts.bugs, snapshot=counts.snapshot()
    )
    TermCountChange.objects.filter(pk__lt=snapshot.pk).delete()


def _journal() -> QuerySet[TermCountChange]:
    """What another version of the analysis counted were other terms."""
    return TermCountChange.objects.filter(analysis=ANALYSIS_VERSION)


@FixedQuery
def _last_change() -> Rows:
    return _journal().order_by("-pk").values_list("pk", "token")[:1]

"""Reads a tracker's bugs one by one, so that one that fails holds up no other and is asked for again."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from kb.importing import unreachable_bugs
from kb.importing.importer import Importer
from kb.importing.results import Imported
from kb.models import Bug
from kb.models.locking import one_writer
from kb.models.trackers import SyncItem, Tracker
from kb.redaction.redact import redact
from kb.sources.client import Client
from kb.sources.entries import Entry, Refusal, TrackerReport
from kb.sources.fetch_errors import FATAL, DeniedError, FetchError

_FAILURES_IN_A_ROW = 5


class SyncReader:
    def __init__(self, tracker: Tracker, client: Client) -> None:
        self.tried: set[str] = set()
        self._tracker, self._client = tracker, client
        self._importer = Importer(unreachable_bugs.author_of(tracker))
        self._entries: list[Entry] = []
        self._items: dict[str, SyncItem] = {}
        self._denied: list[str] = []
        self._failures = self._withheld = self._released = 0

    @property
    def summary(self) -> str:
        counts = {"Now private": self._withheld, "Public again": self._released}
        return str(self._importer.totals) + "".join(f" {name}: {n:,}." for name, n in counts.items() if n)

    @property
    def bugs(self) -> QuerySet[Bug]:
        """The stored bugs of the tracker's site, however they came."""
        return Bug.objects.filter(tracker=self._client.site.name)

    def read(self, bug_id: str, listed: datetime | None, document: Any = None) -> None:
        """Nothing is stored until `save`. Raises when the fault is the server's, not this bug's."""
        item = SyncItem(tracker=self._tracker, key=bug_id, listed=listed, tried=timezone.now())
        try:
            entries = self._client.entries(bug_id, document)
        except FATAL:
            raise
        except DeniedError as error:
            self._denied.append(bug_id)
            # What is still listed should be readable, as an advisory is once its mirror has it.
            item.problem = str(error) if any(self._client.states([bug_id])) else ""
        except FetchError as error:
            item.problem = str(error)
            self._failures += 1
        else:
            self._entries += [entry for entry in entries if not isinstance(entry, Refusal)]
            item.problem = " ".join(entry.cause for entry in entries if isinstance(entry, Refusal))
            self._failures = 0
        self.tried.add(bug_id)
        self._items[bug_id] = item
        if self._failures == _FAILURES_IN_A_ROW:
            raise FetchError(f"{_FAILURES_IN_A_ROW} bugs in a row could not be read. {item.problem}")

    def save(self) -> None:
        entries, items, denied = self._entries, self._items, self._denied
        for result in self._importer.run(entries):
            if not isinstance(result, Imported):
                place = result.place if isinstance(result, Refusal) else ""
                key = place.removeprefix(f"{self._client.site.name} ")
                # An item such as a file holds several bugs, so a refusal may name none of the items.
                for item in [items[key]] if key in items else items.values():
                    item.problem = result.cause if isinstance(result, Refusal) else str(result)
        self.withhold(self.bugs.filter(external_id__in=denied))
        public = [
            each.id
            for each in entries
            if isinstance(each, TrackerReport)
            and not each.restricted
            and not (each.id in items and items[each.id].problem)
        ]
        self._released += unreachable_bugs.lift_restrictions(
            self.bugs.filter(external_id__in=public), self._tracker
        )
        self._remember(items.values())
        self._entries, self._items, self._denied = [], {}, []

    def withhold(self, bugs: QuerySet[Bug]) -> None:
        self._withheld += unreachable_bugs.withhold(bugs, self._tracker)

    def ask_again(self, bug_ids: Iterable[str]) -> None:
        """Notes them for this run or, if it fails, for the next."""
        items = [SyncItem(tracker=self._tracker, key=key, is_due=True) for key in bug_ids]
        with one_writer():
            if self._tracker.is_unchanged:
                SyncItem.objects.bulk_create(items, ignore_conflicts=True)

    def _remember(self, items: Iterable[SyncItem]) -> None:
        keys, kept = [], []
        for item in items:
            keys.append(item.key)
            item.is_due, item.problem = bool(item.problem), redact(item.problem)[:1000]
            if item.is_due or self._client.lists_everything:
                kept.append(item)
        with one_writer():
            if self._tracker.is_unchanged:
                self._tracker.items.filter(key__in=keys).delete()
                SyncItem.objects.bulk_create(kept)

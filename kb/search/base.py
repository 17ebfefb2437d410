"""The bugs as one person may see them at one time."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from django.db import router
from django.db.models.expressions import RawSQL

from kb.models import Bug
from kb.models.prepared import PreparedQuery, Rows
from kb.models.search import SearchEntry
from kb.models.visibility import Viewer, sees_restricted
from kb.records import Record
from kb.search.index.counts import TermCounts, current_counts
from kb.search.index.rarity import Rarity


@dataclass
class Base:
    viewer: Viewer
    as_of: datetime | None = None  # Bugs that were created later do not exist.
    without: frozenset[int] = frozenset()  # Nor do these.
    drafts: dict[int, Record] = field(default_factory=dict)  # These bugs are as an editor would save them.

    @cached_property
    def database(self) -> str:
        return router.db_for_read(SearchEntry)

    @cached_property
    def counts(self) -> TermCounts:
        return current_counts(self.database)

    @cached_property
    def sees_restricted(self) -> bool:
        return sees_restricted(self.viewer)

    @cached_property
    def rarity(self) -> Rarity:
        return Rarity(self.counts, with_restricted=self.sees_restricted)

    @property
    def leaves_bugs_out(self) -> bool:
        return bool(self.as_of or self.without)

    def existing(self, bug_ids: Collection[int]) -> set[int]:
        """Which of these bugs there are."""
        kept = set(bug_ids) - self.without
        if not self.as_of:
            return kept
        # The index has each bug's day in a narrow row. Only near the day, in any time zone, is the bug read.
        day = self.as_of.toordinal()
        days_later = {pk: reported - day for pk, reported in _days(kept, self.viewer) if reported}
        moments = _moments([pk for pk, days in days_later.items() if abs(days) <= 1], self.viewer)
        later = {pk for pk, days in days_later.items() if days > 1}
        return kept - later - {pk for pk, created in moments if created > self.as_of}


@PreparedQuery
def _days(ids: RawSQL, viewer: Viewer) -> Rows:
    return SearchEntry.objects.filter(pk__in=ids).values_list("pk", "reported")


@PreparedQuery
def _moments(ids: RawSQL, viewer: Viewer) -> Rows:
    return Bug.objects.filter(pk__in=ids).values_list("pk", "created")

"""The knowledge base as one search sees it."""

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
    """The bugs that one viewer may see, perhaps as they were at an earlier time or with unsaved edits."""

    viewer: Viewer
    as_of: datetime | None = None  # Bugs that were created later are left out.
    without: frozenset[int] = frozenset()  # The ids of further bugs to leave out.
    # Unsaved edits by bug id, which take the place of what is stored.
    drafts: dict[int, Record] = field(default_factory=dict)
    _is_later: dict[int, bool] = field(default_factory=dict, init=False)  # By bug id, as far as it was asked.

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
        """The ids that `as_of` and `without` leave in. Visibility is not checked here."""
        kept = set(bug_ids) - self.without
        if not self.as_of:
            return kept
        unasked = kept - self._is_later.keys()
        later = self._created_after(self.as_of, unasked)
        self._is_later |= {pk: pk in later for pk in unasked}
        return {pk for pk in kept if not self._is_later[pk]}

    def _created_after(self, moment: datetime, bug_ids: set[int]) -> set[int]:
        # The index has each bug's day, which is cheap to read. The exact time is needed only within a day of
        # the moment, where time zones matter.
        day = moment.toordinal()
        days_later = {pk: reported - day for pk, reported in _days(bug_ids, self.viewer) if reported}
        moments = _moments([pk for pk, days in days_later.items() if abs(days) <= 1], self.viewer)
        later = {pk for pk, days in days_later.items() if days > 1}
        return later | {pk for pk, created in moments if created > moment}


@PreparedQuery
def _days(ids: RawSQL, viewer: Viewer) -> Rows:
    return SearchEntry.objects.filter(pk__in=ids).values_list("pk", "reported")


@PreparedQuery
def _moments(ids: RawSQL, viewer: Viewer) -> Rows:
    return Bug.objects.filter(pk__in=ids).values_list("pk", "created")

"""Notices as people read them. The page, the mail and the webhooks all show this one digest."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Min, QuerySet
from django.utils.text import Truncator

from kb.logs.printable import printable
from kb.models import Bug
from kb.models.watches import Notice, WatchEvent

_TITLE_LENGTH = 150
_SYSTEMS_NAMED = 3


class EventWording(NamedTuple):
    one: str
    many: str
    about_version: str  # With {} for the notice's version.


WORDING = {
    WatchEvent.REGRESSION: EventWording("possible regression", "possible regressions", "on {}"),
    WatchEvent.NEW_BUG: EventWording("new bug", "new bugs", "fixed in {}"),
    WatchEvent.FIX_SHIPPED: EventWording("fix shipped", "fixes shipped", "in {}"),
    WatchEvent.WORKAROUND: EventWording("new workaround", "new workarounds", ""),
}


class NewsItem(NamedTuple):
    event: WatchEvent
    bug: Bug
    version: str
    systems: list[str]

    @property
    def title(self) -> str:
        return Truncator(" ".join(printable(str(self.bug)).split())).chars(_TITLE_LENGTH)

    @property
    def what_happened(self) -> str:
        """For example: Fix shipped in 1.2.5 for prod-eu, staging."""
        wording = WORDING[self.event]
        others = len(self.systems) - _SYSTEMS_NAMED
        names = ", ".join(self.systems[:_SYSTEMS_NAMED]) + (f" and {others} more" if others > 0 else "")
        version = wording.about_version.format(self.version) if self.version else ""
        systems = f"for {names}" if names else ""
        if self.event == WatchEvent.NEW_BUG:
            return f"New bug {systems}" + (f", {version}" if version else "")
        return " ".join(filter(None, [wording.one.capitalize(), version, systems]))


class NewsGroup(NamedTuple):
    event: WatchEvent
    total: int
    items: list[NewsItem]

    @property
    def heading(self) -> str:
        wording = WORDING[self.event]
        return f"{self.total:,} {wording.one if self.total == 1 else wording.many}"

    @property
    def left_out(self) -> int:
        return self.total - len(self.items)


def digest_of(notices: QuerySet[Notice], most: int, start: int = 0) -> list[NewsGroup]:
    """Returns a group for each event, with its first items. What several watches share is one item."""
    groups = []
    for event in map(WatchEvent, notices.values_list("event", flat=True).distinct()):
        alike = notices.filter(event=event)
        subjects = alike.values_list("bug", "version").annotate(first=Min("pk")).order_by("first")
        shown = [(bug_id, version) for bug_id, version, _ in subjects[start : start + most]]
        groups.append(NewsGroup(event, subjects.count(), _items(event, alike, shown)))
    return sorted(groups, key=lambda group: WatchEvent.values.index(group.event))


def _items(event: WatchEvent, notices: QuerySet[Notice], shown: list[tuple[int, str]]) -> list[NewsItem]:
    bugs = Bug.objects.only("tracker", "external_id", "title", "restricted").in_bulk(dict(shown))
    systems = defaultdict(set)
    named = notices.filter(bug__in=bugs, watch__system__isnull=False)
    for bug_id, version, name in named.values_list("bug", "version", "watch__system__name"):
        systems[bug_id, version].add(name)
    return [
        NewsItem(event, bugs[bug_id], version, sorted(systems[bug_id, version]))
        for bug_id, version in shown
        if bug_id in bugs
    ]


def headline_of(groups: list[NewsGroup]) -> str:
    """Returns the one item itself, or how many there are of each kind."""
    items = [item for group in groups for item in group.items]
    if sum(group.total for group in groups) == len(items) == 1:
        return f"{items[0].what_happened}: {items[0].title}"
    return ", ".join(group.heading for group in groups)

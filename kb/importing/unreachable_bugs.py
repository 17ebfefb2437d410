"""Restricts a bug that a sync can no longer reach, and ends that restriction when the bug is public again."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet

from kb.batches import batched
from kb.models import Bug, Change
from kb.models.locking import one_writer
from kb.models.trackers import Tracker
from kb.records import Record
from kb.writing import Author, edit, store

_AUTHOR_PREFIX = "sync of "


def author_of(tracker: Tracker) -> Author:
    return Author(_AUTHOR_PREFIX + tracker.name)


def withhold(bugs: QuerySet[Bug], tracker: Tracker) -> int:
    """Restrict these bugs in the sync's name. Returns how many of them were public."""
    count = 0
    for bug_ids in batched(list(bugs.filter(restricted=False).values_list("pk", flat=True))):
        with one_writer():
            rows = Bug.objects.filter(pk__in=bug_ids).values_list("tracker", "external_id", "title")
            records = [
                Record(tracker=name, id=key, title=title, restricted=True) for name, key, title in rows
            ]
            count += len(store(records, author_of(tracker)))
    return count


def lift_restrictions(bugs: QuerySet[Bug], tracker: Tracker) -> int:
    """End the sync's own restriction of bugs that the tracker shows again. Returns how many had one."""
    with one_writer():
        ended = withheld_among(bugs.filter(restricted=True).only("restricted"), tracker)
        for bug in ended:
            edit(bug, lambda record: record.but(restricted=False), author_of(tracker))
    return len(ended)


def withheld_among(bugs: Iterable[Bug], tracker: Tracker) -> list[Bug]:
    """Those whose restriction this sync made with nothing else to go by, as their history shows.

    A person who has changed the bug since may have counted on the restriction, so then it stays. So does
    one made by another tracker on the same site, whose account may see less.
    """
    restricted = [bug for bug in bugs if bug.restricted]
    others = {author_of(other).name for other in Tracker.objects.exclude(pk=tracker.pk)}
    history = defaultdict(list)
    for change in Change.objects.filter(bug__in=restricted, revision__gt=0).defer("old", "new"):
        history[change.bug_id].append(change)
    return [bug for bug in restricted if _is_withheld(history[bug.pk], others)]


def _is_withheld(history: list[Change], other_authors: set[str]) -> bool:
    latest = next((change for change in reversed(history) if change.field == "restricted"), None)
    if not latest or not latest.author.startswith(_AUTHOR_PREFIX) or latest.author in other_authors:
        return False
    since = [change for change in history if change.revision >= latest.revision]
    return not any(each.by_hand or (each.revision == latest.revision and each != latest) for each in since)

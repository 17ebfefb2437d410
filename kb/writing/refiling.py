"""Moves bugs to another name of their tracker."""

from django.db.models import Q, QuerySet

from kb.batches import batched
from kb.models import Bug, BugLink
from kb.models.history import MergedBug
from kb.writing import derived
from kb.writing.rows import writing


def refile(bugs: QuerySet[Bug], old_tracker: str, new_tracker: str) -> None:
    """Their links and the ids that were merged into them move too. An id that is taken there stays behind."""
    taken = Q(external_id__in=Bug.objects.filter(tracker=new_tracker).values("external_id"))
    taken |= Q(external_id__in=MergedBug.objects.filter(tracker=new_tracker).values("external_id"))
    movable = bugs.filter(tracker=old_tracker).exclude(taken)
    for some in batched(list(movable.values_list("pk", flat=True))):
        with writing():
            # An import may have taken an id before this process got the lock.
            bug_ids = list(movable.filter(pk__in=some).values_list("pk", flat=True))
            Bug.objects.filter(pk__in=bug_ids).update(tracker=new_tracker)
            BugLink.objects.filter(bug__in=bug_ids, tracker=old_tracker).update(tracker=new_tracker)
            merged = MergedBug.objects.filter(into__in=bug_ids, tracker=old_tracker)
            merged.exclude(taken).update(tracker=new_tracker)
            derived.refresh(bug_ids)

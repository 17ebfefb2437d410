"""Shows each family of duplicates and backports once."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from numpy.typing import ArrayLike

from kb import families
from kb.batches import batched
from kb.models import Bug, BugLink
from kb.models.prepared import PreparedQuery, listed
from kb.models.visibility import Viewer

# A common word finds a large part of the base, and nobody reads further than this.
MOST_GROUPED = 250


class FoundFamily(NamedTuple):
    """One family among the results."""

    bug_id: int  # The bug to show.
    score: float
    found_id: int  # The bug that fits the words best. It may be a duplicate of the one to show.
    relatives: tuple[int, ...] = ()  # The others that were found, `found_id` among them.


def by_family(
    scores: dict[int, float],
    named: Collection[int],
    viewer: Viewer,
    as_of: datetime | None,
    found: ArrayLike = (),
) -> list[FoundFamily]:
    """The families of the best bugs in `scores`, which is in order.

    A family takes the place of its best member. A duplicate yields to its original unless it was named.
    `found` has the ids of any further bugs that were found, which count only as relatives.
    """
    best_scores = dict(islice(scores.items(), MOST_GROUPED))
    family_of = families.family_ids(_visible_ties(best_scores, viewer, as_of))
    if not family_of:
        return [FoundFamily(bug_id, score, bug_id) for bug_id, score in best_scores.items()]
    others = np.array(sorted(family_of.keys() - best_scores.keys()), np.int64)
    further_down = others[np.isin(others, list(scores)) | np.isin(others, found)].tolist()
    members: dict[int, list[int]] = defaultdict(list)
    for bug_id in (*best_scores, *further_down):
        members[family_of.get(bug_id, bug_id)].append(bug_id)
    tied = (best for best, *_ in members.values() if best in family_of and best not in named)
    shown = {
        duplicate: original
        for batch in batched(tied)
        for duplicate, original in families.originals(batch, viewer).items()
        if original in family_of  # It is not there if it was created after `as_of`.
    }
    hits = []
    for family in members.values():
        leader = shown.get(best := family[0], best)
        relatives = () if family == [leader] else tuple(each for each in family if each != leader)
        hits.append(FoundFamily(leader, scores[best], best, relatives))
    return hits


@PreparedQuery
def _links(ids: RawSQL, viewer: Viewer) -> QuerySet[Any, Any]:
    links = BugLink.objects.filter(target__isnull=False).order_by().values_list("bug", "target")
    return links.filter(bug__in=ids).union(links.filter(target__in=ids), all=True)


def _visible_ties(bug_ids: Collection[int], viewer: Viewer, as_of: datetime | None) -> set[families.Tie]:
    linked = {end for pair in _links(bug_ids, viewer) for end in pair if end in bug_ids}
    ties = families.visible_ties(linked, viewer) if linked else set()
    if not (ties and as_of):
        return ties
    later = Bug.objects.filter(pk__in=listed(families.members(ties)), created__gt=as_of)
    too_new = set(later.values_list("pk", flat=True))
    return {tie for tie in ties if too_new.isdisjoint((tie.bug, tie.other))}

"""The one place that reads families: the bugs that confirmed links tie as duplicates or backports.

Backport clones share what is known of their versions, and an original answers for its duplicates. `originals`
serves a few bugs with a quick query. For many, load `visible_ties` once, and ask `Kinship` or `family_ids`.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q
from django.db.models.expressions import RawSQL

from kb.batches import batched
from kb.models import Bug, BugLink
from kb.models.prepared import PreparedQuery, Rows
from kb.models.visibility import Viewer, sees_restricted
from kb.records import BugKey

Kind = BugLink.Kind
FAMILY_KINDS = (Kind.BACKPORT_OF, Kind.DUPLICATE_OF, Kind.DUPLICATED_BY)


class Tie(NamedTuple):
    """A confirmed link that makes two bugs of this base one family."""

    bug: int
    other: int
    kind: str
    restricted: bool


def ties_around(bug_ids: Collection[int]) -> set[Tie]:
    """Every tie that can be reached from these bugs, restricted ones too."""
    links = BugLink.objects.filter(kind__in=FAMILY_KINDS, suggested=False)
    ties: set[Tie] = set()
    reached, frontier = set(bug_ids), set(bug_ids)
    while frontier:
        near = links.filter(Q(bug__in=frontier) | Q(target__in=frontier)).order_by()
        rows = near.values_list("bug", "target", "kind", "restricted")
        ties |= {Tie(bug, other, kind, restricted) for bug, other, kind, restricted in rows if other}
        frontier = members(ties) - reached
        reached |= frontier
    return ties


def with_relatives(bug_ids: Collection[int]) -> set[int]:
    """Returns these bugs and all the others of their families, restricted or not."""
    return {*bug_ids, *members(ties_around(bug_ids))}


def visible_ties(bug_ids: Collection[int], viewer: Viewer) -> set[Tie]:
    """The ties around any number of bugs, without those that would show the viewer a restricted fact."""
    ties = {tie for batch in batched(bug_ids) for tie in ties_around(batch)}
    if sees_restricted(viewer):
        return ties
    restricted = Bug.objects.filter(restricted=True).values_list("pk", flat=True)
    return public_ties(
        ties, {pk for batch in batched(members(ties)) for pk in restricted.filter(pk__in=batch)}
    )


def public_ties(ties: Iterable[Tie], restricted_bugs: Set[int]) -> set[Tie]:
    return {tie for tie in ties if not (tie.restricted or {tie.bug, tie.other} & restricted_bugs)}


def is_duplicate(viewer: Viewer, path: str = "pk") -> Q:
    """A filter for the rows whose bug duplicates another, whichever of the two says so.

    `path` leads from the row to the bug's id.
    """
    links = BugLink.objects.visible_to(viewer).filter(suggested=False)
    own = links.filter(kind=Kind.DUPLICATE_OF, bug=OuterRef(path))
    return Q(Exists(own)) | Q(Exists(links.filter(kind=Kind.DUPLICATED_BY, target=OuterRef(path))))


def stated_originals(bug: Bug, viewer: Viewer) -> list[str]:
    """Returns the tracker ids of the bugs that this one is marked a duplicate of, by a link on either."""
    own = bug.links.visible_to(viewer).filter(kind=Kind.DUPLICATE_OF, suggested=False)
    theirs = bug.incoming_links.visible_to(viewer).filter(kind=Kind.DUPLICATED_BY, suggested=False)
    return sorted(
        {*own.values_list("external_id", flat=True), *theirs.values_list("bug__external_id", flat=True)}
    )


def all_originals(key: BugKey) -> set[BugKey]:
    """Returns every bug that this one duplicates, directly or through others, in the base or not."""
    links = BugLink.objects.filter(suggested=False)
    reached: set[BugKey] = set()
    waiting = [key]
    while waiting:
        tracker, bug_id = waiting.pop()
        own = links.filter(kind=Kind.DUPLICATE_OF, bug__tracker=tracker, bug__external_id=bug_id)
        theirs = links.filter(kind=Kind.DUPLICATED_BY, tracker=tracker, external_id=bug_id)
        named = (
            *own.values_list("tracker", "external_id"),
            *theirs.values_list("bug__tracker", "bug__external_id"),
        )
        waiting.extend(news := {BugKey(*each) for each in named} - reached)
        reached |= news
    return reached


def most_duplicated(viewer: Viewer, most: int) -> list[tuple[int, int]]:
    """The ids of the bugs that most others say they duplicate, each with the number of those others."""
    links = BugLink.objects.visible_to(viewer).filter(kind=Kind.DUPLICATE_OF, suggested=False)
    counted = links.exclude(target=None).values_list("target").annotate(count=Count("bug"))
    return list(counted.order_by("-count", "-target")[:most])


def members(ties: Iterable[Tie]) -> set[int]:
    return {bug for tie in ties for bug in (tie.bug, tie.other)}


def family_ids(ties: Iterable[Tie]) -> dict[int, int]:
    """For each tied bug, the lowest id among all that it is tied to, however distantly."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for tie in ties:
        neighbours[tie.bug].add(tie.other)
        neighbours[tie.other].add(tie.bug)
    families: dict[int, int] = {}
    for bug in sorted(neighbours):
        if bug not in families:
            families |= dict.fromkeys(_reach(bug, neighbours), bug)
    return families


class Kinship:
    """Answers questions about the families that some ties form, with no further query."""

    def __init__(self, ties: Collection[Tie]) -> None:
        self._parents = _parents((tie.kind, tie.bug, tie.other) for tie in ties)
        self._clones: dict[int, set[int]] = defaultdict(set)
        self._sources: dict[int, set[int]] = defaultdict(set)
        for bug, other, kind, _ in ties:
            if kind != Kind.DUPLICATED_BY:
                self._sources[bug].add(other)
            if kind != Kind.DUPLICATE_OF:
                self._sources[other].add(bug)
            if kind == Kind.BACKPORT_OF:
                self._clones[bug].add(other)
                self._clones[other].add(bug)

    def clones(self, bug: int) -> set[int]:
        """The bug and its backport clones."""
        return _reach(bug, self._clones)

    def original(self, bug: int) -> int:
        """The bug at the end of its chain of backports and duplicates, which may be itself."""
        return _end_of_chain(bug, self._parents)

    def with_originals(self, bug: int) -> set[int]:
        """The bug and its backport clones, with whatever they duplicate and the clones of that."""
        return _reach(bug, self._sources)


def _reach(start: int, edges: Mapping[int, set[int]]) -> set[int]:
    reached, frontier = {start}, [start]
    while frontier:
        unseen = edges.get(frontier.pop(), set()) - reached
        reached |= unseen
        frontier.extend(unseen)
    return reached


def originals(
    bug_ids: Collection[int], viewer: Viewer, existing: Callable[[Collection[int]], set[int]] = set
) -> dict[int, int]:
    """The original of each of these bugs that duplicates or backports another in the base.

    `existing` says which of some bugs count, and a link to any other is passed over.
    """
    parents: dict[int, int] = {}
    asking = set(bug_ids)
    while links := _links_upwards(asking, viewer):
        counted = existing({end for _, *ends in links for end in ends})
        found = _parents(link for link in links if counted.issuperset(link[1:]))
        parents |= found
        asking = set(found.values()) - parents.keys()
    return {bug_id: end for bug_id in bug_ids if (end := _end_of_chain(bug_id, parents)) != bug_id}


@PreparedQuery
def _links_upwards(ids: RawSQL, viewer: Viewer) -> Rows:
    links = BugLink.objects.visible_to(viewer).filter(suggested=False).order_by()
    rows = links.values_list("kind", "bug", "target")
    own = rows.filter(kind__in=[Kind.DUPLICATE_OF, Kind.BACKPORT_OF], bug__in=ids, target__isnull=False)
    # With an OR in place of the union, PostgreSQL reads every bug.
    return own.union(rows.filter(kind=Kind.DUPLICATED_BY, target__in=ids), all=True)


def _parents(links: Iterable[tuple[str, int, int]]) -> dict[int, int]:
    """What each bug duplicates or backports. Where it does both, the duplicate sorts last and so wins."""
    return dict(
        (target, bug) if kind == Kind.DUPLICATED_BY else (bug, target) for kind, bug, target in sorted(links)
    )


def _end_of_chain(bug_id: int, parents: dict[int, int]) -> int:
    """The bug that following the parents leads to. In a cycle, it is the one with the lowest id."""
    chain = [bug_id]
    while (parent := parents.get(chain[-1])) is not None:
        if parent in chain:
            return min(chain[chain.index(parent) :])
        chain.append(parent)
    return chain[-1]

"""What is true now of a watched bug or system. A fact is news for as long as its watch does not know it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from kb.batches import batched
from kb.browsing.conditions import of_bugs, on_platform_named
from kb.browsing.rows import bug_ids_of
from kb.families import family_ids, visible_ties
from kb.models import Bug
from kb.models.browsing import Listing, VersionRecord
from kb.models.catalog import scheme_of
from kb.models.runs import Regression
from kb.models.visibility import Viewer
from kb.models.watches import System, Watch, WatchEvent
from kb.notifications.systems import issues_of
from kb.verdicts.stored import read_evidence
from kb.versions import Version, parse
from kb.versions.timeline import Timeline


class WatchedFact(NamedTuple):
    event: WatchEvent
    bug_id: int
    branch: str = ""
    version: str = ""  # The release that has the fix, or the branch that regressed.
    relapses: int = 0  # A fix that ships or fails once more on the same branch is news again.

    @property
    def topic(self) -> str:
        """What a watch remembers of the fact. It omits the release, so that correcting that is no news."""
        return f"{self.event}/{self.branch}/{self.relapses}"


def facts_of(watch: Watch, viewer: Viewer, among: Collection[int] | None = None) -> list[WatchedFact]:
    """Returns the facts that this viewer may know, the most severe bugs first.

    `among` narrows a system's bugs.
    """
    if watch.system:
        return _facts_of_system(watch.system, viewer, among)
    assert watch.bug
    return _facts_of_bug(watch.bug, watch.version, viewer)


def _facts_of_system(system: System, viewer: Viewer, among: Collection[int] | None) -> list[WatchedFact]:
    if not (issues := issues_of(system, viewer)):
        return []
    product, running, affecting = issues
    any_version = Listing.objects.visible_to(viewer).filter(
        on_platform_named(system.platform), product=product
    )
    if among is not None:
        affecting = affecting.filter(of_bugs(list(among)))
    fixes = list(_fixes(affecting.filter(has_fix=True), running))
    # A regression in CI matters all the more to a system that was thought to be past the fix.
    raised = Regression.objects.visible_to(viewer).filter(Exists(any_version.filter(bug=OuterRef("bug"))))
    shipped = {each.bug_id: each.version for each in fixes if each.event == WatchEvent.FIX_SHIPPED}
    return [
        *(WatchedFact(WatchEvent.NEW_BUG, pk, version=shipped.get(pk, "")) for pk in bug_ids_of(affecting)),
        *_workarounds(affecting),
        *_with_regressions(fixes, raised, running),
    ]


def _facts_of_bug(bug: Bug, version: str, viewer: Viewer) -> list[WatchedFact]:
    """Returns a watched bug's facts. A workaround or a regression of any bug of its family counts."""
    listings = Listing.objects.visible_to(viewer)
    if not listings.filter(bug=bug).exists():
        return []
    families = family_ids(visible_ties([bug.pk], viewer))
    family = {bug.pk, *(pk for pk, first in families.items() if first == families.get(bug.pk))}
    running = parse(version, scheme_of(bug.product))
    raised = Regression.objects.visible_to(viewer).filter(bug__in=family)
    return [
        *_workarounds(listings.filter(bug__in=family).order_by("bug_id")),
        *_with_regressions(_fixes(listings.filter(bug=bug), running), raised, running),
    ]


def _workarounds(listings: QuerySet[Listing]) -> Iterator[WatchedFact]:
    for bug_id in listings.exclude(bug__workaround="").values_list("bug", flat=True):
        yield WatchedFact(WatchEvent.WORKAROUND, bug_id)


def _fixes(listings: QuerySet[Listing], running: Version | None) -> Iterator[WatchedFact]:
    """Yields the facts about these bugs' fixes. A version record that several share is read once."""
    rows = list(listings.values_list("bug", "record"))
    by_record = {
        pk: list(_fixes_by_branch(read_evidence(evidence).timeline, running))
        for batch in batched({record for _, record in rows})
        for pk, evidence in VersionRecord.objects.filter(pk__in=batch).values_list("pk", "evidence")
    }
    for bug_id, record in rows:
        yield from (fact._replace(bug_id=bug_id) for fact in by_record.get(record, ()))


def _fixes_by_branch(timeline: Timeline, running: Version | None) -> Iterator[WatchedFact]:
    """Yields for each branch its shipped fix, or a regression if the bug was seen again after every fix."""
    by_branch = defaultdict(list)
    for fix in timeline.shipped:
        if not running or (fix.branch == running.branch and fix.stream in ("", running.stream)):
            by_branch[str(fix.branch)].append(fix)
    for branch, fixes in by_branch.items():
        standing = [fix for fix in fixes if timeline.is_still_fixed(fix)]
        fallen = len(fixes) - len(standing)
        if standing:
            yield WatchedFact(WatchEvent.FIX_SHIPPED, 0, branch, standing[0].text, fallen)
        else:
            yield WatchedFact(WatchEvent.REGRESSION, 0, branch, branch, fallen - 1)


def _with_regressions(
    fixes: Iterable[WatchedFact], raised: QuerySet[Regression], running: Version | None
) -> list[WatchedFact]:
    """Adds the open regressions of CI to the facts. One that a failed test shows too is still one fact."""
    if running:
        raised = raised.filter(branch=str(running.branch))
    states = defaultdict(list)
    for bug_id, branch, closed in raised.order_by("pk").values_list("bug", "branch", "closed"):
        states[bug_id, branch].append(closed is not None)
    in_ci = {
        (bug_id, branch): WatchedFact(WatchEvent.REGRESSION, bug_id, branch, branch, sum(closed))
        for (bug_id, branch), closed in states.items()
        if not all(closed)
    }
    others = (
        each
        for each in fixes
        if each.event != WatchEvent.REGRESSION or (each.bug_id, each.branch) not in in_ci
    )
    return [*others, *in_ci.values()]

"""Lists that fall into groups: a release's known issues by platform, and what an upgrade changes."""

from collections import defaultdict
from collections.abc import Hashable
from operator import countOf, itemgetter
from typing import Any, NamedTuple, TypeVar

from django.db.models import QuerySet

from kb.browsing.conditions import on_platform_named, platform_groups
from kb.browsing.filters import BugFilter
from kb.browsing.platforms import platforms_by_id
from kb.browsing.rows import BugRow, rows_of
from kb.models import Platform
from kb.models.browsing import Listing
from kb.models.visibility import Viewer
from kb.verdicts import by_verdict
from kb.verdicts.by_verdict import UpgradeEffect
from kb.verdicts.releases import ProductReleases
from kb.versions import Version
from kb.versions.verdict import Exposure

Key = TypeVar("Key", bound=Hashable)


class Group(NamedTuple):
    total: int
    rows: list[BugRow]  # The first few.
    inferred: int  # How many of the total are known issues only by inference.


def by_platform(found: BugFilter, most: int) -> dict[Platform | None, Group]:
    """Returns the bugs of a version by platform, the most severe first. Those tied to none are under None."""
    members = defaultdict(list)
    for _, bug_id, column, certainty in _most_severe_first(found.qs, "platforms", found.certainty_of_each):
        for pk in platform_groups(column):
            members[pk].append((bug_id, certainty))
    groups = _groups(members, most, found.viewer, found.verdict_version)
    return {platform: groups[pk] for pk, platform in platforms_by_id().items() if pk in groups}


def by_effect(
    releases: ProductReleases, before: Version, after: Version, platform: str, most: int
) -> dict[UpgradeEffect, Group]:
    """Groups a product's bugs by what an upgrade does to them, the most severe first."""
    was, will_be = ([by_verdict.VersionMeaning(each, [releases.scheme])] for each in (before, after))
    listings = releases.issues.filter(on_platform_named(platform))
    effect, has = by_verdict.upgrade_effect(releases, before, after), by_verdict.affecting(will_be)
    members: dict[UpgradeEffect, list[tuple[int, str]]] = {each: [] for each in UpgradeEffect}
    # A bug that the upgrade meets is as certain as it is afterwards, and any other as it was before.
    for meanings, selected in ((will_be, has), (was, by_verdict.affecting(was) & ~has)):
        columns = effect, by_verdict.certainty(by_verdict.affecting, meanings)
        for _, bug_id, its_effect, certainty in _most_severe_first(listings.filter(selected), *columns):
            members[its_effect].append((bug_id, certainty))
    return _groups(members, most, releases.viewer, after.text)


def _most_severe_first(listings: QuerySet[Listing], *columns: Any) -> list[tuple[Any, ...]]:
    """Returns each bug's severity rank, id and these columns.

    SQLite's own sort would scan a whole product.
    """
    return sorted(listings.order_by().values_list("severity_rank", "bug", *columns), reverse=True)


def _groups(
    members: dict[Key, list[tuple[int, str]]], most: int, viewer: Viewer, version: str
) -> dict[Key, Group]:
    """Makes a Group of each list in `members`, which holds pairs of a bug's id and its certainty."""
    shown = {bug_id for bugs in members.values() for bug_id, _ in bugs[:most]}
    rows = {row.bug.pk: row for row in rows_of(shown, viewer, version)}
    return {
        key: Group(
            len(bugs),
            [rows[pk] for pk, _ in bugs[:most] if pk in rows],
            countOf(map(itemgetter(1), bugs), Exposure.INFERRED),
        )
        for key, bugs in members.items()
    }

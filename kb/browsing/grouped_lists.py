"""Lists that fall into groups: a release's known issues by platform, and what an upgrade changes."""

from collections import defaultdict
from collections.abc import Hashable
from operator import countOf, itemgetter
from typing import NamedTuple, TypeVar

from kb.browsing.conditions import on_platform_named, platform_groups
from kb.browsing.filters import BugFilter
from kb.browsing.platforms import platforms_by_id
from kb.browsing.rows import BugRow, rows_of
from kb.models import Platform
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
    """The bugs that a filter by version selects. Those tied to no platform come first, under None."""
    members = defaultdict(list)
    listings = found.ordered().annotate(certainty=found.certainty_of_each)
    for bug_id, column, certainty in listings.values_list("bug", "platforms", "certainty"):
        for pk in platform_groups(column):
            members[pk].append((bug_id, certainty))
    groups = _groups(members, most, found.viewer, found.verdict_version)
    return {platform: groups[pk] for pk, platform in platforms_by_id().items() if pk in groups}


def by_effect(
    releases: ProductReleases, before: Version, after: Version, platform: str, most: int
) -> dict[UpgradeEffect, Group]:
    """What an upgrade does to a product's bugs, the gravest first."""
    meanings = [by_verdict.VersionMeaning(each, [releases.scheme]) for each in (before, after)]
    had, has = (by_verdict.certainty(by_verdict.affecting, [each]) for each in meanings)
    listings = releases.issues.filter(on_platform_named(platform), by_verdict.affecting(meanings))
    rows = listings.order_by("-severity_rank", "-bug_id").values_list(
        "bug", by_verdict.upgrade_effect(releases, before, after), had, has
    )
    members: dict[UpgradeEffect, list[tuple[int, str]]] = {each: [] for each in UpgradeEffect}
    for bug_id, effect, was, will_be in rows:
        members[effect].append((bug_id, will_be if effect in by_verdict.MET_AFTERWARDS else was))
    return _groups(members, most, releases.viewer, after.text)


def _groups(
    members: dict[Key, list[tuple[int, str]]], most: int, viewer: Viewer, version: str
) -> dict[Key, Group]:
    """`members` are bugs' ids, each with its certainty."""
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

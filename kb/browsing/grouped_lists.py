"""Lists that fall into groups: a release's known issues by platform, and what an upgrade changes."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple, TypeVar

import numpy as np
from django.db.models import Case, QuerySet

from kb.browsing.codes import values_of
from kb.browsing.conditions import on_platform_named, platform_groups
from kb.browsing.platforms import platforms_by_id
from kb.browsing.rows import BugRow, rows_of
from kb.browsing.scans import Numbers, scan
from kb.models import Platform
from kb.models.browsing import Listing
from kb.models.visibility import Viewer
from kb.verdicts import by_verdict
from kb.verdicts.by_verdict import MET_AFTERWARDS, UpgradeEffect
from kb.verdicts.meanings import VersionMeaning
from kb.verdicts.releases import ProductReleases
from kb.versions import Version
from kb.versions.verdict import KNOWN_ISSUE, Exposure

Key = TypeVar("Key", bound=Hashable)


class Group(NamedTuple):
    total: int
    rows: list[BugRow]  # The first few.
    inferred: int  # How many of the total are known issues only by inference.


class _Members(NamedTuple):
    """Some bugs, column by column, the most severe first."""

    bug_ids: Numbers
    certainties: Numbers
    platforms_codes: Numbers

    @classmethod
    def of(cls, listings: QuerySet[Listing], certainty: Case) -> "_Members":
        ranks, bug_ids, *others = scan(listings, "severity_rank", "bug", certainty, "platforms_code")
        order = np.lexsort((bug_ids, ranks))[::-1]
        return cls(*(column[order] for column in (bug_ids, *others)))

    def with_platforms(self, codes: list[int]) -> "_Members":
        is_kept = np.isin(self.platforms_codes, codes)
        return _Members(*(column[is_kept] for column in self))


def by_platform(releases: ProductReleases, version: Version, most: int) -> dict[Platform | None, Group]:
    """Groups a version's known issues by platform, the most severe first. Those of none are under None."""
    meanings = [VersionMeaning(version, [releases.scheme])]
    listings = releases.issues.filter(by_verdict.affecting(meanings))
    known = _Members.of(listings, by_verdict.certainty(by_verdict.affecting, meanings))
    codes = defaultdict(list)
    for code, platforms in values_of(known.platforms_codes).items():
        for pk in platform_groups(platforms):
            codes[pk].append(code)
    members = {each: known.with_platforms(codes[pk]) for pk, each in platforms_by_id().items() if pk in codes}
    return _groups(members, most, releases.viewer, version.text)


def by_effect(
    releases: ProductReleases, before: Version, after: Version, platform: str, most: int
) -> dict[UpgradeEffect, Group]:
    """Groups a product's bugs by what an upgrade does to them, the most severe first."""
    listings = releases.issues.filter(on_platform_named(platform))
    # A bug that the upgrade meets is as certain as it is afterwards, and any other as it was before.
    was, will_be = (
        by_verdict.certainty(by_verdict.affecting, [VersionMeaning(each, [releases.scheme])])
        for each in (before, after)
    )
    members = {
        effect: _Members.of(listings.filter(has_it), will_be if effect in MET_AFTERWARDS else was)
        for effect, has_it in by_verdict.upgrade_effects(releases, before, after).items()
    }
    return _groups(members, most, releases.viewer, after.text)


def _groups(members: dict[Key, _Members], most: int, viewer: Viewer, version: str) -> dict[Key, Group]:
    shown = {key: each.bug_ids[:most].tolist() for key, each in members.items()}
    rows = {row.bug.pk: row for row in rows_of(set().union(*shown.values()), viewer, version)}
    return {
        key: Group(
            len(each.bug_ids),
            [rows[pk] for pk in shown[key] if pk in rows],
            int(np.count_nonzero(each.certainties == KNOWN_ISSUE.index(Exposure.INFERRED))),
        )
        for key, each in members.items()
    }

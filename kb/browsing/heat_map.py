"""How a product's bugs spread over its platforms and releases."""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from kb.browsing.codes import values_of
from kb.browsing.conditions import platform_groups
from kb.browsing.platforms import platforms_by_id
from kb.browsing.scans import Joined, Numbers, numbers_in, scan
from kb.models import Platform
from kb.models.browsing import EVERY_PLATFORM_ID, Listing, VersionSpan
from kb.verdicts.cached_counts import cached
from kb.verdicts.releases import ProductReleases
from kb.verdicts.version_records import lane_name
from kb.versions import Version
from kb.versions.spans import BRANCHES, RELEASES, SEVERAL_BRANCHES
from kb.versions.verdict import KNOWN_ISSUE, Exposure
from kb.versions.version import Branch

_MOST_COLUMNS = 120

Counts = Counter[int | None]  # Bugs by their platform's id, and all of them under None.


class Heat(NamedTuple):
    bugs: int
    inferred: int  # How many of `bugs` are affected only by inference.


@dataclass(frozen=True)
class HeatMap:
    columns: list[Version]  # Newest first.
    in_all: list[Heat]
    # Each platform includes the bugs that are tied to none, which also have a row under None.
    by_platform: list[tuple[Platform | None, list[Heat]]]
    omitted_columns: int


def heat_map(releases: ProductReleases, branch: Branch | None = None) -> HeatMap:
    """Returns how many bugs affect each branch or, within one branch, each release."""
    if branch:
        versions = [release for release in releases.by_branch.get(branch, ()) if not release.stream]
    else:
        versions = [each.line for each in reversed(releases.by_branch)]
    columns = versions[-_MOST_COLUMNS:]
    keys = [column.key for column in columns]
    counts = cached(releases.issues, _counts, releases.scheme, branch, keys)[::-1] if keys else []

    def row(*groups: int | None) -> list[Heat]:
        return [
            Heat(sum(bugs[each] for each in groups), sum(inferred[each] for each in groups))
            for bugs, inferred in counts
        ]

    rows = [
        (platform, row(*{pk, EVERY_PLATFORM_ID}))
        for pk, platform in platforms_by_id().items()
        if any(bugs[pk] for bugs, _ in counts)
    ]
    return HeatMap(columns[::-1], row(None), rows, len(versions) - len(columns))


def _counts(
    listings: QuerySet[Listing], scheme: str, branch: Branch | None, keys: list[bytes]
) -> list[tuple[Counts, Counts]]:
    """Returns, for each version key, the counts of its known issues and of the inferred ones among them."""
    lane = lane_name(scheme, RELEASES if branch else BRANCHES)
    spans = VersionSpan.objects.filter(
        lane=lane, exposure__in=KNOWN_ISSUE, start__lte=keys[-1], end__gt=keys[0]
    )
    if branch:
        spans = spans.filter(branch__in=[branch.line.key, SEVERAL_BRANCHES])
        listings = listings.filter(record__in=spans.values("record"))
    bugs = _BugsByRecord(listings)
    # Each has a row for each key, and a column for each set of platforms.
    known, inferred = np.zeros((2, len(keys), len(bugs.platforms)), np.int64)
    # These columns are in the order of the index, which spares a sort.
    alike = spans.values_list("exposure", "branch", "start", "end").annotate(records=Joined("record"))
    for exposure, _, start, end, records in alike:
        reach = slice(bisect_left(keys, bytes(start)), bisect_left(keys, bytes(end)))
        known[reach] += (counts := bugs.count(numbers_in(records)))
        if exposure == Exposure.INFERRED:
            inferred[reach] += counts
    return list(zip(bugs.by_platform(known), bugs.by_platform(inferred), strict=True))


class _BugsByRecord:
    """Counts the bugs that have given version records. A join in the database takes several times as long."""

    def __init__(self, listings: QuerySet[Listing]) -> None:
        records, codes = scan(listings, "record", "platforms_code")
        distinct, places = np.unique(codes, return_inverse=True)
        value_of = values_of(distinct)
        self.platforms = [platform_groups(value_of.get(code, "")) for code in distinct.tolist()]
        order = np.argsort(records)
        self._records, self._places = records[order], places[order]

    def count(self, records: Numbers) -> Numbers:
        """Returns how many bugs of these records have each set of `platforms`."""
        starts, ends = (np.searchsorted(self._records, records, side) for side in ("left", "right"))
        # The bugs of a record lie together, and this lists every position from each start to its end.
        sizes = ends - starts
        positions = np.repeat(ends - sizes.cumsum(), sizes) + np.arange(sizes.sum())
        return np.bincount(self._places[positions], minlength=len(self.platforms))

    def by_platform(self, counts: Numbers) -> list[Counts]:
        """Adds up each row of counts, which is by set of `platforms`, for each single platform."""
        places = defaultdict(list)
        for place, platform_ids in enumerate(self.platforms):
            for pk in (None, *platform_ids):
                places[pk].append(place)
        totals = {pk: counts[:, own].sum(axis=1).tolist() for pk, own in places.items()}
        return [Counter({pk: each[row] for pk, each in totals.items()}) for row in range(len(counts))]

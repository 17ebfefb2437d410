"""How a product's bugs spread over its platforms and releases."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from django.db.models import Count

from kb.browsing.conditions import platform_groups
from kb.browsing.platforms import platforms_by_id
from kb.models import Platform
from kb.models.browsing import EVERY_PLATFORM_ID
from kb.verdicts.releases import ProductReleases
from kb.verdicts.version_records import lane_name
from kb.versions import Version
from kb.versions.spans import BRANCHES, RELEASES
from kb.versions.verdict import KNOWN_ISSUE, Exposure
from kb.versions.version import Branch

_MOST_COLUMNS = 120


class Heat(NamedTuple):
    bugs: int
    inferred: int  # How many of them.


@dataclass(frozen=True)
class HeatMap:
    columns: list[Version]  # Newest first.
    in_all: list[Heat]
    # Each platform includes the bugs that are tied to none, which also have a row under None.
    by_platform: list[tuple[Platform | None, list[Heat]]]
    omitted_columns: int


def heat_map(releases: ProductReleases, branch: Branch | None = None) -> HeatMap:
    """How many bugs affect each branch or, within one branch, each release."""
    if branch:
        versions = [release for release in releases.by_branch.get(branch, ()) if not release.stream]
    else:
        versions = [each.line for each in reversed(releases.by_branch)]
    columns = versions[-_MOST_COLUMNS:]
    counts = _counts(releases, RELEASES if branch else BRANCHES, [column.key for column in columns])

    def row(*groups: int | None) -> list[Heat]:
        def summed(*certainties: bool) -> Iterator[int]:
            steps = (counts[group, is_inferred] for group in groups for is_inferred in certainties)
            return accumulate(map(sum, zip(*steps, strict=True)))

        return [*map(Heat, summed(True, False), summed(True))][-2::-1]

    rows = [
        (platform, row(*{pk, EVERY_PLATFORM_ID}))
        for pk, platform in platforms_by_id().items()
        if any(heat.bugs for heat in row(pk))
    ]
    return HeatMap(columns[::-1], row(None), rows, len(versions) - len(columns))


def _counts(
    releases: ProductReleases, lane: str, keys: list[bytes]
) -> dict[tuple[int | None, bool], list[int]]:
    """By platform, or None for all, and by whether it is inferred: how the count changes at each column."""
    steps: dict[tuple[int | None, bool], list[int]] = defaultdict(lambda: [0] * (len(keys) + 1))
    if not keys:
        return steps
    listings = releases.issues.filter(
        record__spans__lane=lane_name(releases.scheme, lane),
        record__spans__exposure__in=KNOWN_ISSUE,
        record__spans__start__lte=keys[-1],
        record__spans__end__gt=keys[0],
    )
    spans = listings.values_list(
        "platforms", *(f"record__spans__{name}" for name in ("start", "end", "exposure"))
    )
    for column, start, end, exposure, count in spans.annotate(count=Count("*")):
        first, past = bisect_left(keys, bytes(start)), bisect_left(keys, bytes(end))
        for group in (None, *platform_groups(column)):
            changes = steps[group, exposure == Exposure.INFERRED]
            changes[first] += count
            changes[past] -= count
    return steps

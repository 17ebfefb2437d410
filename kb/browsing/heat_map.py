"""How a product's bugs spread over its platforms and releases."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from kb.browsing.conditions import JoinedLines, count_by_platform
from kb.browsing.platforms import platforms_by_id
from kb.models import Platform
from kb.models.browsing import EVERY_PLATFORM_ID
from kb.verdicts.cached_counts import cached
from kb.verdicts.releases import ProductReleases
from kb.verdicts.version_records import lane_name
from kb.versions import Version
from kb.versions.spans import BRANCHES, RELEASES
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
    counts = _counts(releases, RELEASES if branch else BRANCHES, [column.key for column in columns])[::-1]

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


def _counts(releases: ProductReleases, lane: str, keys: list[bytes]) -> list[tuple[Counts, Counts]]:
    """Returns, for each version key, the counts of its known issues and of the inferred ones among them."""
    if not keys:
        return []
    listings = releases.issues.filter(
        record__spans__lane=lane_name(releases.scheme, lane),
        record__spans__exposure__in=KNOWN_ISSUE,
        record__spans__start__lte=keys[-1],
        record__spans__end__gt=keys[0],
    )
    spans = listings.values_list(*(f"record__spans__{name}" for name in ("exposure", "start", "end")))
    return cached(spans.annotate(platform_columns=JoinedLines("platforms")), _add_up, keys)


def _add_up(spans: Iterable[tuple[str, bytes, bytes, str]], keys: list[bytes]) -> list[tuple[Counts, Counts]]:
    """Returns the counts at each key.

    A span's bugs join a running count at its start, and leave at its end.
    """
    joining: dict[tuple[int, bool], Counter[str]] = defaultdict(Counter)
    leaving: dict[tuple[int, bool], Counter[str]] = defaultdict(Counter)
    for exposure, start, end, lines in spans:
        is_inferred, platform_columns = exposure == Exposure.INFERRED, lines.split("\n")
        joining[bisect_left(keys, bytes(start)), is_inferred].update(platform_columns)
        leaving[bisect_left(keys, bytes(end)), is_inferred].update(platform_columns)
    running: dict[bool, Counts] = {True: Counter(), False: Counter()}
    counts = []
    for place in range(len(keys)):
        for is_inferred, count in running.items():
            change = joining[place, is_inferred]
            change.subtract(leaving[place, is_inferred])
            count.update(count_by_platform(change))
            count[None] += change.total()
        counts.append((running[True] + running[False], running[True].copy()))
    return counts

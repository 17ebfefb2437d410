"""Counts what each of many releases would do to the bugs of one version, in a fixed number of queries."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from django.db.models import Case, Count, Q, QuerySet, Sum, When
from numpy.typing import NDArray

from kb.browsing.vocabulary import severity_rank
from kb.models.browsing import Listing
from kb.verdicts.by_verdict import affecting, lacking_lane
from kb.verdicts.cached_counts import cached, cached_count
from kb.verdicts.meanings import VersionMeaning
from kb.verdicts.releases import ProductReleases
from kb.verdicts.version_records import lane_name
from kb.versions import Version
from kb.versions.spans import RELEASES, SEVERAL_BRANCHES
from kb.versions.verdict import KNOWN_ISSUE, Exposure

# In choosing a release, a graver bug counts as several ordinary ones.
_WEIGHTS = {"blocker": 8, "critical": 4, "major": 2}
_WEIGHT = Sum(
    Case(*(When(severity_rank=severity_rank(name), then=each) for name, each in _WEIGHTS.items()), default=1)
)


@dataclass(frozen=True)
class UpgradeOption:
    """A release fixes some of the present known issues, leaves some, and is unclear about the rest."""

    release: Version
    fixes: int
    leaves: int
    unclear: int
    brings: int
    may_fix: int  # How many of the unclear bugs an earlier branch has fixed.
    gain: float  # The weight of what it fixes and half that of what it may fix, less that of what it brings.
    reason: str = ""  # Why it is recommended, if it is.


class OptionCounter:
    """Counts what each candidate fixes, leaves and brings. They are releases of one stream, oldest first."""

    def __init__(
        self,
        releases: ProductReleases,
        listings: QuerySet[Listing],
        present: Version,
        candidates: list[Version],
    ) -> None:
        self._releases, self._listings, self._candidates = releases, listings, candidates
        self._is_known = affecting([VersionMeaning(present, [releases.scheme])])
        self.known = cached_count(listings.filter(self._is_known))
        self._fixes, self._leaves, self._may_fix = (self._new_tally() for _ in range(3))
        self._inheritance = cache(self._inherited_by)
        if self.known:
            self._count_known()

    @property
    def helpful(self) -> list[Version]:
        """The candidates that fix, or may fix, any known issue."""
        helps = self._fixes[:, 0] + self._may_fix[:, 0]
        return [release for release, count in zip(self._candidates, helps, strict=True) if count]

    def options(self, wanted: list[Version]) -> list[UpgradeOption]:
        """Returns an option for each `wanted` candidate.

        Only these get the costly count of what they bring.
        """
        brings = self._new_tally()
        for reach, _, _, amounts in self._spans(self._listings.filter(~self._is_known), wanted, KNOWN_ISSUE):
            brings[reach] += amounts
        places = {release: place for place, release in enumerate(self._candidates)}
        options = []
        for release in wanted:
            tallies = (self._fixes, self._leaves, self._may_fix, brings)
            fixed, left, doubtful, brought = (tally[places[release]].tolist() for tally in tallies)
            options.append(
                UpgradeOption(
                    release,
                    fixes=fixed[0],
                    leaves=left[0],
                    unclear=self.known - fixed[0] - left[0],
                    brings=brought[0],
                    may_fix=doubtful[0],
                    gain=fixed[1] + doubtful[1] / 2 - brought[1],
                )
            )
        return options

    def _count_known(self) -> None:
        known = self._listings.filter(self._is_known)
        for reach, exposure, rests_on, amounts in self._spans(
            known, self._candidates, list(Exposure), are_few=True
        ):
            if exposure in KNOWN_ISSUE:
                self._leaves[reach] += amounts
            elif rests_on:
                inherited, undated = (mask[reach] for mask in self._inheritance(bytes(rests_on)))
                self._fixes[reach] += inherited * amounts
                (self._fixes if exposure == Exposure.FREE else self._may_fix)[reach] += undated * amounts
            elif exposure == Exposure.FREE:
                self._fixes[reach] += amounts

    def _spans(
        self,
        listings: QuerySet[Listing],
        within: list[Version],
        exposures: Collection[Exposure],
        are_few: bool = False,
    ) -> Iterator[tuple[slice, str, bytes | None, tuple[int, int]]]:
        """Yields each distinct span of these bugs, with its candidates and its bugs' number and weight."""
        if not within:
            return
        scheme, stream = self._releases.scheme, within[0].stream
        lanes = {stream: (Q(), exposures, [each.key for each in self._candidates])}
        if stream:  # A bug that names no build of the stream is judged by each build's stand-in.
            usable = exposures if within[0].is_package else KNOWN_ISSUE
            lanes[RELEASES] = (
                lacking_lane([scheme], stream),
                usable,
                [each.stand_in.key for each in self._candidates],
            )
        # No index serves `endswith`, which makes the database start from the few bugs and not from the spans.
        lane_lookup = "record__spans__lane__endswith" if are_few else "record__spans__lane"
        branches = sorted({SEVERAL_BRANCHES, *(each.branch.line.key for each in within)})
        for lane, (condition, wanted, keys) in lanes.items():
            spans = listings.filter(
                condition,
                Q((lane_lookup, lane_name(scheme, lane))),
                record__spans__exposure__in=wanted,
                record__spans__branch__in=branches,
                record__spans__start__lte=keys[self._candidates.index(within[-1])],
                record__spans__end__gt=keys[self._candidates.index(within[0])],
            )
            columns = (f"record__spans__{name}" for name in ("start", "end", "exposure", "rests_on"))
            rows = spans.values_list(*columns).annotate(bugs=Count("*"), weight=_WEIGHT)
            totals: list[Any] = cached(rows, list)
            for start, end, exposure, rests_on, count, weight in totals:
                reach = slice(bisect_left(keys, bytes(start)), bisect_left(keys, bytes(end)))
                yield reach, exposure, rests_on, (count, weight)

    def _inherited_by(self, fix: bytes) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Returns two masks of the candidates: those that dates show to have this fix, and the undated."""
        answers = [self._releases.dates.inheritance(each).get(fix) for each in self._candidates]
        return np.array([[each is True] for each in answers]), np.array([[each is None] for each in answers])

    def _new_tally(self) -> NDArray[np.int64]:
        """Returns a row for each candidate, holding a number of bugs and their weight."""
        return np.zeros((len(self._candidates), 2), np.int64)

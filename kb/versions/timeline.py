"""A bug's evidence, parsed and in order."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from kb.versions.ranges import parse_ranges
from kb.versions.schemes import parse
from kb.versions.version import Branch, Stage, Version

if TYPE_CHECKING:
    from kb.versions.evidence import Evidence

# How many branches after the last one on record a closed bug is still presumed to affect.
_PRESUMED_BRANCHES = 2


class Observation(NamedTuple):
    """A report that the bug was seen on `version`. `position` is the key from which it counts."""

    position: bytes
    version: Version
    by_test: bool = False

    def overturns(self, fix: Version) -> bool:
        """Whether the bug was seen despite this fix.

        Trackers often list one release as both affected and fixed, so only a failed test wins that tie.
        """
        return self.position > fix.key or (self.by_test and self.position == fix.key)


class NamedRelease(NamedTuple):
    """A release or a branch that a bug's record names."""

    version: Version
    ships_fix: bool
    is_only_planned: bool


class BranchHistory(NamedTuple):
    """What happened on one branch, as the builds of one stream see it."""

    reports: list[Observation]
    fixes: list[Version]
    unordered_fix: Version | None  # One of the branch's fixes that has no place among these builds.

    def last_report(self, build: Version) -> Observation | None:
        past = bisect_right(self.reports, build.key, key=attrgetter("position"))
        return self.reports[past - 1] if past else None

    def fixes_after(self, report: Observation | None) -> list[Version]:
        undone = bisect_left(self.fixes, True, key=lambda fix: not (report and report.overturns(fix)))
        return self.fixes[undone:]


class Timeline:
    """The versions of one bug's evidence, parsed and sorted.

    `reports` are where it was seen. `fixes` are the releases that `shipped` a fix and the builds that
    `passed` a test of it. `planned` are mere targets.
    """

    def __init__(self, evidence: "Evidence") -> None:
        self.evidence, self.scheme = evidence, evidence.scheme
        errata = self._builds(evidence.errata)
        claimed = self._builds(evidence.fixed_in)
        # A tracker's fix version is often only the target, so an erratum has the last word on its branch.
        premature = [fix for fix in claimed if self._precedes_errata(fix, errata)]
        self._shipped = {*errata, *claimed} - {*premature}
        self.shipped = _in_order(self._shipped)
        self.planned = _in_order([*self._versions(evidence.targets), *premature])
        self.passed = [build for build in self._versions(evidence.passed) if not build.is_line]
        self.fixes = _in_order([*self.shipped, *self.passed])
        self.unaffected = self._versions(evidence.not_affected)
        self.unaffected_ranges = parse_ranges(evidence.not_affected, self.scheme)
        self.ranges = parse_ranges(evidence.affects, self.scheme)
        self.unreadable_fixes = sorted(
            text for text in evidence.fixed_in | evidence.errata if not self._builds([text])
        )
        seen = [
            *self._versions(evidence.affects),
            *(bound for each in self.ranges for bound in each.affected_bounds),
        ]
        reports = [
            *(Observation(self._position(version), version) for version in seen),
            *(Observation(build.key, build, by_test=True) for build in self._versions(evidence.failed)),
        ]
        self.reports = sorted(reports, key=attrgetter("position", "by_test"))
        self._reports_by_branch = {
            key: [*run] for key, run in groupby(self.reports, attrgetter("version.branch"))
        }
        self._fixes_by_branch = {key: [*run] for key, run in groupby(self.fixes, attrgetter("branch"))}
        self._histories: dict[tuple[Branch, str], BranchHistory] = {}

    @property
    def versions(self) -> Iterator[Version]:
        yield from (report.version for report in self.reports)
        yield from (*self.fixes, *self.planned, *self.unaffected)
        yield from (each.first_free for each in self.ranges if each.first_free)
        yield from (bound for each in self.unaffected_ranges for bound in each.named)

    @cached_property
    def range_edges(self) -> list[Version]:
        ranges = (*self.ranges, *self.unaffected_ranges)
        return [edge for each in ranges for edge in (each.start, each.end) if edge]

    @cached_property
    def horizon(self) -> Branch | None:
        """The first branch that is too far past the record to presume the bug in it. An open bug has none."""
        named = [*(report.version for report in self.reports), *self.fixes, *self.planned]
        return None if self.evidence.is_open else max(map(_horizon_of, named), default=None)

    @property
    def fixed_in(self) -> list[str]:
        return [*(fix.text for fix in self.shipped), *self.unreadable_fixes]

    @property
    def releases(self) -> list[NamedRelease]:
        """The releases and branches that the record names. A nightly stands for its branch."""
        existing = {*(report.version for report in self.reports), *self.fixes, *self.unaffected}
        named = (each.branch.line if each.stage == Stage.DATED else each for each in self.versions)
        return [
            NamedRelease(each, self.is_shipped(each), each in self.planned and each not in existing)
            # The successor of a version, with which ">1.2" begins, is no release.
            for each in dict.fromkeys(named)
            if not (each.is_wide or each.metadata.endswith(b"\0"))
        ]

    @cached_property
    def streams(self) -> dict[str, list[Version]]:
        ordered = sorted(self.versions, key=attrgetter("stream"))
        return {stream: [*run] for stream, run in groupby(ordered, attrgetter("stream"))}

    @cached_property
    def turning_builds(self) -> list[Version]:
        """The builds at which a verdict may change, in order."""
        named = [each for each in self.versions if not each.is_line]
        builds = [
            *(edge for each in named for edge in (each, each.successor, *each.rebuild_edges)),
            *(edge for edge in self.range_edges if not edge.is_line),
            *(fix.earliest_prerelease for fix in self.shipped),
        ]
        return _in_order({build.key: build for build in builds}.values())

    def fixes_on(self, branch: Branch) -> list[Version]:
        return self._fixes_by_branch.get(branch, [])

    def history(self, branch: Branch, stream: str) -> BranchHistory:
        if (branch, stream) not in self._histories:
            reports = self._reports_by_branch.get(branch, [])
            if stream:
                # A report from another stream shows only that the branch had the bug at some time.
                others = [Observation(b"", each.version) for each in reports if each.version.stream != stream]
                reports = [*others[:1], *(each for each in reports if each.version.stream == stream)]
            fixes = self.fixes_on(branch)
            ordered = [fix for fix in fixes if fix.stream == stream and not fix.is_line]
            unordered = next((fix for fix in fixes if fix.stream != stream or fix.is_line), None)
            self._histories[branch, stream] = BranchHistory(reports, ordered, unordered)
        return self._histories[branch, stream]

    def is_still_fixed(self, fix: Version) -> bool:
        """Whether the bug has not been seen again on the fix's branch."""
        reports = self._reports_by_branch.get(fix.branch)
        return not (reports and reports[-1].overturns(fix))

    def is_shipped(self, fix: Version) -> bool:
        return fix in self._shipped

    def _versions(self, texts: Iterable[str]) -> list[Version]:
        return _in_order(version for text in sorted(texts) if (version := parse(text, self.scheme)))

    def _builds(self, texts: Collection[str]) -> list[Version]:
        """The builds that these fix versions name.

        As a fix, "2.1" is that release, and ">=2.1.4" is 2.1.4.
        """
        firsts = [each.first for text in texts for each in parse_ranges([text], self.scheme) if each.first]
        versions = _in_order([*self._versions(texts), *(each for each in firsts if each.metadata != b"\0")])
        return [each.release if each.may_be_release else each for each in versions]

    def _position(self, seen: Version) -> bytes:
        """The key from which a report counts.

        A release that is listed as both affected and fixed had the bug only while it was being made, so that
        report counts from its first pre-release.
        """
        in_the_making = seen.stage == Stage.RELEASE and self.is_shipped(seen)
        return seen.earliest_prerelease.key if in_the_making else seen.key

    @staticmethod
    def _precedes_errata(fix: Version, errata: list[Version]) -> bool:
        rivals = [each for each in errata if each.branch == fix.branch and each.stream == fix.stream]
        return bool(rivals) and fix.key < rivals[0].key


def _in_order(versions: Iterable[Version]) -> list[Version]:
    return sorted(versions, key=attrgetter("key", "text"))


def _horizon_of(version: Version) -> Branch:
    """The first branch too far past this version to presume the bug in it.

    Any later major version is past it too, since nothing says how many branches lie between.
    """
    epoch, major, minor = version.branch
    if "." not in version.text:  # The product counts its releases with one number.
        return Branch(epoch, major + _PRESUMED_BRANCHES + 1, 0)
    if version.is_wide and len(version.numbers) == 2:
        return Branch(epoch, major + 1, 0)
    return Branch(epoch, major, minor + _PRESUMED_BRANCHES + 1)

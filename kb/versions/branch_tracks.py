"""A bug's verdicts, branch by branch, for drawing."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from kb.versions.evidence import Evidence
from kb.versions.release_dates import NO_DATES, ReleaseDates
from kb.versions.rules.any_version import judge_with_dates
from kb.versions.verdict import Status, Verdict
from kb.versions.version import Branch, Version

Judge = Callable[[Version], Verdict]
_EARLIEST = Branch(0, 0, 0)


class Segment(NamedTuple):
    """Builds in a row that share a verdict."""

    extent: str  # Such as "from 4.11.1", or "" for a whole track.
    verdict: Verdict


class Track(NamedTuple):
    name: str
    segments: list[Segment]


def tracks_of(evidence: Evidence, dates: ReleaseDates = NO_DATES) -> list[Track]:
    """A track for each branch and stream on record, and for what follows them. Oldest first."""
    if evidence.solved_by_configuration or evidence.is_no_bug:
        return []
    judge = partial(judge_with_dates, evidence.timeline, dates=dates)
    versions = sorted(set(evidence.timeline.versions), key=attrgetter("key", "text"))
    branches = list(dict.fromkeys(version.branch for version in versions))
    tracks = []
    if (
        branches
        and branches[0] > _EARLIEST
        and (before := judge(_EARLIEST.first_release)).status != Status.UNKNOWN
    ):
        tracks.append(Track(f"Before {branches[0]}", [Segment("", before)]))
    for branch, following in zip(branches, [*branches[1:], None], strict=False):
        builds = [each for each in versions if each.branch == branch and not each.is_line]
        for stream in [*dict.fromkeys(build.stream for build in builds if build.stream), ""]:
            own = [build for build in builds if build.stream == stream]
            name = f"{branch} {stream.removeprefix(f'{branch} ')}".strip()
            tracks.append(Track(name, _segments(own, None if stream else branch, judge)))
        tracks += _skipped_branches(branch, following, evidence.timeline.horizon, judge)
    return tracks


def _segments(builds: list[Version], branch: Branch | None, judge: Judge) -> list[Segment]:
    """One track's segments, from the start of `branch` if it is given, or else from the first build."""
    points = []
    if branch:
        beginning = branch.first_release.earliest_prerelease
        points.append(Segment("", judge(beginning)))
    for build in builds:
        at, after = judge(build), judge(build.successor)
        points += [
            Segment(f"{'from' if at.label == after.label else 'on'} {build}", at),
            Segment("after it", after),
        ]
    runs = [next(run) for _, run in groupby(points, attrgetter("verdict.label"))]
    if branch and len(runs) > 1:
        runs[0] = runs[0]._replace(extent=f"before {runs[1].extent.partition(' ')[2]}")
    return runs


def _skipped_branches(
    branch: Branch, following: Branch | None, horizon: Branch | None, judge: Judge
) -> Iterator[Track]:
    """Tracks for the branches that the record skips: those between two of its own, or after the last."""
    if (first := branch.following) == following:
        return
    verdict = judge(first.first_release)
    yield Track(str(first) if first.following == following else f"After {branch}", [Segment("", verdict)])
    is_last = not following
    if (
        is_last
        and horizon
        and horizon > first
        and (past := judge(horizon.first_release)).label != verdict.label
    ):
        yield Track(f"From {horizon}", [Segment("", past)])
    # 1.10 follows from a fix in 1.9.0, while 2.0 may lack it until 2.3.0.
    if following and following.minor and following.major > branch.major:
        major = following._replace(minor=0)
        if (later := judge(major.first_release)).label != verdict.label:
            yield Track(f"From {major}", [Segment("", later)])

"""Turns a bug's evidence into ranges of version keys, so that a database can filter by verdict.

A verdict changes only at a version on record or at the edge of its branch. So the verdict function
is asked once at each such point, and the ranges cannot disagree with it.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from kb.versions.evidence import Evidence
from kb.versions.rules.any_version import judge_version
from kb.versions.timeline import Timeline
from kb.versions.verdict import KNOWN_ISSUE, Exposure
from kb.versions.version import Branch, Stage, Version

# A lane is a line of versions that have one order: the releases, the branches, or the builds of a stream.
RELEASES = ""
BRANCHES = "*"  # In this lane, a branch is affected when any build of it is.
SEVERAL_BRANCHES = b""  # The `branch` of a span that reaches beyond one.
_END = b"\xff"


class Span(NamedTuple):
    """The keys from `start` up to just before `end`, in one lane, which all have one exposure."""

    lane: str  # RELEASES, BRANCHES or the name of a stream.
    start: bytes
    end: bytes
    exposure: Exposure
    rests_on: bytes | None
    # Most spans lie within one branch. This is its key, by which a search skips those of other branches.
    branch: bytes


class _Step(NamedTuple):
    """The verdict from `start` until the next step."""

    start: bytes
    branch: Branch
    exposure: Exposure
    rests_on: bytes | None


def spans_of(evidence: Evidence) -> list[Span]:
    """The spans of a bug's verdicts.

    A release in no span is unknown, and a stream with no span at all is judged by its stand-in.
    """
    if evidence.is_no_bug:
        return []
    lanes = {stream: _steps(evidence.timeline, stream) for stream in {*evidence.timeline.streams, RELEASES}}
    spans = [span for stream, steps in lanes.items() for span in _joined(stream, steps)]
    informative = [span for span in spans if span.lane or span.exposure != Exposure.UNKNOWN or span.rests_on]
    return [*informative, *_branch_spans(lanes)]


def _steps(timeline: Timeline, stream: str) -> list[_Step]:
    steps = []
    for start, version in sorted(_turning_points(timeline, stream).items()):
        verdict = judge_version(timeline, version)
        rests_on = verdict.rests_on.key if verdict.rests_on else None
        steps.append(_Step(start, version.branch, verdict.exposure, rests_on))
    return steps


def _turning_points(timeline: Timeline, stream: str) -> dict[bytes, Version]:
    """Each key at which the verdict may change, with a version to ask about for what follows it."""
    if stream and (first := timeline.streams[stream][0]).stage == Stage.DATED:
        # A stream of nightlies lies within one branch.
        opening = _first_build(first.branch, stream, Stage.DATED)
        dated = (
            each
            for each in timeline.turning_builds
            if (each.stage, each.branch) == (Stage.DATED, first.branch)
        )
        return {each.key: each.in_stream(stream) for each in (opening, *dated)}

    branches = {version.branch for version in (*timeline.versions, *timeline.range_edges)}
    edges = {
        edge
        for branch in branches
        for edge in (branch.following, branch._replace(minor=0), Branch(branch.epoch, branch.major + 1, 0))
    }
    if timeline.horizon:
        edges.add(timeline.horizon)
    if timeline.range_edges:
        edges.add(Branch(0, 0, 0))
    points = {edge.line.key: _first_build(edge, stream) for edge in edges | branches}
    if stream == RELEASES:
        inner = (each for branch in branches for each in (branch.line, _first_build(branch, stream)))
        points |= {each.key: each for each in inner}
    undated = (each for each in timeline.turning_builds if each.stage != Stage.DATED)
    return points | {each.key: each.in_stream(stream) for each in undated}


def _first_build(branch: Branch, stream: str, stage: Stage = Stage.PRERELEASE) -> Version:
    return Version(str(branch), (branch.major, branch.minor), stage, branch.epoch, stream=stream)


def _joined(lane: str, steps: list[_Step]) -> Iterator[Span]:
    """One span for each run of steps that have the same verdict."""
    changes = [next(run) for _, run in groupby(steps, lambda step: (step.exposure, step.rests_on))]
    ends = [*(step.start for step in changes[1:]), _END]
    for step, end in zip(changes, ends, strict=False):
        first, beyond = step.branch.line.key, step.branch.following.line.key
        branch = first if first <= step.start and end <= beyond else SEVERAL_BRANCHES
        yield Span(lane, step.start, end, step.exposure, step.rests_on, branch)


def _branch_spans(lanes: dict[str, list[_Step]]) -> Iterator[Span]:
    # A branch with no step of its own is like the one before it, which is an edge with a single step.
    met = {(step.branch, step.exposure) for steps in lanes.values() for step in steps}
    steps = []
    for branch in sorted({step.branch for step in lanes[RELEASES]}):
        surest = next((each for each in KNOWN_ISSUE if (branch, each) in met), Exposure.UNKNOWN)
        steps.append(_Step(branch.line.key, branch, surest, None))
    return (span for span in _joined(BRANCHES, steps) if span.exposure != Exposure.UNKNOWN)

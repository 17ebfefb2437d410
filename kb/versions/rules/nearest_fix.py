"""Adds to a verdict the nearest release that has the fix."""

from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter

from kb.versions.timeline import Timeline
from kb.versions.verdict import Exposure, Status, Verdict
from kb.versions.version import Stage, Version


def with_nearest_fix(
    verdict: Verdict, timeline: Timeline, asked: Version, judge: Callable[[Version], Verdict]
) -> Verdict:
    # The release with which an affected range ends is free of the bug, whether or not it is called a fix.
    ends = [each.first_free for each in timeline.ranges if each.first_free]
    fixes = {*(timeline.shipped or timeline.passed), *ends}
    releases = [
        fix
        for fix in sorted(fixes, key=attrgetter("key"))
        if fix.stream in ("", asked.stream)
        and fix.stage > Stage.DATED
        and timeline.is_still_fixed(fix)
        and (not timeline.ranges or judge(fix).exposure == Exposure.FREE)
    ]
    position = (asked.earliest_prerelease if asked.stage == Stage.VARIANT else asked).key
    behind = [fix for fix in releases if fix.key <= position]
    ahead = [fix for fix in releases if fix.key > position]
    if verdict.status == Status.FIXED:
        nearest = [fix for fix in releases if fix.branch == asked.branch] or behind[-1:]
    else:
        nearest = ahead or (behind[-1:] if verdict.status == Status.UNKNOWN else [])
    if not nearest or verdict.status == Status.NOT_AFFECTED:
        return verdict
    fix = nearest[0]
    # A dated build keeps its number long after that release, so the fix may well be older.
    may_be_older = (
        verdict.status == Status.UNKNOWN and asked.stage == Stage.DATED and fix.branch == asked.branch
    )
    is_ahead = fix in ahead and verdict.status != Status.FIXED and not may_be_older
    reason = verdict.reason
    if is_ahead and not any(f" {fix}{mark}" in reason for mark in ".,"):
        reason += f" First fix: {fix}."
    return replace(verdict, reason=reason, fixed_in=fix.text, fix_is_ahead=is_ahead)

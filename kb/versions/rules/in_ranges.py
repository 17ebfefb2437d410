"""Weighs what a bug's affected ranges say of a build against the rest of its record."""

from kb.versions.ranges import VersionRange
from kb.versions.timeline import Timeline
from kb.versions.verdict import Status, Verdict, probably_affected
from kb.versions.version import Version


def judge_by_ranges(timeline: Timeline, asked: Version, otherwise: Verdict) -> Verdict:
    """The verdict once the ranges are counted.

    `otherwise` is the verdict from the single versions on record.
    """
    if not (ranges := [each for each in timeline.ranges if each.can_place(asked)]):
        return otherwise
    if holding := [each for each in ranges if each.holds(asked)]:
        if all(_is_excepted(timeline, asked, each) for each in holding):
            return otherwise
        return Verdict(Status.AFFECTED, f"In the affected range {holding[0]}.")
    if otherwise.surely_fixed or otherwise.status == Status.NOT_AFFECTED:
        return otherwise
    return _outside(timeline, asked, ranges) or otherwise


def _is_excepted(timeline: Timeline, asked: Version, affected: VersionRange) -> bool:
    """Whether something more exact than the range speaks of this build, such as a backported fix."""
    fixes = [fix for fix in timeline.fixes if affected.holds(fix) and fix.key <= asked.key]
    if any(fix.branch == asked.branch or not affected.end for fix in fixes):
        return True
    return any(
        cleared.covers(asked) and affected.holds(cleared) and not cleared.is_wide
        for cleared in timeline.unaffected
    )


def _outside(timeline: Timeline, asked: Version, ranges: list[VersionRange]) -> Verdict | None:
    """The verdict for a build that lies in none of the ranges, or None if they say nothing about it."""
    before = max(
        (each for each in ranges if each.end_key <= asked.key), key=lambda each: each.end_key, default=None
    )
    after = next((each for each in ranges if each.start_key > asked.key), None)
    start, end = before.end_key if before else b"", after.start_key if after else b"\xff"
    if any(start <= report.position < end for report in timeline.reports):
        return None
    if after and not before:
        reason = f"Before the affected range {after}."
        return Verdict(Status.NOT_AFFECTED, reason, inferred=not after.first_free)
    # "Up to 6.0.4" often means only that 6.0.4 was the latest release when it was written.
    if not (before and before.first_free):
        return None
    fix = next((each for each in timeline.shipped if start <= each.key < end), None)
    if fix and fix.key > asked.key and fix.branch == before.first_free.branch:
        return probably_affected(f"After the affected range {before}, but the fix shipped only in {fix}.")
    return Verdict(Status.NOT_AFFECTED, f"After the affected range {before}.")

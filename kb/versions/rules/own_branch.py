"""Judges a build by the reports and fixes on its own branch."""

from kb.versions.rules.other_branches import judge_by_other_branches, not_shipped
from kb.versions.timeline import BranchHistory, Observation, Timeline
from kb.versions.verdict import Status, Verdict, probably_affected, unknown
from kb.versions.version import Stage, Version


def judge_build(timeline: Timeline, asked: Version) -> Verdict:
    history = timeline.history(asked.branch, asked.stream)
    if verdict := _cleared(timeline, history, asked):
        return verdict
    report = history.last_report(asked)
    fixes = history.fixes_after(report)
    fix = next((each for each in fixes if not each.is_unlike_rebuild(asked)), None)
    if fix and fix.key <= asked.key:
        return _fixed(timeline, asked, fix)
    if report and report.version.covers(asked) and not report.version.is_line:
        return Verdict(Status.AFFECTED, f"Seen in {report.version}.")
    if rebuild := next((each for each in fixes if each.is_unlike_rebuild(asked)), None):
        return cannot_order(asked, rebuild)
    # A pass on a release shows that it has the fix, but not that the releases before it lack it.
    ahead = fix and next(
        (
            each
            for each in history.fixes
            if each.key >= fix.key and (each.stream or timeline.is_shipped(each))
        ),
        None,
    )
    if history.unordered_fix and not ahead:
        return cannot_order(asked, history.unordered_fix)
    if report:
        return _affected_since(timeline, history, asked, report)
    if history.reports:
        return _before_first_report(timeline, asked, history.reports[0])
    if ahead:
        lacking = probably_affected(f"Branch {asked.branch} has the fix only from {ahead}.")
        return _in_target(timeline, asked) or lacking
    return judge_by_other_branches(timeline, asked)


def _cleared(timeline: Timeline, history: BranchHistory, asked: Version) -> Verdict | None:
    """ "Not affected" if the record says so of this build, and no equally exact report contradicts it."""
    for cleared in timeline.unaffected:
        seen = (each.version for each in history.reports if cleared.is_line or not each.version.is_line)
        if cleared.covers(asked) and not any(version.covers(asked) for version in seen):
            return Verdict(Status.NOT_AFFECTED, f"{cleared} is recorded as not affected.")
    for cleared_range in timeline.unaffected_ranges:
        if cleared_range.holds(asked) and not any(each.version.covers(asked) for each in history.reports):
            return Verdict(Status.NOT_AFFECTED, f"{cleared_range} is recorded as not affected.")
    return None


def _fixed(timeline: Timeline, asked: Version, fix: Version) -> Verdict:
    reason = f"Fixed in {fix}" if timeline.is_shipped(fix) else f"Verified on {fix}"
    if not timeline.is_still_fixed(fix):
        return Verdict(
            Status.FIXED,
            f"{reason}, but seen again later on that branch.",
            inferred=True,
            fix_failed_later=True,
        )
    if asked.may_be_prerelease and fix == asked.release:
        return Verdict(Status.FIXED, f"{reason}, unless {asked} is a pre-release of it.", inferred=True)
    if fix.dist != asked.dist:
        return Verdict(Status.FIXED, f"{reason}, which was built for {fix.dist}.", inferred=True)
    return Verdict(Status.FIXED, f"{reason}.")


def _affected_since(
    timeline: Timeline, history: BranchHistory, asked: Version, report: Observation
) -> Verdict:
    seen, fix = report.version, history.fixes[0] if history.fixes else None
    if fix and report.overturns(fix):
        return probably_affected(f"Seen again in {seen}, despite the fix in {fix}.")
    if verdict := _in_target(timeline, asked):
        return verdict
    # Tests find a fix some time after it lands, so a build before the pass may have it too.
    if fix and not timeline.is_shipped(fix):
        return probably_affected(f"Seen in {seen}, and verified only from {fix}.")
    sure = asked.stage != Stage.DATED and (seen.stream == asked.stream or seen.is_line)
    lack = "" if fix else f"; no fix on record for {asked.branch}"
    return Verdict(Status.AFFECTED, f"Seen in {seen}{lack}.", inferred=not sure)


def _in_target(timeline: Timeline, asked: Version) -> Verdict | None:
    """The verdict for a build that was meant to have the fix, though nothing says that it has.

    Otherwise None.
    """
    target = next((t for t in timeline.planned if t.branch == asked.branch and t.key <= asked.key), None)
    if not target:
        return None
    if fix := next((fix for fix in timeline.shipped if fix.branch == asked.branch), None):
        return probably_affected(f"Fix confirmed from {fix}, though the target {target} may already hold it.")
    return not_shipped(target)


def _before_first_report(timeline: Timeline, asked: Version, first: Observation) -> Verdict:
    # A report on a patch release may be of a regression that was backported, which says nothing of this one.
    earlier = (each.version for each in timeline.reports if each.version.branch < asked.branch)
    if seen := next((version for version in earlier if version.opens_branch), None):
        return probably_affected(f"Seen both earlier, in {seen}, and later, in {first.version}.")
    return unknown(f"Older than any report on {asked.branch}: first seen in {first.version}.")


def cannot_order(asked: Version, fix: Version) -> Verdict:
    if fix.is_line:
        return unknown(f"Fixed somewhere in {fix}, but the release is not on record.")
    return unknown(f"The fix is in {fix}, which cannot be ordered against {asked}: another stream of builds.")

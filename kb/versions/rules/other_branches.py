"""Judges a build of a branch on which the bug was neither seen nor fixed."""

from kb.versions.timeline import Timeline
from kb.versions.verdict import Status, Verdict, probably_affected, unknown
from kb.versions.version import Version


def judge_by_other_branches(timeline: Timeline, asked: Version) -> Verdict:
    verdict = _inherited(timeline, asked)
    if verdict.status != Status.AFFECTED or not timeline.horizon or asked.branch < timeline.horizon:
        return verdict
    last = f"Last seen in {timeline.reports[-1].version.branch}" if timeline.reports else "Never seen"
    return unknown(f"{last}, too long before {asked.branch} to say, and no tracker has it open.")


def _inherited(timeline: Timeline, asked: Version) -> Verdict:
    """The verdict that carries over from the reports, targets and fixes of earlier branches."""
    report = next((each for each in reversed(timeline.reports) if each.position <= asked.key), None)
    earlier = [fix for fix in timeline.fixes if fix.branch < asked.branch]
    fixes = [fix for fix in earlier if not (report and report.overturns(fix))]
    for target in reversed(timeline.planned):
        still_planned = not any(fix.branch >= target.branch for fix in fixes)
        if target.branch <= asked.branch and still_planned:
            return not_shipped(target)
    if fixes := [fix for fix in fixes if timeline.is_shipped(fix)] or fixes:
        return _after_fix(timeline, asked, [fix for fix in fixes if fix.branch == fixes[-1].branch])
    if report and timeline.unreadable_fixes and not timeline.fixes:
        return unknown(f"Fixed in “{timeline.unreadable_fixes[0]}”, which cannot be ordered as a version.")
    if report:
        return probably_affected(f"Seen in {report.version}; no fix on record for {asked.branch}.")
    if timeline.reports:
        return unknown(f"Older than any report: first seen in {timeline.reports[0].version}.")
    return unknown("No affected version is on record.")


def _after_fix(timeline: Timeline, asked: Version, fixes: list[Version]) -> Verdict:
    """The verdict for a branch after a fix. `fixes` are those of the nearest earlier branch that has any."""
    fix = next((each for each in fixes if each.stream in ("", asked.stream) and not each.is_line), None)
    if not fix:
        return unknown(f"The fix is in {fixes[0]}, and nothing shows that {asked} has it.")
    inherited = fix.is_package or (fix.opens_branch and not fix.stream)
    if later := [each for each in timeline.shipped if each.branch > asked.branch]:
        # Fixed in 2.8.0 and 3.0.0: each major version has its own main line, so 2.9 follows from 2.8.
        if not (inherited and fix.branch[:2] == asked.branch[:2] != later[0].branch[:2]):
            return probably_affected(f"Branch {asked.branch} has no fix on record, unlike {fix.branch}.")
    elif again := [each.version for each in timeline.reports if each.version.branch > asked.branch]:
        return unknown(f"Fixed in {fix}, but seen again in {again[0]}.")
    if inherited:
        return Verdict(Status.FIXED, f"Fixed in {fix}, before {asked.branch} began.", True, rests_on=fix)
    reason = f"Fixed in {fix}, but nothing shows that {asked.branch} began after that."
    return Verdict(Status.UNKNOWN, reason, rests_on=fix)


def not_shipped(target: Version) -> Verdict:
    return probably_affected(f"The target is {target}, but there is no shipped fix.")

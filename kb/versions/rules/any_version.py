"""Whether a version has a bug."""

from dataclasses import replace
from functools import partial

from kb.versions.evidence import Evidence
from kb.versions.release_dates import NO_DATES, ReleaseDates
from kb.versions.rules.in_ranges import judge_by_ranges
from kb.versions.rules.nearest_fix import with_nearest_fix
from kb.versions.rules.own_branch import cannot_order, judge_build
from kb.versions.timeline import Timeline
from kb.versions.typed import UnclearVersionError, read_typed
from kb.versions.verdict import KNOWN_ISSUE, Exposure, Status, Verdict, unknown
from kb.versions.version import Stage, Version


def judge(evidence: Evidence, version: str | Version, dates: ReleaseDates = NO_DATES) -> Verdict:
    """The whole verdict for a bug and a version, with release dates applied and the nearest fix named."""
    try:
        asked = read_typed(version, evidence.scheme) if isinstance(version, str) else version
    except UnclearVersionError as error:
        return unknown(str(error))
    timeline = evidence.timeline
    verdict = judge_with_dates(timeline, asked, dates)
    if evidence.is_no_bug or evidence.solved_by_configuration:
        return verdict
    return with_nearest_fix(verdict, timeline, asked, partial(judge_version, timeline))


def judge_with_dates(timeline: Timeline, asked: Version, dates: ReleaseDates) -> Verdict:
    verdict = judge_version(timeline, asked)
    if not (fix := verdict.rests_on) or (is_inherited := dates.inheritance(asked).get(fix.key)) is None:
        return verdict
    if is_inherited:
        return Verdict(Status.FIXED, f"Fixed in {fix}, which shipped before {asked.branch}.0.", inferred=True)
    return unknown(f"Fixed in {fix}, but that shipped after {asked.branch}.0.")


def judge_version(timeline: Timeline, asked: Version) -> Verdict:
    """The verdict as the bug's own record gives it, without release dates or the nearest fix."""
    if timeline.evidence.is_no_bug:
        return unknown("It was closed as no bug.")
    if asked.stream and asked.stream not in timeline.streams:
        return _judge_by_stand_in(timeline, asked)
    if timeline.evidence.solved_by_configuration:
        reason = "It depends on configuration, not on the version."
        return Verdict(Status.UNKNOWN, reason, seen_with_configuration=_was_seen(timeline, asked))
    if asked.is_line:
        return _judge_branch(timeline, asked)
    return judge_by_ranges(timeline, asked, judge_build(timeline, asked))


def _was_seen(timeline: Timeline, asked: Version) -> bool:
    if asked.is_line:
        return any(_was_seen(timeline, release) for release in _deciding_releases(timeline, asked))
    is_reported = any(report.version.covers(asked) for report in timeline.reports)
    return is_reported or any(each.holds(asked) for each in timeline.ranges)


def _deciding_releases(timeline: Timeline, line: Version) -> list[Version]:
    """The branch's first and last release, and between them each at which the verdict may change."""
    first, last = line.branch.first_release, line.branch.last_release
    inner = (each.in_stream("") for each in timeline.turning_builds if first.key < each.key < last.key)
    return [replace(first, text=line.text), *inner, replace(last, text=line.text)]


def _judge_branch(timeline: Timeline, asked: Version) -> Verdict:
    """A branch gets the verdict that all its releases share, or is said to be affected in part."""
    verdicts = [judge_version(timeline, release) for release in _deciding_releases(timeline, asked)]
    first, last = verdicts[0], verdicts[-1]
    exposures = {verdict.exposure for verdict in verdicts}
    surest = next((each for each in KNOWN_ISSUE if each in exposures), None)
    in_part = surest if len(exposures) > 1 else None
    fixes = timeline.history(asked.branch, "").fixes
    alike = first.status == last.status and (first.surely_fixed or first.status != Status.FIXED)
    if fixes and not (alike and exposures & {Exposure.FREE} in (set(), exposures)):
        return Verdict(Status.UNKNOWN, f"Fixed from {fixes[0]}. Give the patch version.", in_part=in_part)
    if last.status == Status.AFFECTED:
        return replace(last, inferred=exposures != {Exposure.RECORDED}, in_part=in_part)
    if len(exposures) > 1:
        reason = f"The releases of {asked.branch} differ. Give the patch version."
        return Verdict(Status.UNKNOWN, reason, in_part=in_part)
    return last


def _judge_by_stand_in(timeline: Timeline, asked: Version) -> Verdict:
    """The verdict for a build of a stream that the record never names, by its plain release or its branch."""
    verdict = judge_version(timeline, asked.stand_in)
    if timeline.evidence.solved_by_configuration:
        return verdict
    fixes = timeline.fixes_on(asked.branch)
    if asked.stage != Stage.DATED:
        fixes = [fix for fix in fixes if fix.numbers == asked.numbers and asked.stage != Stage.PATCHED]
    if fixes and verdict.status != Status.AFFECTED:
        return cannot_order(asked, fixes[0])
    return replace(verdict, inferred=verdict.status != Status.UNKNOWN, in_part=None)

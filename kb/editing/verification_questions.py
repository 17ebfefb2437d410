"""Finds what makes a new verification look like a mistake. Its author is asked, and may insist."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from kb.models import Bug
from kb.models.catalog import scheme_of
from kb.models.visibility import Viewer
from kb.records import VerificationRecord
from kb.verdicts.releases import read_build
from kb.verdicts.stored import evidence_for
from kb.verification.builds import build_order, plain_build, version_of
from kb.verification.platforms import platforms_on_record
from kb.versions import Version
from kb.versions.names import USUAL_PLATFORM_NAMES, name_key
from kb.versions.rules.any_version import judge
from kb.versions.typed import UnclearVersionError
from kb.versions.verdict import Status
from kb.versions.version import Stage


def questions_about(check: VerificationRecord, bug: Bug, viewer: Viewer) -> Iterator[str]:
    is_pass = check.result == "verified"
    if is_pass and check.hits:
        yield f"This says verified, but the bug was hit in {check.hits:,} of the runs."
    yield from _about_platform(check.platform, bug, viewer)
    try:
        build = read_build(check.build, bug.product, viewer)
        if not version_of(plain_build(check.build, bug.product), scheme_of(bug.product)):
            raise UnclearVersionError(f"“{check.build}” seems to be a commit, not a version.")
    except UnclearVersionError as error:
        yield f"{error} As it is, it signs off no release." if is_pass else str(error)
        return
    if is_pass:
        yield from _about_passed_build(build, bug, viewer)


def _about_platform(name: str, bug: Bug, viewer: Viewer) -> Iterator[str]:
    """Questions a platform that looks mistyped, which would leave the one that was meant untested."""
    if not name or name_key(name) in map(name_key, USUAL_PLATFORM_NAMES):
        return
    if own := [each for each in bug.platforms.all() if not each.means_all]:
        if not any(each.is_named(name) for each in own):
            yield f"The bug is recorded for {', '.join(map(str, own))}, not for “{name}”."
    elif not (known := platforms_on_record(viewer)).named(name):
        usual = {each.name.casefold(): each.name for each in known} | USUAL_PLATFORM_NAMES
        hints = (f" Did you mean {usual[near]}?" for near in get_close_matches(name.casefold(), usual, 1))
        yield f"No bug or verification names the platform “{name}”.{''.join(hints)}"


def _about_passed_build(build: Version, bug: Bug, viewer: Viewer) -> Iterator[str]:
    # Other people's tests are left out: they may be what is mistaken.
    evidence = replace(evidence_for([bug], viewer)[bug.pk], passed=frozenset(), failed=frozenset())
    scheme, timeline = evidence.scheme, evidence.timeline
    fixes = [*timeline.shipped, *timeline.planned]
    on_branch = [fix for fix in fixes if fix.branch == build.branch]
    seen = [
        each.version
        for each in timeline.reports
        if each.version.branch == build.branch
        and build_order(each.version.text, build.text, scheme) in (0, 1)
        and not any(build_order(fix.text, each.version.text, scheme) == 0 for fix in on_branch)
    ]
    # On a branch with no fix of its own, an earlier branch's fix may have been inherited.
    is_too_early = (
        all(build.key < fix.key for fix in fixes) or judge(evidence, build).status == Status.AFFECTED
    )
    needs_fix = bool(on_branch) or (bool(fixes) and is_too_early)
    if seen:
        yield f"This says verified on {build}, but the bug was seen in {seen[-1]}."
    elif build.is_line and not build.may_be_release:
        yield f"{build} is a whole branch. Name the build that was tested."
    elif needs_fix and not any(_may_hold(build, fix, scheme) for fix in on_branch):
        named = ", ".join(dict.fromkeys(fix.text for fix in on_branch or fixes))
        yield f"This says verified on {build}, but the fix is on record only for {named}."


def _may_hold(build: Version, fix: Version, scheme: str) -> bool:
    """Whether the build may have the fix, as the nightlies and candidates that lead to its release may."""
    leads_to_it = build.stage < Stage.RELEASE and build.numbers == fix.numbers
    return leads_to_it or build_order(build.text, fix.text, scheme) != -1

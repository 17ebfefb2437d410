"""Joins the matches of a paste to what they mean for the version and platform that it came from."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from kb.answers.user_setup import MOST_LOG_VERSIONS, Setup, find_setup
from kb.browsing.conditions import on_platform_named
from kb.browsing.upgrades import JointUpgrade, joint_upgrade
from kb.models import Bug, Platform, Product
from kb.models.browsing import Listing, products_with_bugs
from kb.models.visibility import Viewer
from kb.search.matches import Answer, Confidence, Match
from kb.verdicts.stored import verdicts_for
from kb.verdicts.version_owners import has_several_products, owner_among
from kb.versions.verdict import Exposure, Status, Verdict


class VersionAdvice(NamedTuple):
    """Says what one bug means for the version and platform that a person runs."""

    verdict: Verdict | None = None  # None when no version is known.
    possible_regression: bool = False
    advice: str = ""
    platform_note: str = ""


@dataclass(frozen=True)
class Assessment:
    """Holds the verdicts and upgrades of all the bugs of one answer. Its dictionaries are by bug id."""

    setup: Setup
    matches: list[Match]
    verdicts: dict[int, Verdict]
    platform_notes: dict[int, str]
    upgrades: list[JointUpgrade]  # One for each product whose known bugs a later release fixes.
    # Where the log states another version than the person gave, the bugs that may be unfixed in the log's.
    unfixed_by_log: set[int]

    def of(self, match: Match) -> VersionAdvice:
        verdict, note = self.verdicts.get(match.bug.pk), self.platform_notes.get(match.bug.pk, "")
        if not verdict or match.confidence != Confidence.KNOWN:
            return VersionAdvice(verdict, platform_note=note)
        if verdict.surely_fixed and match.bug.pk in self.unfixed_by_log:
            advice = "The log states another version, which may lack the fix. Check which one you run."
            return VersionAdvice(verdict, advice=advice, platform_note=note)
        if verdict.surely_fixed:
            advice = "This version should have the fix, so the bug may be back. Report it, with this log."
            advice = f"{self.setup.question} {advice}".strip()
            return VersionAdvice(verdict, possible_regression=True, advice=advice, platform_note=note)
        # The match itself shows that this version has the bug, also where the record cannot say.
        joint = next((each for each in self.upgrades if match.bug in each.fixed), None)
        advice = f"{joint.advice} {joint.warning}".strip() if joint else _upgrade_advice(verdict)
        return VersionAdvice(verdict, advice=advice, platform_note=note)

    @property
    def possible_regression(self) -> bool:
        return any(self.of(match).possible_regression for match in self.matches)


def assess(
    answer: Answer, viewer: Viewer, product: str = "", version: str = "", platform: str = ""
) -> Assessment:
    matches = answer.every_match
    bugs = {match.bug.pk: match.bug for match in matches}.values()
    likely = [each.bug.product for each in matches if each.bug.product and each.confidence != Confidence.WEAK]
    if version and not product.strip() and (named := products_with_bugs(viewer).named_in(version)):
        product = named.name
    setup = find_setup(answer.setup_text or "\n".join(answer.lines), product, version, platform, likely)
    if setup.version and not setup.product and has_several_products(viewer):
        setup = _with_product(setup, matches, viewer)
    verdicts = _verdicts(bugs, setup, viewer)
    known = {each.bug.pk: each.bug for each in matches if each.confidence == Confidence.KNOWN}
    upgrades = _upgrades([bug for pk, bug in known.items() if pk in verdicts], verdicts, setup, viewer)
    unfixed_by_log = {
        pk
        for stated in setup.overruled[:MOST_LOG_VERSIONS]
        for pk, verdict in verdicts_for(known.values(), stated, viewer).items()
        if not verdict.surely_fixed
    }
    notes = _platform_notes(bugs, setup.platform, viewer)
    return Assessment(setup, matches, verdicts, notes, upgrades, unfixed_by_log)


def _with_product(setup: Setup, matches: list[Match], viewer: Viewer) -> Setup:
    """Finds the product of a version that was given alone: by the log, or else among the best matches."""
    if len(setup.agreeing) == 1:
        return replace(setup, product=setup.agreeing[0])
    for confidence in (Confidence.KNOWN, Confidence.SIMILAR, Confidence.WEAK):
        if products := {
            each.bug.product for each in matches if each.confidence == confidence and each.bug.product
        }:
            owner = owner_among(products, setup.version, viewer)
            return replace(setup, product=owner.name) if owner else replace(setup, is_unclear=True)
    return setup


def check_version(bug: Bug, version: str, platform: str, viewer: Viewer) -> VersionAdvice:
    """Returns what one bug means for a version and a platform, either of which may be blank."""
    verdict = verdicts_for([bug], version, viewer)[bug.pk] if version.strip() else None
    advice = _upgrade_advice(verdict) if verdict and verdict.status == Status.AFFECTED else ""
    return VersionAdvice(
        verdict, advice=advice, platform_note=_platform_notes([bug], platform.strip(), viewer).get(bug.pk, "")
    )


def _upgrade_advice(verdict: Verdict) -> str:
    return f"Upgrade to {verdict.fixed_in}, the nearest release with the fix." if verdict.fix_is_ahead else ""


def _upgrades(
    bugs: list[Bug], verdicts: dict[int, Verdict], setup: Setup, viewer: Viewer
) -> list[JointUpgrade]:
    by_product: dict[Product | None, list[Bug]] = defaultdict(list)
    for bug in bugs:
        if verdicts[bug.pk].exposure != Exposure.FREE:
            by_product[bug.product].append(bug)
    upgrades = (
        joint_upgrade(own, setup.version_of(product), setup.platform, viewer)
        for product, own in by_product.items()
        if any(verdicts[bug.pk].fix_is_ahead for bug in own)
    )
    return [upgrade for upgrade in upgrades if upgrade]


def _platform_notes(bugs: Collection[Bug], platform: str, viewer: Viewer) -> dict[int, str]:
    """Returns a sentence for each bug that is recorded only for other platforms."""
    recorded: dict[int, list[Platform]] = defaultdict(list)
    if not (is_met := on_platform_named(platform)):
        return {}
    elsewhere = Listing.objects.visible_to(viewer).filter(~is_met, bug__in=[bug.pk for bug in bugs])
    rows = Bug.platforms.through.objects.filter(bug__in=elsewhere.values("bug"))
    for row in rows.select_related("platform").order_by("platform__name"):
        recorded[row.bug_id].append(row.platform)
    return {
        bug_id: f"Recorded only for {', '.join(map(str, platforms))}, not for {platform}."
        for bug_id, platforms in recorded.items()
    }


def _verdicts(bugs: Collection[Bug], setup: Setup, viewer: Viewer) -> dict[int, Verdict]:
    by_version = defaultdict(list)
    for bug in bugs:
        by_version[setup.version_of(bug.product)].append(bug)
    without_version = by_version.pop("", [])
    verdicts: dict[int, Verdict] = {}
    for version, same in by_version.items():
        verdicts |= verdicts_for(same, version, viewer)
    if setup.version and "version" not in setup.read:
        for bug in without_version:
            reason = (
                f"This is a bug in {bug.product}, and {setup.version} may be another product's version. "
                "Give the product too."
                if setup.is_unclear
                else f"This is a bug in {bug.product}, not in {setup.product}."
            )
            verdicts[bug.pk] = Verdict(Status.UNKNOWN, reason)
    return verdicts

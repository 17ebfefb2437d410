"""From a version and a platform to the releases that one could move to, and the two to recommend."""

from dataclasses import dataclass, replace
from itertools import groupby

from kb.browsing.conditions import on_platform_named
from kb.browsing.upgrades.options import OptionCounter, UpgradeOption
from kb.models import Product
from kb.models.visibility import Viewer
from kb.verdicts.releases import ProductReleases
from kb.versions import Version
from kb.versions.version import Stage

_LATER_BRANCHES = 3


@dataclass(frozen=True)
class UpgradePlan:
    product: Product
    version: Version
    platform: str
    known: int  # The known issues of the present version.
    options: list[UpgradeOption]  # Oldest first.
    on_branch: UpgradeOption | None
    beyond: UpgradeOption | None

    @property
    def recommended(self) -> list[UpgradeOption]:
        return [option for option in (self.on_branch, self.beyond) if option]

    @property
    def summary(self) -> str:
        """What there is to say besides the recommendations' own reasons."""
        present, branch = self.version, self.version.branch
        if not self.known:
            return f"No bug is known to affect {present}, so none calls for an upgrade."
        issues = f"{present} has {_counted(self.known, 'known issue')}."
        any_ = "any" if self.known > 1 else "it"
        if not self.recommended:
            return f"{issues} No later release on record fixes {any_}."
        if not self.on_branch:
            return f"{issues} No later release of {branch} on record fixes {any_}."
        return issues if self.beyond else f"{issues} No branch after {branch} is known to have a fix."


def plan_upgrade(product: Product, version: str, platform: str, viewer: Viewer) -> UpgradePlan:
    """Returns the plan for a version. A blank `platform` means all. Raises UnclearVersionError."""
    releases = ProductReleases(product, viewer)
    present = releases.read(version)
    candidates = _candidates(releases, present)
    counter = OptionCounter(
        releases, releases.issues.filter(on_platform_named(platform)), present, candidates
    )
    later = [each.branch for each in counter.helpful if each.branch != present.branch]
    later = later or [each.branch for each in candidates if each.branch != present.branch]
    shown = {present.branch, *[*dict.fromkeys(later)][:_LATER_BRANCHES]}
    options = counter.options([each for each in candidates if each.branch in shown])

    helpful = (option for option in options if option.fixes or option.may_fix)
    best = {
        branch: max(run, key=_merit) for branch, run in groupby(helpful, lambda each: each.release.branch)
    }
    on_branch = best.pop(present.branch, None)
    # Each further branch is a larger step, and has had less time for its bugs to become known.
    beyond = next(
        (each for each in best.values() if each.gain > 0), max(best.values(), key=_merit, default=None)
    )
    on_branch, beyond = (
        each and replace(each, reason=_reason(each, counter.known)) for each in (on_branch, beyond)
    )
    explained = {each.release: each for each in (on_branch, beyond) if each}
    options = [explained.get(option.release, option) for option in options]
    return UpgradePlan(product, present, platform.strip(), counter.known, options, on_branch, beyond)


def _candidates(releases: ProductReleases, present: Version) -> list[Version]:
    """Returns the later builds of the present stream, such as el9 packages, or else the later releases."""
    later = [
        each
        for each in releases.existing
        if each.key > present.key and each.stage >= Stage.RELEASE and not each.precedes_release
    ]
    if present.metadata:  # Whoever runs +k3s1 cannot move to +rke2r1.
        later = [each for each in later if each.metadata_kind in (b"", present.metadata_kind)]
    return [each for each in later if each.stream == present.stream] or [
        each for each in later if not each.stream
    ]


def _merit(option: UpgradeOption) -> tuple[float, int, bytes]:
    """Returns the key that ranks options: more gain, then fewer bugs brought, then the newer release."""
    return option.gain, -option.brings, option.release.key


def _reason(option: UpgradeOption, known: int) -> str:
    if option.fixes == known:
        fixes = {1: "the one known issue", 2: "both known issues"}.get(known, f"all {known:,} known issues")
    else:
        fixes = f"{option.fixes:,} of the {_counted(known, 'known issue')}"
    brings = _counted(option.brings, "other") if option.brings else "none"
    sentences = [
        f"The best release of {option.release.branch} on record: it fixes {fixes} and brings {brings}."
    ]
    if option.unclear:
        some = "" if option.may_fix == option.unclear else f"{option.may_fix:,} of them "
        earlier = f", {some}fixed on an earlier branch" if option.may_fix else ""
        sentences.append(
            f"The record does not say whether it has {option.unclear:,} of your issues{earlier}."
        )
    if option.gain <= 0:
        sentences.append("What it brings weighs as much as what it fixes, or more, so read both lists first.")
    return " ".join(sentences)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

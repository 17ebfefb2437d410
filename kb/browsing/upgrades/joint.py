"""The one release that fixes the known bugs of an answer, and what it would bring."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from kb.browsing.conditions import on_platform_named
from kb.models import Bug, Product
from kb.models.visibility import Viewer
from kb.verdicts.by_verdict import newly_met
from kb.verdicts.releases import ProductReleases
from kb.verdicts.stored import evidence_for
from kb.versions import Version, parse
from kb.versions.evidence import Evidence
from kb.versions.rules.any_version import judge
from kb.versions.verdict import Exposure
from kb.versions.version import Stage

_MOST_NAMED = 3


@dataclass(frozen=True)
class JointUpgrade:
    product: Product | None
    present: Version
    release: Version
    fixed: list[Bug]
    unfixed: list[Bug]
    is_inferred: bool  # Some of the fixes are only probably in it.
    brings: int
    gravest_brought: list[Bug]

    @property
    def advice(self) -> str:
        count, total = len(self.fixed), len(self.fixed) + len(self.unfixed)
        if total == 1:
            return f"Upgrade to {self.release}, the nearest release with the fix."
        share = f"{count} of the {total}" if self.unfixed else {2: "both"}.get(total, f"all {total}")
        fixes = "probably fixes" if self.is_inferred else "fixes"
        rest = " No release on record fixes them all." if self.unfixed else ""
        return f"Upgrade to {self.release}, which {fixes} {share} known bugs here.{rest}"

    @property
    def warning(self) -> str:
        if not self.brings:
            return ""
        named = ", ".join(bug.external_id for bug in self.gravest_brought)
        if self.brings == 1:
            return f"It brings another known bug: {named}."
        lead = ", such as" if self.brings > _MOST_NAMED else ":"
        return f"It brings {self.brings:,} other known bugs{lead} {named}."


def joint_upgrade(bugs: Sequence[Bug], version: str, platform: str, viewer: Viewer) -> JointUpgrade | None:
    """Returns the nearest release that fixes most of these bugs of one product.

    `version` must be readable.
    """
    releases = ProductReleases(bugs[0].product, viewer)
    present, evidence = releases.read(version), evidence_for(bugs, viewer)
    candidates = {fix for each in evidence.values() for fix in _fixes_ahead(each, present, len(bugs) > 1)}
    if not candidates:
        return None

    def fixed_by(release: Version) -> dict[Bug, bool]:
        """Returns the bugs that it is free of, each with whether that is only inferred."""
        verdicts = {bug: judge(evidence[bug.pk], release) for bug in bugs}
        verdicts |= {
            bug: judge(evidence[bug.pk], release, releases.dates) for bug in bugs if verdicts[bug].rests_on
        }
        return {bug: each.inferred for bug, each in verdicts.items() if each.exposure == Exposure.FREE}

    outcomes = {release: fixed_by(release) for release in sorted(candidates, key=attrgetter("key"))}
    release = max(outcomes, key=lambda each: (len(outcomes[each]), each.stage >= Stage.RELEASE))
    fixed = outcomes[release]
    brought = releases.issues.filter(
        newly_met(releases.scheme, present, release), on_platform_named(platform)
    )
    brought_ids = [
        pk
        for _, pk in sorted(brought.values_list("severity_rank", "bug"), reverse=True)
        if pk not in evidence
    ]
    named = Bug.objects.only("external_id", "title").in_bulk(brought_ids[:_MOST_NAMED])
    return JointUpgrade(
        releases.product,
        present,
        release,
        fixed=list(fixed),
        unfixed=[bug for bug in bugs if bug not in fixed],
        is_inferred=any(fixed.values()),
        brings=len(brought_ids),
        gravest_brought=[named[pk] for pk in brought_ids if pk in named],
    )


def _fixes_ahead(evidence: Evidence, present: Version, with_further: bool) -> list[Version]:
    """Returns the bug's nearest fix and, `with_further`, its later ones, which may fix other bugs too."""
    verdict = judge(evidence, present)
    if not (verdict.fix_is_ahead and (nearest := parse(verdict.fixed_in or "", evidence.scheme))):
        return []
    nearest = nearest.release if nearest.is_line else nearest
    further = evidence.timeline.shipped if with_further else []
    return [
        nearest,
        *(
            fix
            for fix in further
            if fix.key > nearest.key and fix.stream == nearest.stream and not fix.is_line
        ),
    ]

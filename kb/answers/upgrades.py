"""Adds to a report the release to upgrade to, and any doubt about the version that it was judged for."""

from dataclasses import replace

from kb.answers.clipping import clipped
from kb.answers.version_advice import Assessment
from kb.browsing.upgrades import JointUpgrade
from kb.linked_pages import upgrade_path
from kb.models import Bug
from kb.report.schema import NamedBug, Report, UpgradeReport


def with_upgrades(report: Report, assessment: Assessment, site: str) -> Report:
    setup = assessment.setup
    # The advice of a possible regression already asks this question.
    doubts = [setup.question] if setup.question and not report.possible_regression else []
    upgrades = [_described(upgrade, setup.platform, site) for upgrade in assessment.upgrades]
    return replace(report, upgrades=upgrades, notices=[*report.notices, *doubts])


def _described(upgrade: JointUpgrade, platform: str, site: str) -> UpgradeReport:
    asked = {
        "product": str(upgrade.product or ""),
        "version": upgrade.present.text,
        "to": upgrade.release.text,
    }
    page = upgrade_path(asked | ({"platform": platform} if platform else {}))
    return UpgradeReport(
        product=asked["product"],
        version=asked["version"],
        release=asked["to"],
        advice=upgrade.advice,
        fixes=_names(upgrade.fixed),
        leaves=_names(upgrade.unfixed),
        brings=upgrade.brings,
        gravest_brought=_names(upgrade.gravest_brought),
        page=site + page if upgrade.product else "",
    )


def _names(bugs: list[Bug]) -> list[NamedBug]:
    return [NamedBug(bug.pk, bug.external_id, clipped(bug.title)) for bug in bugs]

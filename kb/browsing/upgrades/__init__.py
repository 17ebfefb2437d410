"""Recommends a release to move to.

`plan` does so for all the known issues of a version, from the counts of `options`. `joint` does so for the
known bugs of one answer.
"""

from kb.browsing.upgrades.joint import JointUpgrade, joint_upgrade
from kb.browsing.upgrades.options import UpgradeOption
from kb.browsing.upgrades.plan import UpgradePlan, plan_upgrade

__all__ = ["JointUpgrade", "UpgradeOption", "UpgradePlan", "joint_upgrade", "plan_upgrade"]

"""Reads QA's records of an open regression: a failed test confirms it, and a later pass ends it."""

from collections.abc import Callable
from dataclasses import dataclass

from kb.models import Verification
from kb.models.runs import Regression, Target
from kb.verification.builds import build_order, plain_build
from kb.verification.rules import QaStanding, overturns

Result = Verification.Result


@dataclass(frozen=True)
class Confirmation:
    failure: Verification  # The latest record that confirms the regression.
    builds: frozenset[str]  # The builds on which QA, a run or a person saw the regression.
    scheme: str
    ended_by: Verification | None  # A passed test of a build later than all of `builds`.

    def covers(self, build: str) -> bool:
        """Whether this build is, or comes after, one on which the regression was seen."""
        return any(build_order(build, each, self.scheme) in (0, 1) for each in self.builds)


def confirmation_of(
    regression: Regression, standing: QaStanding, is_fixed: Callable[[Target], bool]
) -> Confirmation | None:
    """Returns QA's confirmation of the regression, or None if no failed test confirms it.

    `standing` and `is_fixed` must both be made for the same viewer.
    """
    checks = [each for each in standing.checks if standing.branch_of(each) == regression.branch]
    if not (met := [each for each in checks if each.result in (Result.FAILED, Result.REPRODUCED)]):
        return None
    scheme = standing.scheme
    named = regression.sightings.values_list("target__build", flat=True).distinct()
    seen_on = {plain_build(build, regression.bug.product) for build in named}

    def confirms(check: Verification) -> bool:
        """Whether this failed test is about the regression, and not about the bug before its fix."""
        is_reply = check.result == Result.FAILED and check.performed and check.performed >= regression.raised
        return (
            bool(is_reply)
            or any(build_order(check.build, build, scheme) in (0, 1) for build in seen_on)
            or is_fixed(Target(build=check.build, branch=regression.branch))
        )

    failures = list(filter(confirms, met))

    def ends(passed: Verification) -> bool:
        return (
            passed.result == Result.VERIFIED
            and all(each.platform in (None, passed.platform) for each in failures)
            and not any(overturns(each, passed, scheme) for each in failures)
            and all(build_order(passed.build, build, scheme) == 1 for build in seen_on)
        )

    if not failures:
        return None
    builds = frozenset({*seen_on, *(each.build for each in failures)})
    return Confirmation(failures[-1], builds, scheme, next(filter(ends, checks), None))

"""Derives QA states from verification records."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kb.models import Platform, Verification
from kb.models.verification import QaState
from kb.verification.builds import branch_of_build, build_order, newest_first

Result = Verification.Result


class Cell(NamedTuple):
    """The state on one branch and platform, with the record that decides it."""

    branch: str
    platform: Platform | None
    state: QaState
    decided_by: Verification | None
    is_due: bool  # The fix is meant for this branch and platform.


def _recorded_order(check: Verification) -> tuple[float, int]:
    return check.performed.timestamp() if check.performed else float("-inf"), check.pk or 0


def overturns(failure: Verification, passed: Verification, scheme: str) -> bool:
    """Whether a failure undoes a pass: it is on the same or a later build or, lacking an order, newer."""
    if (order := build_order(failure.build, passed.build, scheme)) is not None:
        return order >= 0
    if failure.result != Result.FAILED or (passed.build and not failure.build):
        return False
    return _recorded_order(failure) > _recorded_order(passed)


def state_and_deciding_record(
    checks: Iterable[Verification], scheme: str
) -> tuple[QaState, Verification | None]:
    """Returns the state that one branch and platform's records add up to, and the record that decides it."""
    latest_first = sorted(checks, key=_recorded_order, reverse=True)
    failures = [check for check in latest_first if check.result in (Result.FAILED, Result.REPRODUCED)]
    overturning = None
    for passed in (check for check in latest_first if check.result == Result.VERIFIED):
        if not (failure := next((each for each in failures if overturns(each, passed, scheme)), None)):
            return QaState.VERIFIED, passed
        overturning = overturning or failure
    if overturning:
        return QaState.FAILED, overturning
    for result in (Result.FAILED, Result.REPRODUCED, Result.INCONCLUSIVE):
        if check := next((each for each in latest_first if each.result == result), None):
            return QaState(result), check
    return QaState.UNTESTED, None


def combined_state(cells: Collection[Cell]) -> QaState:
    states = {cell.state for cell in cells}
    if QaState.FAILED in states:
        return QaState.FAILED
    if QaState.VERIFIED in states:
        is_complete = all(cell.state == QaState.VERIFIED for cell in cells if cell.is_due)
        return QaState.VERIFIED if is_complete else QaState.PARTIAL
    return next(
        (each for each in (QaState.REPRODUCED, QaState.INCONCLUSIVE) if each in states), QaState.UNTESTED
    )


@dataclass(frozen=True)
class QaStanding:
    """One bug's verifications that count, with the branches and platforms that its fix is meant for."""

    checks: Sequence[Verification] = ()
    branches: frozenset[str] = frozenset()
    platforms: Sequence[Platform] = ()
    scheme: str = ""

    @property
    def state(self) -> QaState:
        return combined_state(self.cells)

    @cached_property
    def cells(self) -> list[Cell]:
        by_branch: dict[str, list[Verification]] = {branch: [] for branch in self._due_branches}
        for check in self.checks:
            # Where no version is named at all, as when builds are commits, such a pass is all there can be.
            if "" in self._due_branches or not self.is_unreadable_pass(check):
                by_branch.setdefault(self.branch_of(check), []).append(check)
        branches = newest_first(by_branch, self.scheme)
        return [cell for branch in branches for cell in self._cells_of(branch, by_branch[branch])]

    @cached_property
    def _due_branches(self) -> frozenset[str]:
        """The branches that the fix is meant for. With no release on record, those on which it was tested."""
        tests = (check for check in self.checks if check.result in (Result.VERIFIED, Result.FAILED))
        tested = frozenset(branch_of_build(check.build, self.scheme) for check in tests)
        return self.branches or tested - {""} or frozenset({""})

    def branch_of(self, check: Verification) -> str:
        """Returns a record's branch.

        If its build is no version, that is the fix's branch, if there is only one.
        """
        only_branch = min(self._due_branches) if len(self._due_branches) == 1 else ""
        return branch_of_build(check.build, self.scheme) or only_branch

    def is_unreadable_pass(self, check: Verification) -> bool:
        """Whether it is a pass on a build that is no version, and so may be of any branch or age."""
        is_named = check.result == Result.VERIFIED and bool(check.build)
        return is_named and not branch_of_build(check.build, self.scheme)

    def _cells_of(self, branch: str, checks: Sequence[Verification]) -> list[Cell]:
        is_due = branch in self._due_branches
        general = [check for check in checks if not check.platform]
        tested = [check.platform for check in checks if check.platform]
        platforms: list[Platform | None] = [*(self.platforms if is_due or general else ()), *tested]
        if not self.platforms and (general or not tested):
            platforms.append(None)
        cells = []
        for platform in dict.fromkeys(platforms):
            own = [check for check in checks if platform and check.platform == platform]
            state, check = state_and_deciding_record(own, self.scheme)
            # A pass that names no platform does not clear a failure that names one.
            if state != QaState.FAILED:
                state, check = state_and_deciding_record([*own, *general], self.scheme)
            is_meant = platform in self.platforms or not self.platforms
            cells.append(Cell(branch, platform, state, check, is_due and is_meant))
        return cells

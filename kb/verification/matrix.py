"""A bug's records laid out by build and platform."""

from collections import defaultdict
from typing import NamedTuple

from kb.models import Platform, Verification
from kb.verification.builds import newest_first
from kb.verification.rules import Cell, QaStanding


class BuildRow(NamedTuple):
    build: str
    checks: list[list[Verification]]  # One list for each platform.


class BranchRows(NamedTuple):
    branch: str
    cells: list[Cell | None]
    builds: list[BuildRow]


class Matrix(NamedTuple):
    platforms: list[Platform | None]
    branches: list[BranchRows]


def matrix_of(standing: QaStanding) -> Matrix:
    """Lays out a bug's records, with the newest branch and build first."""
    named = {each.platform for each in standing.cells} | {each.platform for each in standing.checks}
    platforms = sorted(named, key=lambda platform: (not platform, str(platform).casefold()))
    cells = {(cell.branch, cell.platform): cell for cell in standing.cells}
    builds: dict[str, dict[str, list[Verification]]] = defaultdict(lambda: defaultdict(list))
    for check in standing.checks:
        builds[standing.branch_of(check)][check.build].append(check)

    def row(branch: str, build: str) -> BuildRow:
        checks = builds[branch][build]
        return BuildRow(build, [[each for each in checks if each.platform == column] for column in platforms])

    return Matrix(
        platforms,
        [
            BranchRows(
                branch,
                [cells.get((branch, platform)) for platform in platforms],
                [row(branch, build) for build in newest_first(builds[branch], standing.scheme)],
            )
            for branch in dict.fromkeys(cell.branch for cell in standing.cells)
        ],
    )

"""The sign-off of a release or an erratum: how each of its bugs stands in that release."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from kb.batches import batched
from kb.models import Bug, Erratum, Product, Verification
from kb.models.verification import QaState
from kb.models.visibility import Viewer
from kb.verdicts.releases import read_build
from kb.verdicts.stored import evidence_for
from kb.verification import release_scope
from kb.verification.builds import build_order, version_of
from kb.verification.rules import Cell, QaStanding, combined_state
from kb.verification.states import standings
from kb.versions import Version
from kb.versions.typed import UnclearVersionError

Result = Verification.Result
_COLUMNS = ("external_id", "title", "severity", "qa_contact", "restricted", "product")
_BATCH = 2000


class BugStanding(NamedTuple):
    bug: Bug
    state: QaState
    cells: list[Cell]
    is_tied_to_platforms: bool


@dataclass(frozen=True)
class SignOffReport:
    rows: list[BugStanding]  # Failed first, verified last.

    @property
    def verified(self) -> int:
        return sum(row.state == QaState.VERIFIED for row in self.rows)

    @property
    def failed(self) -> int:
        return sum(row.state == QaState.FAILED for row in self.rows)

    @property
    def untested(self) -> int:
        """How many bugs have neither a full pass nor a failure."""
        return len(self.rows) - self.verified - self.failed


def release_sign_off(product: Product, version: Version, viewer: Viewer) -> SignOffReport:
    bug_ids = release_scope.fixed_or_open(
        release_scope.listings(viewer).filter(release_scope.in_release(version, product, viewer))
    )
    return _sign_off(bug_standings(bug_ids, viewer, version, product))


def erratum_sign_off(erratum: Erratum, viewer: Viewer) -> SignOffReport:
    covered = erratum.bug_errata.visible_to(viewer).filter(suggested=False, bug__isnull=False)
    version = product = None
    if erratum.release:
        product = erratum.release.product
        with suppress(UnclearVersionError):
            version = read_build(erratum.release.version, product, viewer)
    return _sign_off(bug_standings(list(covered.values_list("bug", flat=True)), viewer, version, product))


def _sign_off(rows: Iterable[BugStanding]) -> SignOffReport:
    order = list(QaState)
    return SignOffReport(sorted(rows, key=lambda row: (order.index(row.state), row.bug.pk)))


def bug_standings(
    bug_ids: Sequence[int], viewer: Viewer, release: Version | None = None, product: Product | None = None
) -> list[BugStanding]:
    """Returns how the bugs stand in that release of that product or, without a release, everywhere."""
    rows = []
    for batch in batched(bug_ids, _BATCH):
        bugs = Bug.objects.select_related("product").only(*_COLUMNS).in_bulk(batch)
        found = standings(batch, viewer)
        evidence = evidence_for(bugs.values(), viewer) if release else {}
        for bug, standing in ((bugs[pk], found[pk]) for pk in batch if pk in bugs and pk in found):
            cells = standing.cells
            if release:
                is_own = not (product and bug.product) or product.is_same_as(bug.product)
                in_release = _cells_in(release, standing, evidence[bug.pk].timeline.shipped)
                # An erratum may ship another product's bug, which is tested on that product's builds.
                cells = in_release or (_untested(release) if is_own else _without_unreadable(standing).cells)
            rows.append(
                BugStanding(
                    bug, combined_state(cells), _worth_showing(cells) or cells, bool(standing.platforms)
                )
            )
    return rows


def _untested(release: Version) -> list[Cell]:
    return [Cell(str(release.branch), None, QaState.UNTESTED, None, is_due=True)]


def _without_unreadable(standing: QaStanding) -> QaStanding:
    return replace(
        standing, checks=[each for each in standing.checks if not standing.is_unreadable_pass(each)]
    )


def _cells_in(release: Version, standing: QaStanding, shipped: Sequence[Version]) -> list[Cell]:
    """Returns the cells of the release's branch.

    A pass on a later build proves nothing about this release.
    """
    scheme, branch = standing.scheme, str(release.branch)
    first_fixed = next((fix.text for fix in shipped if fix.branch == release.branch), "")

    def order(build: str) -> int | None:
        """Compares a build with the release. One named 3.2 is taken as 3.2.0."""
        version = version_of(build, scheme)
        if version and release.opens_branch and not release.is_line and release.text.count(".") < 2:
            build = f"{version.branch}.0" if version.may_be_release else build
            return build_order(build, f"{branch}.0", scheme)
        return build_order(build, release.text, scheme)

    failed_here = any(each.result == Result.FAILED and order(each.build) == 0 for each in standing.checks)

    def counts(passed: Verification) -> bool:
        """Whether a pass counts here. One that cannot be ordered is taken to be on the fix's release."""
        if release.is_line:
            return True
        if (placed := order(passed.build)) is not None:
            return placed <= 0
        return not failed_here and order(first_fixed) != 1

    checks = [
        each
        for each in _without_unreadable(standing).checks
        if each.result != Result.VERIFIED or counts(each)
    ]
    return [cell for cell in replace(standing, checks=checks).cells if cell.branch == branch]


def _worth_showing(cells: Iterable[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.is_due or cell.state in (QaState.FAILED, QaState.VERIFIED)]

"""Reads each bug's QA standing, and keeps its states in tables that lists can filter on."""

from collections import defaultdict
from collections.abc import Collection

from django.contrib.auth.models import AnonymousUser

from kb.models import AffectedVersion, Bug, BugErratum, Platform, Product, Verification
from kb.models.catalog import scheme_of
from kb.models.inserting import insert_rows
from kb.models.verification import QaCell, QaState, QaSummary
from kb.models.visibility import Operator, Viewer, sees_restricted
from kb.verification.builds import plain_build
from kb.verification.rules import QaStanding
from kb.versions import branch_of

FIX_VERSIONS = (AffectedVersion.Kind.FIXED_IN, AffectedVersion.Kind.TARGETS)


def state_column(viewer: Viewer) -> str:
    return "insider_state" if sees_restricted(viewer) else "public_state"


def standings(bug_ids: Collection[int], viewer: Viewer) -> dict[int, QaStanding]:
    """Returns what the viewer may know of each bug, in a fixed number of queries."""
    known = Product.objects.in_bulk()
    products = {
        pk: known.get(own) for pk, own in Bug.objects.filter(pk__in=bug_ids).values_list("pk", "product")
    }
    schemes = {pk: scheme_of(product) for pk, product in products.items()}
    checks, branches, platforms = defaultdict(list), defaultdict(set), defaultdict(list)
    records = Verification.objects.visible_to(viewer).standing().filter(bug__in=schemes)
    for check in records.select_related("platform").defer("steps", "evidence_log"):
        # A verification is never saved again, so these changes stay in memory.
        check.build = plain_build(check.build, products[check.bug_id])
        if check.platform and check.platform.means_all:
            check.platform = None
        checks[check.bug_id].append(check)
    stated = AffectedVersion.objects.filter(bug__in=schemes, kind__in=FIX_VERSIONS)
    for pk, version in stated.values_list("bug", "version"):
        branches[pk].add(branch_of(plain_build(version, products[pk]), schemes[pk]))
    errata = BugErratum.objects.visible_to(viewer).filter(bug__in=schemes, suggested=False)
    for pk, version, shipped in errata.values_list(
        "bug", "erratum__release__version", "erratum__release__product"
    ):
        # An erratum for another product has that product's version.
        if shipped in known and known[shipped].is_same_as(products[pk] or known[shipped]):
            branches[pk].add(branch_of(plain_build(version, known[shipped]), schemes[pk]))
    for row in (
        Bug.platforms.through.objects.filter(bug__in=bug_ids).select_related("platform").order_by("pk")
    ):
        if not row.platform.means_all:
            platforms[row.bug_id].append(row.platform)
    return {
        pk: QaStanding(checks[pk], frozenset(branches[pk] - {""}), platforms[pk], scheme)
        for pk, scheme in schemes.items()
    }


def update(bug_ids: Collection[int]) -> None:
    """Stores the QA states of these bugs.

    One with no verification has no rows, since none is ever deleted.
    """
    tested = set(Verification.objects.filter(bug__in=bug_ids).order_by().values_list("bug", flat=True))
    if not tested:
        return
    summaries = {pk: QaSummary(bug_id=pk) for pk in tested}
    cells: dict[tuple[int, str, Platform | None], QaCell] = {}
    viewers: tuple[Viewer, ...] = (AnonymousUser(), Operator())
    for viewer in viewers:
        for pk, standing in standings(tested, viewer).items():
            setattr(summaries[pk], state_column(viewer), standing.state)
            for branch, platform, state, _, is_due in standing.cells:
                if is_due or state == QaState.FAILED:
                    cell = QaCell(bug_id=pk, branch=branch, tested_on=platform)
                    setattr(cells.setdefault((pk, branch, platform), cell), state_column(viewer), state)
    QaSummary.objects.filter(bug__in=tested).delete()
    QaCell.objects.filter(bug__in=tested).delete()
    insert_rows(summaries.values())
    insert_rows(cells.values())

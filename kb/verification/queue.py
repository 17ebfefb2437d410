"""The fixes that await verification."""

from django.db.models import Q

from kb.models import Platform, Product
from kb.models.browsing import ListingQuerySet, on_platforms
from kb.models.verification import QaCell, QaState
from kb.models.visibility import Viewer
from kb.verification import release_scope
from kb.verification.sign_off import BugStanding, bug_standings
from kb.verification.states import state_column
from kb.versions import Version

_OPEN = (QaState.FAILED, QaState.UNTESTED, QaState.REPRODUCED, QaState.INCONCLUSIVE)


def bugs_awaiting_qa(
    viewer: Viewer,
    product: Product | None = None,
    version: Version | None = None,
    platform: Platform | None = None,
    qa_contact: str = "",
) -> list[int]:
    """Returns the ids of the bugs whose fixes are not verified, the most severe and newest first.

    For a release, they are the bugs that its sign-off does not pass.
    """
    listings = release_scope.listings(viewer).order_by("-severity_rank", "-updated", "-bug_id")
    if qa_contact:
        listings = listings.filter(bug__qa_contact__icontains=qa_contact)
    if platform and platform.means_all:
        platform = None
    if version:
        listings = listings.filter(release_scope.in_release(version, product, viewer))
        return _open_in_release(listings, version, product, platform, viewer)
    listings = listings.filter(has_fix=True).exclude(qa=QaState.VERIFIED)
    if product:
        listings = listings.filter(product=product)
    if platform:
        cells = QaCell.objects.filter(tested_on=platform, **{f"{state_column(viewer)}__in": _OPEN})
        is_untested = on_platforms([platform.pk]) & Q(qa=QaState.UNTESTED)
        listings = listings.filter(on_platforms([]) | is_untested | Q(bug__in=cells.values("bug")))
    return release_scope.fixed_or_open(listings)


def _open_in_release(
    listings: ListingQuerySet,
    release: Version,
    product: Product | None,
    platform: Platform | None,
    viewer: Viewer,
) -> list[int]:
    """Returns the ids of the bugs that are not verified in the release. One with no records is untested."""
    tested = listings.filter(bug__qa__isnull=False).values_list("bug", flat=True)
    rows = bug_standings(list(tested), viewer, release, product)
    if platform:
        listings = listings.filter(on_platforms([platform.pk]) | Q(bug__qa__isnull=False))
    settled = {row.bug.pk for row in rows if not _is_open(row, platform)}
    return [pk for pk in release_scope.fixed_or_open(listings) if pk not in settled]


def _is_open(row: BugStanding, platform: Platform | None) -> bool:
    if row.state == QaState.VERIFIED:
        return False
    if not (platform and row.is_tied_to_platforms):
        return True
    return any(cell.platform == platform and cell.state != QaState.VERIFIED for cell in row.cells)

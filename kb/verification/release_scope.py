"""Which bugs QA answers for in a release. The queue and the sign-off both start from these."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet

from kb.families import is_duplicate
from kb.models import AffectedVersion, BugErratum, Product, Release, Verification
from kb.models.browsing import Listing, ListingQuerySet
from kb.models.catalog import scheme_of
from kb.models.visibility import Viewer
from kb.verification.states import FIX_VERSIONS
from kb.versions import Version, compare, parse
from kb.versions.statuses import Closure, closure_of
from kb.versions.typed import plain_spelling
from kb.versions.version import Stage


def listings(viewer: Viewer) -> ListingQuerySet:
    """Returns the listings that QA tests.

    Duplicates are left out, since the test of their original covers them.
    """
    return Listing.objects.visible_to(viewer).exclude(is_duplicate(viewer, "bug"))


def fixed_or_open(chosen: ListingQuerySet) -> list[int]:
    """Returns the ids of these listings' bugs in order, except those closed with no fix."""
    rows = chosen.values_list("bug", "bug__status", "bug__resolution")
    return [pk for pk, *closing in rows if closure_of(*closing) in (Closure.OPEN, Closure.FIXED)]


def in_release(release: Version, product: Product | None, viewer: Viewer) -> Q:
    """Selects the listings of bugs fixed in, targeted at or shipped in it. A branch holds all its releases.

    A fix from an earlier release of the branch counts too, if it has failed on this one.
    """
    reader = _ReleaseReader(product, viewer)
    failures = Verification.objects.visible_to(viewer).standing().filter(result=Verification.Result.FAILED)
    selected = reader.meant_for(release)
    if builds := reader.within(release, failures.order_by().values_list("build", flat=True).distinct()):
        failed = Q(bug__in=failures.filter(build__in=builds).values("bug"))
        selected |= failed & reader.meant_for(release.branch.line)
    return selected


class _ReleaseReader:
    def __init__(self, product: Product | None, viewer: Viewer) -> None:
        self._product, self._viewer, self._scheme = product, viewer, scheme_of(product)
        self._products = [each for each in Product.objects.all() if not product or each.is_same_as(product)]

    def within(self, release: Version, texts: Iterable[str]) -> list[str]:
        names = self._product.names if self._product else None
        parsed = ((text, parse(plain_spelling(text, names), self._scheme)) for text in texts)
        return [text for text, version in parsed if version and self._belongs(version, release)]

    def meant_for(self, release: Version) -> Q:
        """Selects the bugs fixed in or targeted at the release, and any product's that its errata ship."""
        stated = AffectedVersion.objects.filter(kind__in=FIX_VERSIONS)
        stated = stated.filter(version__in=self.within(release, _versions(stated)))
        if self._product:
            stated = stated.filter(bug__product=self._product)
        releases = Release.objects.filter(product__in=self._products)
        shipped = BugErratum.objects.visible_to(self._viewer).filter(
            suggested=False,
            bug__isnull=False,
            erratum__release__in=releases.filter(version__in=self.within(release, _versions(releases))),
        )
        return Q(bug__in=stated.order_by().values("bug").union(shipped.order_by().values("bug")))

    def _belongs(self, version: Version, release: Version) -> bool:
        """Whether a version is part of the release.

        Its pre-releases and nightlies are, and "4.11" is of 4.11.0.
        """
        if version.is_line:
            is_first = version.text.count(".") == 1
            return version.branch == release.branch and (
                release.is_line or (is_first and release.opens_branch)
            )
        if release.covers(version) or version.numbers != release.numbers:
            return release.covers(version)
        leads_to_it = release.stage == Stage.RELEASE and version.stage < Stage.RELEASE
        return (leads_to_it and version.release == release) or compare(
            version.text, release.text, self._scheme
        ) == 0


def _versions(rows: QuerySet[AffectedVersion] | QuerySet[Release]) -> Iterable[str]:
    return rows.order_by().values_list("version", flat=True).distinct()

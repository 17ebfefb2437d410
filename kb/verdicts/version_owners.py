"""Tells whose version it is, when one is given without its product.

A number means nothing to another product: 4.15 of one would count as later than the fix in 0.37 of another.
So it is taken only for a product that has such versions on record.
"""

from collections.abc import Collection

from django.db.models import Q

from kb.models import Product, Release
from kb.models.browsing import Listing, NamedVersion, products_with_bugs
from kb.models.visibility import Viewer
from kb.verdicts.cached_counts import cached
from kb.versions import parse
from kb.versions.typed import plain_spelling
from kb.versions.version import Branch

# The ids of products. None stands for the bugs that have no product.
ProductIds = frozenset[int | None]


def has_several_products(viewer: Viewer) -> bool:
    return len(cached(products_with_bugs(viewer).order_by().values_list("pk")[:2], list)) > 1


def products_having(version: str, viewer: Viewer) -> ProductIds:
    """The products that have this version's branch on record or, if none has, its first number."""
    return _products_on_branch(version, viewer) or _products_on_major(version, viewer)


def owner_among(products: Collection[Product], version: str, viewer: Viewer) -> Product | None:
    """The one of these products that the version is of. It is None if that is another's, or unclear."""
    on_branch = _products_on_branch(version, viewer)
    if not (fitting := [each for each in products if each.pk in on_branch]):
        on_major = _products_on_major(version, viewer)
        fitting = [each for each in products if each.pk in on_major or not on_major - {None}]
    return fitting[0] if len(fitting) == 1 else None


def _products_on_branch(text: str, viewer: Viewer) -> ProductIds:
    if not (version := parse(plain_spelling(text, None))):
        return frozenset()
    return _products_between(version.branch, version.branch.following, f"{version.branch}.", viewer)


def _products_on_major(text: str, viewer: Viewer) -> ProductIds:
    """The products that have the version's first number. Finding them may read most of the listings."""
    if not (version := parse(plain_spelling(text, None))):
        return frozenset()
    major = version.branch._replace(minor=0)
    return _products_between(
        major, major._replace(major=major.major + 1), str(major).removesuffix("0"), viewer
    )


def _products_between(first: Branch, end: Branch, prefix: str, viewer: Viewer) -> ProductIds:
    """The products whose bugs name a version from `first` up to `end`, or that have a release so spelled."""
    named = NamedVersion.objects.filter(key__gte=first.line.key, key__lt=end.line.key)
    listings = Listing.objects.visible_to(viewer).filter(record__in=named.values("record"))
    releases = Release.objects.filter(
        Q(version__startswith=prefix) | Q(version=prefix.rstrip(".")),
        released__isnull=False,
        product__in=products_with_bugs(viewer),
    )
    by_bugs: ProductIds = cached(listings.order_by().values_list("product", flat=True).distinct(), frozenset)
    return by_bugs.union(releases.order_by().values_list("product", flat=True).distinct())

"""What a typed version means, which may differ from product to product."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Q

from kb.models import Product
from kb.models.browsing import Listing, NamedVersion
from kb.models.catalog import scheme_of
from kb.models.visibility import Viewer
from kb.verdicts.cached_counts import cached
from kb.verdicts.releases import ProductReleases
from kb.versions import Scheme, Version, parse


class VersionMeaning(NamedTuple):
    """One meaning of a typed version, with the schemes and the listings for which it holds."""

    version: Version
    schemes: list[str]
    listings: Q = Q()


def meanings_of(text: str, viewer: Viewer) -> list[VersionMeaning]:
    """What a typed version means to each product. To one, 3.2 is a branch, and to another a release."""
    schemes: dict[tuple[Version, bool], list[str]] = defaultdict(list)
    for scheme in Scheme:
        if (version := parse(text, scheme)) and not version.is_wide:
            schemes[version, version.may_be_release].append(scheme)
    meanings = []
    for (version, may_be_release), alike in schemes.items():
        if may_be_release and (released := _having_release(version, viewer)):
            meanings += [
                VersionMeaning(version.release, alike, released),
                VersionMeaning(version, alike, ~released),
            ]
        else:
            meanings.append(VersionMeaning(version, alike))
    return meanings


def _having_release(version: Version, viewer: Viewer) -> Q:
    """The listings of the products in which a version such as 3.2 is a release, and not a branch."""
    naming_it = _products_naming(Q(key__in=[version.key, version.release.key]), viewer)
    named = Q(pk__in=naming_it - {None}) | Q(releases__version=version.text)
    candidates = [each for each in (*Product.objects.filter(named).distinct(), None) if not scheme_of(each)]
    # Asking a product takes several queries, and one that also spells it 3.2.0 would say no.
    spelling_it_out = _products_naming(Q(key=version.release.key, text=f"{version}.0"), viewer)
    products = [each for each in candidates if (each.pk if each else None) not in spelling_it_out]
    having = [each for each in products if ProductReleases(each, viewer).is_release(version)]
    return Q(*(Q(product=product) for product in having), _connector=Q.OR)


def _products_naming(versions: Q, viewer: Viewer) -> frozenset[int | None]:
    naming = NamedVersion.objects.filter(versions).values("record")
    listings = Listing.objects.visible_to(viewer).filter(record__in=naming)
    return cached(listings.values_list("product", flat=True).distinct(), frozenset)

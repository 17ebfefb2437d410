"""What the base knows of a product's releases, and so what a typed version means for that product."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from string import ascii_lowercase

from django.db.models import Exists, Min, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce
from django.utils.timezone import localdate

from kb.models import Product, Release
from kb.models.browsing import Listing, ListingQuerySet, NamedVersion
from kb.models.catalog import scheme_of
from kb.models.prepared import PreparedQuery, Rows
from kb.models.visibility import Viewer
from kb.verdicts.cached_counts import cached
from kb.versions import Version, parse
from kb.versions.release_dates import NO_DATES, ReleaseDates
from kb.versions.timeline import NamedRelease
from kb.versions.typed import read_typed
from kb.versions.version import Branch, Stage


def read_build(text: str, product: Product | None, viewer: Viewer) -> Version:
    """Reads a version as typed, such as "OCP 4.15.0" or "3.1.5 (build 77)", or raises UnclearVersionError.

    The version's `text` is its spelling without the product's name.
    """
    return ProductReleases(product, viewer).read(text)


class ProductReleases:
    """The releases that a viewer may know of. Each fact is read once, and only when it is needed."""

    def __init__(self, product: Product | None, viewer: Viewer) -> None:
        self.product, self.viewer, self.scheme = product, viewer, scheme_of(product)

    @property
    def listings(self) -> ListingQuerySet:
        return Listing.objects.visible_to(self.viewer).filter(product=self.product)

    @property
    def issues(self) -> ListingQuerySet:
        """The listings that every count of known issues starts from. A backport is not counted twice."""
        return self.listings.without_repeats()

    def read(self, text: str) -> Version:
        version = read_typed(
            text, self.scheme, self.product.names if self.product else None, self._spellings()
        )
        return version.release if self.is_release(version) else version

    def is_release(self, version: Version) -> bool:
        """Whether two numbers, such as 3.2, name one of its releases and not a whole branch."""
        if not version.may_be_release:
            return False
        mentions = self._named_among(NamedVersion.objects.filter(key__in=[version.key, version.release.key]))
        stated = [each for each in self._dated if each.key in (version.key, version.release.key)]
        spellings = [*stated, *(mention.version for mention in mentions)]
        if not spellings or not all(each.is_line for each in spellings):  # A record spells it 3.2.0.
            return False
        # Where 3.2 is only named as affected, a fix that shipped in "3.1" shows how releases are named.
        return (
            bool(stated)
            or any(map(_ships_as_two_numbers, mentions))
            or any(map(_ships_as_two_numbers, self._named))
        )

    @cached_property
    def dates(self) -> ReleaseDates:
        """A release with no date of its own came out with its first erratum."""
        if not self.product:
            return NO_DATES
        days = (
            (parse(text, self.scheme), day) for text, day in _release_days([self.product.pk], self.viewer)
        )
        return ReleaseDates({version: day for version, day in days if version})

    @cached_property
    def by_branch(self) -> dict[Branch, list[Version]]:
        """The branches on record, newest first, each with its releases, oldest first."""
        versions = {*self.existing, *self._dated, *(mention.version for mention in self._named)}
        branches: dict[Branch, list[Version]] = defaultdict(list)
        for version in sorted(versions, key=attrgetter("key")):
            branches[version.branch] += [] if version.is_line else [version]
        return dict(reversed(branches.items()))

    @cached_property
    def existing(self) -> list[Version]:
        """The releases and builds that are more than a plan, oldest first."""
        named = [mention for mention in self._named if not mention.is_only_planned]
        released = [*(mention.version for mention in named if mention.ships_fix), *self._dated]
        # Of equal versions the first is kept, so the spelling 3.2.0 wins over 3.2.
        versions = [
            *(mention.version for mention in named),
            *released,
            *(each.release for each in released if each.may_be_release),
        ]
        return sorted((each for each in dict.fromkeys(versions) if not each.is_line), key=attrgetter("key"))

    def rows_within(self, version: Version) -> list[int]:
        """The ids of the Release rows that are this release, a pre-release of it, or on this branch."""
        first, last = (bound.key for bound in bounds_of_release(version))
        rows = Release.objects.filter(product=self.product).values_list("pk", "version")
        return [
            pk
            for pk, text in rows
            if (each := parse(text, self.scheme)) and first <= _as_release(each).key <= last
        ]

    @cached_property
    def _dated(self) -> list[Version]:
        """The releases whose date in the base has passed."""
        rows = Release.objects.filter(Q(released__lte=localdate()), product=self.product)
        versions = (parse(text, self.scheme) for text in rows.values_list("version", flat=True))
        return [version for version in versions if version and not version.is_wide]

    @cached_property
    def _named(self) -> list[NamedRelease]:
        return self._named_among(NamedVersion.objects.all())

    def _named_among(self, named: QuerySet[NamedVersion]) -> list[NamedRelease]:
        # Many records name each version, so each is looked up once, until one of this product is found.
        columns = ("text", "ships_fix", "is_only_planned")
        one_of_each = named.values(*columns).annotate(first=Min("pk")).values("first")
        alike = named.filter(**{column: OuterRef(column) for column in columns})
        own = alike.filter(Exists(self.listings.filter(record=OuterRef("record"))))
        rows = cached(
            NamedVersion.objects.filter(Exists(own), pk__in=one_of_each).values_list(*columns), sorted
        )
        return [
            NamedRelease(version, *flags) for text, *flags in rows if (version := parse(text, self.scheme))
        ]

    def _spellings(self) -> Iterator[str]:
        yield from (mention.version.text for mention in self._named)


@PreparedQuery
def _release_days(product_ids: RawSQL, viewer: Viewer) -> Rows:
    releases = Release.objects.filter(product__in=product_ids).annotate(
        day=Coalesce("released", Min("errata__issued"))
    )
    return releases.filter(day__isnull=False).values_list("version", "day")


def bounds_of_release(version: Version) -> tuple[Version, Version]:
    """The ends of what counts as this version: its pre-releases and rebuilds, or a whole branch."""
    if version.is_line:
        return version, version.branch.last_release
    if version.stage != Stage.RELEASE or version.metadata:
        return version, version
    return version.earliest_prerelease, replace(version, metadata=b"\xff")


def _as_release(version: Version) -> Version:
    return version.release if version.may_be_release else version


def _ships_as_two_numbers(mention: NamedRelease) -> bool:
    """Whether a fix shipped in a release named by two numbers.

    A lettered one such as 3.7b counts, since it patches a release that is named 3.7.
    """
    version = parse(mention.version.text.rstrip(ascii_lowercase)) if mention.ships_fix else None
    return bool(version and version.may_be_release and not mention.version.stream)

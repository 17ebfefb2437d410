"""The one filter behind every list of bugs: pages, downloads, feeds and the API."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import django_filters
from django.db.models import F, Q
from django.db.models.functions import Coalesce
from django.http import QueryDict

from kb.browsing.conditions import of_bugs, on_platform_named, specific_to
from kb.browsing.forms import BugFilterForm, SeveralField
from kb.browsing.search_order import by_rank
from kb.browsing.version_filters import Listings, VersionFilters
from kb.browsing.vocabulary import HIDDEN
from kb.models import BugErratum, BugFix, Erratum, Fix, Product
from kb.models.browsing import Listing, on_platforms
from kb.models.visibility import Viewer
from kb.search.words.results import Results, search
from kb.search.words.word_matches import LONGEST_QUESTION
from kb.verdicts import by_verdict
from kb.verdicts.meanings import VersionMeaning
from kb.verdicts.releases import ProductReleases

SORTS = {
    "best": ("Best match, or newest", F("created").desc()),
    "newest": ("Newest", F("created").desc()),
    "oldest": ("Oldest", F("created").asc()),
    "updated": ("Recently updated", F("updated").desc()),
    "severity": ("Most severe", F("severity_rank").desc()),
    "seen": ("Earliest version seen", F("first_seen").asc(nulls_last=True)),
    "-seen": ("Latest version seen", F("first_seen").desc(nulls_last=True)),
    "fixed": ("Earliest fix", F("first_fixed").asc(nulls_last=True)),
    "-fixed": ("Latest fix", F("first_fixed").desc(nulls_last=True)),
}


class SeveralFilter(django_filters.Filter):  # type: ignore[misc]
    field_class = SeveralField

    def __init__(self, **options: Any) -> None:
        super().__init__(lookup_expr="in", **options)


def _text(label: str, method: str) -> django_filters.CharFilter:
    return django_filters.CharFilter(label=label, method=method, max_length=200)


class BugFilter(VersionFilters, django_filters.FilterSet):  # type: ignore[misc]
    q = django_filters.CharFilter(label="Text", method="holding_text", max_length=LONGEST_QUESTION)
    product = _text("Product", "of_product")
    platform = SeveralFilter(label="Platform", method="on_platform")
    specific_to = SeveralFilter(label="Specific to", method="specific_to_platform")
    version = _text("Affects version", "affecting")
    certainty = SeveralFilter(label="Affected", method="with_certainty")
    branch = _text("Affects branch", "on_branch")
    fixed_in = _text("Fixed in", "fixed_by")
    upgrade_to = _text("Upgrade to", "upgrading")
    change = django_filters.ChoiceFilter(
        label="Change",
        choices=[(each.value, each.value) for each in by_verdict.UpgradeEffect],
        method="unchanged",
    )
    repeats = django_filters.ChoiceFilter(
        label="Backports and duplicates", choices=[(HIDDEN, HIDDEN)], method="without_repeats"
    )
    erratum = _text("Erratum", "covered_by_erratum")
    fix = django_filters.CharFilter(label="Fix", method="covered_by_fix", max_length=2000)
    tracker = django_filters.CharFilter("bug__tracker", label="Tracker", max_length=200)
    component = SeveralFilter(label="Component")
    status = SeveralFilter(label="Status")
    resolution = SeveralFilter(label="Resolution")
    severity = SeveralFilter(label="Severity")
    has_fix = SeveralFilter(label="Has a fix")
    has_erratum = SeveralFilter(label="Has an erratum")
    qa = SeveralFilter(label="QA state")
    sort = django_filters.ChoiceFilter(
        label="Sort",
        choices=[(name, label) for name, (label, _) in SORTS.items()],
        empty_label=None,
        method="unchanged",
    )

    class Meta:
        form = BugFilterForm

    def __init__(self, data: QueryDict, viewer: Viewer) -> None:
        super().__init__(data, Listing.objects.visible_to(viewer))
        self.viewer = viewer
        self.form.listings = self.queryset
        self.form.viewer = viewer

    @property
    def problems(self) -> list[str]:
        return [
            f"{self.form[name].label}: {message}"
            for name, messages in self.errors.items()
            for message in messages
        ]

    @property
    def in_use(self) -> dict[str, str]:
        """A phrase for each filter in use."""
        return {
            name: f"{self.filters[name].label}: {', '.join(self.data.getlist(name)) or self.chosen[name]}"
            for name in self.chosen
            if name != "sort"
        }

    @property
    def description(self) -> str:
        return "; ".join(self.in_use.values()) or "All known bugs"

    def without(self, names: Collection[str]) -> Listings:
        """Returns the listings that pass every other filter."""
        listings: Listings = self.queryset
        for name, value in self.chosen.items():
            if name not in names:
                listings = self.filters[name].filter(listings, value)
        return listings

    def ordered(self, sort: str = "") -> Listings:
        order = SORTS[sort or self.chosen.get("sort", "best")][1]
        if self.chosen.keys() & {"version", "branch"}:
            # A version's bugs are of about one age, and PostgreSQL would walk an index past all the newer
            # ones. No index serves an expression, so it starts from the version.
            order = order.copy()
            order.expression = Coalesce(order.expression, order.expression)
        rank = [by_rank(self.results)] if self.results and self.is_ranked and not sort else []
        listings: Listings = self.qs.order_by(*rank, order, "-bug_id" if order.descending else "bug_id")
        return listings

    def unchanged(self, listings: Listings, name: str, value: object) -> Listings:
        return listings

    def holding_text(self, listings: Listings, name: str, text: str) -> Listings:
        return listings.filter(self._text_condition)

    @cached_property
    def results(self) -> Results | None:
        """The results of the text search, if any.

        They are kept, since a page runs several queries on them.
        """
        return search(self.chosen["q"], self.viewer, every_holder=True) if "q" in self.chosen else None

    @property
    def is_ranked(self) -> bool:
        return bool(self.chosen.get("sort", "best") == "best")

    @cached_property
    def _text_condition(self) -> Q:
        return of_bugs(self.results.bug_ids if self.results else [])

    def of_product(self, listings: Listings, name: str, product: Product) -> Listings:
        """Selects a product's bugs.

        With `fixed_in` it selects all, as errata may fix other products' bugs too.
        """
        return listings if "fixed_in" in self.chosen else listings.filter(product=product)

    def without_repeats(self, listings: Listings, name: str, value: str) -> Listings:
        return listings if "fixed_in" in self.chosen else listings.without_repeats()  # See `fixed_by`.

    def on_platform(self, listings: Listings, name: str, platform_ids: list[int]) -> Listings:
        return listings.filter(on_platforms(platform_ids))

    def specific_to_platform(self, listings: Listings, name: str, platform_ids: list[int]) -> Listings:
        return listings.filter(Q(*map(specific_to, platform_ids), _connector=Q.OR))

    def covered_by_erratum(self, listings: Listings, name: str, erratum: Erratum) -> Listings:
        rows = BugErratum.objects.visible_to(self.viewer).filter(erratum=erratum, suggested=False)
        return listings.filter(bug__in=rows.values("bug"))

    def covered_by_fix(self, listings: Listings, name: str, fix: Fix) -> Listings:
        rows = BugFix.objects.visible_to(self.viewer).filter(fix=fix, suggested=False)
        return listings.filter(bug__in=rows.values("bug"))


def known_issues(product: Product, version: str, platform: str, viewer: Viewer) -> Listings:
    """Returns the listings of the bugs that affect a setup, the most severe first.

    Raises UnclearVersionError.
    """
    releases = ProductReleases(product, viewer)
    affected = by_verdict.affecting([VersionMeaning(releases.read(version), [releases.scheme])])
    listings = Listing.objects.visible_to(viewer).filter(
        affected, on_platform_named(platform), product=product
    )
    return listings.order_by("-severity_rank", "-bug_id")

"""The filters of a list that ask about versions."""

from functools import cached_property
from typing import Any

from django.db.models import Case, Q

from kb.browsing.conditions import of_bugs
from kb.browsing.forms import BugFilterForm
from kb.browsing.repeats import without_listed_repeats
from kb.models import BugErratum, Product
from kb.models.browsing import ListingQuerySet
from kb.models.visibility import Viewer
from kb.verdicts import by_verdict
from kb.verdicts.meanings import VersionMeaning, meanings_of
from kb.versions import Version
from kb.versions.verdict import KNOWN_ISSUE

Listings = ListingQuerySet


class VersionFilters:
    """The methods of BugFilter that select by verdict."""

    form: BugFilterForm
    queryset: Listings
    viewer: Viewer

    @property
    def chosen(self) -> dict[str, Any]:
        """The filters in use, with their cleaned values."""
        return {name: value for name, value in self.form.cleaned_data.items() if value}

    @property
    def verdict_version(self) -> str:
        """The version whose verdict is shown beside each bug."""
        return str(self.chosen.get("upgrade_to") or self.chosen.get("version") or "")

    def affecting(self, listings: Listings, name: str, version: Version) -> Listings:
        return listings if "upgrade_to" in self.chosen else listings.filter(self._is_affected)

    @cached_property
    def _is_affected(self) -> Q:
        return by_verdict.affecting(self._meanings["version"]) & self._of_its_products("version")

    def on_branch(self, listings: Listings, name: str, version: Version) -> Listings:
        return listings.filter(by_verdict.on_branch(self._meanings[name]) & self._of_its_products(name))

    def _of_its_products(self, name: str) -> Q:
        """Selects the products that a version given alone can be of, and the bugs that have no product."""
        if not (owners := self.form.owners.get(self.chosen[name].text)):
            return Q()
        # Given the products to keep, SQLite would read each of them whole.
        return ~Q(product__in=sorted({*Product.objects.values_list("pk", flat=True)} - owners))

    def with_certainty(self, listings: Listings, name: str, wanted: list[str]) -> Listings:
        places = [place for place, each in enumerate(KNOWN_ISSUE) if each in wanted]
        return listings.alias(certainty=self.certainty_of_each).filter(certainty__in=places)

    @cached_property
    def certainty_of_each(self) -> Case | None:
        """How sure it is that a listed bug is a known issue of the version or branch in question."""
        if "upgrade_to" in self.chosen:
            is_met = self.chosen["change"] in by_verdict.MET_AFTERWARDS
            return by_verdict.certainty(
                by_verdict.affecting, self._meanings["upgrade_to" if is_met else "version"]
            )
        for name, select in (("version", by_verdict.affecting), ("branch", by_verdict.on_branch)):
            if name in self.chosen:
                return by_verdict.certainty(select, self._meanings[name])
        return None

    @cached_property
    def _meanings(self) -> dict[str, list[VersionMeaning]]:
        """What each version means in every product, since those that are not chosen are counted too."""
        versions = {name: each for name, each in self.chosen.items() if isinstance(each, Version)}
        return {name: meanings_of(each.text, self.viewer) for name, each in versions.items()}

    def fixed_by(self, listings: Listings, name: str, version: Version) -> Listings:
        return listings.filter(self._is_fixed)

    @cached_property
    def _is_fixed(self) -> Q:
        version = self.chosen["fixed_in"]
        covered = BugErratum.objects.visible_to(self.viewer).filter(
            erratum__release__in=self.form.releases.rows_within(version), suggested=False
        )
        own = self.queryset.filter(by_verdict.fixed_in(version), product=self.chosen["product"])
        is_fixed = Q(bug__in=own.values("bug").union(covered.order_by().values("bug"), all=True))
        if "repeats" not in self.chosen:
            return is_fixed
        return of_bugs(without_listed_repeats(self.queryset.filter(is_fixed), self.viewer))

    def upgrading(self, listings: Listings, name: str, version: Version) -> Listings:
        return listings.filter(self._has_effect, product=self.chosen["product"])

    @cached_property
    def _has_effect(self) -> Q:
        effects = by_verdict.upgrade_effects(
            self.form.releases, self.chosen["version"], self.chosen["upgrade_to"]
        )
        return effects[self.chosen["change"]]

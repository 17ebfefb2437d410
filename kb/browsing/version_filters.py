"""The filters of a list that ask about versions."""

from functools import cached_property
from typing import Any

from django.db.models import Case

from kb.browsing.forms import BugFilterForm
from kb.models import BugErratum
from kb.models.browsing import ListingQuerySet
from kb.models.visibility import Viewer
from kb.verdicts import by_verdict
from kb.versions import Version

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
        if "upgrade_to" in self.chosen:
            return listings
        return listings.filter(by_verdict.affecting(self._meanings[name]))

    def on_branch(self, listings: Listings, name: str, version: Version) -> Listings:
        return listings.filter(by_verdict.on_branch(self._meanings[name]))

    def with_certainty(self, listings: Listings, name: str, wanted: list[str]) -> Listings:
        return listings.alias(certainty=self.certainty_of_each).filter(certainty__in=wanted)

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
    def _meanings(self) -> dict[str, list[by_verdict.VersionMeaning]]:
        """What each version means in every product, since those that are not chosen are counted too."""
        versions = {name: each for name, each in self.chosen.items() if isinstance(each, Version)}
        return {name: by_verdict.meanings_of(each.text, self.viewer) for name, each in versions.items()}

    def fixed_by(self, listings: Listings, name: str, version: Version) -> Listings:
        covered = BugErratum.objects.visible_to(self.viewer).filter(
            erratum__release__in=self.form.releases.rows_within(version), suggested=False
        )
        own = self.queryset.filter(by_verdict.fixed_in(version), product=self.chosen["product"])
        return listings.filter(bug__in=own.values("bug").union(covered.order_by().values("bug"), all=True))

    def upgrading(self, listings: Listings, name: str, version: Version) -> Listings:
        effect = by_verdict.upgrade_effect(self.form.releases, self.chosen["version"], version)
        return listings.alias(change=effect).filter(
            product=self.chosen["product"], change=self.chosen["change"]
        )

"""The questions that the release pages ask."""

import numpy as np
from django import forms
from django.db.models import Case, IntegerField, QuerySet, When
from django.db.models.functions import Coalesce
from django.http import QueryDict

from kb.browsing.forms import find_platform, find_product, find_upgrade_target, find_version
from kb.browsing.platforms import platforms_with_bugs
from kb.browsing.scans import scan
from kb.models import Product
from kb.models.browsing import Listing, products_on_record
from kb.models.visibility import Viewer
from kb.verdicts.cached_counts import cached
from kb.verdicts.releases import ProductReleases
from kb.versions import Version
from kb.versions.names import EVERY_PLATFORM, USUAL_PLATFORM_NAMES


def _version_field(label: str, **attributes: object) -> forms.CharField:
    attributes |= {"list": "known-versions", "autocomplete": "off", "size": 14}
    return forms.CharField(label=label, max_length=200, required=False, widget=forms.TextInput(attributes))


def _count_bugs_with_versions(listings: QuerySet[Listing]) -> dict[int, int]:
    """Returns, for each product with bugs, how many of them were seen in some version."""
    product = Coalesce("product", 0, output_field=IntegerField())
    products, has_version = scan(listings, product, Case(When(first_seen=None, then=0), default=1))
    counts = np.bincount(products, has_version)
    return {pk: int(counts[pk]) for pk in np.unique(products).tolist()}


class ProductForm(forms.Form):
    """Chooses the product that is asked for or that the version names, or else the most used one."""

    product = forms.CharField(widget=forms.Select, max_length=200, required=False)

    def __init__(self, query: QueryDict, viewer: Viewer) -> None:
        self.viewer = viewer
        self._products = products = products_on_record(viewer)
        if name := query.get("product"):
            product = products.named(name)
        else:
            product = products.named_in(query.get("version", "")[:200]) or self._usual(products)
        super().__init__(query.dict() | ({"product": product.name} if product else {}))
        self.fields["product"].widget.choices = [(each.name, each.name) for each in products]
        self.releases = ProductReleases(product, viewer)

    def _usual(self, products: QuerySet[Product]) -> Product | None:
        counts = cached(Listing.objects.visible_to(self.viewer), _count_bugs_with_versions)
        return max(products, key=lambda each: counts.get(each.pk, -1), default=None)

    def clean_product(self) -> Product | None:
        name = self.cleaned_data["product"]
        return self.releases.product or (find_product(self._products, name) if name else None)

    def _version(self, name: str) -> Version | None:
        text = self.cleaned_data[name]
        return find_version(text, self.releases.product, self.viewer) if text else None


class HeatMapForm(ProductForm):
    branch = forms.CharField(widget=forms.HiddenInput, max_length=200, required=False)

    def clean_branch(self) -> Version | None:
        return self._version("branch")


class ReleaseForm(ProductForm):
    version = _version_field("Release")

    def clean_version(self) -> Version | None:
        return self._version("version")


class UpgradeForm(ProductForm):
    version = _version_field("My version")
    platform = forms.CharField(widget=forms.Select, max_length=200, required=False)
    to = _version_field("To", placeholder="Recommend one")

    def __init__(self, query: QueryDict, viewer: Viewer) -> None:
        super().__init__(query, viewer)
        self._platforms = {each.pk: each.name for each in platforms_with_bugs(viewer) if not each.means_all}
        self._offer(*self._platforms.values())

    def _offer(self, *names: str) -> None:
        self.fields["platform"].widget.choices = [
            ("", "Any"),
            *((name, name) for name in dict.fromkeys(names)),
        ]

    def clean_version(self) -> Version | None:
        return self._version("version")

    def clean_to(self) -> Version | None:
        text = self.cleaned_data["to"]
        return find_upgrade_target(text, self.releases.product, self.viewer) if text else None

    def clean_platform(self) -> str:
        """Returns the platform's usual name, so that the form shows RHV as oVirt."""
        name: str = self.cleaned_data["platform"]
        if not name or name.casefold() in EVERY_PLATFORM:
            return ""
        pk = find_platform(Listing.objects.visible_to(self.viewer), name)
        name = self._platforms.get(pk) or USUAL_PLATFORM_NAMES.get(name.casefold(), name)
        self._offer(*self._platforms.values(), name)
        self.data = {**self.data, "platform": name}
        return name

    def clean(self) -> None:
        if self.cleaned_data.get("to") and not (self.errors or self.cleaned_data["version"]):
            self.add_error("version", "Give the version that you run.")

"""Finds or creates the rows that bugs share."""

from functools import cached_property
from typing import TypeVar

from kb.models import Erratum, Fix, Platform, Product, Release
from kb.models.catalog import NameIndex
from kb.records import ErratumDetails

NamedRow = TypeVar("NamedRow", Product, Platform)
_ERRATUM_DETAILS = ("title", "url", "severity", "issued")


def _named(known: NameIndex[NamedRow], model: type[NamedRow], name: str) -> NamedRow | None:
    if name and not known.get(name):
        known.add(model.objects.create(name=name))
    return known.get(name)


class Catalog:
    """Remembers rows for the length of one transaction."""

    def __init__(self) -> None:
        self.changed_errata: list[Erratum] = []
        # Errata that were taken off restricted records. They are deleted if no other bug has them.
        self.leaving_errata: set[str] = set()
        self._errata: dict[str, Erratum] = {}
        self._releases: dict[tuple[Product, str], Release] = {}
        self._new_errata: set[str] = set()

    @cached_property
    def _products(self) -> NameIndex[Product]:
        return NameIndex(Product.objects.all())

    @cached_property
    def _platforms(self) -> NameIndex[Platform]:
        return NameIndex(Platform.objects.all())

    def product(self, name: str) -> Product | None:
        return _named(self._products, Product, name)

    def platform(self, name: str) -> Platform | None:
        return _named(self._platforms, Platform, name)

    def fix(self, url: str) -> Fix:
        return Fix.objects.get_or_create(url=url)[0]

    def _erratum_named(self, name: str) -> Erratum:
        if name not in self._errata:
            rows = Erratum.objects.select_related("release__product")
            self._errata[name], is_new = rows.get_or_create(name=name)
            self._new_errata.update([name] if is_new else [])
        return self._errata[name]

    def _release(self, product: Product, version: str) -> Release:
        if (product, version) not in self._releases:
            self._releases[product, version] = product.releases.get_or_create(version=version)[0]
        return self._releases[product, version]

    def erratum(self, details: ErratumDetails, *, overwrite: bool = False) -> Erratum:
        """The erratum of that name. Details fill its blanks, or with `overwrite` replace what it has."""
        erratum = self._erratum_named(details.name)
        stated = {name: getattr(details, name) for name in _ERRATUM_DETAILS}
        if details.release and (product := self.product(details.product)):
            stated["release"] = self._release(product, details.release)
        news = {
            name: value
            for name, value in stated.items()
            if value and value != getattr(erratum, name) and (overwrite or not getattr(erratum, name))
        }
        if news:
            for name, value in news.items():
                setattr(erratum, name, value)
            erratum.save()
            # The bugs of a new erratum are being written anyway, so they need no second refresh.
            if overwrite or erratum.name not in self._new_errata:
                self.changed_errata.append(erratum)
        return erratum


def details_of(erratum: Erratum) -> dict[str, object]:
    release = erratum.release
    return {name: getattr(erratum, name) for name in ("name", *_ERRATUM_DETAILS)} | {
        "product": release.product.name if release else "",
        "release": release.version if release else "",
    }

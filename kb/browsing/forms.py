"""Accepts only the filter values that a viewer can find bugs under, and otherwise says why not."""

from collections import defaultdict
from typing import Any, NoReturn

from django import forms
from django.db.models import QuerySet
from django.utils.text import Truncator

from kb.browsing.codes import values_of
from kb.browsing.conditions import specific_to
from kb.browsing.scans import scan
from kb.browsing.vocabulary import NONE, plain_word
from kb.models import Erratum, Fix, Platform, Product
from kb.models.browsing import (
    EVERY_PLATFORM_ID,
    Listing,
    NamedVersion,
    products_on_record,
    products_with_bugs,
)
from kb.models.catalog import NamedQuerySet
from kb.models.verification import QaState
from kb.models.visibility import Viewer
from kb.verdicts.releases import ProductReleases, read_build
from kb.verdicts.version_owners import ProductIds, has_several_products, products_having
from kb.versions import Version
from kb.versions.names import EVERY_PLATFORM, USUAL_PLATFORM_NAMES, name_key
from kb.versions.typed import UnclearVersionError, read_typed
from kb.versions.verdict import KNOWN_ISSUE
from kb.versions.version import Stage

# The filters that make sense only together with others.
NEEDS = {"fixed_in": ["product"], "upgrade_to": ["product", "version", "change"], "change": ["upgrade_to"]}
_MOST_VALUES = 50
_YES_OR_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


def refuse(message: str, value: str) -> NoReturn:
    raise forms.ValidationError(message, params={"value": Truncator(value).chars(60)})


class SeveralField(forms.Field):
    """A parameter that may be repeated."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[str]:
        values = list(
            dict.fromkeys(filter(None, (forms.CharField(required=False).clean(each) for each in value or ())))
        )
        if len(values) > _MOST_VALUES:
            raise forms.ValidationError(f"Choose at most {_MOST_VALUES} values.")
        return values


def find_product(products: NamedQuerySet[Product], name: str) -> Product:
    return products.named(name) or refuse("No bug is recorded for a product named “%(value)s”.", name)


def find_platform(listings: QuerySet[Listing], name: str) -> int:
    """Returns a platform's id, or EVERY_PLATFORM_ID for a well-known platform that no bug is specific to."""
    platform = Platform.objects.named(name)
    if platform and listings.filter(specific_to(platform.pk)).exists():
        return platform.pk
    is_named = platform and listings.filter(platforms__contains=f",{platform.pk},").exists()
    if not (is_named or name_key(name) in map(name_key, (NONE, *EVERY_PLATFORM, *USUAL_PLATFORM_NAMES))):
        refuse("No bug is recorded for a platform named “%(value)s”.", name)
    return EVERY_PLATFORM_ID


def find_words(listings: QuerySet[Listing], column: str, text: str) -> str:
    """Returns a status, resolution or severity, as listings spell it."""
    value = "" if text == NONE else plain_word(text)
    if not listings.filter(**{column: value}).exists():
        refuse(f"No bug has the {column} “%(value)s”.", text)
    return value


def find_version(text: str, product: Product | None, viewer: Viewer) -> Version:
    try:
        return read_build(text, product, viewer)
    except UnclearVersionError as error:
        raise forms.ValidationError(str(error)) from error


def find_upgrade_target(text: str, product: Product | None, viewer: Viewer) -> Version:
    if (version := find_version(text, product, viewer)).stage == Stage.DATED:
        refuse("%(value)s is one build of a stream. Give a release.", text)
    return version


_VERSION_FINDERS = {
    **dict.fromkeys(("version", "branch", "fixed_in"), find_version),
    "upgrade_to": find_upgrade_target,
}


class BugFilterForm(forms.Form):
    """Turns the words of an address into rows and column values."""

    listings: QuerySet[Listing]
    viewer: Viewer
    releases: ProductReleases  # Of the chosen product, once the form is cleaned.
    owners: dict[str, ProductIds]  # Likewise, the products that each version given alone can be of.

    def clean_product(self) -> Product | None:
        name = self.cleaned_data["product"]
        return find_product(products_on_record(self.viewer), name) if name else None

    def clean_platform(self) -> list[int]:
        return [find_platform(self.listings, name) for name in self.cleaned_data["platform"]]

    def clean_specific_to(self) -> list[int]:
        return [find_platform(self.listings, name) for name in self.cleaned_data["specific_to"]]

    def clean_erratum(self) -> Erratum | None:
        if not (name := self.cleaned_data["erratum"]):
            return None
        erratum = Erratum.objects.visible_to(self.viewer).named(name).first()
        return erratum or refuse("There is no erratum named “%(value)s”.", name)

    def clean_fix(self) -> Fix | None:
        if not (url := self.cleaned_data["fix"]):
            return None
        fix = Fix.objects.visible_to(self.viewer).filter(url=url).first()
        return fix or refuse("No bug has the fix “%(value)s”.", url)

    def clean_component(self) -> list[str]:
        """Returns every spelling of the chosen components, since "General" and "general" are one."""
        if not (texts := self.cleaned_data["component"]):
            return []
        spellings = defaultdict(list)
        for component in values_of(*scan(self.listings, "component_code")).values():
            spellings[plain_word(component) or NONE].append(component)
        missing = "No bug has the component “%(value)s”."
        return [each for text in texts for each in spellings[plain_word(text)] or refuse(missing, text)]

    def clean_resolution(self) -> list[str]:
        return self._column_values("resolution")

    def clean_certainty(self) -> list[str]:
        return self._choices("certainty", {each: each.value for each in KNOWN_ISSUE}, ", ".join(KNOWN_ISSUE))

    def clean_status(self) -> list[str]:
        return self._column_values("status")

    def clean_severity(self) -> list[str]:
        return self._column_values("severity")

    def clean_has_fix(self) -> list[bool]:
        return self._choices("has_fix", _YES_OR_NO, "yes or no")

    def clean_has_erratum(self) -> list[bool]:
        return self._choices("has_erratum", _YES_OR_NO, "yes or no")

    def clean_qa(self) -> list[str]:
        return self._choices("qa", {state: state for state in QaState.values}, ", ".join(QaState.values))

    def clean(self) -> None:
        data, self.owners = self.cleaned_data, {}
        typed = [data[name] for name in _VERSION_FINDERS if data.get(name)]
        if typed and "product" in data and not data["product"]:  # "OCP 4.11.1" names its product.
            named = map(products_with_bugs(self.viewer).named_in, typed)
            data["product"] = next(filter(None, named), None)
        self.releases = ProductReleases(product := data.get("product"), self.viewer)
        for name, find in _VERSION_FINDERS.items():
            try:
                if text := data.get(name):
                    data[name] = find(text, product, self.viewer) if product else self._of_any_product(text)
            except forms.ValidationError as error:
                self.add_error(name, error)
        if data.get("certainty") and not (self.errors or data["version"] or data["branch"]):
            self.add_error("certainty", "This also needs: version or branch.")
        for name, others in NEEDS.items():
            if data.get(name) and (missing := [each for each in others if each in data and not data[each]]):
                self.add_error(name, f"This also needs: {', '.join(missing)}.")

    def _of_any_product(self, text: str) -> Version:
        named = NamedVersion.objects.filter(record__in=self.listings.values("record"))
        try:
            version = read_typed(text, known=named.values_list("text", flat=True).distinct())
        except UnclearVersionError as error:
            raise forms.ValidationError(str(error)) from error
        if has_several_products(self.viewer):
            self.owners[version.text] = products_having(version.text, self.viewer) or refuse(
                "No product has a version like “%(value)s” on record. Choose the product too.", text
            )
        return version

    def _column_values(self, column: str) -> list[str]:
        return [find_words(self.listings, column, text) for text in self.cleaned_data[column]]

    def _choices(self, name: str, meanings: dict[str, Any], allowed: str) -> list[Any]:
        for text in self.cleaned_data[name]:
            if text.lower() not in meanings:
                refuse(f"“%(value)s” is not a choice. Use {allowed}.", text)
        return [meanings[text.lower()] for text in self.cleaned_data[name]]

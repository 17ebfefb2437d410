"""What bugs are filed against: products, their releases, and platforms."""

from collections.abc import Iterable
from typing import Any, ClassVar, Generic, TypeVar

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse

from kb.versions import Scheme, sort_key
from kb.versions.names import EVERY_PLATFORM, OPENSHIFT, PLATFORMS, PRODUCTS, all_names, name_key, split_name

NamedRow = TypeVar("NamedRow", bound="Named")


def validate_aliases(aliases: object) -> None:
    if not isinstance(aliases, list) or not all(isinstance(alias, str) and alias for alias in aliases):
        raise ValidationError('Give a list of names, such as ["RHV", "RHEV"].')


class NameIndex(Generic[NamedRow]):
    """Finds products or platforms by any of their names. Readers and the writer all resolve names here."""

    def __init__(self, rows: Iterable[NamedRow]) -> None:
        self._own: dict[str, NamedRow] = {}
        self._aliased: dict[str, NamedRow] = {}
        self._loose: dict[str, NamedRow] = {}
        for row in rows:
            self.add(row)

    def add(self, row: NamedRow) -> None:
        self._own[row.name.casefold()] = row
        for name in row.names:
            self._aliased.setdefault(name, row)
            self._loose.setdefault(name_key(name), row)

    def get(self, name: str) -> NamedRow | None:
        """Returns the row of this name.

        An exact spelling wins, as a base may hold "Metal-X" and "Metal X".
        """
        name = name.strip().casefold()
        return self._own.get(name) or self._aliased.get(name) or self._loose.get(name_key(name))


class NamedQuerySet(models.QuerySet[NamedRow]):
    def named(self, name: str) -> NamedRow | None:
        """Returns the row of this name, however cased or hyphenated. Its own name counts before an alias."""
        return NameIndex(self).get(name)

    def named_in(self, version: str) -> NamedRow | None:
        """Returns the row whose name a version such as "OCP 4.15.0" begins with."""
        return next(filter(None, (self.named(name) for name, _ in split_name(version.strip()))), None)


class Named(models.Model):
    well_known: ClassVar[tuple[tuple[str, ...], ...]]

    name = models.CharField(max_length=200)
    aliases = models.JSONField(
        default=list, blank=True, validators=[validate_aliases], help_text="Other names, as a JSON list."
    )

    class Meta:
        abstract = True
        ordering = [Lower("name")]
        constraints = [models.UniqueConstraint(Lower("name"), name="%(class)s_name_unique")]

    def __str__(self) -> str:
        return self.name

    @property
    def names(self) -> frozenset[str]:
        """Its name, its aliases and the well-known ones, case-folded."""
        return all_names((self.name, *(self.aliases or ())), self.well_known)

    def is_named(self, name: str) -> bool:
        """Whether this is one of its names, however cased, spaced or hyphenated."""
        return name_key(name.strip()) in map(name_key, self.names)

    def is_same_as(self, other: "Named") -> bool:
        """Whether two rows share a name, as "OCP" and "OpenShift" do."""
        return bool(self.names & other.names)


class Product(Named):
    SCHEMES = {
        Scheme.AUTOMATIC.value: "Automatic",
        Scheme.OPENSHIFT.value: "OpenShift",
        Scheme.SEMANTIC.value: "Semantic",
        Scheme.RPM.value: "RPM",
        Scheme.DEBIAN.value: "Debian",
        Scheme.PEP440.value: "PEP 440",
        Scheme.MAVEN.value: "Maven",
    }
    well_known = PRODUCTS

    scheme = models.CharField(
        max_length=20, blank=True, choices=SCHEMES, help_text="How its versions are spelled and ordered."
    )

    objects = NamedQuerySet["Product"].as_manager()

    @property
    def version_scheme(self) -> str:
        is_openshift = OPENSHIFT[0].casefold() in self.names
        return self.scheme or (Scheme.OPENSHIFT if is_openshift else Scheme.AUTOMATIC).value


def scheme_of(product: Product | None) -> str:
    return product.version_scheme if product else Scheme.AUTOMATIC.value


class Platform(Named):
    well_known = PLATFORMS

    objects = NamedQuerySet["Platform"].as_manager()

    @property
    def means_all(self) -> bool:
        return bool(self.names & EVERY_PLATFORM)


class Release(models.Model):
    product = models.ForeignKey(Product, models.CASCADE, related_name="releases")
    version = models.CharField(max_length=200)
    released = models.DateField(null=True, blank=True)
    dated_by = models.TextField(
        blank=True, editable=False, help_text="The changelog that gave the date, and so may correct it."
    )
    position = models.BinaryField(default=bytes, help_text="Sorts releases as versions.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["product", "version"], name="release_unique")]

    def __str__(self) -> str:
        return f"{self.product} {self.version}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.position = sort_key(self.version, self.product.version_scheme)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("release", query={"product": self.product.name, "version": self.version})

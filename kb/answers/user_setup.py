"""Finds the setup of a paste: the product, version and platform that a person gave or the log states."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kb.models import Platform, Product
from kb.models.prepared import FixedQuery, Rows
from kb.search.setup_lines import names_of_each, product_names
from kb.versions import compare
from kb.versions.in_logs import read_platform, read_versions, speaks_of_a_platform
from kb.versions.names import PLATFORMS, all_names
from kb.versions.typed import plain_spelling

# At most this many of the versions that a log states are compared with the one that a person gave.
MOST_LOG_VERSIONS = 3


@dataclass(frozen=True)
class Setup:
    product: str = ""
    version: str = ""
    platform: str = ""
    read: frozenset[str] = frozenset()  # The names of the fields above that came from the log.
    candidates: tuple[str, ...] = ()  # The product's versions, when the log states more than one.
    others: dict[str, str] = field(default_factory=dict)  # The versions that it states for other products.
    overruled: tuple[str, ...] = ()  # The versions that the log states, when a person gave another.
    agreeing: tuple[str, ...] = ()  # The products for which the log states the very version that was given.
    is_unclear: bool = False  # A version was given alone, and whose it is cannot be told.

    @property
    def question(self) -> str:
        """A question to ask when the log states another version than the person gave, or "".

        A version left in the form from an earlier log would make a known bug look like a regression.
        """
        if not self.overruled:
            return ""
        stated = " and ".join(self.overruled[:MOST_LOG_VERSIONS])
        return f"The log states {stated}. Did it come from {self.version}, as given?"

    def version_of(self, product: Product | None) -> str:
        """Returns the version at which this product ran, or ""."""
        if product and product.name in self.others:
            return self.others[product.name]
        if not product:
            return "" if "version" in self.read else self.version
        if self.is_unclear:
            return ""
        return self.version if not self.product or product.is_named(self.product) else ""


def find_setup(
    log: str, product: str = "", version: str = "", platform: str = "", likely: Sequence[Product] = ()
) -> Setup:
    """Returns what the person gave, with the rest read from the log.

    `likely` are the products of the matched bugs. If there are any, the product is chosen among them.
    """
    given = {"product": product.strip(), "version": version.strip(), "platform": platform.strip()}
    found, products = dict(given), product_names()
    if not given["platform"] and speaks_of_a_platform(log):
        found["platform"] = read_platform(log, _platform_names())
    stated = read_versions(log, products)
    if given["product"]:
        named = Product.objects.named(given["product"]) if stated else None
        names = [name for name in stated if named and named.is_named(name)]
    else:
        names = [each.name for each in likely] or list(stated)
    typed = plain_spelling(given["version"], None)
    agreeing = tuple(name for name, versions in stated.items() if typed in versions)
    chosen = next((name for name in names if name in stated), "")
    versions = tuple(stated.pop(chosen, ()))
    if given["version"]:
        # Versions with no order between them, such as a branch and one of its builds, need not disagree.
        return Setup(
            product=given["product"],
            version=given["version"],
            platform=found["platform"],
            read=frozenset(["platform"] if found["platform"] != given["platform"] else []),
            overruled=versions if all(compare(typed, each) for each in versions) else (),
            agreeing=agreeing,
        )
    if chosen:
        found |= {"product": chosen, "version": versions[0] if len(versions) == 1 else ""}
    return Setup(
        product=found["product"],
        version=found["version"],
        platform=found["platform"],
        read=frozenset(name for name, value in found.items() if value and not given[name]),
        candidates=versions if len(versions) > 1 else (),
        others={name: versions[0] for name, versions in stated.items() if len(versions) == 1},
    )


def _platform_names() -> dict[str, frozenset[str]]:
    stored = names_of_each(_platforms(), PLATFORMS)
    taken = frozenset[str]().union(*stored.values())
    return stored | {row[0]: names for row in PLATFORMS if not (names := all_names(row, ())) & taken}


@FixedQuery
def _platforms() -> Rows:
    return Platform.objects.values_list("name", "aliases")

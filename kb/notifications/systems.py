"""The known issues of what people run."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from kb.browsing.filters import known_issues
from kb.models import Product
from kb.models.browsing import ListingQuerySet, products_with_bugs
from kb.models.visibility import Viewer
from kb.models.watches import System
from kb.verdicts.releases import read_build
from kb.versions import Version
from kb.versions.typed import UnclearVersionError


class SystemIssues(NamedTuple):
    product: Product
    version: Version
    listings: ListingQuerySet  # The most severe first, with backports and duplicates.


def issues_of(system: System, viewer: Viewer) -> SystemIssues | None:
    """Returns a system's known issues, or None if the base no longer knows its product or version."""
    if not (product := products_with_bugs(viewer).named(system.product)):
        return None
    try:
        version = read_build(system.version, product, viewer)
    except UnclearVersionError:
        return None
    return SystemIssues(product, version, known_issues(product, system.version, system.platform, viewer))


def with_chosen_system(stated: Mapping[str, Any], viewer: Viewer) -> Mapping[str, Any]:
    """Returns the setup of the `system` that a request names or, if it names none, the stated setup."""
    chosen = str(stated.get("system", ""))
    own = System.objects.visible_to(viewer) if chosen else ()
    return next((system.setup for system in own if str(system.pk) == chosen), stated)

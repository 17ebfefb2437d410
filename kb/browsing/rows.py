"""What a list shows of each bug, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from kb.batches import batched
from kb.browsing.conditions import platform_ids
from kb.models import Bug, BugErratum, Platform, Product
from kb.models.browsing import Listing
from kb.models.prepared import listed
from kb.models.visibility import Viewer
from kb.report.previews import Preview
from kb.verdicts.stored import read_evidence, verdicts_for
from kb.versions.verdict import Verdict

_SHOWN = (
    *("tracker", "external_id", "title", "url", "component"),
    *("status", "resolution", "severity", "restricted", "created"),
)
_LISTED = ("bug", "platforms", "has_fix", "qa", "record__seen_in", "record__fixed_in", "record__evidence")


@dataclass(frozen=True)
class BugRow:
    bug: Bug  # Without its long texts.
    platforms: list[str]
    affects: list[str]
    fixed_in: list[str]
    errata: list[str]
    has_fix: bool
    qa: str
    verdict: Verdict | None
    preview: Preview | None = None  # Only in a search.
    is_folded: bool = False  # Another row's preview names it as a relative.


def bug_ids_of(listings: QuerySet[Listing]) -> "QuerySet[Listing, int]":
    return listings.values_list("bug", flat=True)


def rows_of(bug_ids: Iterable[int], viewer: Viewer, version: str = "") -> list[BugRow]:
    """Returns these bugs in this order, each with its verdict if a version is given."""
    bug_ids = list(bug_ids)
    bugs = Bug.objects.only("product", *_SHOWN).in_bulk(bug_ids)
    products = Product.objects.in_bulk({bug.product_id for bug in bugs.values()} - {None})
    for bug in bugs.values():
        bug.product = products.get(bug.product_id)
    found = Listing.objects.visible_to(viewer).filter(bug__in=bug_ids).values_list(*_LISTED, named=True)
    listings = {each.bug: each for each in found if each.bug in bugs}
    verdicts = {}
    if version:
        evidence = {pk: read_evidence(each.record__evidence) for pk, each in listings.items()}
        verdicts = verdicts_for([bugs[pk] for pk in listings], version, viewer, evidence)
    platforms = dict(Platform.objects.values_list("pk", "name"))
    errata = errata_of(bug_ids, viewer)

    def row(bug: Bug, listing: Any) -> BugRow:
        return BugRow(
            bug=bug,
            platforms=platform_names(listing.platforms, platforms),
            affects=listing.record__seen_in.splitlines(),
            fixed_in=listing.record__fixed_in.splitlines(),
            errata=errata.get(bug.pk, []),
            has_fix=listing.has_fix,
            qa=listing.qa,
            verdict=verdicts.get(bug.pk),
        )

    return [row(bugs[pk], listings[pk]) for pk in bug_ids if pk in listings]


def platform_names(column: str, names: Mapping[int, str]) -> list[str]:
    return sorted(names[pk] for pk in platform_ids(column) if pk in names)


def errata_of(bug_ids: list[int], viewer: Viewer) -> dict[int, list[str]]:
    """Returns the names of the errata that cover each of these bugs."""
    errata = defaultdict(list)
    covering = BugErratum.objects.visible_to(viewer).filter(bug__in=listed(bug_ids), suggested=False)
    for bug_id, name in covering.values_list("bug", "erratum__name"):
        errata[bug_id].append(name)
    return errata


def all_rows(listings: QuerySet[Listing], viewer: Viewer, version: str = "") -> Iterator[BugRow]:
    """Yields a list of any length, a batch at a time."""
    for bug_ids in batched(bug_ids_of(listings)):
        yield from rows_of(bug_ids, viewer, version)

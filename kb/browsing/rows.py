"""What a list shows of each bug, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from kb.batches import batched
from kb.browsing.conditions import platform_ids
from kb.models import Bug, BugErratum, Platform
from kb.models.browsing import Listing
from kb.models.bug_rows import bugs_from, with_products
from kb.models.prepared import FixedQuery, PreparedQuery, Rows
from kb.models.visibility import Viewer
from kb.report.previews import Preview
from kb.verdicts.stored import read_evidence, verdicts_for
from kb.versions.verdict import Verdict

_SHOWN = (
    *("id", "tracker", "external_id", "title", "url", "product_id", "component"),
    *("status", "resolution", "severity", "created", "restricted"),
)


class _Listed(NamedTuple):
    """The columns of a listing that a row shows."""

    bug: int
    platforms: str
    has_fix: bool
    qa: str
    record__seen_in: str
    record__fixed_in: str
    record__evidence: str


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
    bugs = with_products(bugs_from(_bugs(bug_ids, viewer), _SHOWN), viewer)
    listings = {row[0]: _Listed(*row) for row in _listings(bugs, viewer)}
    verdicts = {}
    if version:
        evidence = {pk: read_evidence(each.record__evidence) for pk, each in listings.items()}
        verdicts = verdicts_for([bugs[pk] for pk in listings], version, viewer, evidence)
    platforms = dict(_platform_names())
    errata = errata_of(bug_ids, viewer)

    def row(bug: Bug, listing: _Listed) -> BugRow:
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
    for bug_id, name in _errata(bug_ids, viewer):
        errata[bug_id].append(name)
    return errata


def all_rows(listings: QuerySet[Listing], viewer: Viewer, version: str = "") -> Iterator[BugRow]:
    """Yields a list of any length, a batch at a time."""
    for bug_ids in batched(bug_ids_of(listings)):
        yield from rows_of(bug_ids, viewer, version)


@PreparedQuery
def _bugs(ids: RawSQL, viewer: Viewer) -> Rows:
    return Bug.objects.visible_to(viewer).filter(pk__in=ids).values_list(*_SHOWN)


@PreparedQuery
def _listings(ids: RawSQL, viewer: Viewer) -> Rows:
    return Listing.objects.visible_to(viewer).filter(bug__in=ids).values_list(*_Listed._fields)


@PreparedQuery
def _errata(ids: RawSQL, viewer: Viewer) -> Rows:
    covering = BugErratum.objects.visible_to(viewer).filter(bug__in=ids, suggested=False)
    return covering.values_list("bug", "erratum__name")


@FixedQuery
def _platform_names() -> Rows:
    return Platform.objects.values_list("pk", "name")

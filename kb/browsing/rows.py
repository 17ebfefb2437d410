"""What a list shows of each bug, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from kb.batches import batched
from kb.browsing.conditions import platform_ids
from kb.models import Bug, BugErratum, Platform
from kb.models.browsing import Listing
from kb.models.visibility import Viewer
from kb.report.previews import Preview
from kb.verdicts.stored import evidence_for, verdicts_for
from kb.versions import in_order
from kb.versions.verdict import Verdict

_SHOWN = (
    "tracker",
    "external_id",
    "title",
    "url",
    "component",
    "status",
    "resolution",
    "severity",
    "restricted",
    "created",
)


@dataclass(frozen=True)
class BugRow:
    bug: Bug  # Without its long texts.
    created: datetime
    updated: datetime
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
    """These bugs in this order, each with its verdict if a version is given."""
    bug_ids = list(bug_ids)
    bugs = Bug.objects.select_related("product").only("product", *_SHOWN).in_bulk(bug_ids)
    listings = {each.bug_id: each for each in Listing.objects.visible_to(viewer).filter(bug__in=bug_ids)}
    evidence = evidence_for(bugs.values(), viewer)
    verdicts = verdicts_for(bugs.values(), version, viewer, evidence) if version else {}
    platforms = dict(Platform.objects.values_list("pk", "name"))
    errata = errata_of(bug_ids, viewer)

    def row(bug: Bug, listing: Listing) -> BugRow:
        known = evidence[bug.pk]
        return BugRow(
            bug=bug,
            created=listing.created,
            updated=listing.updated,
            platforms=sorted(platforms[pk] for pk in platform_ids(listing.platforms) if pk in platforms),
            affects=in_order(known.affects, known.scheme),
            fixed_in=known.timeline.fixed_in,
            errata=errata.get(bug.pk, []),
            has_fix=listing.has_fix,
            qa=listing.qa,
            verdict=verdicts.get(bug.pk),
        )

    return [row(bugs[pk], listings[pk]) for pk in bug_ids if pk in bugs and pk in listings]


def errata_of(bug_ids: list[int], viewer: Viewer) -> dict[int, list[str]]:
    """The names of the errata that cover each of these bugs."""
    errata = defaultdict(list)
    covering = BugErratum.objects.visible_to(viewer).filter(bug__in=bug_ids, suggested=False)
    for bug_id, name in covering.values_list("bug", "erratum__name"):
        errata[bug_id].append(name)
    return errata


def all_rows(listings: QuerySet[Listing], viewer: Viewer, version: str = "") -> Iterator[BugRow]:
    """A list of any length, a batch at a time."""
    for bug_ids in batched(bug_ids_of(listings)):
        yield from rows_of(bug_ids, viewer, version)

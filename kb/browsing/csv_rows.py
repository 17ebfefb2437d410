"""A list of any length as rows of text. It builds no model instances, which would take most of the time."""

from collections.abc import Iterator
from functools import cache, lru_cache

from django.db.models import QuerySet

from kb.batches import batched
from kb.browsing.conditions import platform_ids
from kb.browsing.rows import bug_ids_of, errata_of
from kb.models import Platform, Product
from kb.models.browsing import Listing
from kb.models.visibility import Viewer
from kb.verdicts.releases import ProductReleases
from kb.verdicts.stored import Judge, judge_for
from kb.versions import in_order
from kb.versions.evidence import Evidence

_HEADINGS = (
    *("id", "tracker", "title", "product", "component", "platforms", "status", "resolution", "severity"),
    *("affects", "fixed_in", "errata", "qa_state", "restricted", "created", "url"),
)
_OF_BUG = (
    "external_id",
    "tracker",
    "title",
    "component",
    "status",
    "resolution",
    "severity",
    "restricted",
    "created",
    "url",
)
_BATCH = 2000
_REMEMBERED_RECORDS = 50_000


def table_of(listings: QuerySet[Listing], viewer: Viewer, version: str = "") -> Iterator[tuple[str, ...]]:
    """The headings, then a row for each bug. With a version, each row ends in its verdict and the reason."""
    products = Product.objects.in_bulk()
    platforms = dict(Platform.objects.values_list("pk", "name"))

    @cache
    def platform_names(column: str) -> str:
        return ", ".join(sorted(platforms[pk] for pk in platform_ids(column) if pk in platforms))

    @cache
    def judge_of(product_id: int | None) -> Judge:
        return judge_for(ProductReleases(products.get(product_id), viewer), version)

    @lru_cache(_REMEMBERED_RECORDS)
    def versions(stored: str, product_id: int | None) -> tuple[str, ...]:
        evidence = Evidence.from_json(stored)
        lists = (
            ", ".join(in_order(evidence.affects, evidence.scheme)),
            ", ".join(evidence.timeline.fixed_in),
        )
        verdict = judge_of(product_id)(evidence) if version else None
        return (*lists, verdict.label, verdict.reason) if verdict else lists

    yield (*_HEADINGS, "verdict", "reason") if version else _HEADINGS
    columns = ("bug", "product", "platforms", "qa", "record__evidence", *(f"bug__{name}" for name in _OF_BUG))
    for bug_ids in batched(bug_ids_of(listings), _BATCH):
        found = Listing.objects.visible_to(viewer).filter(bug__in=bug_ids).values_list(*columns)
        rows, errata = {row[0]: row for row in found}, errata_of(bug_ids, viewer)
        for pk, product_id, on, qa, stored, *bug in (rows[pk] for pk in bug_ids if pk in rows):
            external_id, tracker, title, component, status, resolution, severity, restricted, created, url = (
                bug
            )
            affects, fixed_in, *verdict = versions(stored, product_id if version else None)
            yield (
                *(
                    external_id,
                    tracker,
                    title,
                    str(products.get(product_id, "")),
                    component,
                    platform_names(on),
                ),
                *(status, resolution, severity, affects, fixed_in, ", ".join(errata.get(pk, ())), qa),
                *("true" if restricted else "false", created.isoformat() if created else "", url, *verdict),
            )

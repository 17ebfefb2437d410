"""A list of any length as rows of text. It builds no model instances, which would take most of the time."""

from collections.abc import Iterator
from functools import cache, lru_cache

from django.db.models import QuerySet

from kb.batches import batched
from kb.browsing.rows import bug_ids_of, errata_of, platform_names
from kb.models import Platform, Product
from kb.models.browsing import Listing
from kb.models.prepared import listed
from kb.models.visibility import Viewer
from kb.verdicts.releases import ProductReleases
from kb.verdicts.stored import Judge, judge_for
from kb.versions.evidence import Evidence

_HEADINGS = (
    *("id", "tracker", "title", "product", "component", "platforms", "status", "resolution", "severity"),
    *("affects", "fixed_in", "errata", "qa_state", "restricted", "created", "url"),
)
_COLUMNS = (
    *("bug", "product", "platforms", "qa", "record__seen_in", "record__fixed_in", "record__evidence"),
    *("bug__external_id", "bug__tracker", "bug__title", "bug__component", "bug__status", "bug__resolution"),
    *("bug__severity", "bug__restricted", "bug__created", "bug__url"),
)
_BATCH = 2000
_REMEMBERED_VERDICTS = 50_000


def table_of(listings: QuerySet[Listing], viewer: Viewer, version: str = "") -> Iterator[tuple[str, ...]]:
    """Yields the headings, then a row for each bug.

    With a version, each row ends in its verdict and the reason.
    """
    products = Product.objects.in_bulk()
    platforms = dict(Platform.objects.values_list("pk", "name"))
    platforms_cell = cache(lambda column: ", ".join(platform_names(column, platforms)))

    @cache
    def judge_of(product_id: int | None) -> Judge:
        return judge_for(ProductReleases(products.get(product_id), viewer), version)

    @lru_cache(_REMEMBERED_VERDICTS)
    def verdict_cells(evidence: str, product_id: int | None) -> tuple[str, str]:
        verdict = judge_of(product_id)(Evidence.from_json(evidence))
        return verdict.label, verdict.reason

    yield (*_HEADINGS, "verdict", "reason") if version else _HEADINGS
    # Each batch is a query of its own, so that a slow reader keeps no transaction open.
    for bug_ids in batched(bug_ids_of(listings), _BATCH):
        found = Listing.objects.visible_to(viewer).filter(bug__in=listed(bug_ids)).values_list(*_COLUMNS)
        rows, errata = {row[0]: row for row in found}, errata_of(bug_ids, viewer)
        for row in filter(None, map(rows.get, bug_ids)):
            pk, product_id, platform_ids, qa, seen_in, fixed_in, evidence = row[:7]
            name, tracker, title, component, status, resolution, severity, restricted, created, url = row[7:]
            product = products[product_id].name if product_id in products else ""
            yield (
                *(name, tracker, title, product, component, platforms_cell(platform_ids)),
                *(status, resolution, severity, seen_in.replace("\n", ", "), fixed_in.replace("\n", ", ")),
                *(", ".join(errata.get(pk, ())), qa, "true" if restricted else "false"),
                *(created.isoformat() if created else "", url),
                *(verdict_cells(evidence, product_id) if version else ()),
            )

"""Everything that the base knows, as the entries that an import reads."""

from collections.abc import Iterator

from django.db.models import Prefetch, Q

from kb.batches import BATCH
from kb.models import Bug, BugErratum, Erratum, Platform, Product
from kb.models.visibility import Viewer
from kb.records import Advisory, BugKey, PlatformRecord, ProductRecord, ReleaseRecord
from kb.sources.entries import Knowledge
from kb.versions import Scheme
from kb.writing.catalog import details_of
from kb.writing.exported_history import exported_records


def all_knowledge(viewer: Viewer) -> Iterator[Knowledge]:
    """Products, platforms and errata come only where the bugs' own records would leave something out."""
    yield from _products()
    for platform in Platform.objects.exclude(aliases=[]):
        yield PlatformRecord(name=platform.name, aliases=platform.aliases)
    last = 0
    while bugs := list(Bug.objects.visible_to(viewer).filter(pk__gt=last).order_by("pk")[:BATCH]):
        yield from exported_records(bugs, viewer)
        last = bugs[-1].pk
    yield from _advisories()


def _products() -> Iterator[ProductRecord]:
    for product in Product.objects.all():
        tells_more = Q(released__isnull=False) | Q(errata=None) | Q(noted_fixes__isnull=False)
        releases = product.releases.filter(tells_more).distinct().prefetch_related("noted_fixes")
        dated = [
            ReleaseRecord(
                version=each.version,
                released=each.released,
                fixes=tuple(BugKey(row.tracker, row.external_id) for row in each.noted_fixes.all()),
            )
            for each in releases.order_by("version")
        ]
        if product.aliases or product.scheme or dated:
            yield ProductRecord(
                name=product.name,
                aliases=product.aliases,
                scheme=Scheme(product.scheme),
                releases=tuple(dated),
            )


def _advisories() -> Iterator[Advisory]:
    """Errata that name bugs which are not in the base, or no bugs at all."""
    awaited = BugErratum.objects.filter(bug=None)
    errata = Erratum.objects.filter(bug_errata__bug=None).distinct().order_by("name")
    related = errata.select_related("release__product").prefetch_related(Prefetch("bug_errata", awaited))
    for erratum in related.iterator(BATCH):
        bugs = [BugKey(row.tracker, row.external_id) for row in erratum.bug_errata.all()]
        yield Advisory.model_validate(details_of(erratum) | {"bugs": bugs})

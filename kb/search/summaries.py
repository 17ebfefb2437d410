"""Loads the bugs of an answer, with only what it shows of them."""

from collections.abc import Collection
from typing import Any

from django.db import router
from django.db.models.expressions import RawSQL

from kb.models import Bug, Product
from kb.models.prepared import PreparedQuery, Rows
from kb.models.visibility import Viewer

_IN_A_LIST = {
    "id",
    "tracker",
    "external_id",
    "title",
    "url",
    "product_id",
    "status",
    "resolution",
    "restricted",
}
# `from_db` takes values in the order of the model's fields.
_SUMMARY = [field.attname for field in Bug._meta.concrete_fields if field.attname in _IN_A_LIST]
_ALL_BUT_BODY = [field.attname for field in Bug._meta.concrete_fields if field.name != "body"]
_PRODUCT = [field.attname for field in Product._meta.concrete_fields]


def summaries_of(bug_ids: Collection[int], viewer: Viewer, detailed: Collection[int] = ()) -> dict[int, Bug]:
    """The bugs by id, each with its product.

    The `detailed` ones lack only the body; the rest lack most fields.
    """
    database = router.db_for_read(Bug)

    def loaded(model: Any, columns: list[str], rows: list[Any]) -> dict[int, Any]:
        return {row[0]: model.from_db(database, columns, row) for row in rows}

    bugs = loaded(Bug, _SUMMARY, _summaries(set(bug_ids).difference(detailed), viewer))
    bugs |= loaded(Bug, _ALL_BUT_BODY, _details(detailed, viewer))
    product_ids = {bug.product_id for bug in bugs.values() if bug.product_id}
    products = loaded(Product, _PRODUCT, _products(product_ids, viewer))
    for bug in bugs.values():
        Bug.product.field.set_cached_value(bug, products.get(bug.product_id))
    return bugs


@PreparedQuery
def _summaries(ids: RawSQL, viewer: Viewer) -> Rows:
    return Bug.objects.visible_to(viewer).filter(pk__in=ids).values_list(*_SUMMARY)


@PreparedQuery
def _details(ids: RawSQL, viewer: Viewer) -> Rows:
    return Bug.objects.visible_to(viewer).filter(pk__in=ids).values_list(*_ALL_BUT_BODY)


@PreparedQuery
def _products(ids: RawSQL, viewer: Viewer) -> Rows:
    return Product.objects.filter(pk__in=ids).order_by().values_list(*_PRODUCT)

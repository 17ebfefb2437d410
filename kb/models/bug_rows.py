"""Turns the rows of a prepared query into bugs, each with its product."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import router
from django.db.models.base import ModelState
from django.db.models.expressions import RawSQL

from kb.models.bugs import Bug
from kb.models.catalog import Product
from kb.models.prepared import PreparedQuery, Rows
from kb.models.visibility import Viewer

_PRODUCT = [field.attname for field in Product._meta.concrete_fields]


def bugs_from(rows: Iterable[Sequence[Any]], columns: Sequence[str]) -> list[Bug]:
    """Restores bugs as unpickling does, since `from_db` would visit every deferred field of each."""
    database, bugs = router.db_for_read(Bug), []
    for row in rows:
        bugs.append(bug := Bug.__new__(Bug))
        state = ModelState()
        state.db, state.adding = database, False
        vars(bug).update(zip(columns, row, strict=True), _state=state)
    return bugs


def with_products(bugs: Sequence[Bug], viewer: Viewer) -> dict[int, Bug]:
    """The bugs by id, with their products loaded in one query."""
    rows = _products({bug.product_id for bug in bugs if bug.product_id}, viewer)
    products = {row[0]: Product.from_db(router.db_for_read(Product), _PRODUCT, row) for row in rows}
    for bug in bugs:
        Bug.product.field.set_cached_value(bug, products.get(bug.product_id))
    return {bug.pk: bug for bug in bugs}


@PreparedQuery
def _products(ids: RawSQL, viewer: Viewer) -> Rows:
    return Product.objects.filter(pk__in=ids).order_by().values_list(*_PRODUCT)

"""Loads the bugs of an answer, with only what it shows of them."""

from collections.abc import Collection
from typing import Any

from django.db import router
from django.db.models.base import ModelState
from django.db.models.expressions import RawSQL

from kb.models import Bug, Product
from kb.models.prepared import PreparedQuery, Rows
from kb.models.visibility import Viewer

_SUMMARY = [
    "id",
    "tracker",
    "external_id",
    "title",
    "url",
    "product_id",
    "status",
    "resolution",
    "restricted",
]
_ALL_BUT_BODY = [field.attname for field in Bug._meta.concrete_fields if field.name != "body"]
_PRODUCT = [field.attname for field in Product._meta.concrete_fields]


def summaries_of(bug_ids: Collection[int], viewer: Viewer, detailed: Collection[int] = ()) -> dict[int, Bug]:
    """The bugs by id, each with its product.

    The `detailed` ones lack only the body; the rest lack most fields.
    """
    database = router.db_for_read(Bug)

    bugs = _bugs_of(_summaries(set(bug_ids).difference(detailed), viewer), _SUMMARY, database)
    bugs |= _bugs_of(_details(detailed, viewer), _ALL_BUT_BODY, database)
    product_ids = {bug.product_id for bug in bugs.values() if bug.product_id}
    products = {row[0]: Product.from_db(database, _PRODUCT, row) for row in _products(product_ids, viewer)}
    for bug in bugs.values():
        Bug.product.field.set_cached_value(bug, products.get(bug.product_id))
    return bugs


def _bugs_of(rows: list[Any], columns: list[str], database: str) -> dict[int, Bug]:
    """Restores bugs as unpickling does, since `from_db` would visit every deferred field of each."""
    bugs = {}
    for row in rows:
        bug = bugs[row[0]] = Bug.__new__(Bug)
        state = ModelState()
        state.db, state.adding = database, False
        vars(bug).update(zip(columns, row, strict=True), _state=state)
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

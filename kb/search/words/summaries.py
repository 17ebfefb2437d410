"""Loads the bugs of a list of results, with only what such a list shows."""

import json
from collections.abc import Collection
from typing import Any

from django.db import router
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from kb.models import Bug, Product
from kb.models.prepared import PreparedQuery
from kb.models.visibility import Viewer

_SHOWN = {"id", "tracker", "external_id", "title", "url", "product_id", "status", "resolution", "restricted"}
# `from_db` takes values in the order of the model's fields.
_COLUMNS = [field.attname for field in Bug._meta.concrete_fields if field.attname in _SHOWN]
_PRODUCT_COLUMNS = ["id", "name", "aliases", "scheme"]


def summaries_of(bug_ids: Collection[int], viewer: Viewer) -> dict[int, Bug]:
    """By id, each with its product. The other fields are deferred."""
    database = router.db_for_read(Bug)
    bugs = [Bug.from_db(database, _COLUMNS, row) for row in _rows(bug_ids, viewer)]
    product_ids = {bug.product_id for bug in bugs if bug.product_id}
    products = {
        pk: Product.from_db(database, _PRODUCT_COLUMNS, [pk, name, json.loads(aliases), scheme])
        for pk, name, aliases, scheme in _products(product_ids, viewer)
    }
    for bug in bugs:
        bug.product = products.get(bug.product_id)
    return {bug.pk: bug for bug in bugs}


@PreparedQuery
def _rows(ids: RawSQL, viewer: Viewer) -> QuerySet[Any, Any]:
    return Bug.objects.visible_to(viewer).filter(pk__in=ids).values_list(*_COLUMNS)


@PreparedQuery
def _products(ids: RawSQL, viewer: Viewer) -> QuerySet[Any, Any]:
    return Product.objects.filter(pk__in=ids).order_by().values_list(*_PRODUCT_COLUMNS)

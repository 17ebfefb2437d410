"""Keeps the result of a scan of the listings until one of them changes."""

from collections.abc import Callable
from hashlib import blake2b
from typing import Any, TypeVar, cast

from django.core.cache.backends.locmem import LocMemCache
from django.core.exceptions import EmptyResultSet
from django.db.models import QuerySet

from kb.models.browsing import Listing, ListingStamp
from kb.models.prepared import FixedQuery

Result = TypeVar("Result")

_results = LocMemCache(__name__, {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": 200}})


@FixedQuery
def _stamp() -> QuerySet[Any, Any]:
    return ListingStamp.objects.values_list("number")


def cached(rows: "QuerySet[Any, Any]", summarise: Callable[..., Result], *options: object) -> Result:
    """What `summarise(rows, *options)` gives. The rows may depend only on listings and their records.

    The query is part of the key, so a result is never shown to a viewer who may see other bugs.
    """
    stamp = _stamp()
    try:
        sql, parameters = rows.query.sql_with_params()
    except EmptyResultSet:
        stamp = []
    if not stamp:
        return summarise(rows, *options)
    # Both database drivers wrap bytes in an object that prints only a part of them, or its address.
    values = [getattr(each, "obj", each) for each in parameters]
    key = blake2b(repr((stamp, sql, values, summarise, options)).encode()).hexdigest()
    return cast(Result, _results.get_or_set(key, lambda: summarise(rows, *options)))


def cached_count(listings: QuerySet[Listing]) -> int:
    return cached(listings.order_by().values("pk"), QuerySet.count)

"""Keeps the result of a scan of the listings until one of them changes."""

import pickle
from collections.abc import Callable
from hashlib import blake2b
from typing import Any, TypeVar, cast

from django.core.cache.backends.locmem import LocMemCache
from django.db.models import QuerySet

from kb.models.browsing import ListingStamp

Result = TypeVar("Result")

_results = LocMemCache(__name__, {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": 200}})


def cached(rows: "QuerySet[Any, Any]", summarise: Callable[..., Result], *options: object) -> Result:
    """What `summarise(rows, *options)` gives. The rows may depend only on listings and their records.

    The query is part of the key, so a result is never shown to a viewer who may see other bugs.
    """
    if (stamp := ListingStamp.objects.values_list("number", flat=True).first()) is None:
        return summarise(rows, *options)
    key = blake2b(pickle.dumps((stamp, rows.query, summarise, options))).hexdigest()
    return cast(Result, _results.get_or_set(key, lambda: summarise(rows, *options)))

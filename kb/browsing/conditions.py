"""Conditions on listings, in the forms that both databases answer with one scan of an index."""

from functools import lru_cache

import numpy as np
from django.db.models import BinaryField, Func, IntegerField, Q, Value
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThan
from numpy.typing import ArrayLike

from kb.models import Platform
from kb.models.browsing import EVERY_PLATFORM_ID, on_platforms
from kb.models.prepared import listed
from kb.versions.names import EVERY_PLATFORM

_SHORT_LIST = 2000
# Looking up one bug costs about as much as passing over this many in a scan.
_LOOKUP_COST = 20


def platform_ids(column: str) -> list[int]:
    """Returns the ids in a listing's `platforms`."""
    return [int(pk) for pk in column.split(",") if pk]


@lru_cache(maxsize=4096)
def platform_groups(column: str) -> list[int]:
    """Returns the platforms under which a listing is counted.

    A bug of all platforms has a group of its own.
    """
    ids = platform_ids(column)
    return [EVERY_PLATFORM_ID] if EVERY_PLATFORM_ID in ids else ids


def specific_to(platform_id: int) -> Q:
    """Selects the bugs that name this platform and are not for all."""
    return Q(platforms__contains=f",{platform_id},") & ~on_platforms([])


def on_platform_named(name: str) -> Q:
    """Selects the bugs of a platform, or all bugs for a blank name.

    An unknown one has those that name none.
    """
    if not name.strip() or name.strip().casefold() in EVERY_PLATFORM:
        return Q()
    return on_platforms([platform.pk] if (platform := Platform.objects.named(name)) else [])


def of_bugs(bug_ids: ArrayLike) -> Q:
    """Selects the listings, or other rows, of these bugs.

    A large share of the base is sent as one byte for each bug, which a scan reads by the bug's id.
    """
    ids = np.asarray(bug_ids, np.int64)
    if len(ids) < max(_SHORT_LIST, ids.max(initial=0) / _LOOKUP_COST):
        return Q(bug__in=listed(np.sort(ids).tolist()))
    places = ids - 1
    marks = np.zeros(places.max() + 1, np.uint8)
    marks[places] = 1
    mark = Func(
        Value(marks.tobytes()), Cast("bug", IntegerField()), 1, function="substr", output_field=BinaryField()
    )
    return Q(GreaterThan(mark, Value(b"\0")))

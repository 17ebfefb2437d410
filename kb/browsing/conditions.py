"""Conditions on listings, in the forms that both databases answer with one scan of an index."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import Aggregate, BinaryField, Func, IntegerField, Q, TextField, Value
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThan

from kb.models import Platform
from kb.models.browsing import EVERY_PLATFORM_ID, on_platforms
from kb.models.prepared import listed
from kb.versions.names import EVERY_PLATFORM

_SHORT_LIST = 2000


class JoinedLines(Aggregate):
    """Joins a group's values into one text with a line for each. Counting those in Python beats a sort."""

    function = "GROUP_CONCAT"
    output_field = TextField()

    def __init__(self, expression: Any) -> None:
        super().__init__(expression, Value("\n"))

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, function="STRING_AGG")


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


def count_by_platform(columns: Counter[str]) -> Counter[int]:
    """Turns a count of each value of `Listing.platforms` into a count of listings by platform id."""
    counts: Counter[int] = Counter()
    for column, count in columns.items():
        for pk in platform_groups(column):
            counts[pk] += count
    return counts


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


def of_bugs(bug_ids: Sequence[int]) -> Q:
    """Selects the listings of these bugs.

    A long list is sent as one byte for each bug, looked up by its id.
    """
    if len(bug_ids) < _SHORT_LIST:
        return Q(bug__in=listed(bug_ids))
    places = np.asarray(bug_ids) - 1
    marks = np.zeros(places.max() + 1, np.uint8)
    marks[places] = 1
    mark = Func(
        Value(marks.tobytes()), Cast("bug", IntegerField()), 1, function="substr", output_field=BinaryField()
    )
    return Q(GreaterThan(mark, Value(b"\0")))

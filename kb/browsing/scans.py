"""Reads whole columns of many rows into arrays.

The database joins each column into one text. That takes a fraction of the time of sending rows, and of
sorting them into groups.
"""

from typing import Any

import numpy as np
from django.db.models import Aggregate, QuerySet, TextField, Value
from django.db.models.functions import Cast
from numpy.typing import NDArray

Numbers = NDArray[np.int64]


class Joined(Aggregate):
    """Joins a group's numbers or words, which must not be NULL, into one text with spaces between."""

    function = "GROUP_CONCAT"
    output_field = TextField()

    def __init__(self, expression: Any) -> None:
        super().__init__(Cast(expression, TextField()), Value(" "))

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, function="STRING_AGG")


def numbers_in(joined: str | None) -> Numbers:
    return np.fromstring(joined or "", np.int64, sep=" ")


def scan(rows: QuerySet[Any, Any], *columns: Any) -> list[Numbers]:
    """Returns an array for each of these columns of integers, all in one order."""
    joined = rows.aggregate(**{f"column_{place}": Joined(each) for place, each in enumerate(columns)})
    return list(map(numbers_in, joined.values()))

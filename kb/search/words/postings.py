"""How a bug's terms are spelled in the full-text index.

A posting says all that ranking needs, so candidates are scored without reading their rows. Its label is a
term followed by the digit of its prominence, and its key holds the bug's time and id.
"""

from datetime import datetime
from enum import IntEnum
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]
_Key = TypeVar("_Key", int, Keys)

# No text can yield these terms. Their counts say how many bugs there are, and how many have a signature.
EVERY_BUG, SIGNED_BUG = ".bug", ".signed"
_RESTRICTED = "!"
_ID_BITS = 31
_LAST_SECOND = 2**32 - 1
UNDATED = 0


class Prominence(IntEnum):
    """How much a bug is about one of its terms."""

    TITLE_AND_TEXT = 0
    TITLE = 1
    STRESSED = 2  # Repeated in the text, or in a very short one.
    MENTIONED = 3
    IN_PASSING = 4  # Once or so in a long text.


def restricted(term: str) -> str:
    """The term as it is indexed for restricted text.

    Being another term, it cannot sway the results, counts or corrections of those who may not see it.
    """
    return _RESTRICTED + term


def unrestricted(term: str) -> str:
    return term.removeprefix(_RESTRICTED)


def label(term: str, prominence: int) -> str:
    return f"{term}{prominence:d}"


def key_of(bug_id: int, created: datetime | None) -> int:
    """A bug's key: the second of its creation in the high bits, and its id in the low. Keys sort by age."""
    return (second_of(created) if created else UNDATED) << _ID_BITS | bug_id


def last_key(as_of: datetime | None) -> int:
    """The highest key that a bug created by this time can have."""
    return ((second_of(as_of) if as_of else _LAST_SECOND) + 1 << _ID_BITS) - 1


def second_of(moment: datetime) -> int:
    return min(max(int(moment.timestamp()), UNDATED + 1), _LAST_SECOND)


def bug_ids_in(keys: _Key) -> _Key:
    return keys & (1 << _ID_BITS) - 1


def seconds_in(keys: _Key) -> _Key:
    return keys >> _ID_BITS

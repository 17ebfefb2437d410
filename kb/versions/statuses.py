"""What a tracker's status and resolution say about a bug, whichever words the tracker uses."""

from enum import Enum, auto
from functools import lru_cache

_DONE = {"closed", "resolved", "done", "fixed", "released", "shipped", "completed", "complete", "solved"}
_FIXED = _DONE - {"closed"} | {"errata", "currentrelease", "doneerrata", "implemented", "delivered", "merged"}
_NO_BUG = {
    *("invalid", "notabug", "notbug", "nobug", "notaproblem", "notanissue", "notadefect", "rejected", "spam"),
    *("bydesign", "asdesigned", "worksasdesigned", "worksasintended", "workingasintended", "usererror"),
    *("worksasexpected", "informationprovided", "falsepositive", "withdrawn"),
}
_GIVEN_UP = {
    *("wontfix", "wontdo", "notplanned", "duplicate", "declined", "cancelled", "canceled", "obsolete"),
    *("archived", "expired", "abandoned", "worksforme", "cannotreproduce"),
}
_CLOSING = {"", "verified", "pendingclosed"}  # These close a bug only together with a resolution.


class Closure(Enum):
    OPEN = auto()
    FIXED = auto()
    UNFIXED = auto()
    NO_BUG = auto()


@lru_cache(maxsize=1024)
def closure_of(status: str, resolution: str) -> Closure:
    """How a bug was closed, if it was.

    One with neither status nor resolution counts as FIXED, so that the fix versions that it names are
    believed.
    """
    status, resolution = ("".join(filter(str.isalpha, text.lower())) for text in (status, resolution))
    is_closed = status in _DONE | _NO_BUG | _GIVEN_UP or not status
    if not (is_closed or (status in _CLOSING and resolution and resolution != "unresolved")):
        return Closure.OPEN
    if {status, resolution} & _NO_BUG:
        return Closure.NO_BUG
    is_fixed = status not in _GIVEN_UP and (not resolution or resolution in _FIXED)
    return Closure.FIXED if is_fixed else Closure.UNFIXED

"""Reads and orders the builds that verifications and runs name."""

import re
from collections.abc import Iterable

from kb.models import Product
from kb.versions import Version, compare, sort_key
from kb.versions.typed import UnclearVersionError, plain_spelling, read_typed
from kb.versions.version import Stage

# Without this, the commit 4f2a9c1 would be read as a build of version 4.
_COMMIT = re.compile("[0-9a-f]{7,64}")


def plain_build(build: str, product: Product | None) -> str:
    """Turns "OCP 4.15.0" into 4.15.0, as verdicts do. The other functions here take this spelling."""
    return plain_spelling(build, product.names if product else None)


def version_of(build: str, scheme: str) -> Version | None:
    if _COMMIT.fullmatch(build):
        return None
    try:
        # Whether 1.1.1l is a slip of the finger was asked when it was recorded, so it counts as known here.
        return read_typed(build, scheme, known=[build])
    except UnclearVersionError:
        return None


def branch_of_build(build: str, scheme: str) -> str:
    version = version_of(build, scheme)
    return str(version.branch) if version else ""


def build_order(one: str, other: str, scheme: str) -> int | None:
    """Returns -1, 0, 1 or None as `compare` does, but orders one branch's dated builds across streams too."""
    if one and one == other:
        return 0
    first, second = version_of(one, scheme), version_of(other, scheme)
    if not (first and second):
        return None
    if first.stage == second.stage == Stage.DATED:
        return (first.key > second.key) - (first.key < second.key)
    return compare(one, other, scheme)


def newest_first(versions: Iterable[str], scheme: str) -> list[str]:
    return sorted(versions, key=lambda text: (bool(text), sort_key(text, scheme)), reverse=True)

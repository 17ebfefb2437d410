"""Tells which release fixed a bug, where several claim to."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

from kb.versions.schemes import branch_of, sort_key

Fixed = TypeVar("Fixed", bound=Hashable)


def standing_claims(claims: Iterable[tuple[Fixed, str]]) -> list[tuple[Fixed, str]]:
    """Of these pairs of a bug and a version, keeps each bug's last on each branch.

    A bug that two releases of one branch claim to fix was not fixed by the first.
    """
    in_order = sorted(claims, key=lambda claim: sort_key(claim[1]))
    return list({(bug, branch_of(version)): (bug, version) for bug, version in in_order}.values())

"""Measures matching on a base's own duplicates: each is pasted as on the day that it was filed."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import F

from kb.batches import batched
from kb.families import family_ids, is_duplicate, originals, ties_around
from kb.models import Bug
from kb.models.visibility import Operator
from kb.search.base import Base
from kb.search.matcher import Matcher
from kb.search.matches import Confidence

TOP = 10


class Replay(NamedTuple):
    duplicate: Bug
    original: Bug
    rank: int | None  # The place of the original's family, from 1. None if it is not among the first ten.
    first: Bug | None
    is_known: bool  # Whether the first was called known.


def replays() -> Iterator[Replay]:
    """A replay of each duplicate that quotes an error and is no older than its original, newest first."""
    duplicates = Bug.objects.filter(is_duplicate(Operator()))
    newest = duplicates.order_by(F("created").desc(nulls_last=True), "-pk").values_list("pk", flat=True)
    for ids in batched(list(newest)):
        original_of, families = originals(ids, Operator()), family_ids(ties_around(ids))
        bugs = Bug.objects.defer("body").in_bulk([*ids, *original_of.values()])
        for pk in filter(original_of.__contains__, ids):
            if replay := _replay(bugs[pk], bugs[original_of[pk]], families):
                yield replay


def _replay(duplicate: Bug, original: Bug, families: dict[int, int]) -> Replay | None:
    paste = "\n\n".join(duplicate.symptoms.order_by("pk").values_list("text", flat=True)).strip()
    if not paste or (duplicate.created and original.created and original.created > duplicate.created):
        return None
    matcher = Matcher(Base(Operator(), duplicate.created, frozenset([duplicate.pk])))
    matches = matcher.answer([matcher.read([paste])], TOP).matches
    ranks = (
        rank for rank, match in enumerate(matches, 1) if families.get(match.bug.pk) == families[duplicate.pk]
    )
    is_known = bool(matches) and matches[0].confidence == Confidence.KNOWN
    return Replay(duplicate, original, next(ranks, None), matches[0].bug if matches else None, is_known)

"""Holds the matcher to what people have said with "Not this bug"."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache, lru_cache
from uuid import UUID

from django.db.models.expressions import RawSQL

from kb.families import originals
from kb.logs.reader import read_lines
from kb.logs.symptoms import LONGEST_SYMPTOM
from kb.models.bugs import DismissedError
from kb.models.prepared import PreparedQuery, Rows
from kb.models.visibility import Viewer
from kb.search.base import Base
from kb.search.decide.same_error import says_the_same
from kb.search.decide.statements import Statement
from kb.search.paste import Passage


class Dismissals:
    """The errors of which someone has said "Not this bug", for some bugs and by family."""

    def __init__(self, bug_ids: Collection[int], base: Base) -> None:
        self._rarity = base.rarity
        rows = _dismissed(_with_dismissals(base.database, base.counts.generation) & {*bug_ids}, base.viewer)
        original_of = originals({pk for pk, _ in rows}, base.viewer, base.existing)
        self._texts = defaultdict(list)
        for pk, text in rows:
            self._texts[original_of.get(pk, pk)].append(text)
        self._statement = cache(lambda text: Statement(read_lines(text[:LONGEST_SYMPTOM]), self._rarity))

    def is_dismissed(self, family: int, passage: Passage, symptom: Statement | None) -> bool:
        """Whether the failure was dismissed for this family, and is not closer to the bug's own symptom."""
        if family not in self._texts:
            return False
        # An excerpt is what was saved, so the failure is read from its own excerpt too.
        pasted = self._statement(passage.failure.excerpt)
        for dismissed in map(self._statement, self._texts[family]):
            is_closer = not symptom or _shared(pasted, dismissed) >= _shared(pasted, symptom)
            if pasted.ids == dismissed.ids and pasted.frames[:1] == dismissed.frames[:1]:
                return True
            if is_closer and says_the_same(pasted, dismissed):
                return True
        return False


@lru_cache(maxsize=2)
def _with_dismissals(database: str, generation: UUID | None) -> frozenset[int]:
    """The few bugs that have any. `generation` only keys the cache: a dismissal changes it."""
    return frozenset(DismissedError.objects.using(database).order_by().values_list("bug", flat=True))


@PreparedQuery
def _dismissed(ids: RawSQL, viewer: Viewer) -> Rows:
    return (
        DismissedError.objects.visible_to(viewer)
        .filter(bug__in=ids, suggested=False)
        .values_list("bug", "text")
    )


def _shared(one: Statement, other: Statement) -> float:
    """The share of all their words, pairs and frames that both have."""
    return len(one.masses.keys() & other.masses.keys()) / max(len(one.masses.keys() | other.masses.keys()), 1)

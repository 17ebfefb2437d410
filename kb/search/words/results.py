"""The one ranked search. The box, the header, Browse, the API and the command all call `search`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np
from django.utils import timezone

from kb.models.visibility import Viewer
from kb.search.words import names, phrases, ranking
from kb.search.words.candidates import WordCandidates, find_candidates
from kb.search.words.grouping import FoundFamily, by_family
from kb.search.words.postings import bug_ids_in
from kb.search.words.prose import is_all_quoted
from kb.search.words.query import Query

MOST_PHRASE_CHECKS = 500
_NAMED_SCORE = 100.0
# The rest of an error message may be names and numbers that differ from one time to the next.
_MOST_OF_THE_WORDS, _FULLEST = 0.7, 8


@dataclass(frozen=True)
class Results:
    query: Query
    hits: list[FoundFamily]
    is_complete: bool = True  # False if more bugs may hold every word than were looked at.
    is_named: bool = False  # The text is an id, an erratum or an address.
    fullest_ids: Sequence[int] = ()  # A few bugs that hold most of the words, wherever they rank.

    @property
    def bug_ids(self) -> list[int]:
        """Every bug, best first, with each family together."""
        return [bug_id for hit in self.hits for bug_id in (hit.bug_id, *hit.relatives)]

    @property
    def notices(self) -> list[str]:
        return [] if self.is_named else self.query.notices

    @cached_property
    def total(self) -> int:
        return sum(1 + len(hit.relatives) for hit in self.hits)


def search(
    text: str,
    viewer: Viewer,
    as_of: datetime | None = None,
    *,
    every_holder: bool = False,
    is_unfinished: bool = False,
) -> Results:
    """With `every_holder`, no bug that holds all the words is left out, however many there are."""
    named = names.named_bugs(text, viewer, as_of)
    is_named = bool(named)
    if not is_named and not is_all_quoted(text):
        named, text = names.mentioned_bugs(text, viewer, as_of)
    query = Query(names.bare_name(text) or text, viewer, is_unfinished=is_unfinished)
    scores = dict.fromkeys(named, _NAMED_SCORE)
    # A bare "404" may be an id or a word, so it is both.
    if is_named and ("/" in text or names.bare_name(text)):
        return Results(query, by_family(scores, named, viewer, as_of), is_named=True)

    found = candidates_for(query, viewer, as_of, every_holder)
    scores |= ranking.ranked(found, query.text, viewer, as_of or timezone.now()) | scores
    return Results(
        query,
        by_family(scores, named, viewer, as_of),
        found.is_complete,
        is_named=is_named,
        fullest_ids=_fullest(found),
    )


def _fullest(found: WordCandidates) -> list[int]:
    coverage = found.coverage
    fullest = np.lexsort((found.keys, coverage))[::-1][:_FULLEST]
    return list(map(int, bug_ids_in(found.keys[fullest[coverage[fullest] >= _MOST_OF_THE_WORDS]])))


def candidates_for(
    query: Query, viewer: Viewer, as_of: datetime | None, every_holder: bool = False
) -> WordCandidates:
    found = find_candidates(query, as_of, every_holder)
    if query.phrases:
        found = ranking.best_first(found, as_of or timezone.now())
        bug_ids = bug_ids_in(found.keys)
        checked = bug_ids if every_holder else bug_ids[:MOST_PHRASE_CHECKS]
        saying = phrases.saying_all(query.phrases, checked.tolist(), viewer)
        found = replace(found, is_complete=found.is_complete and len(checked) == len(bug_ids))
        found = found.only(np.isin(bug_ids, list(saying)))
    return found.holding_enough(query)

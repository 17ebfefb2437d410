"""The one ranked search. The box, the header, Browse, the API and the command all call `search`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import islice

import numpy as np
from django.utils import timezone

from kb.models.visibility import Viewer
from kb.search.words import names, phrases, ranking
from kb.search.words.candidates import WordCandidates, find_candidates
from kb.search.words.grouping import MOST_GROUPED, FoundFamily, by_family
from kb.search.words.postings import bug_ids_in
from kb.search.words.prose import is_all_quoted
from kb.search.words.query import Query
from kb.search.words.ranking import BugIds

# Checking a phrase reads all of a bug's texts, so it stops when this many have it.
ENOUGH_PHRASE_HOLDERS = 200
_NAMED_SCORE = 100.0
# The bugs that may quote the text as an error hold this share of it. The rest may be names that vary.
_LEAST_SHARE_OF_FULLEST = 0.7
_MOST_FULLEST = 8


@dataclass(frozen=True)
class Results:
    query: Query
    hits: list[FoundFamily]  # The families of the best bugs.
    found_ids: BugIds  # Every bug that was found, best first. A common word finds most of the base.
    is_complete: bool = True  # False if more bugs may hold every word than were looked at.
    is_named: bool = False  # The text is an id, an erratum or an address.
    fullest_ids: Sequence[int] = ()  # A few bugs that hold most of the words, wherever they rank.

    @cached_property
    def bug_ids(self) -> BugIds:
        """Every bug, best first, with each family of `hits` together."""
        grouped = [bug_id for hit in self.hits for bug_id in (hit.bug_id, *hit.relatives)]
        return _moved_to_front(grouped, self.found_ids)

    @property
    def notices(self) -> list[str]:
        return [] if self.is_named else self.query.notices

    @cached_property
    def total(self) -> int:
        """How many bugs were found. A duplicate's original counts, even if it holds none of the words."""
        return len(self.bug_ids)


def search(
    text: str,
    viewer: Viewer,
    as_of: datetime | None = None,
    *,
    every_holder: bool = False,
    is_unfinished: bool = False,
) -> Results:
    """The bugs that the text names or describes, best first.

    With `every_holder`, no bug that holds all the words is left out, however many there are.
    """
    named = names.named_bugs(text, viewer, as_of)
    is_named = bool(named)
    if not is_named and not is_all_quoted(text):
        named, text = names.mentioned_bugs(text, viewer, as_of)
    query = Query(names.bare_name(text) or text, viewer, is_unfinished=is_unfinished)
    scores = dict.fromkeys(named, _NAMED_SCORE)
    # A bare "404" may be an id or a word, so it is both.
    if is_named and ("/" in text or names.bare_name(text)):
        return Results(
            query, by_family(scores, named, viewer, as_of), np.array(named, np.int64), is_named=True
        )

    found = candidates_for(query, viewer, as_of, every_holder)
    bug_ids, ranked_scores = ranking.ranked(found, query.text, viewer, as_of or timezone.now())
    best = dict(zip(bug_ids[:MOST_GROUPED].tolist(), ranked_scores[:MOST_GROUPED].tolist(), strict=True))
    return Results(
        query,
        # The named bugs come first, and keep their own score.
        by_family(scores | best | scores, named, viewer, as_of, bug_ids),
        _moved_to_front(named, bug_ids),
        found.is_complete,
        is_named=is_named,
        fullest_ids=_fullest(found),
    )


def _moved_to_front(first: list[int], bug_ids: BugIds) -> BugIds:
    """The `first` ids, each once, and then the others."""
    front = np.array(list(dict.fromkeys(first)), np.int64)
    return np.concatenate([front, bug_ids[~np.isin(bug_ids, front)]]) if first else bug_ids


def _fullest(found: WordCandidates) -> list[int]:
    coverage = found.coverage
    full = np.flatnonzero(coverage >= _LEAST_SHARE_OF_FULLEST)
    fullest = full[np.lexsort((found.keys[full], coverage[full]))[::-1][:_MOST_FULLEST]]
    return list(map(int, bug_ids_in(found.keys[fullest])))


def candidates_for(
    query: Query, viewer: Viewer, as_of: datetime | None, every_holder: bool = False
) -> WordCandidates:
    """The bugs that hold enough of the query's words, and all of its phrases."""
    found = find_candidates(query, as_of, every_holder or bool(query.phrases))
    if query.phrases:
        found = ranking.best_first(found, as_of or timezone.now())
        bug_ids = bug_ids_in(found.keys)
        holders = phrases.bugs_with_phrases(query.phrases, bug_ids.tolist(), viewer)
        taken = list(islice(holders, None if every_holder else ENOUGH_PHRASE_HOLDERS))
        found = replace(found, is_complete=next(holders, None) is None).only(np.isin(bug_ids, taken))
    return found.holding_enough(query)

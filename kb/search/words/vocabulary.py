"""The terms that a viewer's bugs hold, and how many hold each."""

from collections.abc import Iterable, Iterator

from kb.models.visibility import Viewer, sees_restricted
from kb.models.words import COUNT_COLUMNS, WordCount
from kb.search.words import fulltext
from kb.search.words.postings import Prominence, label, restricted, unrestricted

_MOST_SCANNED = 300
_LAST_CHARACTER = chr(0x10FFFF)


class Vocabulary:
    """The counts of terms that one search has fetched.

    A term counts 0 until `load` or `starting_with` gets it.
    """

    def __init__(self, viewer: Viewer) -> None:
        self._sees_restricted = sees_restricted(viewer)
        self._counts: dict[str, dict[str, list[int]]] = {}

    def load(self, terms: Iterable[str]) -> None:
        if wanted := {spelling for term in terms for spelling in self._spellings(term)}:
            for spelling, counts in fulltext.counts_of(wanted).items():
                self._counts.setdefault(unrestricted(spelling), {})[spelling] = counts

    def starting_with(self, start: str) -> list[str]:
        found = []
        for first in self._spellings(start):
            rows = WordCount.objects.filter(term__gt=first, term__lt=first + _LAST_CHARACTER).order_by("term")
            for spelling, *counts in rows.values_list("term", *COUNT_COLUMNS)[:_MOST_SCANNED]:
                found.append(term := unrestricted(spelling))
                self._counts.setdefault(term, {})[spelling] = counts
        return list(dict.fromkeys(found))

    def bugs_with(self, term: str) -> int:
        return sum(map(sum, self._counts[term].values())) if term in self._counts else 0

    def labels(self, term: str) -> Iterator[tuple[str, Prominence, int]]:
        """The labels under which the index has the term, each with its number of bugs."""
        for spelling, counts in self._counts.get(term, {}).items():
            for prominence, count in zip(_PROMINENCES, counts, strict=True):
                if count:
                    yield label(spelling, prominence), prominence, count

    def _spellings(self, term: str) -> tuple[str, ...]:
        """The term as it is indexed for public text and, if the viewer may see that, for restricted text."""
        return (term, restricted(term)) if self._sees_restricted else (term,)


_PROMINENCES = tuple(Prominence)

"""Finds the bugs that hold enough of a query's words, reading a bounded part of the index."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kb.search.words import fulltext
from kb.search.words.postings import Keys, Prominence, last_key
from kb.search.words.query import Query

MOST_POSTINGS = 12_000
# Lists that are too long to read are intersected by the database, which is faster. It is given about this
# many of their newest postings, and returns at most this many of the bugs that hold every word.
MOST_INTERSECTED = 120_000
MOST_HOLDERS = 2000
_NO_LIMIT = 2**31 - 1
ABSENT = len(Prominence)
# A result may lack words, but must hold this share of what the fullest result holds.
_LEAST_SHARE = 0.35
# In a short query the share is that of this many words: all of one word, and 80% of two.
_LEAST_WORDS = 1.6
# This is roughly what each prominence adds to a score. It decides only which lists are read first.
_WORTH = (6, 5, 4, 3, 1.5)


class _PostingList(NamedTuple):
    """The postings of one label."""

    label: str
    word: int
    prominence: Prominence
    length: int


@dataclass(frozen=True)
class WordCandidates:
    """The bugs that hold some of a query's words, with how prominently each holds each word."""

    keys: Keys
    prominences: NDArray[np.uint8]  # A row for each word and a column for each key. ABSENT where not held.
    shares: NDArray[np.float64]  # Each word's part of the query, by its rarity.
    is_complete: bool = True  # Whether every bug that holds all the words is among them.

    def only(self, kept: NDArray[np.bool_] | NDArray[np.intp]) -> "WordCandidates":
        return replace(self, keys=self.keys[kept], prominences=self.prominences[:, kept])

    @property
    def coverage(self) -> NDArray[np.float64]:
        """The share of the query that each bug holds."""
        return np.asarray(self.shares @ (self.prominences != ABSENT))

    def holding_enough(self, query: Query) -> "WordCandidates":
        """The bugs that hold nearly as much of the query as the fullest one does."""
        coverage = self.coverage
        share = min(max(_LEAST_SHARE, _LEAST_WORDS / max(query.length, 1)), 1)
        return self.only(coverage >= share * coverage.max(initial=0) - 1e-9)


def find_candidates(query: Query, as_of: datetime | None, every_holder: bool) -> WordCandidates:
    """The bugs in the lists of postings that were read, and the bugs that hold every word.

    Of those that hold every word only the newest are taken, unless `every_holder` is set.
    """
    if query.cannot_match:
        return WordCandidates(np.empty(0, np.int64), np.empty((0, 0), np.uint8), np.empty(0))
    rarities = np.array([query.rarity(word) for word in query.words])
    lists = [
        _PostingList(label, number, prominence, length)
        for number, word in enumerate(query.words)
        for term in word.terms
        for label, prominence, length in query.vocabulary.labels(term)
    ]
    lists.sort(key=lambda each: (-rarities[each.word] * _WORTH[each.prominence], each.label))
    reader = _PostingReader(lists, len(query.words), last_key(as_of), every_holder)
    quoted = [number for number, word in enumerate(query.words) if word.is_quoted]
    parts = [number for number, word in enumerate(query.words) if not word.has_parts]
    wholes = [number for number, word in enumerate(query.words) if word.has_parts]
    if quoted != parts:
        reader.add_holders_of(quoted)
    reader.add_holders_of(parts)
    if not reader.unread_words.isdisjoint(wholes):
        reader.add_holders_of([*parts, *wholes])
    keys, prominences = reader.table()
    found = WordCandidates(keys, prominences, rarities / rarities.sum(), reader.is_complete)
    return found.only((prominences[quoted] != ABSENT).all(axis=0)) if quoted else found


class _PostingReader:
    """Reads the most valuable lists of postings first, and skips those that would pass MOST_POSTINGS."""

    def __init__(self, lists: list[_PostingList], words: int, last: int, every_holder: bool) -> None:
        self._lists, self._words, self._last, self._every_holder = lists, words, last, every_holder
        self.is_complete = True
        room = MOST_POSTINGS
        chosen: dict[str, None] = {}
        for each in lists:
            if each.label not in chosen and each.length <= room:
                chosen[each.label] = None
                room -= each.length
        keys = dict(zip(chosen, fulltext.keys_by_label(list(chosen), last), strict=True))
        self._found = [(each.word, each.prominence, keys[each.label]) for each in lists if each.label in keys]
        self._unread = [each for each in lists if each.label not in keys]
        self.unread_words = {each.word for each in self._unread}
        self._table: tuple[Keys, NDArray[np.uint8]] | None = None

    def add_holders_of(self, words: list[int]) -> None:
        """Ask the database for the bugs that hold all these words, unless what was read settles it."""
        if self.unread_words.isdisjoint(words):
            return
        read = [word for word in words if word not in self.unread_words]
        if read and not (self.table()[1][read] != ABSENT).all(axis=0).any():
            return
        is_any, is_all = self._add_intersection(words, Prominence.IN_PASSING)
        self.is_complete &= is_all
        is_title_unread = any(
            each.word in words and each.prominence <= Prominence.TITLE for each in self._unread
        )
        if is_title_unread and (is_any or not is_all):
            self._add_intersection(words, Prominence.TITLE)

    def _add_intersection(self, words: list[int], weakest: Prominence) -> tuple[bool, bool]:
        """Adds the bugs that have all the words this prominently.

        Returns whether there were any, and whether all of them were added.
        """
        fitting = [each for each in self._lists if each.word in words and each.prominence <= weakest]
        groups = [[each.label for each in fitting if each.word == word] for word in words]
        if not all(groups):
            return False, True
        first, most = (0, _NO_LIMIT) if self._every_holder else (self._first_key(fitting), MOST_HOLDERS)
        if len(keys := fulltext.newest_keys(groups, first, self._last, most)):
            self._found += [(word, weakest, keys) for word in words]
            self._table = None
        return bool(len(keys)), not first and len(keys) < most

    def _first_key(self, lists: list[_PostingList]) -> int:
        """The key above which these lists have about MOST_INTERSECTED postings, by the keys read so far."""
        share = MOST_INTERSECTED / sum(each.length for each in lists)
        sample = self.table()[0]
        return int(sample[int(len(sample) * (1 - share))]) if share < 1 and len(sample) else 0

    def table(self) -> tuple[Keys, NDArray[np.uint8]]:
        """The keys found so far, and each word's prominence in each of those bugs."""
        if self._table is None:
            # A bug's highest prominence for a word is written last.
            found = sorted(self._found, key=lambda each: each[1], reverse=True)
            every = np.concatenate([np.empty(0, np.int64), *(keys for *_, keys in found)])
            keys, columns = np.unique(every, return_inverse=True)
            prominences = np.full((self._words, len(keys)), ABSENT, np.uint8)
            start = 0
            for word, prominence, some in found:
                prominences[word, columns[start : (start := start + len(some))]] = prominence
            self._table = keys, prominences
        return self._table

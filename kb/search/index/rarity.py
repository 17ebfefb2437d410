"""How much a term tells, judged by the bugs that one person may see."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from kb.logs.common_words import OUT_OF, common_words
from kb.logs.terms import Ids, pair_ids
from kb.logs.words import word_id
from kb.search.index.counts import HIGHEST_COUNT, TermCounts
from kb.search.index.profiles import Shelf, keys_of

Floats = NDArray[np.float32]
_LOW_BITS = (1 << 20) - 1
_LARGEST_BASE = 100_000
_ARBITRARY_IDS = np.arange(1, 64, dtype=np.uint32) * np.uint32(0x9E3779B1)


class Rarity:
    """A small base cannot show which words are common, so 10,000 typical bugs are added to its counts."""

    def __init__(self, counts: TermCounts, *, with_restricted: bool) -> None:
        self._counts = counts
        self.term_shelves = [Shelf.TERMS, Shelf.RESTRICTED_TERMS][: 1 + with_restricted]
        self._shingle_shelves = [Shelf.SHINGLES, Shelf.RESTRICTED_SHINGLES][: 1 + with_restricted]
        self._by_holders = _by_holders(min(counts.bugs, _LARGEST_BASE) + OUT_OF)
        # In a base of a million bugs, terms share the counters so much that even an absent one counts a few.
        self._overcount = int(np.sort(self.holders(_ARBITRARY_IDS))[len(_ARBITRARY_IDS) // 2])

    def of(self, ids: Ids) -> Floats:
        """Inverse document frequency, from near 0 for a term in every bug to 1 for a term in one."""
        places, common_ids, typical_holders = _typical()
        found = places.take(ids & _LOW_BITS)
        holders = (
            self.holders(ids)
            - self._overcount
            + typical_holders.take(found) * (common_ids.take(found) == ids)
        )
        rarities: Floats = self._by_holders.take(holders, mode="clip")
        return rarities

    def holders(self, ids: Ids) -> NDArray[np.int32]:
        return self._count(ids, self.term_shelves)

    def shingle_holders(self, ids: Ids) -> NDArray[np.int32]:
        return self._count(ids, self._shingle_shelves)

    def _count(self, ids: Ids, shelves: list[int]) -> NDArray[np.int32]:
        total = self._counts.of(keys_of(ids, shelves[0])).astype(np.int32)
        for shelf in shelves[1:]:
            total += self._counts.of(keys_of(ids, shelf))
        return total


@cache
def _typical() -> tuple[NDArray[np.uint16], Ids, NDArray[np.uint16]]:
    """A table of places by the low bits of an id, and the common words and pairs with their holders."""
    halves = [text.partition("+")[::2] for text in common_words()]
    firsts, seconds = (np.array([word_id(pair[side]) for pair in halves], np.uint32) for side in (0, 1))
    is_pair = np.array([bool(second) for _, second in halves])
    ids = np.where(is_pair, pair_ids(np.column_stack([firsts, seconds]).ravel())[::2], firsts)[::-1].copy()
    places = np.zeros(_LOW_BITS + 1, np.uint16)
    places[ids & _LOW_BITS] = np.arange(len(ids))
    return places, ids, np.array(list(common_words().values())[::-1], np.uint16)


@lru_cache(maxsize=2)
def _by_holders(bugs: int) -> Floats:
    holders = np.arange(HIGHEST_COUNT + OUT_OF).clip(1, bugs)
    rarities: Floats = (np.log(bugs / holders) / np.log(bugs)).astype(np.float32)
    return rarities

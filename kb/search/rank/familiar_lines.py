"""Picks the lines of a long log that some symptom holds, even if they are not logged as errors."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from kb.logs.pieces import Piece
from kb.logs.shingles import shingles_of
from kb.logs.terms import Ids, contains
from kb.search.index.profiles import as_whole_symptom
from kb.search.index.rarity import Rarity

# A shingle that more bugs than this hold is too common to keep a line for.
_MOST_HOLDERS = 200
_TIMES_KEPT = 3
_LINES_A_PIECE = 1500
_MOST_LINES = 15_000
_NO_SHINGLES = np.empty(0, np.uint32)


class FamiliarLines:
    """A watcher for `read_log`. `also` holds the sorted shingles of symptoms that are not stored yet."""

    def __init__(self, rarity: Rarity, also: Ids = _NO_SHINGLES) -> None:
        self._rarity, self._also = rarity, also
        self._times: Counter[int] = Counter()
        self._kept = 0

    def __call__(self, piece: Piece) -> Iterable[int]:
        ids, starts = shingles_of(piece.lowered)
        holders = self._holders(ids)
        places = np.flatnonzero((holders > 0) & (holders <= _MOST_HOLDERS))
        # One shingle alone may be chance. It counts if the next or last is known too, or it is a whole
        # symptom.
        has_neighbour = (np.diff(places, prepend=-2) == 1) | (np.diff(places, append=-2) == 1)
        places = places[has_neighbour | (self._holders(as_whole_symptom(ids[places])) > 0)]
        places = self._without_repeats(places, ids[places])
        numbers = piece.numbers_at(np.concatenate([starts[places], starts[places + 2]]))
        lines, which = np.unique(numbers, return_inverse=True)
        merit = np.bincount(which, np.tile(1 / holders[places], 2), len(lines))
        # Once much is kept, only the best few lines of each further piece are.
        lines = lines[np.argsort(-merit, kind="stable")[: _LINES_A_PIECE if self._kept < _MOST_LINES else 20]]
        self._kept += len(lines)
        return [number + step for number in lines.tolist() for step in (-1, 0, 1)]

    def _holders(self, ids: Ids) -> NDArray[np.int32]:
        holders = self._rarity.shingle_holders(ids)
        return holders + contains(self._also, ids) if len(self._also) else holders

    def _without_repeats(self, places: NDArray[np.intp], ids: Ids) -> NDArray[np.intp]:
        """The first and last place of each shingle in the piece, unless a few earlier pieces had it."""
        distinct, first = np.unique(ids, return_index=True)
        last = len(ids) - 1 - np.unique(ids[::-1], return_index=True)[1]
        is_new = np.array([self._times[each] < _TIMES_KEPT for each in distinct.tolist()], bool)
        self._times.update(distinct.tolist())
        return places.take(np.union1d(first[is_new], last[is_new]))

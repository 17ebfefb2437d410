"""Turns lines into weighted terms: words, and pairs of words that follow each other."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kb.logs.frames import is_in_framework, lists_innermost_last
from kb.logs.lines import LogLine
from kb.logs.roles import LineRole
from kb.logs.words import SHAPE_BITS, SHAPE_MASK, WordShape

FULL_WEIGHT = 60
Ids = NDArray[np.uint32]


class TermKind:
    WORD: Final = 0
    PAIR: Final = 1
    FRAME: Final = 2  # A pair of words within a stack trace.
    VALUE: Final = 3  # A masked word. It may break a tie, but never decides a match.
    LINE: Final = 4  # A whole message, to the letter. It too only breaks ties.


TERM = np.dtype([("id", "<u4"), ("kind", "u1"), ("weight", "u1")])
Terms = NDArray[np.void]
_ROLE_WEIGHTS: dict[int, int] = {
    **dict.fromkeys((LineRole.PLAIN, LineRole.DETAIL, LineRole.PROSE), 40),
    **dict.fromkeys((LineRole.FRAME, LineRole.COMMAND), 20),
    LineRole.ASIDE: 15,
    **dict.fromkeys(
        (LineRole.WRAPPER, LineRole.BANNER, LineRole.BOUNDARY, LineRole.TEST_START, LineRole.PASSED), 10
    ),
}
_DEEPEST_FRAME_WEIGHT = 3
_LOW_BITS = (1 << 18) - 1
_KIND_OF_SHAPE = np.array([TermKind.WORD] * WordShape.VALUE + [TermKind.VALUE, TermKind.LINE], np.uint8)


class Words(NamedTuple):
    """The words of some lines, in order, as parallel arrays. `lines` holds the index of each word's line."""

    ids: Ids
    shapes: NDArray[np.uint8]
    weights: NDArray[np.uint8]
    lines: NDArray[np.int32]

    @classmethod
    def of(cls, lines: Sequence[LogLine]) -> "Words":
        words = [line.words for line in lines]
        counts = list(map(len, words))
        packed = np.fromiter(chain.from_iterable(words), np.uint64, sum(counts))
        indexes = np.arange(len(lines), dtype=np.int32).repeat(counts)
        weights = np.array(line_weights(lines), np.uint8)[indexes]
        return cls(
            (packed >> SHAPE_BITS).astype(np.uint32), (packed & SHAPE_MASK).astype(np.uint8), weights, indexes
        )

    def where(self, keep: NDArray[np.bool_] | slice) -> "Words":
        return Words(self.ids[keep], self.shapes[keep], self.weights[keep], self.lines[keep])

    def unmasked(self) -> "Words":
        return self.where(self.shapes < WordShape.VALUE)

    def terms(self) -> Terms:
        """Each distinct term at its greatest weight, ordered by id."""
        kinds = _KIND_OF_SHAPE[self.shapes]
        kept = kinds == TermKind.WORD
        ids, weights, in_frame = self.ids[kept], self.weights[kept], self.shapes[kept] == WordShape.FUNCTION
        pair_kinds = np.where(in_frame[1:], np.uint8(TermKind.FRAME), np.uint8(TermKind.PAIR))
        return _heaviest_terms(
            np.concatenate([self.ids, pair_ids(ids)]),
            np.concatenate([self.weights, np.minimum(weights[:-1], weights[1:])]),
            np.concatenate([kinds, pair_kinds]),
        )


def pair_ids(ids: Ids) -> Ids:
    """A hash of each id with the next, so there is one fewer than there are ids."""
    mixed = ids[:-1] * np.uint32(0x9E3779B1) + ids[1:]
    pairs: Ids = (mixed ^ (mixed >> 15)) * np.uint32(0x85EBCA6B)
    return pairs


def unique(ids: Ids) -> Ids:
    """The distinct ids, sorted. `numpy.unique` hashes, and is several times slower on these."""
    ids = np.sort(ids)
    return ids.compress(_is_last_of_its_value(ids))


def contains(ordered: Ids, ids: Ids) -> NDArray[np.bool_]:
    """For each of `ids`, whether it is in the sorted array `ordered`."""
    if not len(ordered):
        return np.zeros(len(ids), bool)
    found: NDArray[np.bool_] = ordered.take(ordered.searchsorted(ids), mode="clip") == ids
    return found


def places_of(ordered: Ids, many: Ids) -> NDArray[np.intp]:
    """The indexes at which `many` holds an id of the sorted array `ordered`.

    A table of the ids' low bits rules most out first, which is cheaper than searching for each.
    """
    maybe = np.zeros(_LOW_BITS + 1, bool)
    maybe[ordered & _LOW_BITS] = True
    places = np.flatnonzero(maybe.take(many & _LOW_BITS))
    return places[contains(ordered, many[places])]


def merge_terms(*parts: Terms) -> Terms:
    """The terms of all these, each once at its greatest weight, ordered by id."""
    return _heaviest_terms(
        *(np.concatenate([part[name] for part in parts]) for name in ("id", "weight", "kind"))
    )


def _heaviest_terms(ids: Ids, weights: NDArray[np.uint8], kinds: NDArray[np.uint8]) -> Terms:
    # Id, weight and kind are packed into one number. Once sorted, each id's last entry is its heaviest.
    keys = ids.astype(np.uint64) << 16 | weights.astype(np.uint16) << 8 | kinds
    keys.sort()
    keys = keys[_is_last_of_its_value(keys >> 16)]
    result = np.empty(len(keys), TERM)
    result["id"], result["weight"], result["kind"] = keys >> 16, keys >> 8, keys
    return result


def _is_last_of_its_value(ordered: NDArray[Any]) -> NDArray[np.bool_]:
    is_last = np.empty(len(ordered), bool)
    is_last[-1:] = True
    np.not_equal(ordered[:-1], ordered[1:], out=is_last[:-1])
    return is_last


def line_weights(lines: Sequence[LogLine]) -> list[int]:
    """A weight for each line. Errors weigh most, and a frame less the further it is from the failed call."""
    weights: list[int] = []
    trace: list[int] = []
    innermost_last = False

    def weigh_trace() -> None:
        for depth, index in enumerate(reversed(trace) if innermost_last else trace):
            weights[index] = max(FULL_WEIGHT * 4 // (4 + depth), _DEEPEST_FRAME_WEIGHT)
        trace.clear()

    for line in lines:
        role = line.role
        if role == LineRole.FRAME:
            if len(line.words) > 1 and not is_in_framework(line.message):
                trace.append(len(weights))
            innermost_last = lists_innermost_last(line.message)
        elif trace and role >= LineRole.COMPLAINT:
            weigh_trace()
        weights.append(_ROLE_WEIGHTS.get(role, FULL_WEIGHT))
    weigh_trace()
    return weights

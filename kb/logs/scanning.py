"""Picks the lines of a long log that are worth reading, by one compiled scan for every format's cues."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation
from numpy.typing import NDArray

from kb.logs import levels
from kb.logs.formats.recognising import RULES
from kb.logs.formats.wording import ERROR_WORDS
from kb.logs.frames import FRAME_CUES
from kb.logs.jobs import systems
from kb.logs.jobs.survival import RETRY_CUES
from kb.logs.pieces import Piece, Scan
from kb.logs.roles import LineRole

_IN_A_NAME = np.zeros(256, bool)
_IN_A_NAME[list(b"abcdefghijklmnopqrstuvwxyz0123456789_-/.")] = True


class _Cues:
    """Finds the lines that hold any of some cues.

    A cue in lower case is found in any case, but not in the middle of a word or a name.
    """

    def __init__(self, cues: Iterable[str]) -> None:
        encoded = sorted({cue.encode() for cue in cues})
        self._exact = BytesAhoCorasick([cue for cue in encoded if cue != cue.lower()])
        self._caseless = BytesAhoCorasick(
            [cue for cue in encoded if cue == cue.lower()], implementation=Implementation.DFA
        )

    def lines_in(self, piece: Piece) -> list[int]:
        found = self._caseless.find_matches_as_indexes(piece.lowered, overlapping=True)
        ends = [end - 1 for _, _, end in self._exact.find_matches_as_indexes(piece.data)]
        if not (found or ends):
            return []
        starts = np.array([start for _, start, _ in found], np.intp)
        data = np.frombuffer(piece.data, np.uint8)
        # A match is inside a name if it starts with a small letter, and the byte before it can be in a name.
        is_within = _IN_A_NAME[data[starts - 1]] & (data[starts] >= ord("a")) & (data[starts] <= ord("z"))
        places: NDArray[np.intp] = np.concatenate([starts[~is_within], np.array(ends, np.intp)])
        return list(dict.fromkeys(piece.numbers_at(np.sort(places)).tolist()))


def _of_rules(*roles: int) -> list[str]:
    return [cue for rule in RULES if rule.role in roles for cue in rule.cues.split("|")]


@cache
def _cues() -> tuple[_Cues, _Cues]:
    """The cues of failures and steps, and the cues of tests that start or pass."""
    failing = _of_rules(LineRole.PASSED_ON_RETRY, *range(LineRole.WRAPPER, LineRole.EXCEPTION + 1))
    others = [*ERROR_WORDS.split("|"), *FRAME_CUES, *systems.CUES, *RETRY_CUES, *levels.ERROR_CUES]
    return _Cues([*failing, *others]), _Cues(_of_rules(LineRole.PASSED, LineRole.TEST_START))


def scan(piece: Piece, *, with_tests: bool = True) -> Scan:
    of_note, of_tests = _cues()
    return Scan(of_note.lines_in(piece), of_tests.lines_in(piece) if with_tests else [])

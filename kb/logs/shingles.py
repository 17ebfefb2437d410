"""Makes shingles, the hashes of every three words in a row, quickly enough for a whole log.

Only the first eight bytes of a word count. Words under three letters are left out, as are digits and
punctuation. A Chinese or Japanese character is a word.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_LETTERS = bytes(byte if byte >= 0x80 or ord("a") <= byte <= ord("z") else 0 for byte in range(256))
# In UTF-8, Chinese and Japanese characters start at byte 0xE0 or above, and dashes and boxes at 0xE2.
_THREE_BYTE_LEAD, _PUNCTUATION_LEAD = 0xE0, 0xE2
_ONES, _HIGHS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)


class Shingles(NamedTuple):
    ids: NDArray[np.uint32]
    starts: NDArray[np.intp]  # Where each word begins. A shingle's words are those from its own index on.


def shingles_of(lowered: bytes) -> Shingles:
    letters = b"\0" + lowered.translate(_LETTERS) + bytes(8)
    data = np.frombuffer(letters, np.uint8)
    is_letter = data != 0
    # A word begins at a letter that follows none, and that has two more after it.
    begins = (is_letter[1:-8] > is_letter[:-9]) & is_letter[2:-7] & is_letter[3:-6]
    if not (is_ascii := lowered.isascii()):
        begins = (begins | (data[1:-8] >= _THREE_BYTE_LEAD)) & (data[1:-8] != _PUNCTUATION_LEAD)
    starts = np.flatnonzero(begins)
    # This view reads eight bytes at every offset as one number, so each word's start is taken without a loop.
    words = np.ndarray(len(lowered), "<u8", letters, offset=1, strides=1)[starts]
    # This clears everything from the first zero byte on, which is where the word ends.
    zeros = (words - _ONES) & ~words & _HIGHS
    words &= zeros ^ (zeros - np.uint64(1))
    if not is_ascii:
        words[words & np.uint64(0xFF) >= _THREE_BYTE_LEAD] &= np.uint64(0xFFFFFF)
    words ^= words >> np.uint64(29)
    mixed = words[:-2] * _MIXERS[0] + words[1:-1] * _MIXERS[1] + words[2:] * _MIXERS[2]
    return Shingles((mixed >> np.uint64(32)).astype(np.uint32), starts)

"""What a failure or a symptom says, word by word, with how much each word tells."""

from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np

from kb.logs.failures import Failure
from kb.logs.lines import LogLine
from kb.logs.roles import LineRole
from kb.logs.terms import pair_ids
from kb.logs.words import SHAPE_BITS, SHAPE_MASK, WordShape
from kb.search.index.rarity import Rarity

MOST_WORDS = 1500
_FRAMES_COMPARED = 8
_SITE_MASS = 6


class Statement:
    """A failure or a symptom, prepared for comparing.

    `ids`, `shapes`, `lines` and `rarities` have one item for each word of its message. Banners, advice,
    frames and masked values are not part of the message.
    """

    def __init__(self, lines: Sequence[LogLine], rarity: Rarity) -> None:
        self.failure = Failure(list(lines))
        message_words = [
            (word, line)
            for line in self.failure.cause_lines
            for word in line.words
            if word & SHAPE_MASK < WordShape.VALUE
        ][:MOST_WORDS]
        self.ids = [word >> SHAPE_BITS for word, _ in message_words]
        self.shapes = [word & SHAPE_MASK for word, _ in message_words]
        self.lines = [line for _, line in message_words]
        self.frames = [line.words[:-1] for line in self.failure.frames[:_FRAMES_COMPARED]]
        # These are the words of all its lines, since an identifier may stand in a frame or in quoted source.
        self.everywhere = {word >> SHAPE_BITS for line in lines for word in line.words}

        ids = np.array(self.ids, np.uint32)
        pairs = pair_ids(ids)
        # A frame's rarity is that of its last two words as a pair, such as a class and its method.
        ends = [word >> SHAPE_BITS for frame in self.frames for word in (frame[-2:] * 2)[:2]]
        names = pair_ids(np.array(ends, np.uint32))[::2]
        all_rarities = rarity.of(np.concatenate([ids, pairs, names])).tolist()
        self.rarities: list[float] = all_rarities[: len(ids)]
        self.pair_ids: list[int] = pairs.tolist()
        self.pairs: dict[int, float] = dict(zip(self.pair_ids, all_rarities[len(ids) :], strict=False))
        self.frame_rarities: list[float] = all_rarities[len(ids) + len(pairs) :]

    @cached_property
    def masses(self) -> dict[Hashable, float]:
        """How much evidence each word, pair and frame is: its rarity squared. Outer frames count for less."""
        masses: dict[Hashable, float] = {
            word: rarity**2 for word, rarity in zip(self.ids, self.rarities, strict=True)
        }
        masses |= {pair: rarity**2 for pair, rarity in self.pairs.items()}
        for depth, (frame, rarity) in enumerate(zip(self.frames, self.frame_rarities, strict=True)):
            masses.setdefault(frame, rarity**2 * _SITE_MASS / (1 + depth))
        return masses

    @cached_property
    def words(self) -> set[int]:
        return set(self.ids)

    @cached_property
    def values(self) -> set[int]:
        """The ids of its masked words, such as numbers and hashes."""
        return {
            word >> SHAPE_BITS
            for line in self.failure.lines
            for word in line.words
            if word & SHAPE_MASK == WordShape.VALUE
        }

    @cached_property
    def ending(self) -> list[int]:
        """The indexes of the last few words of its last complaint, where a wrapped error has its cause."""
        chain = [
            line
            for line in self.failure.cause_lines
            if line.role in (LineRole.EXCEPTION, LineRole.CAUSE) and len(line.words) > 3
        ]
        places = [n for n, line in enumerate(self.lines) if not chain or line is chain[-1]]
        complaints = [n for n in places if self.lines[n].role >= LineRole.SUSPECT] or places
        return [n for n in complaints if self.shapes[n] != WordShape.NAME][-5:]

    @cached_property
    def codes(self) -> set[int]:
        return {word for word, shape in zip(self.ids, self.shapes, strict=True) if shape == WordShape.CODE}

    @property
    def subjects(self) -> set[str]:
        return self.failure.subjects

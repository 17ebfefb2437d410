"""Shows where two texts differ, however long they are and wherever the difference lies."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

_SHOWN_LINES, _SHOWN_WIDTH = 40, 1000
# Aligning takes time by the square of the length, so only this many lines or words are aligned.
_ALIGNED = 20_000
# A reader finds the change in a short line unaided. In a longer one it is marked, with this much around it.
_SHORT_LINE, _AROUND = 160, 60
_WORD = re.compile(r"\w+|\W")


class TextRun(NamedTuple):
    text: str
    is_marked: bool = False


class DiffLine(NamedTuple):
    sign: str  # "+", "-" or, for context, " ".
    pieces: Sequence[TextRun]

    @property
    def tag(self) -> str:
        """The HTML element that shows it."""
        return {"+": "ins", "-": "del"}.get(self.sign, "span")


class _Block(NamedTuple):
    """A stretch that both texts have, or what each of them has between two such stretches."""

    old: Sequence[str]
    new: Sequence[str]


_GAP = DiffLine(" ", [TextRun("…")])


def diff(old: Sequence[str], new: Sequence[str], context: int = 1) -> list[DiffLine]:
    lines = _lines(_blocks(old, new), context) if old != new else iter(())
    shown = list(islice(lines, _SHOWN_LINES))
    return [*shown, _GAP] if next(lines, None) else shown


def _blocks(old: Sequence[str], new: Sequence[str]) -> list[_Block]:
    start = Prefix.similarity(old, new)
    end = Postfix.similarity(old[start:], new[start:])
    left, right = old[start : len(old) - end], new[start : len(new) - end]
    blocks, a, b = [_Block(old[:start], old[:start])], 0, 0
    for same in Levenshtein.editops(left[:_ALIGNED], right[:_ALIGNED]).as_matching_blocks()[:-1]:
        shared = left[same.a : same.a + same.size]
        blocks += [_Block(left[a : same.a], right[b : same.b]), _Block(shared, shared)]
        a, b = same.a + same.size, same.b + same.size
    tail = old[len(old) - end :]
    return [block for block in (*blocks, _Block(left[a:], right[b:]), _Block(tail, tail)) if any(block)]


def _lines(blocks: Sequence[_Block], context: int) -> Iterator[DiffLine]:
    for position, (old, new) in enumerate(blocks):
        if old != new:
            yield from _changed_lines(old, new)
            continue
        after = context if position else 0
        before = context if position < len(blocks) - 1 else 0
        if len(old) <= after + before:
            yield from (_whole(" ", line) for line in old)
        else:
            yield from (_whole(" ", line) for line in old[:after])
            yield from [_GAP] if after and before else []
            yield from (_whole(" ", line) for line in old[len(old) - before :])


def _changed_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[DiffLine]:
    # Each side gets half of the room, so that a long removal does not hide what replaced it.
    room = _SHOWN_LINES // 2 - 2 if old and new else _SHOWN_LINES + 1
    for sign, own, other in (("-", old, new), ("+", new, old)):
        for position, line in enumerate(own[:room]):
            is_paired = position < len(other) and len(line) > _SHORT_LINE
            yield DiffLine(sign, _marked(line, other[position])) if is_paired else _whole(sign, line)
        yield from [_GAP] if len(own) > room else []


def _whole(sign: str, line: str) -> DiffLine:
    return DiffLine(sign, [TextRun(_clipped(line, _SHOWN_WIDTH // 2, _SHOWN_WIDTH // 2))])


def _marked(line: str, other: str) -> list[TextRun]:
    """Returns the line, with the words marked that the other lacks, and long shared stretches cut out."""
    blocks = _blocks(_WORD.findall(line), _WORD.findall(other))
    shared = sum(len("".join(own)) for own, theirs in blocks if own == theirs)
    if shared < min(len(line), len(other)) / 2:  # It was rewritten, and marks would only confuse.
        return list(_whole(" ", line).pieces)
    pieces = []
    for position, (own, theirs) in enumerate(blocks[: 2 * _SHOWN_LINES]):
        text = "".join(own)
        if own != theirs:
            pieces.append(TextRun(_clipped(text, _SHOWN_WIDTH // 2, _SHOWN_WIDTH // 2), is_marked=bool(text)))
        else:
            is_first, is_last = position == 0, position == len(blocks) - 1
            pieces.append(TextRun(_clipped(text, 0 if is_first else _AROUND, 0 if is_last else _AROUND)))
    return [*pieces, TextRun("…")] if len(blocks) > 2 * _SHOWN_LINES else pieces


def _clipped(text: str, start: int, end: int) -> str:
    """Keeps that many characters at each end."""
    return text if len(text) <= start + end + 1 else f"{text[:start]}…{text[len(text) - end :]}"

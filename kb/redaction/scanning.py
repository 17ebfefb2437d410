"""Picks the few parts of a text that could hold a secret, and hands them to the finders."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import re2

from kb.redaction.escaped_documents import found_when_unescaped
from kb.redaction.patterns import linear_regex, re2_options, regex

Span = tuple[int, int]
Cues = Iterator[Any]  # RE2's matches, in the order of the text.

# Text is scanned in blocks of whole lines, and a finder reads only the blocks that hint at work for it.
BLOCK_SIZE = 4096
_ESCAPED_LINE_END = regex(rb"\\n")


class Finder(NamedTuple):
    """One way of finding secrets. `find` is given the whole text and the matches of `cue` in it.

    The cue is an RE2 pattern that matches within one line. All text is scanned for it, which is slow to
    start if it has long counts or opens with a repeat. Such a cue needs a `hint` to be scanned for instead:
    a simpler pattern that matches wherever the cue does.
    """

    cue: str
    find: Callable[[bytes, Cues], Iterator[Span]]
    hint: str = ""


class Scanner:
    """Reads a text once for all its finders, so a new finder does not slow ordinary lines down."""

    def __init__(self, finders: Sequence[Finder]) -> None:
        self._finders = [(linear_regex(finder.cue), finder.find) for finder in finders]
        hints = re2.Set.SearchSet(re2_options())
        for finder in finders:
            hints.Add((finder.hint or finder.cue).encode())
        hints.Compile()
        self.hinted: Callable[[bytes], list[int] | None] = hints.Match

    def secrets(self, data: bytes, parts: Iterable[Span] | None = None) -> list[Span]:
        """The spans of the secrets, unordered and perhaps overlapping.

        Cues are sought only in `parts`, if given.
        """
        blocks_by_finder = defaultdict(list)
        spans: list[Span] = []
        for end, last in parts or [(0, len(data))]:
            while end < last:
                start, end = end, data.find(b"\n", end + BLOCK_SIZE, last) + 1 or last
                if indexes := self.hinted(data[start:end]):
                    for index in indexes:
                        blocks_by_finder[index].append((start, end))
                    spans += self._in_escaped_lines(data, start, end)
        for index, blocks in blocks_by_finder.items():
            cue, find = self._finders[index]
            spans += find(data, chain.from_iterable(cue.finditer(data, *block) for block in blocks))
        return spans

    def _in_escaped_lines(self, data: bytes, start: int, end: int) -> Iterator[Span]:
        while escape := _ESCAPED_LINE_END.search(data, start, end):
            first = data.rfind(b"\n", 0, escape.start()) + 1
            start = data.find(b"\n", escape.start()) + 1 or len(data)
            if self.hinted(data[first:start]):
                yield from found_when_unescaped(data, first, start, self.secrets)

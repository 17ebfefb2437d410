"""Replaces a known secret in a text: its whole copies, and what is left of it where a text was cut short."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz.distance import Prefix

PURGE_MARKER = "(purged)"
_ELLIPSIS = "…"
_CUT = re.compile(r"…|\.\.\.|$", re.MULTILINE)
# Beside an ellipsis, this much of the secret is taken for it. Less could well be the start of another word.
_SURE_FRAGMENT = 6
# A shorter fragment, or one with no ellipsis, must follow the same text as a whole copy does.
_SHORTEST_FRAGMENT, _LEAD_IN = 4, 30
SHORTEST_SECRET, LONGEST_SECRET = len(PURGE_MARKER), 10_000


class Leak:
    """Call `note` with every text that holds the secret whole, then `removed_from` with any text."""

    def __init__(self, spellings: Sequence[str]) -> None:
        self._spellings = sorted(spellings, key=len, reverse=True)
        self._lead_ins: set[str] = set()

    @property
    def needles(self) -> set[str]:
        """Every copy holds one of these. Letters and digits read the same in a database's text for JSON."""
        ends = [each[:_SHORTEST_FRAGMENT] for each in self._spellings]
        ends += [each[-_SURE_FRAGMENT:] for each in self._spellings]
        return {max(re.findall("[A-Za-z0-9]+", end), key=len, default="") for end in ends}

    def note(self, text: str) -> None:
        for spelling in self._spellings:
            self._lead_ins.update(_lead_in(text, start) for start in _places(text, spelling))

    def removed_from(self, text: str, marker: str = PURGE_MARKER) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, marker)
        for spelling in self._spellings:
            text = self._without_starts(_without_ends(text, spelling, marker), spelling, marker)
        return text

    def _without_starts(self, text: str, spelling: str, marker: str) -> str:
        pieces, done = [], 0
        for start in _places(text, spelling[:_SHORTEST_FRAGMENT]):
            length = Prefix.similarity(spelling, text[start : start + len(spelling)])
            if start < done or not (cut := _CUT.match(text, start + length)):
                continue
            lead_in = _lead_in(text, start)
            is_in_place = len(lead_in) == _LEAD_IN and lead_in in self._lead_ins
            if is_in_place or (cut[0] == _ELLIPSIS and length >= _SURE_FRAGMENT):
                pieces += [text[done:start], marker]
                done = start + length
        return "".join([*pieces, text[done:]])


def replaced_by_markers(marked: str, text: str) -> Iterator[str]:
    """What `text` has at the places where `marked` has a marker. A place is told by the text around it."""
    pieces = marked.split(PURGE_MARKER)
    surroundings = {(one[-_LEAD_IN:], other[:_LEAD_IN]) for one, other in pairwise(pieces)} - {("", "")}
    for before, after in surroundings:
        for secret in _texts_between(before, after, text):
            has_run_on = PURGE_MARKER in secret or (before and before in secret)
            if len(secret) >= SHORTEST_SECRET and not has_run_on:
                yield secret


def _texts_between(before: str, after: str, text: str) -> Iterator[str]:
    if before and len(before + after) >= _LEAD_IN:
        places = list(_places(text, before))
    else:  # With little text to go by, the marker is at the start, and so must the secret be.
        places = [0] if text.startswith(before) else []
    for start in (place + len(before) for place in places):
        rest = text[start : start + LONGEST_SECRET + len(after)]
        if not after:
            # Where a marker ends the text, more may have been written since, so only one word is taken.
            yield from rest.split(maxsplit=1)[:1]
        elif (end := rest.find(after, 1)) > 0:
            yield rest[:end]


def _without_ends(text: str, spelling: str, marker: str) -> str:
    if spelling[-_SURE_FRAGMENT:] not in text:
        return text
    first, *others = text.split(_ELLIPSIS)
    for index, piece in enumerate(others):
        lengths = range(min(len(spelling), len(piece)), _SURE_FRAGMENT - 1, -1)
        if length := next((each for each in lengths if spelling.endswith(piece[:each])), 0):
            others[index] = marker + piece[length:]
    return _ELLIPSIS.join([first, *others])


def _places(text: str, part: str) -> Iterator[int]:
    position = text.find(part)
    while position >= 0:
        yield position
        position = text.find(part, position + 1)


def _lead_in(text: str, start: int) -> str:
    """What comes before `start`. Spaces are left out, because a title joins the lines that it is made of."""
    return "".join(text[max(start - 10 * _LEAD_IN, 0) : start].split())[-_LEAD_IN:]

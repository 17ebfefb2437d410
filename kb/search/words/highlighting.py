"""Finds a query's words in a bug's texts: the ranges to highlight, and the passage to show."""

import re
import string
from collections.abc import Iterator, Sequence
from itertools import islice

from kb.report.previews import Spans
from kb.search.words import terms
from kb.search.words.phrases import pattern_of
from kb.search.words.query import Query
from kb.search.words.texts import BODY, REFERENCE, TITLE, BugText

SNIPPET_LENGTH, TITLE_LENGTH = 200, 300
_LEAD = 40  # A snippet starts this many characters before its first word of the query.
_PLACES_PER_WORD = 4
_IS_PLAIN_WORD = re.compile("[A-Za-z][a-z]*").fullmatch
_NOISE = re.compile(r"\x1b\[[0-9;]*m|```\w*|\{(?:code|noformat)[^}\n]*\}|[\x00-\x1f\x7f-\x9f]")


class Highlighter:
    def __init__(self, query: Query) -> None:
        self._phrases = list(map(pattern_of, query.phrases))
        free = [word for word in query.words if not word.is_quoted]
        self._terms = {term for word in free for term in word.terms}
        initials = {start[0] for term in self._terms for start in terms.starts_of(term)}
        self._other_initials = {each for each in string.ascii_letters if each.lower() not in initials}
        self._starts = [
            ({start for term in word.terms for start in terms.starts_of(term)}, query.rarity(word))
            for word in free
        ]

    def spans(self, text: str) -> Spans:
        """The character ranges of a short text that the query's words and phrases account for."""
        found = [match.span() for pattern in self._phrases for match in pattern.finditer(text)]
        for match in terms.TOKEN.finditer(text):
            # Stemming is slow, and it leaves the initial of a plain word as it is.
            if (token := match[0])[0] in self._other_initials and _IS_PLAIN_WORD(token):
                continue
            if self._terms.isdisjoint(terms.terms_of(token)):
                continue
            if terms.is_unspaced(match[0]):
                found += self._unspaced_spans(text, *match.span())
            else:
                found.append(match.span())
        merged: list[tuple[int, int]] = []
        for start, end in sorted(found):
            if merged and start <= merged[-1][1]:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            else:
                merged.append((start, end))
        return tuple(merged)

    def snippet(self, texts: Sequence[BugText]) -> tuple[str, str]:
        """The name of the place whose passage holds the most of the query, and that passage.

        If no text holds any of it, this is the start of the report.
        """
        texts = [each for each in texts if each.place not in (TITLE, REFERENCE)]
        if not texts:
            return "", ""
        best, start, most = next((each for each in texts if each.place == BODY), texts[0]), 0, 0.0
        for text in texts:
            places = sorted(self._places(text.text))
            for first, (position, *_) in enumerate(places):
                end = position + SNIPPET_LENGTH - _LEAD
                near = {word: worth for at, word, worth in places[first:] if at < end}
                if (worth := sum(near.values())) > most:
                    best, start, most = text, position, worth
        return best.place, _stretch(best.text, start)

    def _places(self, text: str) -> Iterator[tuple[int, int, float]]:
        """The position, number and worth of each of the query's words in the text.

        Words are found by how they start, since cutting a long text into terms would be slow.
        """
        lower = text.lower()
        for number, (starts, worth) in enumerate(self._starts):
            for start in starts:
                position = -1
                for _ in range(_PLACES_PER_WORD):
                    if (position := lower.find(start, position + 1)) < 0:
                        break
                    yield position, number, worth
        # A phrase is worth more than all the loose words.
        worth = 1 + sum(worth for _, worth in self._starts)
        for number, pattern in enumerate(self._phrases, len(self._starts)):
            yield from ((each.start(), number, worth) for each in islice(pattern.finditer(text), 1))

    def _unspaced_spans(self, text: str, start: int, end: int) -> list[tuple[int, int]]:
        # The characters and pairs of the query within a run of Chinese, Japanese or Korean.
        ranges = ((at, at + size) for at in range(start, end) for size in (1, 2) if at + size <= end)
        return [(first, last) for first, last in ranges if text[first:last] in self._terms]


def _stretch(text: str, position: int) -> str:
    """A snippet of whole words on one line, which starts a little before the position."""
    start = position - _LEAD if position > _LEAD else 0
    if start and (space := re.search(r"\s", text[start:position])):
        start += space.end()
    end = start + 3 * SNIPPET_LENGTH  # More is taken than is shown, since runs of spaces are dropped.
    line = " ".join(_NOISE.sub(" ", text[start:end]).split())
    is_cut = len(line) > SNIPPET_LENGTH or end < len(text)
    if len(line) > SNIPPET_LENGTH:
        line = line[: max(line.rfind(" ", 0, SNIPPET_LENGTH), SNIPPET_LENGTH - _LEAD)]
    return "…" * bool(start) + line + "…" * is_cut

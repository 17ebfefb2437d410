"""Marks the distinctive words that a failure shares with a bug."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from kb.logs.lines import LogLine
from kb.logs.words import SHAPE_BITS, WORD, spellings
from kb.search.decide.alignment import Alignment
from kb.search.matches import MatchedLine

MOST_LINES = 40
_LONGEST_SHOWN = 2000
_TELLING = 0.4
Spans = tuple[tuple[int, int], ...]


def matched_lines(alignment: Alignment) -> tuple[MatchedLine, ...]:
    pasted = alignment.pasted
    shared: dict[LogLine, set[int]] = defaultdict(set)
    telling = set()
    for place in (place for place, agrees in enumerate(alignment.pasted_agrees) if agrees):
        shared[pasted.lines[place]].add(pasted.ids[place])
        if pasted.rarities[place] >= min(_TELLING, max(pasted.rarities)):
            telling.add(pasted.ids[place])
    for line, frame in zip(pasted.failure.frames, pasted.frames, strict=False):
        if frame in alignment.recorded.frames:
            shared[line] = {word >> SHAPE_BITS for word in frame}
            telling |= shared[line]

    by_number: dict[int, MatchedLine] = {}
    for line in sorted(shared, key=lambda line: line.number)[:MOST_LINES]:
        spelled = spellings(line.message)
        ways = [
            {way for word in ids for way in spelled.get(word, ())}
            for ids in (shared[line], shared[line] & telling)
        ]
        # The search starts at the message, so that no prefix is marked.
        spans = _spans(line.logged, ways[0], ways[1], start=max(line.logged.find(line.message[:12]), 0))
        earlier = by_number[line.number].spans if line.number in by_number else ()
        by_number[line.number] = MatchedLine(line.number, line.logged, _merged({*earlier, *spans}))
    return tuple(by_number.values())


def signature_lines(found: Mapping[int, str], lines: Sequence[LogLine]) -> tuple[MatchedLine, ...]:
    logged = {line.number: line.logged for line in lines if line.number in found}
    matched = []
    for number, piece in sorted(found.items())[:MOST_LINES]:
        text, words = logged[number], set(WORD.findall(piece))
        start = text.find(piece)
        matched.append(
            MatchedLine(
                number, text, ((start, start + len(piece)),) if start >= 0 else _spans(text, words, words)
            )
        )
    return tuple(matched)


def _spans(text: str, shared: set[str], telling: set[str], start: int = 0) -> Spans:
    """The ranges to mark. Each runs from one `telling` word to another, with only `shared` words between."""
    spans: list[tuple[int, int]] = []
    joins = False
    for word in WORD.finditer(text, start, start + _LONGEST_SHOWN):
        if word[0] in telling:
            spans.append((spans.pop()[0] if joins else word.start(), word.end()))
        joins = word[0] in telling or (joins and word[0] in shared)
    return tuple(spans)


def _merged(spans: set[tuple[int, int]]) -> Spans:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return tuple(merged)

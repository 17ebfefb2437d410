"""What a result shows of its bug: the words in their setting, the fixed versions, and its relatives."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from kb.models import Bug
from kb.models.prepared import listed
from kb.models.visibility import Viewer
from kb.report.previews import Preview, Relative, Spans
from kb.search.words import terms
from kb.search.words.grouping import FoundFamily
from kb.search.words.phrases import pattern_of
from kb.search.words.query import Query
from kb.search.words.texts import BODY, REFERENCE, TITLE, WORKAROUND, BugText, texts_of
from kb.verdicts.stored import evidence_for

SNIPPET_LENGTH, TITLE_LENGTH = 200, 300
_LEAD = 40
_PLACES_PER_WORD = 4
_MOST_RELATIVES = 5
_NOISE = re.compile(r"\x1b\[[0-9;]*m|```\w*|\{(?:code|noformat)[^}\n]*\}|[\x00-\x1f\x7f-\x9f]")


def previews_of(
    bugs: Sequence[Bug], hits: Sequence[FoundFamily], query: Query, viewer: Viewer
) -> dict[int, Preview]:
    """A preview of each bug, by its id. A bug that leads one of the `hits` names that hit's relatives."""
    if not bugs:
        return {}
    wanted = {bug.pk for bug in bugs}
    leading = {hit.bug_id: hit for hit in hits if hit.bug_id in wanted}
    shown = [leading.get(bug.pk) or FoundFamily(bug.pk, 0, bug.pk) for bug in bugs]
    texts = texts_of({each for hit in shown for each in (hit.bug_id, hit.found_id)}, viewer)
    evidence = evidence_for(bugs, viewer)
    relatives = _relatives([each for hit in shown for each in hit.relatives[:_MOST_RELATIVES]], viewer)
    highlighter = Highlighter(query)

    def preview(bug: Bug, hit: FoundFamily) -> Preview:
        own = texts.get(bug.pk, [])
        # What was found may be only the title of a duplicate.
        others = [] if hit.found_id == bug.pk else texts.get(hit.found_id, [])
        place, snippet = highlighter.snippet(
            [*own[1:], *(each._replace(place="duplicate") for each in others)]
        )
        return Preview(
            title_spans=highlighter.spans(bug.title[:TITLE_LENGTH]),
            place=place,
            snippet=snippet,
            spans=highlighter.spans(snippet),
            fixed_in=evidence[bug.pk].timeline.fixed_in,
            has_workaround=any(each.place == WORKAROUND for each in own),
            relatives=[relatives[each] for each in hit.relatives[:_MOST_RELATIVES] if each in relatives],
            more_relatives=len(hit.relatives[_MOST_RELATIVES:]),
        )

    return {bug.pk: preview(bug, hit) for bug, hit in zip(bugs, shown, strict=True)}


def _relatives(bug_ids: list[int], viewer: Viewer) -> dict[int, Relative]:
    if not bug_ids:
        return {}
    rows = Bug.objects.visible_to(viewer).filter(pk__in=listed(bug_ids)).values_list("pk", "external_id")
    return {pk: Relative(pk, name) for pk, name in rows}


class Highlighter:
    def __init__(self, query: Query) -> None:
        self._phrases = list(map(pattern_of, query.phrases))
        free = [word for word in query.words if not word.is_quoted]
        self._terms = {term for word in free for term in word.terms}
        self._starts = [
            ({start for term in word.terms for start in terms.starts_of(term)}, query.rarity(word))
            for word in free
        ]

    def spans(self, text: str) -> Spans:
        """The character ranges of a short text that the query's words and phrases account for."""
        found = [match.span() for pattern in self._phrases for match in pattern.finditer(text)]
        for match in terms.TOKEN.finditer(text):
            if self._terms.isdisjoint(terms.terms_of(match[0])):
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
        """The place and the stretch that hold the most of the query. Failing any, how the report begins."""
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
        """Where a word may stand, which word, and its worth. Cutting a long text into terms would be slow."""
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
        ranges = ((at, at + size) for at in range(start, end) for size in (1, 2) if at + size <= end)
        return [(first, last) for first, last in ranges if text[first:last] in self._terms]


def _stretch(text: str, position: int) -> str:
    """One line of whole words, from a little before the position."""
    start = position - _LEAD if position > _LEAD else 0
    if start and (space := re.search(r"\s", text[start:position])):
        start += space.end()
    end = start + 3 * SNIPPET_LENGTH  # Indented text shrinks.
    line = " ".join(_NOISE.sub(" ", text[start:end]).split())
    is_cut = len(line) > SNIPPET_LENGTH or end < len(text)
    if len(line) > SNIPPET_LENGTH:
        line = line[: max(line.rfind(" ", 0, SNIPPET_LENGTH), SNIPPET_LENGTH - _LEAD)]
    return "…" * bool(start) + line + "…" * is_cut

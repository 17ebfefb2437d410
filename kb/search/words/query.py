"""Reads what a person typed, and finds the terms of the index that can stand for each word."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from kb.models.visibility import Viewer
from kb.search.words import slips, terms
from kb.search.words.postings import EVERY_BUG, SIGNED_BUG
from kb.search.words.vocabulary import Vocabulary

MOST_WORDS = 40
_PHRASE = re.compile(r'["“„]([^"“”]+)["”“]')
_SHORTEST_START = 3
_MOST_GUESSED_WORDS, _MOST_COMPLETIONS, _MOST_CORRECTIONS = 4, 8, 2
# Reporters mistype too, so a word that two bugs hold is still corrected to one that 20 times as many hold.
_RARE, _MORE_COMMON = 2, 20
_LONGEST_ENDING = 5
_VAGUE_TERMS = frozenset(
    map(
        terms.stem,
        """about after again all any before get how no not only out since some still up what why without
        bug error fail issue problem work wrong""".split(),  # noqa: SIM905
    )
)


@dataclass
class Word:
    """A word to look for. A bug holds it if it has its own `term` or one of the `others`."""

    typed: str
    term: str
    is_quoted: bool = False
    whole: "Word | None" = None  # The identifier that it is a part of, whose holders hold the part too.
    has_parts: bool = False
    others: list[str] = field(default_factory=list)
    correction: str = ""

    @property
    def terms(self) -> list[str]:
        return list(dict.fromkeys([self.term, *self.others, *(self.whole.terms if self.whole else ())]))


class Query:
    """A search's words and quoted phrases.

    With `is_unfinished`, the last word may be only the start of one.
    """

    def __init__(self, text: str, viewer: Viewer, *, is_unfinished: bool = False) -> None:
        self.text = text = unicodedata.normalize("NFKC", text)
        self.phrases = [phrase for phrase in _PHRASE.findall(text) if terms.tokens_of(phrase)]
        self.vocabulary = Vocabulary(viewer)
        typed = _distinct(
            word
            for number, piece in enumerate(_PHRASE.split(text))
            for token in terms.tokens_of(piece)
            for word in _words_in(token, is_quoted=number % 2 == 1)
        )
        self._is_cut = len(typed) > MOST_WORDS
        del typed[MOST_WORDS:]
        self.vocabulary.load([EVERY_BUG, SIGNED_BUG, *(word.term for word in typed)])
        self._complete_and_correct(typed, is_unfinished and text[-1:].isalnum())
        self.words = [word for word in typed if self.bugs_with(word)]
        # An identifier that no bug has whole is still found by its parts.
        self.missing = [word for word in typed if not (word.has_parts or self.bugs_with(word))]

    @cached_property
    def length(self) -> int:
        """How many words there are. A name such as CVE-2024-1234 that stands alone is one."""
        tokens = terms.tokens_of(self.text)
        unspaced = sum(max(len(token) // 2, 1) for token in tokens if terms.is_unspaced(token))
        spaced = sum(bool(terms.terms_of(token)) for token in tokens if not terms.is_unspaced(token))
        return unspaced + (spaced if self.text.split()[1:] else min(spaced, 1))

    @property
    def cannot_match(self) -> bool:
        """Whether the words that no bug has are so essential that nothing may be found.

        A phrase, or a lone name such as CVE-2024-9999, needs all its words. And "mail not sent" must not be
        found by "not" alone.
        """
        if self.missing and all(word.term in _VAGUE_TERMS for word in self.words):
            return True
        return not self.words or any(word.is_quoted or self.length == 1 for word in self.missing)

    @property
    def notices(self) -> list[str]:
        """Sentences that say what was searched for, where that is not what was typed."""
        notices = [
            f"Searched for “{word.correction}” as well as “{word.typed}”."
            for word in self.words
            if word.correction
        ]
        missing = [f"“{word.typed}”" for word in self.missing if not terms.is_unspaced(word.typed)]
        notices += [f"No bug has {' or '.join(missing)}."] * bool(missing)
        return notices + [f"Only the first {MOST_WORDS} words were searched for."] * self._is_cut

    def bugs_with(self, word: Word) -> int:
        """About how many bugs hold the word."""
        return max(map(self.vocabulary.bugs_with, word.terms))

    def rarity(self, word: Word) -> float:
        """BM25's inverse document frequency."""
        holders = self.bugs_with(word)
        return math.log(1 + (self.vocabulary.bugs_with(EVERY_BUG) - holders + 0.5) / (holders + 0.5))

    def _complete_and_correct(self, words: list[Word], is_unfinished: bool) -> None:
        count = self.vocabulary.bugs_with
        free = [word for word in words if not word.is_quoted and not terms.is_unspaced(word.typed)]
        doubtful = [word for word in free if count(word.term) <= _RARE][:_MOST_GUESSED_WORDS]
        for word in free:
            is_last = is_unfinished and word is words[-1]
            if is_last or (word in doubtful and not count(word.term) and _may_be_a_start(word.typed)):
                word.others += self._completions(word)
        # A whole identifier is left to its parts, which are shorter and can each be corrected.
        self._correct([word for word in doubtful if not word.has_parts])

    def _correct(self, words: list[Word]) -> None:
        count = self.vocabulary.bugs_with
        neighbours = [slips.neighbours_by_term(word.typed) for word in words]
        self.vocabulary.load(term for near in neighbours for term in near)
        for word, near in zip(words, neighbours, strict=True):
            least = _MORE_COMMON * max(map(count, [word.term, *word.others]))
            likely = sorted((term for term in near if count(term) > least), key=count, reverse=True)
            meant = {
                term: spelling
                for term in likely
                if (spelling := slips.correction(word.typed, term, near[term]))
            }
            word.others += list(meant)[:_MOST_CORRECTIONS]
            word.correction = next(iter(meant.values()), "")

    def _completions(self, word: Word) -> list[str]:
        start = word.typed
        # "terminati" is longer than the term that it will become, "termin".
        shorter = [
            start[:-cut] for cut in range(1, _LONGEST_ENDING + 1) if len(start) - cut > _LONGEST_ENDING
        ]
        self.vocabulary.load(shorter)
        found = self.vocabulary.starting_with(start) or list(filter(self.vocabulary.bugs_with, shorter))[:1]
        return sorted(found, key=self.vocabulary.bugs_with, reverse=True)[:_MOST_COMPLETIONS]


def _words_in(token: str, is_quoted: bool) -> Iterator[Word]:
    if terms.is_unspaced(token):
        yield from (Word(pair, pair, is_quoted) for pair in terms.character_pairs(token) or [token])
    elif not terms.is_stop_word(typed := terms.joined(token)):
        parts = list(filter(terms.is_searchable_part, terms.parts_of(token)))
        whole = Word(typed, terms.stem(typed), is_quoted, has_parts=bool(parts))
        yield from (Word(part, terms.stem(part), is_quoted, whole) for part in parts)
        yield whole


def _distinct(words: Iterable[Word]) -> list[Word]:
    by_term: dict[str, Word] = {}
    for word in words:
        by_term.setdefault(word.term, word).is_quoted |= word.is_quoted
    return list(by_term.values())


def _may_be_a_start(typed: str) -> bool:
    """A number or a version means itself only."""
    return len(typed) >= _SHORTEST_START and not typed.replace(".", "").isdigit()

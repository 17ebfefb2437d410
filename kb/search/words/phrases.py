"""Checks quoted phrases against the bugs' texts, since the index knows only that their words are there."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from kb.batches import batched
from kb.models.visibility import Viewer
from kb.search.words.terms import is_unspaced
from kb.search.words.texts import texts_of


def pattern_of(phrase: str) -> re.Pattern[str]:
    """A pattern for the phrase in any case and with any spacing. It neither starts nor ends inside a word."""
    return re.compile(_expression(phrase), re.IGNORECASE)


def _expression(phrase: str) -> str:
    first, *others = words = phrase.split()
    # The check of what precedes the first word comes after that word, so that `re` can skip ahead to it.
    start = rf"(?<![^\W_]{re.escape(first)})" if _is_letter(first[0]) else ""
    end = r"(?![^\W_])" if _is_letter(words[-1][-1]) else ""
    return r"\s+".join([re.escape(first) + start, *map(re.escape, others)]) + end


def bugs_with_phrases(phrases: Sequence[str], bug_ids: Sequence[int], viewer: Viewer) -> Iterator[int]:
    """Those of the bugs that have every phrase, read a hundred at a time as they are asked for."""
    # Folding the case of the texts is several times as fast as a pattern that ignores it.
    patterns = [re.compile(_expression(phrase.casefold())) for phrase in phrases]
    for batch in batched(bug_ids, 100):
        for bug_id, texts in texts_of(batch, viewer).items():
            whole_text = unicodedata.normalize("NFKC", "\0".join(each.text for each in texts)).casefold()
            if all(pattern.search(whole_text) for pattern in patterns):
                yield bug_id


def _is_letter(character: str) -> bool:
    return character.isalnum() and not is_unspaced(character)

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
    words = phrase.split()
    start = r"(?<![^\W_])" if _is_letter(words[0][0]) else ""
    end = r"(?![^\W_])" if _is_letter(words[-1][-1]) else ""
    return re.compile(start + r"\s+".join(map(re.escape, words)) + end, re.IGNORECASE)


def bugs_with_phrases(phrases: Sequence[str], bug_ids: Sequence[int], viewer: Viewer) -> Iterator[int]:
    """Those of the bugs that have every phrase, read a hundred at a time as they are asked for."""
    patterns = list(map(pattern_of, phrases))
    for batch in batched(bug_ids, 100):
        for bug_id, texts in texts_of(batch, viewer).items():
            whole_text = unicodedata.normalize("NFKC", "\0".join(each.text for each in texts))
            if all(pattern.search(whole_text) for pattern in patterns):
                yield bug_id


def _is_letter(character: str) -> bool:
    return character.isalnum() and not is_unspaced(character)

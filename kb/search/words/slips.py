"""Proposes what a mistyped word was meant to be."""

import string
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from kb.logs.common_words import common_words
from kb.search.words.terms import stem

if TYPE_CHECKING:
    from spellchecker import SpellChecker

_SHORTEST, _LONGEST = 4, 24


def neighbours_by_term(typed: str) -> dict[str, list[str]]:
    """The spellings that are one typing slip away, by their stems. Trying them costs the same in any base."""
    neighbours: dict[str, list[str]] = {}
    if _SHORTEST <= len(typed) <= _LONGEST and typed.isascii() and typed.isalpha():
        for spelling in () if typed in common_words() else _one_slip_from(typed):
            neighbours.setdefault(stem(spelling), []).append(spelling)
    return neighbours


def correction(typed: str, term: str, spellings: list[str]) -> str:
    """Which of a term's spellings was meant, or "" if none was.

    A small base lacks most of the language, so a dictionary says that "mail" is no slip for "fail".
    """
    if _is_english(typed):
        return ""
    if words := list(filter(_is_english, spellings)):
        return words[0]
    # "changs" has the stem of "change", but is no word. A name such as "kubelets" is in no dictionary.
    is_name = not (_is_english(term) or _is_english(term + "e"))
    return min(spellings, key=len) if is_name else ""


def _one_slip_from(word: str) -> Iterator[str]:
    """The word with two letters swapped, or with one added, dropped or changed.

    A short name such as "etcd" is one letter from many words, so none of its letters is dropped or changed.
    """
    for place in range(len(word) + 1):
        before, after = word[:place], word[place:]
        yield before + after[1:2] + after[:1] + after[2:]
        yield from (before + letter + after for letter in string.ascii_lowercase)
        if len(word) > _SHORTEST:
            yield before + after[1:]
            yield from (before + letter + after[1:] for letter in string.ascii_lowercase)


def _is_english(word: str) -> bool:
    return word in common_words() or word in _dictionary()


@cache
def _dictionary() -> "SpellChecker":
    # It takes a fifth of a second to load, and most processes never need it.
    from spellchecker import SpellChecker

    return SpellChecker()

"""Remembers what was worked out for a text, since logs and reports repeat their lines."""

from collections.abc import Callable
from typing import TypeVar

Text = TypeVar("Text", str, bytes)
T = TypeVar("T")
# An entry takes about as much memory as this many characters do, besides its text.
_ENTRY_SIZE = 100


class TextCache(dict[Text, T]):
    """A dictionary that computes a missing value.

    Unlike `lru_cache`, it bounds the characters that it holds, and not the entries. When it is full, it is
    emptied.
    """

    def __init__(self, compute: Callable[[Text], T], most_characters: int = 4_000_000) -> None:
        self._compute: Callable[[Text], T] = compute
        self._most, self._held = most_characters, 0

    def __missing__(self, text: Text) -> T:
        self.remember(text, result := self._compute(text))
        return result

    def remember(self, text: Text, result: T) -> None:
        self._held += len(text) + _ENTRY_SIZE
        if self._held > self._most:
            self.clear()
            self._held = 0
        self[text] = result

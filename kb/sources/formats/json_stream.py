"""Reads JSON of any size, one listed item at a time."""

import json
import re
from collections.abc import Collection, Iterator
from typing import IO, Any

from kb.limits import ENTRY_LIMIT, MEGABYTE, VALUE_LIMIT
from kb.sources.entries import SourceError

TOO_LARGE = f"One entry is over the limit of {ENTRY_LIMIT // MEGABYTE} MB."
TOO_MANY_VALUES = f"One entry holds over {VALUE_LIMIT:,} values."
_STRING_OR_MARK = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|([\[{])|([\]}])|(,)', re.DOTALL)
_NOT_SPACE = re.compile(r"\S")
_CHUNK = 256 * 1024
# An error this close to the end of the buffer may only mean that a literal was cut in two.
_LONGEST_LITERAL = 32


def has_too_many_values(text: str, start: int = 0) -> bool:
    """Whether the value at `start` has more than VALUE_LIMIT parts.

    They are counted unparsed: "{}," grows 25-fold if parsed.
    """
    if len(text) - start <= VALUE_LIMIT:
        return False
    depth = values = 0
    for token in _STRING_OR_MARK.finditer(text, start):
        opens, closes, separates = token.groups()
        depth += bool(opens) - bool(closes)
        values += bool(opens or separates)
        if depth <= 0 or values > VALUE_LIMIT:
            break
    return values > VALUE_LIMIT


class _Decoder(json.JSONDecoder):
    def raw_decode(self, s: str, idx: int = 0) -> tuple[Any, int]:
        if has_too_many_values(s, idx):
            raise SourceError(TOO_MANY_VALUES)
        return super().raw_decode(s, idx)


# An unquoted version such as 4.10 must not become 4.1.
DECODER = _Decoder(strict=False, parse_float=str)


def documents(file: IO[str], lists: Collection[str]) -> Iterator[tuple[str, Any]]:
    """Yields each top-level value as ("", value), and each item of a top-level list likewise.

    An object's list that is named in `lists` is yielded item by item as (name, item). The rest of the object
    follows.
    """
    cursor = _Cursor(file)
    while opener := cursor.peek():
        if opener == "[":
            yield from (("", cursor.value()) for _ in cursor.each("[", "]"))
        elif opener == "{":
            yield from _members(cursor, lists)
        else:
            yield "", cursor.value()


def _members(cursor: "_Cursor", lists: Collection[str]) -> Iterator[tuple[str, Any]]:
    rest: dict[str, Any] = {}
    for _ in cursor.each("{", "}"):
        name = str(cursor.value())
        cursor.take(":")
        if name in lists and cursor.peek() == "[":
            yield from ((name, cursor.value()) for _ in cursor.each("[", "]"))
            rest[name] = []
        else:
            rest[name] = cursor.value()
    yield "", rest


class _Cursor:
    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self._buffer = ""
        self._at = 0
        self._lines_passed = 0

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._buffer, self._at)):
            self._at = len(self._buffer)
            if not self._fill():
                return ""
        self._at = found.start()
        return found[0]

    def take(self, expected: str) -> None:
        if self.peek() != expected:
            raise self._error(f"Expecting '{expected}'", self._at, is_cut=not self.peek())
        self._at += 1

    def each(self, opener: str, closer: str) -> Iterator[None]:
        """Steps through a list or an object, yielding before each item so that the caller can read it."""
        self.take(opener)
        if self.peek() != closer:
            yield
            while self.peek() == ",":
                self.take(",")
                yield
        self.take(closer)

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                is_cut = "Unterminated" in error.msg or len(self._buffer) - error.pos < _LONGEST_LITERAL
                if not (is_cut and self._fill()):
                    at_end = "Unterminated" in error.msg or not self._buffer[error.pos :].strip()
                    raise self._error(error.msg, error.pos, is_cut=at_end) from None
            else:
                # A number at the end of the buffer may go on.
                if len(self._buffer) - end > _LONGEST_LITERAL or not self._fill():
                    self._at = end
                    return value

    def _fill(self) -> bool:
        """Reads more, and says whether there was any.

        It doubles what is unread, so that a large value is parsed only a few times over.
        """
        unread = len(self._buffer) - self._at
        if unread > ENTRY_LIMIT:
            raise SourceError(TOO_LARGE)
        if more := self._file.read(min(max(_CHUNK, unread), ENTRY_LIMIT - unread + 1)):
            self._lines_passed += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _error(self, message: str, position: int, *, is_cut: bool) -> SourceError:
        line = self._lines_passed + self._buffer.count("\n", 0, position) + 1
        return SourceError(f"The JSON is {'cut short' if is_cut else 'malformed'} at line {line}: {message}.")

"""Turns a file's bytes into text, and notices where some of them were in another encoding."""

import re
from collections.abc import Iterable, Iterator

import webencodings

REPLACEMENT = "\N{REPLACEMENT CHARACTER}"
# This finds ASCII words, or a whole line of ASCII. Read as UTF-16, they would silently turn into Chinese.
_ASCII_TEXT = re.compile(rb" [A-Za-z]{2,}+:? [ -~]{10}|\n\0[ -~]{2,}+\r?\n(?!\0)|\0\n[ -~]{4,}+\r?\n")
_END_KEPT = 4000
# Up to three bytes of ASCII are as likely to be a character of UTF-16.
_SHORTEST_TAIL = 4


class Decoding:
    """Yields chunks as text: UTF-8, unless a byte order mark says otherwise.

    Afterwards, `loss` is a sentence that says why the text cannot stand for the file, or "".
    """

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = chunks
        self.has_bad_bytes, self.loss = False, ""
        # The file may itself hold replacement characters, and only those beyond them show bad bytes.
        self._own_replacements = 0
        self._holds_ascii, self._end = False, b""

    def __iter__(self) -> Iterator[str]:
        replaced = length = 0
        texts, encoding = webencodings.iter_decode(self._watched(), webencodings.UTF8)
        for text in texts:
            replaced, length = replaced + text.count(REPLACEMENT), length + len(text)
            yield text
        self.has_bad_bytes = replaced > self._own_replacements
        if encoding.name != "utf-8" and (self._holds_ascii or _ends_in_utf8(self._end, encoding.name)):
            self.loss = "It begins as UTF-16, and goes on in another encoding."
        elif replaced - self._own_replacements > length / 2:
            self.loss = "Most of it is not UTF-8."

    def _watched(self) -> Iterator[bytes]:
        for chunk in self._chunks:
            self._own_replacements += chunk.count(REPLACEMENT.encode())
            self._holds_ascii = self._holds_ascii or (b"\0" in chunk and bool(_ASCII_TEXT.search(chunk)))
            self._end = (self._end + chunk[-_END_KEPT:])[-_END_KEPT:]
            yield chunk


def _ends_in_utf8(end: bytes, encoding: str) -> bool:
    """Whether what follows the last line break of a UTF-16 file is UTF-8, as after `echo FAIL >> log`."""
    tail = end.rpartition("\n".encode(encoding))[2]
    text = tail.decode(errors="replace")
    if "\0" in text or REPLACEMENT in text:
        return False
    return text.endswith("\n") or (len(tail) >= _SHORTEST_TAIL and tail.isascii() and text.isprintable())

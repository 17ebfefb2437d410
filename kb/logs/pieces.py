"""Cuts a log into pieces of whole lines, so that one of any size is read in the same little memory."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kb.limits import MEGABYTE
from kb.logs.escapes import without_escapes
from kb.redaction.redact import redact_bytes

PIECE_SIZE = 2 * MEGABYTE
# A secret may begin in one piece and end in the next, so each is redacted with the end of the one before.
_OVERLAP = 16_000


class RawPiece(NamedTuple):
    """A piece before it is cleaned: its lines, the number of the first, and the last few lines above it."""

    data: bytes
    first: int
    above: bytes


class Scan(NamedTuple):
    """The numbers of the lines that are worth a closer look."""

    with_cues: list[int]  # These may start a failure or mark a step.
    about_tests: list[int]  # These may say that a test started or passed, which matters only near a failure.


class Piece:
    """A run of a log's lines, in UTF-8 and without escape sequences. The first has the number `first`."""

    def __init__(self, data: bytes, first: int = 1) -> None:
        self.data = data if data.endswith(b"\n") or not data else data + b"\n"
        self.first, self.is_ended = first, data.endswith(b"\n")
        self._ends = np.flatnonzero(np.frombuffer(self.data, np.uint8) == ord("\n"))
        self.numbers = range(first, first + len(self._ends))
        self.scan: Scan | None = None  # This is set if another process has scanned the piece already.

    @cached_property
    def lowered(self) -> bytes:
        return self.data.lower()

    def text(self, number: int) -> str:
        index = number - self.first
        line = self.data[self._ends.item(index - 1) + 1 if index else 0 : self._ends.item(index)]
        if line.isascii():
            return line.decode().rstrip()
        return normalize("NFC", line.decode(errors="replace")).replace("\N{NO-BREAK SPACE}", " ").rstrip()

    def numbers_at(self, offsets: ArrayLike) -> NDArray[np.intp]:
        """The number of the line that holds each of these bytes."""
        return self._ends.searchsorted(np.asarray(offsets, np.intp)) + self.first


def piece_of(text: str) -> Piece:
    """One piece for a short text that is already redacted, such as a stored symptom."""
    return Piece(without_escapes(_with_newlines(text.encode(errors="replace"))))


def pieces_of(texts: Iterable[str]) -> Iterator[Piece]:
    """The redacted pieces of a log that arrives in parts of any length."""
    return map(clean_piece, raw_pieces(texts))


def raw_pieces(texts: Iterable[str]) -> Iterator[RawPiece]:
    first, above = 1, b""
    for data in _whole_lines(texts):
        yield RawPiece(data, first, above)
        # A line longer than a piece goes on in the next, under the same number.
        first += data.count(b"\n")
        end = above + data[-_OVERLAP * 2 :]
        above = end[end.find(b"\n", -_OVERLAP) + 1 if len(end) > _OVERLAP else 0 : end.rfind(b"\n") + 1]


def clean_piece(raw: RawPiece) -> Piece:
    """The piece without escape sequences and secrets."""
    redacted = redact_bytes(without_escapes(raw.above + raw.data))
    return Piece(redacted.split(b"\n", raw.above.count(b"\n"))[-1], raw.first)


def _whole_lines(texts: Iterable[str]) -> Iterator[bytes]:
    """Regroups the texts into runs of at most PIECE_SIZE bytes, cut at a line's end where there is one."""
    held = bytearray()
    for text in texts:
        for start in range(0, len(text), PIECE_SIZE):
            held += text[start : start + PIECE_SIZE].encode(errors="replace")
            while len(held) > PIECE_SIZE:
                ends = (held.rfind(end, 0, PIECE_SIZE) + 1 for end in (b"\n", b"\r", b" "))
                cut = next(filter(None, ends), PIECE_SIZE)
                yield _with_newlines(bytes(held[:cut]))
                del held[:cut]
    if held:
        yield _with_newlines(bytes(held))


def _with_newlines(data: bytes) -> bytes:
    """Turns carriage returns into line feeds, but only in data that has no line feed at all."""
    return data if b"\n" in data else data.replace(b"\r", b"\n")

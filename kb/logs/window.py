"""The part of a log that is being read. A line is parsed only when it is asked for."""

from collections.abc import Iterator

from kb.logs.lines import LogLine, lines_in
from kb.logs.pieces import Piece

_LOOK_AHEAD = 8
_LOOK_BACK = 100
_LAST_LINES, _LINE_START = 10, 300


class Window:
    def __init__(self, piece: Piece) -> None:
        self._piece = self._earlier = piece
        self._parsed: dict[int, list[LogLine]] = {}

    @property
    def last(self) -> int:
        return self._piece.numbers.stop - 1

    def last_lines(self) -> dict[int, str]:
        return {
            number: self._piece.text(number)[:_LINE_START] for number in self._piece.numbers[-_LAST_LINES:]
        }

    def may_end_in_diff(self) -> bool:
        """This spares most logs the parsing of their last lines."""
        return b"@@ -" in self._piece.data[-_LOOK_BACK * _LINE_START :]

    def move_to(self, piece: Piece) -> None:
        if piece is not self._piece:
            self._earlier, self._piece, self._parsed = self._piece, piece, {}

    def lines(self, number: int) -> list[LogLine]:
        """The messages on one line of the log."""
        if (lines := self._parsed.get(number)) is None:
            piece = self._piece if number >= self._piece.first else self._earlier
            lines = self._parsed[number] = lines_in(number, piece.text(number))
        return lines

    def below(self, line: LogLine) -> Iterator[LogLine]:
        """The messages after this one, up to eight lines down."""
        own = self.lines(line.number)
        yield from own[line.part + 1 : line.part + 1 + _LOOK_AHEAD]
        for number in range(line.number + 1, min(line.number + _LOOK_AHEAD, self.last) + 1):
            yield from self.lines(number)

    def above(self, line: LogLine, first: int) -> Iterator[LogLine]:
        """The messages before this one, nearest first, back to the line numbered `first` at most."""
        first = max(first, self._earlier.first, line.number - _LOOK_BACK)
        if line.number >= first:
            yield from reversed(self.lines(line.number)[max(line.part - _LOOK_BACK, 0) : line.part])
        for number in range(line.number - 1, first - 1, -1):
            yield from reversed(self.lines(number))

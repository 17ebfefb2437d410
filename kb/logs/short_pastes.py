"""Tells a few lines that a person chose from a whole log."""

from itertools import islice

from kb.logs.pieces import Piece
from kb.logs.roles import LineRole
from kb.logs.window import Window

# Up to this many lines, frames aside, a person chose what to paste, and all of it is about the error.
_MOST_LINES = 100
_MOST_CHARACTERS = 30_000


def is_short_paste(piece: Piece, window: Window) -> bool:
    """The window must be on this piece. It keeps the lines that are parsed here for the reader."""
    if len(piece.data) > _MOST_CHARACTERS * 10 or len(piece.numbers) > _MOST_LINES * 10:
        return False
    lines = (line for number in piece.numbers for line in window.lines(number))
    telling = (line for line in lines if line.role not in (LineRole.BLANK, LineRole.FRAME))
    first = list(islice(telling, _MOST_LINES + 1))
    return len(first) <= _MOST_LINES and sum(len(line.message) for line in first) <= _MOST_CHARACTERS

"""Has other processes clean, scan and parse a large log's next pieces, while this one reads on."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future

from kb.logs import scanning
from kb.logs.lines import PARSED_LINES, ParsedMessage
from kb.logs.pieces import Piece, RawPiece, clean_piece, raw_pieces
from kb.logs.unwrap import without_ci_stamp

Prepared = tuple[Piece, dict[str, list[ParsedMessage]]]


def pieces_read_ahead(texts: Iterable[str], pool: Executor, ahead: int) -> Iterator[Piece]:
    """The same pieces as `pieces_of` gives. No more than `ahead` are in the pool at a time."""
    running: deque[Future[Prepared]] = deque()
    for raw in raw_pieces(texts):
        running.append(pool.submit(_prepare, raw))
        if len(running) >= ahead:
            yield _adopt(*running.popleft().result())
    while running:
        yield _adopt(*running.popleft().result())


def _prepare(raw: RawPiece) -> Prepared:
    """Cleans and scans a piece, and parses its likely lines.

    Lines that this process has parsed before are not sent back again.
    """
    piece = clean_piece(raw)
    piece.scan = scanning.scan(piece)
    del piece.lowered  # Making it again is quicker than sending it.
    numbers = {number + step for number in piece.scan.with_cues for step in (0, 1)}
    texts = {without_ci_stamp(piece.text(number)) for number in numbers if number in piece.numbers}
    return piece, {text: PARSED_LINES[text] for text in texts if text not in PARSED_LINES}


def _adopt(piece: Piece, parsed: dict[str, list[ParsedMessage]]) -> Piece:
    for text, messages in parsed.items():
        PARSED_LINES.remember(text, messages)
    return piece

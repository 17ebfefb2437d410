"""Keeps what a log says of its version and platform, from the parts of it that do not stay in memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from kb.logs.parsed_log import ParsedLog
from kb.logs.pieces import Piece
from kb.models import Product
from kb.models.prepared import FixedQuery, Rows
from kb.versions.in_logs import Names, statements_in
from kb.versions.names import all_names

# One statement is kept a few times, since its first may be a mere mention, as in "requires widget 1.2".
_TIMES_KEPT = 3
_MOST_KEPT = 2000


class SetupLines:
    """The products' names are loaded only for a log that needs them, which few do."""

    def __init__(self) -> None:
        self._products: Names | None = None

    def load(self) -> Names:
        """Call this before forking, since a worker must not use its parent's connection."""
        if self._products is None:
            self._products = product_names()
        return self._products

    def watch(self, pieces: Iterable[Piece], found: list[str]) -> Iterator[Piece]:
        """Passes the pieces on, and adds to `found` the statements of all but the first, which is kept."""
        times: Counter[bytes] = Counter()
        for place, piece in enumerate(pieces):
            if place:
                self._collect(piece.lowered, found, times)
            yield piece

    def keep_only_start(self, log: ParsedLog, size: int) -> None:
        """Drops most of a log's first piece, to save memory when many logs are read."""
        if dropped := log.lines.keep_only_start(size):
            self._collect(dropped.lower(), log.lines.statements, Counter())

    def _collect(self, lowered: bytes, found: list[str], times: Counter[bytes]) -> None:
        for statement, in_context in statements_in(lowered, self.load()) if len(found) < _MOST_KEPT else ():
            times[statement] += 1
            if times[statement] <= _TIMES_KEPT:
                found.append(in_context)


def product_names() -> dict[str, frozenset[str]]:
    return names_of_each(_products(), Product.well_known)


def names_of_each(rows: list[Any], well_known: tuple[tuple[str, ...], ...]) -> dict[str, frozenset[str]]:
    """All the names of each product or platform, given rows of a name and its aliases."""
    return {name: all_names((name, *(aliases or ())), well_known) for name, aliases in rows}


@FixedQuery
def _products() -> Rows:
    return Product.objects.values_list("name", "aliases")

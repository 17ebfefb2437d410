"""Places a log's failures on the map that is drawn beside it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from kb.answers.folded_log import FoldedPart
from kb.report.schema import FailureReport, Report

# One failure in fewer lines than this is found at a glance.
_LONG_LOG = 60
# The least width of a mark, in percent. One line of a million must still be wide enough to click.
_NARROWEST = 1.6


class MapMark(NamedTuple):
    """One failure on the map. `start` and `width` are percentages of the file's length."""

    failure: FailureReport
    start: float
    width: float


class MappedFile(NamedTuple):
    name: str
    length: int  # In lines, or 0 where that is not known.
    marks: list[MapMark]


def log_map_of(report: Report, lengths: Mapping[str, int]) -> list[MappedFile]:
    """Returns each file with its failures in order.

    `lengths` has each file's number of lines, by its name.
    """
    if len(report.failures) == 1 and sum(lengths.values()) < _LONG_LOG:
        return []
    by_file = defaultdict(list)
    for failure in report.failures:
        by_file[failure.file].append(failure)
    return [
        MappedFile(
            name,
            lengths.get(name, 0),
            [_mark(each, lengths.get(name, 0)) for each in sorted(failures, key=lambda each: each.lines)],
        )
        for name, failures in by_file.items()
    ]


def _mark(failure: FailureReport, length: int) -> MapMark:
    first, last = failure.lines
    line = 100 / max(length, last)
    width = max((last - first + 1) * line, _NARROWEST)
    return MapMark(failure, min((first - 1) * line, 100 - width), width)


def with_failures(
    parts: Iterable[FoldedPart], failures: Iterable[FailureReport]
) -> Iterator[tuple[FoldedPart, FailureReport | None]]:
    """Pairs each part with the failure that starts there, or None.

    A part with several is cut between them.
    """
    starts = {failure.lines[0]: failure for failure in failures}
    for part in parts:
        if part.state != "open":
            yield part, None
            continue
        cuts = {0, *(index for index, line in enumerate(part.lines) if line.number in starts)}
        for start, end in pairwise([*sorted(cuts), len(part.lines)]):
            piece = part._replace(lines=part.lines[start:end], length=end - start)
            yield piece, starts.get(piece.lines[0].number)

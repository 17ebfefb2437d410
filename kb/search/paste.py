"""Prepares one or more parsed logs for matching, as passages and terms."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from kb.logs.failures import Failure
from kb.logs.lines import LogLine
from kb.logs.parsed_log import ParsedLog
from kb.logs.roles import LineRole
from kb.logs.terms import Ids, Terms, Words, pair_ids, places_of
from kb.search.index.rarity import Rarity

MOST_FAILURES, MOST_FAILURES_OF_SEVERAL = 200, 500
_FEW_LINES = 10
_LONGEST_GAP = 4
# Words that are not neighbours in a log are put this many positions apart, so no stretch spans them.
_APART = 10_000
_NUMBER = attrgetter("number")


@dataclass(eq=False)
class Passage:
    """Lines that are compared with symptoms: a failure, or a stretch that resembles a symptom."""

    failure: Failure
    log: ParsedLog
    is_stretch: bool = False
    other_logs: list[ParsedLog] = field(default_factory=list)  # The other logs that have the same failure.

    @property
    def is_failure(self) -> bool:
        """Whether it is reported even if it is like no bug."""
        return self.failure.is_error and not self.is_stretch

    @property
    def needs_explanation(self) -> bool:
        """Whether it is an error in its own right, which the job did not survive."""
        return self.failure.needs_explanation and not self.is_stretch

    @property
    def sort_key(self) -> tuple[bool, bool]:
        """A sort key: causes come first, then their consequences, then what the job survived."""
        return bool(self.failure.set_aside), self.failure.is_consequence

    @cached_property
    def span(self) -> tuple[int, int]:
        return self.failure.span

    @cached_property
    def lines(self) -> Sequence[LogLine]:
        return self.failure.essential_lines()

    @cached_property
    def terms(self) -> Terms:
        return Words.of(self.lines).terms()

    def overlaps(self, other: "Passage") -> bool:
        (first, last), (start, end) = self.failure.span, other.failure.span
        return self.log is other.log and first <= end and start <= last


class Paste:
    """All the logs of one request: their `passages`, and the `words` and `terms` of their kept lines."""

    def __init__(self, logs: Sequence[ParsedLog]) -> None:
        self.logs = logs
        self.is_short_paste = len(logs) == 1 and logs[0].is_short_paste
        passages = _distinct_passages(logs)
        most = (
            MOST_FAILURES
            if len(logs) == 1
            else MOST_FAILURES_OF_SEVERAL + sum(bool(log.test) for log in logs)
        )
        self.passages, self.omitted = passages[:most], passages[most:]
        if self.is_short_paste:
            self._read_leniently(logs[0])

        kept: dict[int, list[LogLine]] = {id(log): list(log.others) for log in logs}
        for passage in self.passages:
            kept[id(passage.log)] += passage.lines
        self._lines = {key: sorted(dict.fromkeys(lines), key=_NUMBER) for key, lines in kept.items()}
        self._places = [(log, line) for log in logs for line in self.lines_of(log)]
        words = Words.of([line for _, line in self._places])
        self.terms, self.words = words.terms(), words.unmasked()

    def lines_of(self, log: ParsedLog) -> list[LogLine]:
        """The lines that were kept of one log, in order."""
        return self._lines[id(log)]

    @cached_property
    def pairs(self) -> Ids:
        return pair_ids(self.words.ids)

    def locate(self, symptom: Words, rarity: Rarity) -> Passage | None:
        """The stretch that holds the most of a symptom, or None if they share no pair of words."""
        wanted = pair_ids(symptom.unmasked().ids)
        found = places_of(np.sort(wanted), self.pairs)
        found = found[self._positions[found + 1] - self._positions[found] == 1]
        if not len(found):
            return None
        # A pair counts for less the more often the log repeats it.
        _, which, repeats = np.unique(self.pairs[found], return_inverse=True, return_counts=True)
        sums = np.concatenate([[0], np.cumsum(rarity.of(self.pairs[found]) ** 2 / np.sqrt(repeats[which]))])
        # A window a little longer than the symptom slides over the shared pairs, and the heaviest one wins.
        positions = self._positions[found]
        ends = positions.searchsorted(positions + len(wanted) * 1.3 + 2)
        start = int((sums[ends] - sums[:-1]).argmax())
        first, last = self.words.lines[[found[start], found[ends[start] - 1] + 1]].tolist()
        log, line = self._places[last]
        # What follows a colon is the cause, and belongs in the comparison even if it differs.
        places = self._places[first : last + 1 + line.message.endswith(":")]
        return Passage(Failure([line for each, line in places if each is log]), log, is_stretch=True)

    def stretch(self, log: ParsedLog, first: int, last: int) -> Passage:
        """The passage between two line numbers."""
        lines = self.lines_of(log)
        within = lines[bisect_left(lines, first, key=_NUMBER) : bisect_right(lines, last, key=_NUMBER)]
        return Passage(Failure(within), log, is_stretch=True)

    @cached_property
    def _positions(self) -> NDArray[np.int64]:
        """The position of each word, such that lines that do not follow each other in a log are far apart."""
        breaks = [
            log is not other or line.number - above.last > _LONGEST_GAP
            for (other, above), (log, line) in pairwise(self._places)
        ]
        apart: NDArray[np.int64] = np.cumsum([0, *breaks])[self.words.lines] * _APART
        return np.arange(len(self.words.ids)) + apart

    def _read_leniently(self, log: ParsedLog) -> None:
        """Makes a passage of a short paste that has no error.

        Whoever pastes a few lines means them as one.
        """
        lines_with_text = [
            line for line in log.others if line.role not in (LineRole.BLANK, LineRole.BOUNDARY)
        ]
        if lines_with_text and not self.passages:
            self.passages = [Passage(Failure(lines_with_text, is_error=False), log)]
        elif len(lines_with_text) <= _FEW_LINES and not any(passage.is_failure for passage in self.passages):
            for passage in self.passages:
                passage.failure.is_error = passage.failure.lines[0].role == LineRole.SUSPECT


def _distinct_passages(logs: Sequence[ParsedLog]) -> list[Passage]:
    """A passage for each distinct failure of the logs. Each file's likeliest cause comes before any's second.

    The failures are copies, since matching changes them, and differently for each viewer.
    """
    placed = [
        (place, Passage(copy(failure), log)) for log in logs for place, failure in enumerate(log.failures)
    ]
    if len(logs) == 1:
        return [passage for _, passage in placed]
    placed.sort(
        key=lambda each: (
            not each[1].needs_explanation,
            not each[1].is_failure,
            bool(each[1].failure.set_aside),
            each[0],
        )
    )
    distinct: dict[tuple[int, ...], Passage] = {}
    for _, passage in placed:
        if (first := distinct.setdefault(passage.failure.identity, passage)) is not passage:
            first.failure.repeats += passage.failure.repeats
            first.other_logs.append(passage.log)
    return list(distinct.values())

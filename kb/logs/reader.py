"""Reads a log into its failures. Python looks only at the few lines that a compiled scan picks."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

from kb.logs import scanning
from kb.logs.blocks import Block
from kb.logs.continuation import try_add
from kb.logs.continuation_signs import starts_numbered_test
from kb.logs.failures import Failure
from kb.logs.jobs.causes import in_order_of_blame
from kb.logs.jobs.last_words import LastWords, diff_among, last_words_of
from kb.logs.jobs.steps import Step, Steps
from kb.logs.jobs.survival import Survival
from kb.logs.levels import ERROR, INFO, WARNING
from kb.logs.lines import LogLine
from kb.logs.parsed_log import LogLines, ParsedLog
from kb.logs.pieces import Piece, piece_of
from kb.logs.repeats import DistinctFailures
from kb.logs.roles import LineRole
from kb.logs.short_pastes import is_short_paste
from kb.logs.window import Window

_RESULTS_ABOVE = 2
_MAY_BE_THROWN = (LineRole.PLAIN, LineRole.DETAIL, LineRole.SUSPECT, LineRole.WARNING)

# A watcher gives the numbers of the lines in a piece that must be kept, even if they are in no failure.
Watcher = Callable[[Piece], Iterable[int]]


def read_log(pieces: Iterable[Piece], watchers: Sequence[Watcher] = ()) -> ParsedLog:
    """Reads a whole log. The result also keeps every line that one of the watchers picks."""
    reader = None
    for piece in pieces:
        reader = reader or _Reader(piece)
        reader.read(piece, watchers)
    return (reader or _Reader(Piece(b""))).finish()


def read_report(report: Piece) -> list[Failure]:
    """Everything in a bug report that may be an error, in its order."""
    reader = _Reader(report, is_lenient=True)
    reader.read(report)
    return reader.distinct()


def read_lines(text: str) -> list[LogLine]:
    """Every line of a short text, in the role that it has among its neighbours."""
    piece = piece_of(text)
    reader = _Reader(piece, is_lenient=True, counts_failures=False)
    reader.read(piece, [lambda piece: piece.numbers])
    return reader.kept()


class _Reader:
    """Goes through a log once, with at most one open `Block`, and collects the failures.

    If it `is_lenient`, warnings and mild complaints are collected too, though not as errors.
    """

    def __init__(self, start: Piece, *, is_lenient: bool = False, counts_failures: bool = True) -> None:
        self._start, self._window = start, Window(start)
        self._steps, self._survival, self._distinct = Steps(), Survival(), DistinctFailures()
        self._is_report = is_lenient
        self._is_short_paste = not is_lenient and is_short_paste(start, self._window)
        self._is_lenient, self._counts_failures = is_lenient or self._is_short_paste, counts_failures
        self._block: Block | None = None
        self._block_place = self._steps.current, ""
        self._free_from = 1  # No line above this one can still become part of a failure.
        self._kept: list[LogLine] = []
        self._last_words: dict[Step, LastWords] = {}

    def read(self, piece: Piece, watchers: Sequence[Watcher] = ()) -> None:
        self._window.move_to(piece)
        self._is_short_paste &= piece is self._start
        picked = (
            piece.numbers if self._is_short_paste else (n for watcher in watchers for n in watcher(piece))
        )
        watched = {number for number in picked if number in piece.numbers}
        if len(watched) == len(piece.numbers):
            stops, results = list(piece.numbers), list[int]()
        else:
            # The results of tests only tell which errors a job survived, and a bug report is no job.
            with_cues, results = piece.scan or scanning.scan(piece, with_tests=not self._is_report)
            stops = sorted(watched.union(with_cues))
        number = piece.first
        for stop in (*stops, piece.numbers.stop):
            if number < stop:
                self._pass_over(range(number, stop), results)
            if stop in piece.numbers:
                self._visit(stop, is_wanted=stop in watched)
            number = stop + 1

    def finish(self) -> ParsedLog:
        kept, length = self.kept(), self._window.last
        self._steps.current.last = length
        if not (self._steps.system or self._last_words) and self._window.may_end_in_diff():
            above = self._window.above(self._window.lines(length)[-1], self._free_from)
            self._last_words[self._steps.current] = LastWords([], diff_among(above))
        failures = in_order_of_blame(
            self._distinct.failures(self._set_aside_if_survived),
            self._steps,
            self._last_words,
            is_short_paste=self._is_short_paste,
        )
        shown = {
            line.number: line.logged for lines in (kept, *(each.lines for each in failures)) for line in lines
        }
        lines = LogLines(shown, length, self._start)
        return ParsedLog(
            failures,
            lines,
            kept,
            self._steps,
            self._distinct.overflow,
            self._is_short_paste,
            self._window.last_lines(),
        )

    def kept(self) -> list[LogLine]:
        self._close()
        return [line for line in self._kept if line.last]

    def distinct(self) -> list[Failure]:
        self._close()
        return self._distinct.failures(set_aside_if_survived=lambda failure: None)

    def _pass_over(self, numbers: range, results: list[int]) -> None:
        """Skips lines without a cue, except any that may continue a failure or show it to be harmless."""
        number = numbers.start
        while number < numbers.stop and (self._block or self._survival.awaits_success(number)):
            self._visit(number)
            number += 1
        first, end = bisect_left(results, number), bisect_left(results, numbers.stop)
        while first < end:
            first = first if self._survival.awaits_result else max(first, end - _RESULTS_ABOVE)
            for line in self._window.lines(results[first]):
                self._survival.note_line(line)
            first += 1

    def _visit(self, number: int, *, is_wanted: bool = False) -> None:
        """Reads one line: it may change the step, and it either joins the open block or closes it."""
        lines, steps = self._window.lines(number), self._steps
        step = steps.current
        steps.read_markers(number, lines[0].logged)
        if steps.current is not step:
            self._close()
            self._survival.begin_step()
        if (steps.current.failed_at or steps.current.clean_up_from) and steps.current not in self._last_words:
            self._close()
            self._last_words[steps.current] = self._output_before(lines[0])
            steps.current.output_ends_at = number
        if steps.is_echoed(number):
            for line in lines:
                line.role = LineRole.COMMAND
        elif is_wanted:
            self._kept += lines
        for line in lines:
            if not (self._block and try_add(self._block, line, partial(self._window.below, line))):
                self._close()
                self._open(line)

    def _open(self, line: LogLine) -> None:
        """Opens a block at this line, if the line can start a failure."""
        if line.indent == 2 and starts_numbered_test(line, self._window.below(line)):
            line.role = LineRole.TEST
        role = line.role
        is_mild = role == LineRole.WARNING or (role == LineRole.SUSPECT and not self._steps.system)
        if role == LineRole.FRAME and len(line.words) > 1:
            self._block = self._with_what_was_thrown(line)
        elif (
            (role >= LineRole.WRAPPER and (role != LineRole.SUSPECT or line.box))
            or (is_mild and self._is_lenient)
            or (line.level == ERROR and role in (LineRole.PLAIN, LineRole.DETAIL, LineRole.SUSPECT))
        ):
            self._block = Block(line)
        else:
            self._survival.note_line(line)
            return
        self._block_place = self._steps.current, self._steps.heading or self._steps.current.name

    def _with_what_was_thrown(self, frame: LogLine) -> Block:
        """A block for a trace that starts with the line above, which is its exception except in Python."""
        above = next(
            (line for line in islice(self._window.above(frame, self._free_from), 2) if line.message), None
        )
        if not above or above.role not in _MAY_BE_THROWN or frame.message.startswith("File "):
            return Block(frame)
        block = Block(above)
        block.add(frame)
        return block

    def _close(self) -> None:
        """Turns the open block, if there is one, into a failure."""
        if not self._block:
            return
        lines, self._block = self._block.lines, None
        failure = Failure(lines, *self._block_place, is_error=_is_error(lines))
        if not failure.names_no_cause:
            self._free_from = lines[-1].last + 1
        elif failure.is_error:
            if self._counts_failures and not self._steps.system and failure.step not in self._last_words:
                self._last_words[failure.step] = self._output_before(lines[0])
            for line in lines:
                line.role = LineRole.WRAPPER if line.role in (LineRole.PLAIN, LineRole.DETAIL) else line.role
        if self._counts_failures and failure.identity:
            self._distinct.add(failure)
            if failure.is_error:
                self._survival.note_failure(failure)

    def _output_before(self, report: LogLine) -> LastWords:
        """What a command printed last before this report of its failure."""
        first = max(self._free_from, self._steps.current.first + bool(self._steps.system))
        return last_words_of(self._window.above(report, first))

    def _set_aside_if_survived(self, failure: Failure) -> None:
        failure.set_aside = failure.set_aside or self._steps.sign_of_survival(failure.step)


def _is_error(lines: list[LogLine]) -> bool:
    """Whether a block is an error.

    A warning is not, nor is a trace that is logged with no exception named.
    """
    first = lines[0]
    if any(line.role == LineRole.EXCEPTION for line in lines):
        return True
    if first.role == LineRole.SUSPECT and not (first.box or first.level):
        return any(line.role > LineRole.SUSPECT or line.role == LineRole.FRAME for line in lines)
    if first.role == LineRole.WARNING or first.level in (WARNING, INFO):
        return first.role >= LineRole.WRAPPER
    return len(lines) > 2 or any(
        line.role not in (LineRole.FRAME, LineRole.BLANK, LineRole.ASIDE) for line in lines
    )

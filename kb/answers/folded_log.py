"""Chooses the parts of a log to show: its failures in the open, the rest folded or left out."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from kb.answers.clipping import clipped_line
from kb.report.schema import Line, Report

_CONTEXT = 2
_MATCH_LINES = 10
_LINES_PER_FAILURE = 30
_OPEN_LINES = 600
_FOLDED_LINES = 600


class FoldedPart(NamedTuple):
    """A range of lines that are shown alike. `mark` is the verdict of the failure that they belong to."""

    state: Literal["open", "folded", "omitted"]
    length: int
    lines: list[Line]
    mark: str = ""


def fold_log(lines: Sequence[str], report: Report) -> list[FoldedPart]:
    """Divides a log into parts. There are none if the log would only repeat what its one match shows."""
    is_shown = len(lines) <= _MATCH_LINES and len(report.failures) == 1 and report.failures[0].leading
    if report.is_lookup or is_shown:
        return []
    marks, spans = _marks(report, len(lines))
    around = {near for number in marks for near in range(number - _CONTEXT, number + _CONTEXT + 1)}
    shown = sorted(number for number in around if 1 <= number <= len(lines))

    def read(numbers: range) -> list[Line]:
        return [clipped_line(number, lines[number - 1], spans.get(number, ())) for number in numbers]

    opened = list(_line_ranges(shown, marks))
    ends = [1, *(run.stop for run, _ in opened)]
    starts = [*(run.start for run, _ in opened), len(lines) + 1]
    gaps = [range(end, start) for end, start in zip(ends, starts, strict=True)]
    fits = sum(map(len, gaps)) <= _FOLDED_LINES
    share = _FOLDED_LINES if fits else max(_FOLDED_LINES // sum(map(bool, gaps)), 1)

    parts = []
    for gap, (run, mark) in zip(gaps, [*opened, (range(0), "")], strict=True):
        # Of a long gap, keep the lines that lead up to the next failure.
        kept = gap[-share:]
        parts.append(FoldedPart("omitted", len(gap) - len(kept), []))
        parts.append(FoldedPart("folded" if len(gap) > _CONTEXT else "open", len(kept), read(kept)))
        parts.append(FoldedPart("open", len(run), read(run), mark))
    return [part for part in parts if part.length]


def _marks(report: Report, length: int) -> tuple[dict[int, str], dict[int, tuple[tuple[int, int], ...]]]:
    """Returns two maps by line number: the verdict of the line's failure, and the spans to highlight."""
    marks: dict[int, str] = {}
    spans: dict[int, tuple[tuple[int, int], ...]] = {}
    for failure in report.failures:
        first, last = failure.lines
        room = _LINES_PER_FAILURE if len(marks) < _OPEN_LINES else 1
        matched = [line for match in failure.leading[:1] for line in match.lines][:room]
        # The spans of a line whose start was cut off do not fit the log's whole line.
        spans |= {line.number: line.spans for line in matched if not line.text.startswith("…")}
        numbers = [*range(first, min(last, length) + 1)[:room], *(line.number for line in matched)]
        mark = "consequence" if failure.is_consequence and failure.verdict == "none" else failure.verdict
        marks = dict.fromkeys(numbers, mark) | marks
    return marks, spans


def _line_ranges(numbers: list[int], marks: dict[int, str]) -> Iterator[tuple[range, str]]:
    """Joins consecutive line numbers that have the same mark into ranges."""
    for (_, mark), group in groupby(
        enumerate(numbers), lambda pair: (pair[1] - pair[0], marks.get(pair[1], ""))
    ):
        run = [number for _, number in group]
        yield range(run[0], run[-1] + 1), mark

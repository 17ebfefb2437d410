"""Finds the errors that a bug report quotes."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Indel

from kb.logs.failures import Failure
from kb.logs.lines import LogLine, lines_in
from kb.logs.pieces import piece_of
from kb.logs.reader import read_lines, read_report
from kb.logs.roles import LineRole
from kb.logs.words import SHAPE_MASK, WordShape

MOST_OF_REPORT = 12
LONGEST_SYMPTOM = 12_000
_FENCE = re.compile(rb"(?m)^[ \t>]*+(?:```|~~~)|\{(?:code|noformat)[^}\n]*+\}|</?pre>")
# People seldom write these: chained colons, `key=value`, or a label such as `curl: `.
_MACHINE_MADE = re.compile(r"\S: \S.*: \S|\w=\S|^\S+: \S|: [A-Z\"'`]")


def find_symptoms(report: str, most: int = MOST_OF_REPORT) -> list[str]:
    """The distinct errors in a report, unwrapped and in their order, with repeats folded into one."""
    piece = piece_of(report)
    fences = piece.numbers_at([found.start() for found in _FENCE.finditer(piece.data)])
    failures = [
        failure
        for failure in read_report(piece)
        # A line is inside a code fence if an odd number of fences stand above it.
        if _is_quoted_error(failure, is_fenced=bool(fences.searchsorted(failure.span[0], "right") % 2))
    ]
    # A warning is the symptom only of a report that quotes nothing worse.
    failures = [each for each in failures if each.is_error] or failures
    # When there are too many, the plainly marked errors are the ones to keep.
    failures.sort(key=lambda failure: not (failure.head.is_marked or failure.frames))
    kept: dict[Failure, list[int]] = {}
    for failure in failures[: most * 4]:
        fixed_words = _fixed_words(failure.essential_lines())
        if len(kept) < most and not any(_adds_nothing(fixed_words, other) for other in kept.values()):
            kept = {each: other for each, other in kept.items() if not _adds_nothing(other, fixed_words)}
            kept[failure] = fixed_words
    in_order = sorted(kept, key=lambda failure: failure.span)
    return list(dict.fromkeys(failure.excerpt[:LONGEST_SYMPTOM].strip() for failure in in_order))


def quotes_an_error(text: str) -> bool:
    """Whether `find_symptoms` finds any. A plainly marked line settles that, and spares reading the rest."""
    lines = (line for logged in text.split("\n") for line in lines_in(0, logged.rstrip()))
    return any(line.is_marked for line in lines) or bool(find_symptoms(text))


def is_repeat_of(symptom: str, other: str) -> bool:
    """Whether a symptom is the other, or a part of it, apart from names and values."""
    return _adds_nothing(_fixed_words(read_lines(symptom)), _fixed_words(read_lines(other)))


def says_nothing(symptom: str) -> bool:
    """Whether a text is only a banner, a closing line, advice or a framework's frames."""
    lines = read_lines(symptom[:LONGEST_SYMPTOM])
    return any(line.message for line in lines) and Failure(lines).names_no_cause


def _is_quoted_error(failure: Failure, *, is_fenced: bool) -> bool:
    """Whether a program printed this, and the report's author did not write it.

    A person's "cannot save the form" reads like a program's, so outside a code fence more evidence is needed.
    """
    if failure.names_no_cause:
        return False
    first = failure.lines[0]
    is_printed = first.level or first.stamp or first.box or _MACHINE_MADE.search(first.message, 0, 400)
    return bool(
        failure.head.is_marked
        or failure.frames
        or is_printed
        or (is_fenced and failure.head.role == LineRole.COMPLAINT)
    )


def _fixed_words(lines: Sequence[LogLine]) -> list[int]:
    """The words that stay the same between two cases of an error, or all the words if there are none such."""
    fixed = (WordShape.PLAIN, WordShape.IDENTIFIER, WordShape.CODE, WordShape.FUNCTION)
    words = [word for line in lines if line.role != LineRole.ASIDE for word in line.words]
    return [word for word in words if word & SHAPE_MASK in fixed] or words


def _adds_nothing(fixed_words: list[int], other: list[int]) -> bool:
    """Whether all the words stand in `other`, in the same order."""
    return set(fixed_words) <= set(other) and Indel.distance(fixed_words, other) == len(other) - len(
        fixed_words
    )

"""Rules out a bug that shares a logger's line with the paste, but has another exception under that line.

A blank line or a second time stamp parts the two into separate failures, in a paste or in a report. The
line is then compared without its exception, though one `catch` logs every exception in the same words.
"""

from collections.abc import Sequence
from itertools import pairwise

from kb.logs.failures import Failure
from kb.logs.lines import LogLine
from kb.logs.roles import LineRole
from kb.logs.words import SHAPE_BITS
from kb.search.base import Base
from kb.search.decide.comparisons import Comparison
from kb.search.decide.findings import KNOWN_FROM
from kb.search.decide.leftovers import UNRELATED_BELOW, share_held
from kb.search.decide.vetoes import Veto
from kb.search.index.profiles import FIRST_SYMPTOM
from kb.search.rank import stored_texts

# An exception belongs to a logger's line if it starts within this many lines below it.
_WITHIN = 3


def veto_other_exceptions(comparisons: Sequence[Comparison], base: Base) -> None:
    suspects = {
        each: thrown
        for each in comparisons
        if each.pairing.recorded.is_symptom and each.probability >= KNOWN_FROM
        if (thrown := _thrown_under_logger(each)) and not _holds_any([each.pairing.recorded.lines], thrown)
    }
    if not suspects:
        return
    texts = stored_texts.texts({(each.pairing.recorded.bug_id, FIRST_SYMPTOM) for each in suspects}, base)
    for comparison, thrown in suspects.items():
        recorded = comparison.pairing.recorded
        symptoms = [texts[key] for key in sorted(texts) if key[0] == recorded.bug_id]
        below = next((after.lines for each, after in pairwise(symptoms) if each == recorded), [])
        has_own = _exceptions(recorded.lines) or (
            _starts_with_exception(below) and not comparison.pairing.stands_alone
        )
        if has_own and not _holds_any([each.lines for each in symptoms], thrown):
            comparison.veto = Veto.OTHER_EXCEPTION


def _thrown_under_logger(comparison: Comparison) -> list[LogLine]:
    """If the passage starts with a logger's line, the exceptions under that, where a side has them apart."""
    passage = comparison.pairing.passage
    first = passage.lines[0]
    if not (first.level or first.stamp) or first.role == LineRole.EXCEPTION:
        return []
    if own := _exceptions(passage.lines):
        return [] if _exceptions(comparison.pairing.recorded.lines) else own
    below: list[Failure] = [
        each for each in passage.log.failures if 0 < each.span[0] - passage.span[1] <= _WITHIN
    ]
    return [line for each in below if _starts_with_exception(each.lines) for line in _exceptions(each.lines)]


def _starts_with_exception(lines: Sequence[LogLine]) -> bool:
    return bool(lines) and lines[0].role in (LineRole.EXCEPTION, LineRole.TRACEBACK)


def _exceptions(lines: Sequence[LogLine]) -> list[LogLine]:
    return [line for line in lines if line.role in (LineRole.EXCEPTION, LineRole.CAUSE)]


def _holds_any(symptoms: Sequence[Sequence[LogLine]], thrown: Sequence[LogLine]) -> bool:
    words = {word >> SHAPE_BITS for lines in symptoms for line in lines for word in line.words}
    return any(share_held(line, words) >= UNRELATED_BELOW for line in thrown)

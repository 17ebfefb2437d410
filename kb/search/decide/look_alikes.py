"""Keeps an error that is not known alone from becoming known by standing beside the real one.

Some of the model's features measure the whole paste, so the real error speaks for its look-alikes too.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace

from kb.logs.failures import Failure
from kb.logs.lines import LogLine
from kb.logs.parsed_log import ParsedLog
from kb.logs.ports import SERVICE_PORTS, are_other_services, ports_of
from kb.logs.roles import LineRole
from kb.logs.terms import Ids, Words, pair_ids
from kb.logs.words import SHAPE_BITS, SHAPE_MASK, WordShape
from kb.search.decide.comparisons import Comparison
from kb.search.decide.findings import KNOWN_FROM
from kb.search.decide.leftovers import errors_sharing
from kb.search.decide.vetoes import Veto
from kb.search.paste import Paste

# Given a bug's id, this returns the ids of the paste's words and pairs that the bug's report holds.
ReportWords = Callable[[int], set[int]]
# Each trial is a search of its own. A look-alike past this many counts as not known.
_MOST_TRIALS = 100
_SHORTEST_TEMPLATE = 3


class LookAlikes:
    """Tries look-alikes by themselves. `compare` gives the comparisons for any paste."""

    def __init__(self, compare: Callable[[Paste], Sequence[Comparison]], report_words: ReportWords) -> None:
        self._compare, self._report_words = compare, report_words
        self._trials: dict[Hashable, bool] = {}

    def veto_unless_known_alone(self, comparisons: Sequence[Comparison]) -> None:
        """Tries each failure that differs from its symptom, if the rest of the paste makes up for that."""
        by_symptom = defaultdict(list)
        for each in comparisons:
            if each.is_alike and not each.veto:
                by_symptom[each.pairing.recorded].append(each)
        for rivals in by_symptom.values():
            known = [each for each in rivals if each.probability >= KNOWN_FROM]
            for each in rivals if known else ():
                if self._may_lean_on_others(each, known) and not self._is_known_alone(
                    each.pairing.passage.failure, each
                ):
                    each.veto = Veto.OUTDONE

    def _may_lean_on_others(self, comparison: Comparison, known: Sequence[Comparison]) -> bool:
        """Whether it is a look-alike of a known passage, or is known in spite of another crash site."""
        passage = comparison.pairing.passage
        if not passage.is_failure:
            return False
        if comparison in known and comparison.features["other_site"]:
            return True
        apart = [each for each in known if not each.pairing.passage.overlaps(passage)]
        best = max(apart, key=lambda each: each.features["symptom_held"], default=None)
        return bool(best and _is_look_alike(comparison, best)) and any(
            self._count_unquoted(line, comparison) for line in passage.failure.lines
        )

    def within(self, known: Comparison, number: int) -> Iterator[Failure]:
        """The lines of a known failure that vary its line `number`, and would not be known in its place."""
        whole = known.pairing.passage.failure
        failure = replace(whole, lines=[each for line in whole.lines for each in _errors_on(line, number)])
        template = next((_template(line) for line in failure.cause_lines if line.number == number), [])
        alike = [line for line in failure.cause_lines if _template(line) == template]
        if len(template) < _SHORTEST_TEMPLATE or len(alike) == 1:
            return
        ports = known.alignment.recorded.failure.ports
        distances = {
            line: self._count_unquoted(line, known) + are_other_services(ports_of(line.message), ports)
            for line in alike
        }
        nearest = min(distances.values())
        for line in alike:
            if distances[line] > nearest and (line.role >= LineRole.SUSPECT or line.box):
                in_its_place = Failure([each for each in failure.lines if each is line or each not in alike])
                if not self._is_known_alone(in_its_place, known):
                    yield replace(failure, lines=[line], repeats=1)

    def _count_unquoted(self, line: LogLine, comparison: Comparison) -> int:
        """How many of the line's pairs of words the bug's report lacks. It may quote several variants."""
        quoted = self._report_words(comparison.pairing.recorded.bug_id)
        pairs = pair_ids(_unmasked(line))
        return sum(pair not in quoted for pair in pairs.tolist())

    def _is_known_alone(self, failure: Failure, comparison: Comparison) -> bool:
        """Look-alikes that differ only in names which the report lacks share one trial."""
        pairing = comparison.pairing
        quoted = self._report_words(pairing.recorded.bug_id)
        words = (word for line in failure.lines for word in line.words)
        kept = tuple(
            word for word in words if word & SHAPE_MASK <= WordShape.CODE or word >> SHAPE_BITS in quoted
        )
        key = pairing.family, kept, SERVICE_PORTS.intersection(failure.ports)
        if key not in self._trials and len(self._trials) < _MOST_TRIALS:
            alone = self._compare(
                Paste([ParsedLog([failure], pairing.passage.log.lines, is_short_paste=True)])
            )
            self._trials[key] = any(
                each.pairing.family == pairing.family and each.probability >= KNOWN_FROM for each in alone
            )
        return self._trials.get(key, False)


def _is_look_alike(comparison: Comparison, best: Comparison) -> bool:
    """Whether a failure lacks words of the symptom that the best passage has.

    One that is not known yet may become so as a part of the report.
    It counts only if it has other words in their place.
    """
    pasted, recorded, *_, gaps = comparison.alignment
    # A program may repeat the error in its own words, and then names the same module or symbol.
    is_restated = pasted.subjects & recorded.subjects
    if is_restated or _is_another_part(comparison, best):
        return False
    only_in_best = (best.alignment.pasted.everywhere - pasted.everywhere) & recorded.everywhere
    if comparison.probability >= KNOWN_FROM:
        return any(
            word in only_in_best for line in recorded.failure.lines for word in _unmasked(line).tolist()
        )
    return any(gap.pasted and any(recorded.ids[n] in only_in_best for n in gap.recorded) for gap in gaps)


def _is_another_part(comparison: Comparison, best: Comparison) -> bool:
    """Whether the best passage lacks most of what this failure holds of the symptom.

    One symptom may be read as several failures, and those are no look-alikes of each other.
    """
    held = comparison.alignment.pasted.words & comparison.alignment.recorded.words
    return len(held - best.alignment.pasted.everywhere) * 2 > len(held)


def _errors_on(line: LogLine, number: int) -> list[LogLine]:
    return list(errors_sharing(line) if line.number == number else ()) or [line]


def _unmasked(line: LogLine) -> Ids:
    return Words.of([line]).unmasked().ids


def _template(line: LogLine) -> list[int]:
    """The line's words without the user's own names and without values."""
    return [word for word in line.words if word & SHAPE_MASK <= WordShape.CODE]

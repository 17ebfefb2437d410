"""Settles which failures each known bug accounts for, so that none hides a new one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import mode

from kb.logs.failures import Failure
from kb.logs.lines import LogLine
from kb.logs.roles import LineRole
from kb.logs.words import SHAPE_BITS, words_of
from kb.search.decide.comparisons import Comparison
from kb.search.decide.findings import Finding, best_first, of_comparison, with_signatures
from kb.search.decide.leftovers import is_covered, left_over, share_held
from kb.search.decide.look_alikes import LookAlikes, ReportWords
from kb.search.decide.signatures import SignatureHit
from kb.search.decide.vetoes import Veto
from kb.search.matches import Confidence
from kb.search.paste import Passage

_QUOTED_FROM = 0.85


def by_failure(
    passages: Sequence[Passage],
    comparisons: Sequence[Comparison],
    hits: Sequence[SignatureHit],
    report_words: ReportWords,
    look_alikes: LookAlikes,
) -> dict[Passage, list[Finding]]:
    """The findings for each failure of the paste, and for each other stretch that is a known bug.

    A known stretch gives its finding to the failures that it overlaps. An error within a known failure that
    the bug does not explain becomes a passage of its own, with no findings.
    """
    compared, hits_by_passage = defaultdict(list), defaultdict(list)
    for comparison in comparisons:
        compared[comparison.pairing.passage].append(of_comparison(comparison))
    for each in hits:
        hits_by_passage[each.passage].append(each)
    found = {
        passage: with_signatures(compared[passage], hits_by_passage[passage])
        for passage in (*passages, *compared, *hits_by_passage)
    }
    failures = {passage: found.pop(passage) for passage in passages}

    known = [(stretch, finding) for stretch in found for finding in found[stretch] if finding.is_known]
    for stretch, finding in sorted(known, key=lambda pair: -pair[1].probability):
        if (
            any(
                _is_contradicted(each, finding.family)
                for one in passages
                if one.overlaps(stretch)
                for each in compared[one]
            )
            and not finding.is_by_signature
        ):
            continue
        for passage in _explained_by(stretch, finding, failures):
            if not any(each.is_by_signature for each in failures.get(passage, ())):
                failures[passage] = best_first([*failures.get(passage, ()), finding])
    _add_what_known_reports_quote(failures, report_words)
    for stretch in [each for each in failures if not each.is_failure and _known(failures[each])]:
        _let_explain_exit(stretch, passages)
    return {
        each: findings if each is passage else []
        for passage, findings in failures.items()
        for each in (passage, *_left_over(passage, _known(findings), report_words, look_alikes))
    }


def _known(findings: Sequence[Finding]) -> list[Finding]:
    return [each for each in findings if each.is_known]


def _is_contradicted(finding: Finding, family: int) -> bool:
    """Whether a failure's own comparison vetoed this family. A stretch around it must not overrule that."""
    veto = finding.basis.veto if isinstance(finding.basis, Comparison) else None
    return finding.family == family and veto not in (None, Veto.OTHER_CAUSE, Veto.SAYS_NOTHING)


def _explained_by(
    stretch: Passage, finding: Finding, failures: dict[Passage, list[Finding]]
) -> list[Passage]:
    """The failures that take a known stretch's finding, or the stretch itself if it is a case of its own."""
    settled = [each for each in failures if each.overlaps(stretch) and _is_known_as(failures[each], finding)]
    accounted = [each for each in failures if _accounts_for(stretch, each, finding, settled)]
    return accounted if accounted or settled else [stretch]


def _is_known_as(findings: Sequence[Finding], other: Finding) -> bool:
    """Whether a failure is known as this bug by itself, and not through a stretch."""
    return any(
        each.family == other.family
        and isinstance(each.basis, Comparison)
        and not each.basis.pairing.passage.is_stretch
        for each in _known(findings)
    )


def _accounts_for(stretch: Passage, passage: Passage, finding: Finding, settled: Sequence[Passage]) -> bool:
    """Whether a known stretch lies within a failure, or holds the line that says what went wrong.

    A stretch may reach from the bug's own error, which is `settled`, into a look-alike beside it. So that
    line must have some word of the symptom which the own error lacks, or the failure no word of its own.
    """
    if not stretch.overlaps(passage):
        return False
    (first, last), (start, end) = passage.failure.span, stretch.failure.span
    if passage.is_stretch or (first <= start and end <= last):
        return True
    head, words = passage.failure.head, _symptom_words(finding)
    if not (
        isinstance(finding.basis, Comparison) and start <= head.number <= end and is_covered(head, words)
    ):
        return False
    if all(share_held(line, words) == 1 for line in passage.failure.cause_lines):
        return True
    taken = {
        word >> SHAPE_BITS
        for each in settled
        if each is not passage
        for line in each.lines
        for word in line.words
    }
    return any(word >> SHAPE_BITS in words - taken for word in head.words)


def _add_what_known_reports_quote(failures: dict[Passage, list[Finding]], report_words: ReportWords) -> None:
    """Once a bug is known by one error, it accounts for the others that its report quotes."""
    known = {each.family: each for findings in failures.values() for each in _known(findings)}
    for passage, findings in failures.items():
        if _known(findings) or not passage.is_failure:
            continue
        for finding in findings:
            basis, sure = finding.basis, known.get(finding.family)
            if not (sure and isinstance(basis, Comparison)) or basis.veto not in (None, Veto.OTHER_CAUSE):
                continue
            words = report_words(basis.pairing.recorded.bug_id)
            is_opposed = (
                max(basis.features[name] for name in ("other_identifier", "other_word", "other_site")) > 0.5
            )
            if not is_opposed and all(
                share_held(line, words) >= _QUOTED_FROM for line in _complaints(passage.failure)
            ):
                promoted = replace(finding, confidence=Confidence.KNOWN, probability=sure.probability)
                failures[passage] = best_first([promoted, *findings])
                break


def _let_explain_exit(stretch: Passage, passages: Sequence[Passage]) -> None:
    """Makes a guessed cause a consequence, where a known stretch above it in its step is the real cause."""
    number = stretch.failure.span[0]
    stretch.failure.set_aside = stretch.failure.set_aside or stretch.log.sign_of_survival(number)
    for failure in (
        each.failure for each in passages if each.log is stretch.log and not stretch.failure.set_aside
    ):
        if failure.is_guess and failure.step.first <= number <= failure.span[1]:
            failure.is_consequence = True


def _left_over(
    passage: Passage, known: Sequence[Finding], report_words: ReportWords, look_alikes: LookAlikes
) -> list[Passage]:
    """The errors within a known failure that its bugs do not explain, each as a passage."""
    if not (known and passage.is_failure) or passage.failure.is_guess:
        return []
    words: set[int] = set()
    matched_lines: set[int] = set()
    for finding in known:
        if isinstance(finding.basis, SignatureHit):
            matched_lines |= {*finding.basis.found, passage.failure.head.number}
            words |= {word >> SHAPE_BITS for text in finding.basis.found.values() for word in words_of(text)}
        elif finding.basis:
            words |= report_words(finding.basis.pairing.recorded.bug_id) | _symptom_words(finding)
            matched_lines.add(_main_line(finding.basis))
    left = left_over(passage.failure, words, matched_lines)
    if isinstance(basis := known[0].basis, Comparison) and basis.pairing.passage is passage:
        others = look_alikes.within(basis, _main_line(basis))
        left += [each for each in others if all(each.headline != other.headline for other in left)]
    return [*(Passage(each, passage.log) for each in left), *islice(_repeats_unmet(passage, known), 1)]


def _repeats_unmet(passage: Passage, known: Sequence[Finding]) -> Iterator[Passage]:
    """The repeats of a failure that differ from it in a number or an id which its signatures require."""
    hits = [each.basis for each in known if isinstance(each.basis, SignatureHit)]
    for log in (passage.log, *passage.other_logs) if hits else ():
        same = (each for each in log.failures if each.identity == passage.failure.identity)
        for repeat in (variant for each in same for variant in (each, *each.variants)):
            if repeat.needs_explanation and not any(hit.holds_for(repeat) for hit in hits):
                yield Passage(repeat, log)


def _main_line(comparison: Comparison) -> int:
    """The number of the line that holds most of the symptom."""
    pasted, _, agrees, *_ = comparison.alignment
    numbers = [line.number for line, is_shared in zip(pasted.lines, agrees, strict=True) if is_shared]
    return mode(numbers) if numbers else 0


def _complaints(failure: Failure) -> list[LogLine]:
    return [line for line in failure.cause_lines if line.role >= LineRole.SUSPECT] or failure.cause_lines


def _symptom_words(finding: Finding) -> set[int]:
    return finding.basis.alignment.recorded.everywhere if isinstance(finding.basis, Comparison) else set()

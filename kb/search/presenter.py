"""Turns findings into the matches and failures of an answer."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kb.models.visibility import Viewer
from kb.search.decide.comparisons import Comparison
from kb.search.decide.findings import Finding
from kb.search.decide.vetoes import Veto
from kb.search.explain.differences import differences
from kb.search.explain.highlights import matched_lines, signature_lines
from kb.search.explain.sentences import explanation
from kb.search.matches import AnsweredFailure, Confidence, Match
from kb.search.paste import Passage, Paste
from kb.search.summaries import summaries_of

_NEARLY_ALL = 0.9


class Presenter:
    """Loads the bugs of all the findings at once, and explains each finding once."""

    def __init__(self, paste: Paste, findings: Sequence[Finding], viewer: Viewer) -> None:
        self._paste = paste
        strong = {
            pk
            for each in findings
            if each.confidence != Confidence.WEAK
            for pk in (each.family, _member(each))
        }
        wanted = {pk for each in findings for pk in (each.family, _member(each))}
        self._bugs = summaries_of(wanted, viewer, detailed=strong)
        self._explained: dict[tuple[int, Confidence], Match] = {}

    def matches(self, findings: Iterable[Finding]) -> list[Match]:
        return [self._match(each) for each in findings if {each.family, _member(each)} <= self._bugs.keys()]

    def failure(self, passage: Passage, findings: Sequence[Finding]) -> AnsweredFailure:
        failure = passage.failure
        compared = [
            each.basis.features
            for each in findings
            if isinstance(each.basis, Comparison) and not each.basis.veto
        ]
        holding = [
            each for each in compared if each["failure_held"] >= _NEARLY_ALL and not each["other_site"]
        ]
        quoting = [each for each in holding if each["symptom_held"] >= _NEARLY_ALL]
        return AnsweredFailure(
            lines=failure.span,
            headline=failure.headline,
            excerpt=failure.excerpt,
            fingerprint=failure.fingerprint,
            repeats=failure.repeats,
            is_consequence=failure.is_consequence,
            needs_more_log=len(holding) > 1 >= len(quoting) and not any(each.is_known for each in findings),
            matches=self.matches(findings),
            set_aside=failure.set_aside,
            step=failure.step_name,
            file=passage.log.name,
            other_files=list(
                dict.fromkeys(log.name for log in passage.other_logs if log.name != passage.log.name)
            ),
            test=passage.log.test,
            other_tests=[log.test for log in passage.other_logs if log.test],
            is_flaky=passage.log.is_flaky,
            shared_by_several=len(quoting) > 1,
        )

    def _match(self, finding: Finding) -> Match:
        bug, member, basis = self._bugs[finding.family], self._bugs[_member(finding)], finding.basis
        match = Match(bug, finding.confidence, finding.score, probability=finding.probability)
        if basis is None or finding.confidence == Confidence.WEAK:
            return match
        if (key := (id(basis), finding.confidence)) not in self._explained:
            match = replace(
                match, explanation=explanation(finding), through_duplicate=member if member != bug else None
            )
            if isinstance(basis, Comparison):
                lines, contrasts = matched_lines(basis.alignment), differences(basis.alignment)
                match = replace(
                    match,
                    lines=lines,
                    differences=contrasts,
                    symptom_id=basis.pairing.recorded.symptom_id,
                    is_dismissed=basis.veto == Veto.DISMISSED,
                )
            else:
                lines = signature_lines(basis.found, self._paste.lines_of(basis.passage.log))
                match = replace(
                    match, lines=lines, symptom_id=basis.bug_signature.symptom_id, by_signature=True
                )
            self._explained[key] = match
        return replace(self._explained[key], score=finding.score)


def _member(finding: Finding) -> int:
    """The id of the bug whose symptom was found.

    It may be a duplicate or a backport of the family's original.
    """
    if isinstance(finding.basis, Comparison):
        return finding.basis.pairing.recorded.bug_id
    return finding.basis.bug_signature.bug_id if finding.basis else finding.family

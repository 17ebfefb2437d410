"""Answers logs: reads them, ranks the bugs, decides, and explains."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from heapq import nlargest

import numpy as np

from kb.logs.parsed_log import ParsedLog
from kb.logs.pieces import Piece, pieces_of
from kb.logs.reader import Watcher, read_lines, read_log
from kb.logs.signatures import PatternWatcher
from kb.logs.single_tests import as_one_test
from kb.search.base import Base
from kb.search.decide.comparisons import Comparison, compare
from kb.search.decide.dismissals import Dismissals
from kb.search.decide.failure_findings import by_failure
from kb.search.decide.findings import Finding, best_first
from kb.search.decide.logged_exceptions import veto_other_exceptions
from kb.search.decide.look_alikes import LookAlikes
from kb.search.decide.signatures import SignatureHit, Signatures
from kb.search.decide.vetoes import Veto
from kb.search.index.profiles import shingles_in
from kb.search.matches import Answer, AnsweredFailure, Confidence
from kb.search.paste import Passage, Paste
from kb.search.presenter import Presenter
from kb.search.rank.familiar_lines import FamiliarLines
from kb.search.rank.pairings import PasteSearch
from kb.search.setup_lines import SetupLines

MATCHES_PER_FAILURE = 5


class Matcher:
    """Matches logs against one base. `read` each log, and then ask for one `answer` to them all."""

    def __init__(self, base: Base) -> None:
        self.base, self.setup_lines = base, SetupLines()
        self._signatures, self._rarity = Signatures(base), base.rarity

    def read(self, texts: Iterable[str]) -> ParsedLog:
        return self.read_pieces(pieces_of(texts))

    def read_pieces(self, pieces: Iterable[Piece]) -> ParsedLog:
        """Reads a log, keeping its failures and any other lines that may be a symptom in this base."""
        drafted = [
            shingles_in(read_lines(each.text))
            for draft in self.base.drafts.values()
            for each in draft.symptoms
        ]
        watchers: list[Watcher] = [
            FamiliarLines(self._rarity, np.sort(np.concatenate([np.empty(0, np.uint32), *drafted])))
        ]
        if self._signatures:
            watchers.append(PatternWatcher(self._signatures.patterns))
        statements: list[str] = []
        log = read_log(self.setup_lines.watch(pieces, statements), watchers)
        log.lines.statements = statements
        return log

    def read_test(self, text: str, output: str) -> ParsedLog:
        """Reads one failed test of a report, given its failure's text and what it printed."""
        return as_one_test(self.read([f"{text}\n{output}".rstrip()]), text)

    def compare(self, paste: Paste) -> tuple[PasteSearch, list[Comparison]]:
        """Finds the candidate bugs, and compares each passage with their closest symptoms."""
        search = PasteSearch(paste, self.base)
        return search, compare(search.pairings(), self._rarity)

    def answer(self, logs: Sequence[ParsedLog], limit: int = 10) -> Answer:
        """The answer to these logs together, with at most `limit` matches for the paste as a whole."""
        paste = Paste(logs)
        search, comparisons = self.compare(paste)
        # A comparison makes a bug known by its probability, unless one of these steps vetoes it.
        hits, ruled_out = self._signatures.check(paste)
        hits, dismissed = self._overrule(comparisons, hits, ruled_out)
        veto_other_exceptions(comparisons, self.base)
        look_alikes = LookAlikes(lambda alone: self.compare(alone)[1], cache(search.report_words))
        look_alikes.veto_unless_known_alone(comparisons)
        found = by_failure(paste.passages, comparisons, hits, search.report_words, look_alikes)
        shown = _shown(found)
        overall = _overall(shown, search.scores(), limit)
        presenter = Presenter(
            paste, [*overall, *(each for strong in shown.values() for each in strong)], self.base.viewer
        )
        failures = [presenter.failure(passage, strong) for passage, strong in shown.items()]
        return Answer(
            logs[0].lines if len(logs) == 1 and not logs[0].test else [],
            presenter.matches(overall),
            failures,
            omitted_failures=_count_omitted(paste, failures),
            ruled_out=frozenset(ruled_out),
            dismissed=dismissed,
            line_counts={each.log.name: len(each.log.lines) for each in shown if not each.log.test},
            setup_text="\n".join(log.lines.kept_text() for log in logs),
        )

    def _overrule(
        self, comparisons: list[Comparison], hits: list[SignatureHit], ruled_out: set[int]
    ) -> tuple[list[SignatureHit], frozenset[int]]:
        """Vetoes the comparisons that a forbidden phrase or a "Not this bug" rules out.

        Returns the signature hits that are left, and the families that were dismissed.
        """
        alike = [each for each in comparisons if each.is_alike]
        bug_ids = {pk for each in alike for pk in (each.pairing.family, each.pairing.recorded.bug_id)}
        dismissals = Dismissals(
            bug_ids.union(*((each.family, each.bug_signature.bug_id) for each in hits)), self.base
        )
        for comparison in alike:
            family = comparison.pairing.family
            if family in ruled_out:
                comparison.veto = Veto.FORBIDDEN
            elif dismissals.is_dismissed(family, comparison.pairing.passage, comparison.alignment.recorded):
                comparison.veto = Veto.DISMISSED
        kept = [each for each in hits if not dismissals.is_dismissed(each.family, each.passage, None)]
        dismissed = {each.pairing.family for each in alike if each.veto == Veto.DISMISSED}
        return kept, frozenset(dismissed.union(each.family for each in hits if each not in kept))


def _shown(found: dict[Passage, list[Finding]]) -> dict[Passage, list[Finding]]:
    """The passages of the answer in order, each with its best known and similar bugs."""
    shown = {}
    for passage in sorted(found, key=lambda each: each.sort_key):
        strong = [each for each in found[passage] if each.confidence != Confidence.WEAK]
        if _is_shown(passage, strong):
            shown[passage] = strong[:MATCHES_PER_FAILURE]
    return shown


def _is_shown(passage: Passage, strong: Sequence[Finding]) -> bool:
    """Whether a passage is in the answer.

    An error always is. Anything else is if it is a known bug or, in a short paste, is like one.
    """
    return passage.is_failure or any(each.is_known or passage.log.is_short_paste for each in strong)


def _overall(shown: dict[Passage, list[Finding]], scores: dict[int, float], limit: int) -> list[Finding]:
    """The best findings for the paste as a whole. Plain search hits never crowd out every similar bug."""
    strong = [
        replace(each, score=scores.get(each.family, 0)) for findings in shown.values() for each in findings
    ]
    nearest = nlargest(limit, scores, key=scores.__getitem__)
    ranked = best_first([*strong, *(Finding(pk, Confidence.WEAK, scores[pk]) for pk in nearest)])
    known_causes = {
        each.family
        for passage in shown
        if not passage.failure.set_aside
        for each in shown[passage]
        if each.is_known
    }
    ranked.sort(key=lambda each: (each.family not in known_causes, not each.is_known))
    first_strong = next((place for place, each in enumerate(ranked) if each.confidence != Confidence.WEAK), 0)
    return ranked[:limit] if first_strong < limit else [*ranked[: limit - 1], ranked[first_strong]]


def _count_omitted(paste: Paste, failures: list[AnsweredFailure]) -> int:
    """How many failures past the limit were not looked up, less those that hold a known symptom anyway."""
    known = {
        (each.file, number)
        for each in failures
        if each.is_known
        for number in range(each.lines[0], each.lines[1] + 1)
    }
    unasked = [
        each
        for each in paste.omitted
        if each.needs_explanation and (each.log.name, each.failure.span[0]) not in known
    ]
    return len(unasked) + sum(log.omitted for log in paste.logs)

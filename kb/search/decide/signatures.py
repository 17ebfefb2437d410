"""Checks a paste against every signature in the base."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

from kb.families import originals
from kb.logs.failures import Failure
from kb.logs.parsed_log import ParsedLog
from kb.logs.signatures import PatternSet, SearchedLines, Signature
from kb.models import Symptom
from kb.models.search import SearchEntry
from kb.search.base import Base
from kb.search.paste import Passage, Paste


class BugSignature(NamedTuple):
    """One symptom's signature. `precedence` is its place among its tracker's ordered rules, or 0."""

    bug_id: int
    symptom_id: int | None
    signature: Signature
    restricted: bool = False
    tracker: str = ""
    precedence: int = 0


class SignatureHit(NamedTuple):
    """A signature that the paste meets. `found` has the matched text on each line, by the line's number."""

    bug_signature: BugSignature
    family: int
    passage: Passage
    found: dict[int, str]

    def holds_for(self, repeat: Failure) -> bool:
        """Whether a repeat of the failure meets as much of the signature, which may name a masked value."""
        own, repeated = SearchedLines(self.passage.failure.lines), SearchedLines(repeat.lines)
        return all(
            repeated.find(each) or not own.find(each) for each in self.bug_signature.signature.required
        )


class SignatureCheck(NamedTuple):
    hits: list[SignatureHit]
    ruled_out: set[int]  # The families whose forbidden phrases the paste holds.


class Signatures:
    """All the signatures in the base, ready to check a paste. Only those that the viewer may see count."""

    def __init__(self, base: Base) -> None:
        self._base = base
        self._by_pattern, self.patterns = _stored(base.database, base.counts.generation)
        if base.drafts:
            kept = {
                each for all_ in self._by_pattern.values() for each in all_ if each.bug_id not in base.drafts
            }
            drafted = (
                BugSignature(pk, None, Signature.of(each.required, each.forbidden, each.pattern))
                for pk, draft in base.drafts.items()
                for each in draft.symptoms
                if not each.suggested
            )
            self._by_pattern, self.patterns = _indexed([*kept, *drafted])

    def __bool__(self) -> bool:
        return bool(self._by_pattern)

    def check(self, paste: Paste) -> SignatureCheck:
        checked = SignatureCheck([], set())
        for log in paste.logs if self else ():
            haystack = SearchedLines(paste.lines_of(log))
            present = haystack.matching(self.patterns)
            if not (involved := self._visible({each for key in present for each in self._by_pattern[key]})):
                continue
            original_of = originals(
                {each.bug_id for each in involved}, self._base.viewer, self._base.existing
            )
            family = {each: original_of.get(each.bug_id, each.bug_id) for each in involved}
            ruled_out = {family[each] for each in involved if present.intersection(each.signature.forbidden)}
            met = [
                each
                for each in involved
                if each.signature.required
                and present.issuperset(each.signature.required)
                and family[each] not in ruled_out
            ]
            checked.ruled_out.update(ruled_out)
            checked.hits.extend(_hits_of(_first_in_order(met), family, paste, log, haystack))
        return checked

    def _visible(self, signatures: set[BugSignature]) -> list[BugSignature]:
        base = self._base
        visible = [each for each in signatures if base.sees_restricted or not each.restricted]
        existing = base.existing({each.bug_id for each in visible})
        visible = [each for each in visible if each.bug_id in existing]
        return sorted(visible, key=lambda each: (each.bug_id, each.symptom_id or 0))


def _first_in_order(met: Sequence[BugSignature]) -> list[BugSignature]:
    """The signatures that count. Of a tracker's ordered rules, only the first that is met does."""
    ordered = sorted((each for each in met if each.precedence), key=lambda each: -each.precedence)
    first = {each.tracker: each.precedence for each in ordered}
    return [each for each in met if each.precedence in (0, first.get(each.tracker))]


def _hits_of(
    met: Sequence[BugSignature],
    family: dict[BugSignature, int],
    paste: Paste,
    log: ParsedLog,
    whole: SearchedLines,
) -> Iterator[SignatureHit]:
    """A hit on each failure that matches the most of a signature or, if none does, on its first match's
    lines.
    """
    passages = [each for each in paste.passages if each.log is log and each.is_failure] if met else []
    texts = {passage: SearchedLines(passage.failure.lines) for passage in passages}
    stretches: dict[tuple[int, int], Passage] = {}
    for bug_signature in met:
        required = bug_signature.signature.required
        anywhere = _find_all(required, whole)
        held = {passage: sum(bool(text.find(each)) for each in required) for passage, text in texts.items()}
        if most := max(held.values(), default=0):
            for passage in (passage for passage, count in held.items() if count == most):
                yield SignatureHit(
                    bug_signature,
                    family[bug_signature],
                    passage,
                    anywhere | _find_all(required, texts[passage]),
                )
        elif first := whole.find(required[0]):
            span = min(first), max(first)
            yield SignatureHit(
                bug_signature,
                family[bug_signature],
                stretches.setdefault(span, paste.stretch(log, *span)),
                anywhere,
            )


def _find_all(patterns: Sequence[str], haystack: SearchedLines) -> dict[int, str]:
    return {number: text for pattern in patterns for number, text in haystack.find(pattern).items()}


@lru_cache(maxsize=2)
def _stored(database: str, generation: UUID | None) -> tuple[dict[str, list[BugSignature]], PatternSet]:
    """The stored signatures by pattern. `generation` only keys the cache: every write to a bug changes it."""
    signed_bugs = SearchEntry.objects.filter(has_signature=True).values("pk")
    symptoms = Symptom.objects.using(database).filter(bug__in=signed_bugs, suggested=False)
    rows = symptoms.values_list(
        "bug",
        "pk",
        "restricted",
        "bug__restricted",
        "bug__tracker",
        "precedence",
        "required",
        "forbidden",
        "pattern",
    )
    return _indexed(
        [
            BugSignature(bug_id, pk, Signature.of(*parts), restricted or bug_restricted, tracker, precedence)
            for bug_id, pk, restricted, bug_restricted, tracker, precedence, *parts in rows
        ]
    )


def _indexed(signatures: Sequence[BugSignature]) -> tuple[dict[str, list[BugSignature]], PatternSet]:
    by_pattern = defaultdict(list)
    for each in signatures:
        for pattern in (*each.signature.required, *each.signature.forbidden):
            by_pattern[pattern].append(each)
    return dict(by_pattern), _pattern_set(frozenset(by_pattern))


_pattern_set = lru_cache(maxsize=2)(PatternSet)

"""Turns comparisons and signatures into what was found for each failure."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kb.search.decide.comparisons import Comparison
from kb.search.decide.signatures import SignatureHit
from kb.search.decide.vetoes import Veto
from kb.search.matches import Confidence

# Four in five failures that are given this probability are the bug.
KNOWN_FROM = 0.8
_SIMILAR_FROM = 0.4
_TELLING_FROM = 0.2


@dataclass(slots=True)
class Finding:
    """How sure it is that a passage is a bug of one family. `basis` is None for a plain search hit."""

    family: int  # The id of the family's original, which answers for it.
    confidence: Confidence
    score: float
    probability: float = 0.0
    basis: Comparison | SignatureHit | None = None

    @property
    def is_known(self) -> bool:
        return self.confidence == Confidence.KNOWN

    @property
    def is_by_signature(self) -> bool:
        return isinstance(self.basis, SignatureHit)


def best_first(findings: Iterable[Finding]) -> list[Finding]:
    """The strongest finding of each family, with the known ones first."""
    strongest: dict[int, Finding] = {}
    for finding in sorted(
        findings, key=lambda f: (not f.is_known, f.confidence == Confidence.WEAK, -f.probability)
    ):
        strongest.setdefault(finding.family, finding)
    return sorted(strongest.values(), key=lambda f: (-f.probability * f.is_known, -f.score))


def of_comparison(comparison: Comparison) -> Finding:
    """The finding that a comparison supports: known, similar or weak."""
    probability, features = comparison.probability, comparison.features
    if probability >= KNOWN_FROM:
        confidence = Confidence.KNOWN
    elif comparison.veto == Veto.SAYS_NOTHING:
        confidence = Confidence.WEAK
    elif (
        max(features["symptom_held"], features["failure_held"]) >= _SIMILAR_FROM
        and features["telling"] >= _TELLING_FROM
    ):
        confidence = Confidence.SIMILAR
    else:
        confidence = Confidence.WEAK
    return Finding(comparison.pairing.family, confidence, comparison.pairing.score, probability, comparison)


def with_signatures(findings: Sequence[Finding], hits: Sequence[SignatureHit]) -> list[Finding]:
    """One failure's findings, with its signature hits added.

    The most specific signature is known, and whatever else was known, by a vaguer signature or by the model,
    is then only similar.
    """
    by_specificity = defaultdict(list)
    for each in hits:
        by_specificity[each.bug_signature.signature.specificity].append(each)
    if not by_specificity:
        return best_first(findings)
    best = by_specificity.pop(max(by_specificity))
    return best_first(
        [
            *(Finding(each.family, Confidence.KNOWN, 0, 1.0, each) for each in best),
            *(
                Finding(each.family, Confidence.SIMILAR, 0, 0.0, each)
                for rest in by_specificity.values()
                for each in rest
            ),
            *(replace(each, confidence=Confidence.SIMILAR) if each.is_known else each for each in findings),
        ]
    )

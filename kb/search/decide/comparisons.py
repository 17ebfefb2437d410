"""Gives the probability that a failure is a bug, unless a contradiction vetoes it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import exp

from kb.logs.lines import LogLine
from kb.logs.words import SHAPE_BITS
from kb.search.decide.agreement import measure_agreement
from kb.search.decide.alignment import Alignment, align
from kb.search.decide.statements import Statement
from kb.search.decide.vetoes import Veto, contradiction
from kb.search.index.rarity import Rarity
from kb.search.rank.pairings import Pairing
from kb.search.rank.stored_texts import BugErrorText
from kb.search.weights import DECISION

_ALIKE_FROM = 0.3
_FEWEST_WORDS = 5
_CLEARLY_MORE, _SAME_WORDING = 0.1, 0.9


@dataclass(eq=False)
class Comparison:
    """One passage measured against one symptom."""

    pairing: Pairing
    alignment: Alignment
    features: dict[str, float]
    veto: Veto | None

    @property
    def is_alike(self) -> bool:
        """Whether the two share enough to be judged. The model was fitted only on such pairs."""
        return max(self.features["symptom_held"], self.features["failure_held"]) >= _ALIKE_FROM

    @property
    def is_vouched_for(self) -> bool:
        """Whether the failure has, word for word, a symptom that its author gave by itself.

        That counts as a signature does, so the model is not asked.
        """
        pasted, recorded = self.alignment.pasted.ids, self.alignment.recorded.ids
        if not (self.pairing.stands_alone and recorded) or self.features["other_site"]:
            return False
        starts = (n for n, word in enumerate(pasted) if word == recorded[0])
        is_within = len(recorded) >= _FEWEST_WORDS and any(
            pasted[n : n + len(recorded)] == recorded for n in starts
        )
        return is_within or pasted == recorded

    @property
    def probability(self) -> float:
        """How likely the failure is to be the bug, by logistic regression over the features."""
        if self.veto or not self.is_alike:
            return 0.0
        if self.is_vouched_for:
            return 1.0
        return 1 / (1 + exp(-sum(weight * self.features[name] for name, weight in DECISION.items())))


def compare(pairings: Sequence[Pairing], rarity: Rarity) -> list[Comparison]:
    @cache
    def statement(lines: tuple[LogLine, ...]) -> Statement:
        return Statement(lines, rarity)

    # Each step is done for all the pairings before the next, which keeps its code in the processor's cache.
    pasted = [statement(tuple(each.passage.lines)) for each in pairings]
    recorded = list(map(_lines_to_compare, pairings, pasted))
    alignments = list(map(align, pasted, [statement(tuple(lines)) for lines in recorded]))
    comparisons = list(map(_measured, pairings, alignments))
    _veto_the_outdone(comparisons)
    return comparisons


def _lines_to_compare(pairing: Pairing, pasted: Statement) -> Sequence[LogLine]:
    recorded = pairing.recorded
    return recorded.lines if recorded.is_symptom else _quoting(recorded.lines, pasted)


def _measured(pairing: Pairing, alignment: Alignment) -> Comparison:
    features = measure_agreement(alignment, pairing.title) | pairing.ranking_features
    features |= {
        "base_rate": 1,
        "same_wording_and_leads": features["same_wording"] * features["lead"],
        "in_prose": not pairing.recorded.is_symptom,
        "is_stretch": pairing.passage.is_stretch,
    }
    veto = contradiction(alignment, features, pairing.title) or _veto_by_surroundings(pairing)
    return Comparison(pairing, alignment, features, veto)


def _veto_the_outdone(comparisons: Sequence[Comparison]) -> None:
    """Vetoes a look-alike that stands near the real error, and would gain from the features of the whole
    paste.

    A failure is such a look-alike if another holds clearly more of the symptom, and it has words of its own.
    """
    most_held: dict[BugErrorText, float] = defaultdict(float)
    for each in comparisons:
        if not (each.veto or each.pairing.passage.is_stretch):
            most_held[each.pairing.recorded] = max(
                most_held[each.pairing.recorded], each.features["symptom_held"]
            )
    for each in comparisons:
        features = each.features
        is_behind = features["symptom_held"] < most_held[each.pairing.recorded] - _CLEARLY_MORE
        differs = (
            features["other_site"]
            or max(features["symptom_template"], features["failure_template"]) < _SAME_WORDING
        )
        # A program may repeat the error in its own words, and then names the same module or symbol.
        is_restated = each.alignment.pasted.subjects & each.alignment.recorded.subjects
        if is_behind and differs and not is_restated:
            each.veto = each.veto or Veto.OUTDONE


def _veto_by_surroundings(pairing: Pairing) -> Veto | None:
    if pairing.has_other_cause:
        return Veto.OTHER_CAUSE
    return None if pairing.recorded.may_decide else Veto.UNCONFIRMED


def _quoting(report: Sequence[LogLine], pasted: Statement) -> Sequence[LogLine]:
    """For a bug with no symptom, the lines of its report that come closest to quoting the failure."""
    shares = [len(pasted.words.intersection(word >> SHAPE_BITS for word in line.words)) for line in report]
    most = max(shares, default=0)
    near = [n for n, shared in enumerate(shares) if shared == most or shared * 2 >= len(report[n].words) > 3]
    return report[near[0] : near[-1] + 1] if near else report

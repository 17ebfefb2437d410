"""Judges whether two texts are the same error, by the matcher's own measures and vetoes.

Two stricter tests in `kb.logs` need no base, so their results never change as bugs are added.
`Failure.identity` is equal for one message that is printed again, and `symptoms.is_repeat_of` says whether
one symptom adds no word to another.
"""

from kb.search.decide.agreement import measure_agreement
from kb.search.decide.alignment import align
from kb.search.decide.statements import Statement
from kb.search.decide.vetoes import contradiction

_SAME_FROM = 0.8
_OPPOSED_FROM = 0.5


def says_the_same(one: Statement, other: Statement) -> bool:
    """Whether two failures differ only in the names of the user's own things."""
    alignment = align(one, other)
    features = measure_agreement(alignment, title=set())
    opposed = max(features[name] for name in ("other_identifier", "other_word", "other_ending", "other_site"))
    held = min(features["symptom_template"], features["failure_template"])
    return held >= _SAME_FROM and opposed < _OPPOSED_FROM and not contradiction(alignment, features, set())

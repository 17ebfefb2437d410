"""The candidates' scores against one text, and how far each one leads its rivals."""

from math import log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
# A lead or a lag of this much in score counts in full.
_FAR_BEHIND = 4
# How much of a failure another bug explains, as a share of what the bug in question does.
_COMPETES_FROM, _RIVAL_FROM, _SAME_FROM = 0.5, 0.9, 0.98


class Ranking(NamedTuple):
    """The candidates scored against one text.

    `features` and `scores` have a value for each candidate, and the other two have one for each part of a
    profile.
    """

    features: dict[str, Scores]
    scores: Scores
    part_found: Scores  # The share of the symptom that the text holds.
    # The geometric mean of `part_found` and of the share of the text that the symptom holds. It is 0 where
    # both are under a quarter.
    likeness: Scores

    def features_of(
        self, candidate: int, families: NDArray[np.int64], context: "Ranking"
    ) -> dict[str, float]:
        """The features of one bug, with how it compares to the bugs of other families.

        This ranking is for one failure, and `context` for the whole paste around it.
        """
        others = families != families[candidate]
        explained = self.features["paste_explained"]
        own = explained[candidate]
        # A bug that explains some other failure of the paste does not compete for this one.
        competing = others & (explained >= _COMPETES_FROM * own)
        lead_in_paste = context._lead(candidate, competing)
        # Two bugs that quote the same error hold each other back, though the error is on record either way.
        lead_over_unlike = context._lead(candidate, competing & (explained < _SAME_FROM * own))
        rivals = set(families[others & (explained >= _RIVAL_FROM * own)].tolist())
        return {name: values.item(candidate) for name, values in self.features.items()} | {
            "lead": max(self._lead(candidate, others), 0),
            "lead_in_paste": max(lead_in_paste, 0),
            "lag_in_paste": max(-lead_in_paste, 0),
            "lead_over_unlike": max(lead_over_unlike, 0),
            "title_in_paste": context.features["title_pairs"].item(candidate),
            "share_of_paste": context.features["paste_explained"].item(candidate),
            "rivals": log1p(len(rivals)),
        }

    def _lead(self, candidate: int, others: NDArray[np.bool_]) -> float:
        """The candidate's lead over the best of the others, from -1 (far behind) to 1 (far ahead)."""
        score = self.scores.item(candidate)
        return max((score - float(self.scores[others].max(initial=score - _FAR_BEHIND))) / _FAR_BEHIND, -1)

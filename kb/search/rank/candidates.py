"""Scores candidate bugs against a paste, all at once, from their stored profiles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kb.logs.terms import FULL_WEIGHT, TermKind, Terms, contains, places_of
from kb.search.index.profiles import FIRST_SYMPTOM, REPORT, ROW, TITLE
from kb.search.index.rarity import Floats, Rarity
from kb.search.rank.ranking import Ranking, Scores
from kb.search.weights import RANKING

Indexes = NDArray[np.intp]
_LEAST_SHARE = 0.25


class StoredProfile(NamedTuple):
    bug_id: int
    reported: int | None
    rows: bytes | memoryview


class _Rows(NamedTuple):
    """Many profiles as parallel arrays, with a row for each term. `part` is numbered across all of them."""

    candidate: Indexes
    part: Indexes
    kind: NDArray[np.uint8]
    weight: Floats
    rarities: Floats
    in_title: NDArray[np.bool_]
    in_report: NDArray[np.bool_]
    in_symptom: NDArray[np.bool_]

    def at(self, rows: Indexes | slice) -> "_Rows":
        return _Rows._make(column[rows] for column in self)

    @property
    def rarity_squared(self) -> Floats:
        return self.rarities * self.rarities

    @property
    def rarity_to_the_fourth(self) -> Floats:
        """Each term's rarity to the fourth power.

        Similar bugs share all their boilerplate, so a rare term must count for far more than a common one.
        """
        return np.square(self.rarity_squared)


class Candidates:
    """The profiles of some bugs, cut down to the terms that the paste also holds."""

    def __init__(self, profiles: Sequence[StoredProfile], paste: Terms, rarity: Rarity) -> None:
        self.bug_ids = [profile.bug_id for profile in profiles]
        self._rarity = rarity
        stored = np.frombuffer(b"".join(profile.rows for profile in profiles), ROW)
        ids, kind, number = (np.ascontiguousarray(stored[column]) for column in ("id", "kind", "part"))
        candidate = np.arange(len(profiles)).repeat([len(each.rows) // ROW.itemsize for each in profiles])
        # A part starts wherever the candidate or the part's number changes.
        starts = np.flatnonzero(np.diff(candidate << 8 | number, prepend=-1))
        self.part_candidates, self.part_numbers = candidate[starts], number[starts]
        self.part_stands_alone = stored["stands_alone"][starts]
        # A bug that quotes no error is compared by its title and by its whole report.
        quotes_errors = self._by_candidate(self.part_candidates, self.part_numbers >= FIRST_SYMPTOM) > 0
        is_symptom = (self.part_numbers >= FIRST_SYMPTOM) | ~quotes_errors[self.part_candidates]
        part = np.arange(len(starts)).repeat(np.diff(starts, append=len(stored)))
        weight, rarities = stored["weight"] / np.float32(FULL_WEIGHT), rarity.of(ids)
        in_symptom = is_symptom[part] & (kind < TermKind.VALUE)
        rows = _Rows(candidate, part, kind, weight, rarities, number == TITLE, number == REPORT, in_symptom)

        held = places_of(np.ascontiguousarray(paste["id"]), ids)
        held = held[ids[held].argsort()]
        self._held, self._held_ids = rows.at(held), ids[held]
        self._rows, self._ids = rows, ids
        self._symptom_mass = self._by_part(part, rows.rarity_squared * weight * in_symptom) + 0.05
        self._of_whole_paste = self._containment(rows, held) | {"recency": _recency(profiles)}

    def rank(self, focus: Terms) -> Ranking:
        """Scores each bug against `focus`, the terms of one failure or of the whole paste."""
        rows, pasted = self._holding(focus)
        telling = rows.in_report & (rows.kind < TermKind.VALUE)
        shared = rows.rarity_to_the_fourth * pasted

        weight = focus["weight"] / FULL_WEIGHT
        rarities = self._rarity.of(np.ascontiguousarray(focus["id"])) * (focus["kind"] < TermKind.VALUE)
        lines = weight[focus["kind"] == TermKind.LINE].sum() + 0.1

        def total(values: NDArray[np.floating]) -> Scores:
            return self._by_candidate(rows.candidate, values)

        features = self._of_whole_paste | {
            "shared": np.log1p(total(rows.rarity_to_the_fourth * np.minimum(rows.weight, pasted) * telling)),
            "shared_frames": np.log1p(
                total(rows.rarity_squared * pasted * (rows.in_report & (rows.kind == TermKind.FRAME)))
            ),
            "rarest_shared": self._best_by_candidate(rows.candidate, rows.rarities * pasted * telling),
            "paste_explained": total(shared * telling) / (rarities**4 @ weight + 1e-6),
            "same_lines": total(pasted * (rows.in_report & (rows.kind == TermKind.LINE))) / lines,
            "title": np.log1p(total(shared * (rows.in_title & (rows.kind == TermKind.WORD)))),
            "title_pairs": np.log1p(total(shared * (rows.in_title & (rows.kind == TermKind.PAIR)))),
        }
        scores = np.sum([features[name] * factor for name, factor in RANKING.items()], axis=0)
        in_symptom = rows.rarity_squared * rows.in_symptom
        found = self._by_part(rows.part, in_symptom * rows.weight) / self._symptom_mass
        explains = self._by_part(rows.part, in_symptom * pasted) / (rarities**2 @ weight + 0.05)
        return Ranking(
            features, scores, found, np.sqrt(found * explains) * (np.maximum(found, explains) >= _LEAST_SHARE)
        )

    def shared_terms(self, candidate: int) -> set[int]:
        return set(self._held_ids[self._held.candidate == candidate].tolist())

    def closest_part(self, ranking: Ranking, candidate: int) -> int:
        first, end = self.part_candidates.searchsorted([candidate, candidate + 1])
        return int(first + ranking.likeness[first:end].argmax())

    def lacks_own_error(self, whole: Ranking, part: int) -> bool:
        """Whether the paste lacks another error of the report, which its title names at least as much."""
        first, end = self.part_candidates.searchsorted(self.part_candidates[part] + np.arange(2))
        quoted = [
            n
            for n in range(first, end)
            if self.part_numbers[n] >= FIRST_SYMPTOM and not self.part_stands_alone[n]
        ]
        lacking = [n for n in quoted if n != part and whole.part_found[n] < 0.5]
        if part not in quoted or not lacking:
            return False
        own = self._rows_of(self.part_candidates.item(part))
        rows, ids = self._rows.at(own), self._ids[own]
        is_named = contains(np.sort(ids[rows.in_title]), ids) & rows.in_symptom & (rows.weight > 0.5)
        named = self._by_part(rows.part, rows.rarity_to_the_fourth * is_named)
        return any(named[n] >= named[part] for n in lacking)

    def title_terms(self, candidate: int) -> set[int]:
        own = self._rows_of(candidate)
        return set(self._ids[own][self._rows.in_title[own]].tolist())

    def _rows_of(self, candidate: int) -> slice:
        return slice(*self._rows.candidate.searchsorted([candidate, candidate + 1]))

    def _containment(self, rows: _Rows, held: Indexes) -> dict[str, Scores]:
        """Features of how much of each bug the paste holds.

        Unlike the reverse, they do not fade in a long log.
        """
        report = rows.rarity_squared * rows.weight * rows.in_report
        report_mass = self._by_candidate(rows.candidate, report)
        report_found = self._by_candidate(self._held.candidate, report[held]) / (report_mass + 0.05)

        symptoms = rows.rarity_to_the_fourth * rows.weight * rows.in_symptom
        mass, found = self._by_part(rows.part, symptoms), self._by_part(self._held.part, symptoms[held])
        # The symptoms that a report quotes come together; one that stands alone is enough by itself.
        alone, owners = self.part_stands_alone | (self.part_numbers == TITLE), self.part_candidates
        together = self._by_candidate(owners, found * ~alone) / (
            self._by_candidate(owners, mass * ~alone) + 0.3
        )
        return {
            "symptoms_found": np.maximum(
                together, self._best_by_candidate(owners, alone * found / (mass + 0.3))
            ),
            "report_found": report_found**4,
            "report_found_to_the_letter": report_found**32,
            "size": np.log1p(report_mass) / 3,
        }

    def _holding(self, focus: Terms) -> tuple[_Rows, Floats]:
        """The rows whose terms are in the focus, and the weight of each there."""
        starts = self._held_ids.searchsorted(focus["id"])
        counts = self._held_ids.searchsorted(focus["id"], "right") - starts
        # This joins the ranges from each start, of each count, without a loop.
        rows = np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)
        return self._held.at(rows), (focus["weight"] / np.float32(FULL_WEIGHT)).repeat(counts)

    def _by_part(self, parts: Indexes, values: NDArray[np.floating]) -> Scores:
        """The sum of the values for each part."""
        return np.bincount(parts, values, len(self.part_numbers)).astype(np.float64)

    def _by_candidate(self, candidates: Indexes, values: NDArray[np.floating] | NDArray[np.bool_]) -> Scores:
        """The sum of the values for each candidate."""
        return np.bincount(candidates, values, len(self.bug_ids)).astype(np.float64)

    def _best_by_candidate(self, candidates: Indexes, values: NDArray[np.floating]) -> Scores:
        best = np.zeros(len(self.bug_ids))
        np.maximum.at(best, candidates, values.astype(np.float64))
        return best


def _recency(profiles: Sequence[StoredProfile]) -> Scores:
    """For each bug, the share of the dated candidates that are older.

    Of two equal reports, the newer is more often the one that is met.
    """
    days = np.array([profile.reported for profile in profiles], np.float64)
    dated = np.sort(days[~np.isnan(days)])
    middle = (dated.searchsorted(days) + dated.searchsorted(days, "right")) / (2 * max(len(dated), 1))
    return np.where(np.isnan(days), 0.5, middle)

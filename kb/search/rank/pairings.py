"""Pairs each passage of a paste with the symptoms that are most like it."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from kb.families import originals
from kb.logs.terms import Words
from kb.search.base import Base
from kb.search.paste import Passage, Paste
from kb.search.rank import stored_texts
from kb.search.rank.candidates import Candidates
from kb.search.rank.ranking import Ranking
from kb.search.rank.retrieval import retrieve

_LEAST_LIKENESS = 0.1
_MOST_STRETCHES = 12
_MEMBERS_COMPARED = 3
# A failure within this many lines of a passage is its neighbour.
_BESIDE = 10


class Pairing(NamedTuple):
    """A passage and one symptom to compare it with."""

    passage: Passage
    recorded: stored_texts.BugErrorText
    title: set[int]  # The words of its bug's title.
    family: int  # The id of the family's original, which answers for it.
    score: float
    ranking_features: dict[str, float]
    stands_alone: bool  # The symptom was given for itself, not taken from among a report's errors.
    has_other_cause: bool  # Where the report has an error beside this symptom, the paste has another.


class PasteSearch:
    """Retrieves and ranks the candidates for one paste: for the `whole` of it, and for each passage."""

    def __init__(self, paste: Paste, base: Base) -> None:
        self.paste, self._base = paste, base
        self._neighbours = cache(self._find_neighbours)
        self._recorded: dict[int, stored_texts.BugErrorText] = {}
        self.candidates = Candidates(
            stored_texts.profiles(retrieve(paste, base), base), paste.terms, base.rarity
        )
        original_of = originals(self.candidates.bug_ids, base.viewer, base.existing)
        self._families = np.array([original_of.get(pk, pk) for pk in self.candidates.bug_ids], np.int64)
        self.whole = self.candidates.rank(paste.terms)
        self.rankings = {passage: self._rank(passage) for passage in paste.passages}
        self.rankings |= {passage: self._rank(passage) for passage in self._stretches()}

    def deciding_rankings(self) -> list[Ranking]:
        """The rankings that give the scores: a short paste's as one text, or else each passage's."""
        return (
            [self.whole] if self.paste.is_short_paste or not self.rankings else list(self.rankings.values())
        )

    def scores(self) -> dict[int, float]:
        """The score of each family, which is that of its best member on its best passage."""
        scores = np.max([ranking.scores for ranking in self.deciding_rankings()], axis=0)
        order = scores.argsort()
        return dict(zip(self._families[order].tolist(), scores[order].tolist(), strict=True))

    def report_words(self, bug_id: int) -> set[int]:
        """The terms of the paste that this bug's report holds."""
        return self.candidates.shared_terms(self.candidates.bug_ids.index(bug_id))

    def pairings(self) -> list[Pairing]:
        pairs = [(passage, part) for passage in self.rankings for part in self._parts_like(passage)]
        self._load(part for _, part in pairs)
        return [self._pairing(passage, part) for passage, part in pairs if part in self._recorded]

    def _rank(self, passage: Passage) -> Ranking:
        is_whole_paste = passage.terms.tobytes() == self.paste.terms.tobytes()
        return self.whole if is_whole_paste else self.candidates.rank(passage.terms)

    def _parts_like(self, passage: Passage) -> Iterator[int]:
        """The closest symptom of the best few members of each of the best families."""
        if passage.failure.names_no_cause:
            return
        ranking = self.rankings[passage]
        alike = np.unique(self.candidates.part_candidates[ranking.likeness >= _LEAST_LIKENESS])
        depth = 6 if len(self.rankings) <= 5 else 3
        members: dict[int, int] = {}
        for candidate in alike[np.argsort(-ranking.scores[alike], kind="stable")].tolist():
            family = self._families.item(candidate)
            members[family] = members.get(family, 0) + 1
            if len(members) > depth:
                return
            if members[family] <= _MEMBERS_COMPARED:
                yield self.candidates.closest_part(ranking, candidate)

    def _pairing(self, passage: Passage, part: int) -> Pairing:
        ranking, candidate = self.rankings[passage], self.candidates.part_candidates.item(part)
        return Pairing(
            passage,
            self._recorded[part],
            self.candidates.title_terms(candidate),
            self._families.item(candidate),
            ranking.scores.item(candidate),
            ranking.features_of(
                candidate, self._families, self.whole if self.paste.is_short_paste else ranking
            ),
            self.candidates.part_stands_alone.item(part),
            self._has_unrelated_neighbour(passage, candidate)
            and self.candidates.lacks_own_error(self.whole, part),
        )

    def _has_unrelated_neighbour(self, passage: Passage, candidate: int) -> bool:
        """Whether a failure that this bug's report does not hold stands next to the passage."""
        return any(
            other.needs_explanation and self.rankings[other].features["paste_explained"][candidate] < 0.5
            for other in self._neighbours(passage)
        )

    def _find_neighbours(self, passage: Passage) -> list[Passage]:
        first, last = passage.failure.span
        return [
            other
            for other in self.paste.passages
            if other.log is passage.log and 0 < max(first - other.span[1], other.span[0] - last) <= _BESIDE
        ]

    def _stretches(self) -> list[Passage]:
        """The stretches of the paste that hold half or more of a symptom that no single failure holds as
        well.
        """
        found = self.whole.part_found
        in_a_failure = np.max([ranking.part_found for ranking in self.rankings.values()], axis=0, initial=0)
        elsewhere = np.flatnonzero((found >= 0.5) & (in_a_failure < 0.9 * found))
        merit = found + self.whole.features["report_found"][self.candidates.part_candidates]
        parts = elsewhere[np.argsort(-merit[elsewhere], kind="stable")[:_MOST_STRETCHES]].tolist()
        self._load(parts)
        symptoms = (Words.of(self._recorded[part].lines) for part in parts if part in self._recorded)
        stretches = filter(None, (self.paste.locate(symptom, self._base.rarity) for symptom in symptoms))
        return list({(id(each.log), each.lines[0], each.lines[-1]): each for each in stretches}.values())

    def _load(self, parts: Iterable[int]) -> None:
        """Fetches the texts of these parts of the candidates' profiles, unless they are loaded already."""
        candidates = self.candidates
        keys = {
            part: (candidates.bug_ids[candidates.part_candidates[part]], int(candidates.part_numbers[part]))
            for part in parts
            if part not in self._recorded
        }
        if keys:
            texts = stored_texts.texts(keys.values(), self._base)
            self._recorded |= {part: texts[key] for part, key in keys.items() if key in texts}

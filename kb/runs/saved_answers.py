"""Saves the answer to a shared log that is too long to store.

Matching only its failures again would give another answer: which errors count, and which bugs they are,
depends on the rest of the log. So the failures are kept as they were found, and the bugs by their ids.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, replace
from datetime import datetime
from functools import cache
from typing import Any, Self

from pydantic import BaseModel

from kb.answers.clipping import EXCERPT_LENGTH, MOST_MATCHED_LINES, clipped, clipped_line
from kb.logs.parsed_log import LogLines
from kb.models import Bug, Symptom
from kb.models.visibility import Viewer
from kb.report.schema import Line, UnreadFile
from kb.search.lookup import match_errors
from kb.search.matches import Answer, AnsweredFailure, Confidence, Disagreement, Match, MatchedLine

Rewrite = Callable[[str], str]
_MOST_MATCHED_AGAIN = 20


class SavedMatch(BaseModel):
    bug: int
    through_duplicate: int | None
    symptom_id: int | None
    confidence: Confidence
    score: float
    by_signature: bool
    probability: float
    explanation: str
    lines: tuple[MatchedLine, ...]
    differences: tuple[Disagreement, ...]

    @classmethod
    def of(cls, found: Match) -> Self:
        shown = (clipped_line(*line) for line in found.lines[:MOST_MATCHED_LINES])
        return cls.model_validate(
            {each.name: getattr(found, each.name) for each in fields(found)}
            | {
                "bug": found.bug.pk,
                "through_duplicate": found.through_duplicate and found.through_duplicate.pk,
                "lines": [(line.number, line.text, line.spans) for line in shown],
                "differences": [tuple(map(clipped, each)) for each in found.differences],
            }
        )

    def rewritten(self, rewrite: Rewrite) -> Self:
        """Returns a copy with its lines rewritten.

        If a line changes, the highlights and differences are dropped, because they are pieces of the lines.
        """
        lines = tuple(MatchedLine(number, rewrite(text), ()) for number, text, _ in self.lines)
        if [line.text for line in lines] == [line.text for line in self.lines]:
            return self
        return self.model_copy(update={"lines": lines, "differences": ()})


class SavedFailure(BaseModel):
    details: dict[str, Any]  # Every field of the AnsweredFailure except `matches`.
    matches: list[SavedMatch]

    @classmethod
    def of(cls, failure: AnsweredFailure) -> Self:
        details = {
            each.name: getattr(failure, each.name) for each in fields(failure) if each.name != "matches"
        }
        details |= {
            "headline": clipped(failure.headline),
            "excerpt": clipped(failure.excerpt, EXCERPT_LENGTH),
        }
        return cls(details=details, matches=list(map(SavedMatch.of, failure.matches)))

    def rewritten(self, rewrite: Rewrite) -> Self:
        details = {
            name: rewrite(each) if isinstance(each, str) else each for name, each in self.details.items()
        }
        return type(self)(details=details, matches=[each.rewritten(rewrite) for each in self.matches])

    def failure(self, matches: list[Match]) -> AnsweredFailure:
        details = {
            each.name: self.details[each.name]
            for each in fields(AnsweredFailure)
            if each.name in self.details
        }
        details.update(lines=tuple(details["lines"]), matches=matches)
        return AnsweredFailure(**details)


class SavedAnswer(BaseModel):
    failures: list[SavedFailure]
    omitted_failures: int
    ruled_out: frozenset[int]  # The bugs whose forbidden phrases the log holds.
    unread: list[UnreadFile]
    line_counts: dict[str, int]
    files: int
    line_count: int
    lines: dict[int, str]  # The lines of the failures and next to them, by line number.

    @classmethod
    def of(cls, answer: Answer, shown: Iterable[Line]) -> Self:
        return cls(
            failures=list(map(SavedFailure.of, answer.failures)),
            omitted_failures=answer.omitted_failures,
            ruled_out=answer.ruled_out,
            unread=answer.unread,
            line_counts=answer.line_counts,
            files=answer.files,
            line_count=len(answer.lines),
            lines={line.number: line.text for line in shown},
        )

    @property
    def text(self) -> str:
        return "\n\n".join(each.details["excerpt"] for each in self.failures)

    def rewritten(self, rewrite: Rewrite) -> Self:
        lines = {number: rewrite(text) for number, text in self.lines.items()}
        return self.model_copy(
            update={"failures": [each.rewritten(rewrite) for each in self.failures], "lines": lines}
        )

    def answer_for(self, viewer: Viewer, saved: datetime) -> Answer:
        """Returns the saved answer without what this viewer may not see, and with bugs that match since."""
        restore = _restorer([each for failure in self.failures for each in failure.matches], viewer)
        has_news = Bug.objects.visible_to(viewer).filter(changed__gt=saved).exists()
        failures, room = [], _MOST_MATCHED_AGAIN
        # A forbidden phrase that was added since may stand on any of the lines that were kept.
        ruled_out = cache(
            lambda: self.ruled_out | match_errors("\n".join(self.lines.values()), viewer).ruled_out
        )
        for each in self.failures:
            failure = each.failure([found for found in map(restore, each.matches) if found])
            if room and failure.verdict != "known" and has_news:
                failure, room = _with_new_matches(failure, viewer, saved, ruled_out()), room - 1
            failures.append(failure)
        lines = LogLines(self.lines, self.line_count)
        return Answer(
            lines,
            _merged(failures),
            failures,
            omitted_failures=self.omitted_failures,
            unread=self.unread,
            line_counts=self.line_counts,
            files=self.files,
        )


def _restorer(matches: Sequence[SavedMatch], viewer: Viewer) -> Callable[[SavedMatch], Match | None]:
    """Returns a function that turns a saved match into a Match, or into None if the viewer may not see it."""
    bug_ids = {pk for each in matches for pk in (each.bug, each.through_duplicate) if pk}
    bugs = Bug.objects.visible_to(viewer).select_related("product").defer("body").in_bulk(bug_ids)
    symptoms = Symptom.objects.visible_to(viewer).filter(bug__in=bugs)
    visible_symptoms = {None, *symptoms.values_list("pk", flat=True)}

    def restore(saved: SavedMatch) -> Match | None:
        member = saved.through_duplicate
        if not ({saved.bug, member or saved.bug} <= bugs.keys() and saved.symptom_id in visible_symptoms):
            return None
        found: dict[str, Any] = {"bug": bugs[saved.bug], "through_duplicate": member and bugs[member]}
        return Match(**dict(saved) | found)

    return restore


def _with_new_matches(
    failure: AnsweredFailure, viewer: Viewer, saved: datetime, ruled_out: frozenset[int]
) -> AnsweredFailure:
    """Adds the known bugs that have changed since the answer was saved.

    The other bugs were judged against the whole log, and that verdict is better than the excerpt's.
    """
    news = [
        replace(found, lines=())  # The line numbers would count from the excerpt, not the log.
        for found in match_errors(failure.excerpt, viewer).matches
        if found.confidence == Confidence.KNOWN
        and found.bug.pk not in ruled_out
        and (found.through_duplicate or found.bug).changed > saved
    ]
    others = [each for each in failure.matches if all(each.bug != new.bug for new in news)]
    return replace(failure, matches=[*news, *others])


def _merged(failures: Sequence[AnsweredFailure]) -> list[Match]:
    by_bug: dict[int, Match] = {}
    every = (each for failure in failures for each in failure.matches)
    for each in sorted(every, key=lambda each: each.confidence != Confidence.KNOWN):
        by_bug.setdefault(each.bug.pk, each)
    return list(by_bug.values())

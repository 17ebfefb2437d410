"""Turns the results of a search in words into an answer, or into the nearest bugs for an unknown error."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from kb.models.visibility import Viewer
from kb.report.previews import Preview
from kb.search.matches import Answer, Confidence, Match, MatchVerdict
from kb.search.summaries import summaries_of
from kb.search.words.previews import previews_of
from kb.search.words.results import Results, search

LONGEST_QUESTION = 1000
# A preview reads all of a bug's texts, so only the first matches get one.
PREVIEWED = 10
_SHORT_ERROR = 200


@dataclass(frozen=True, kw_only=True)
class WordsAnswer(Answer):
    results: Results
    previews: dict[int, Preview]  # By the bug's id.


def words_answer(text: str, results: Results, viewer: Viewer, limit: int) -> WordsAnswer:
    matches = _matches(results, viewer, limit)
    previews = previews_of([each.bug for each in matches[:PREVIEWED]], results.hits, results.query, viewer)
    return WordsAnswer(text.split("\n"), matches, is_lookup=True, results=results, previews=previews)


def with_nearest(
    errors: Answer, clean_text: str, viewer: Viewer, limit: int, as_of: datetime | None
) -> Answer:
    """If the error is not known, adds the bugs that share its words, after any that are similar."""
    is_one_line = 0 < len(clean_text) <= _SHORT_ERROR and "\n" not in clean_text
    # For more than one line, the matcher's own nearest bugs are the better ones, where it has any.
    if errors.verdict == MatchVerdict.KNOWN or not (is_one_line or (errors.failures and not errors.matches)):
        return errors
    line = clean_text if is_one_line else errors.failures[0].headline[:LONGEST_QUESTION]
    # Quotation marks in an error are the program's, and ask for no phrase.
    nearest = _matches(search(re.sub('["“”„]', " ", line), viewer, as_of), viewer, limit)
    similar = [each for each in errors.matches if each.confidence != Confidence.WEAK]
    taken = {each.bug.pk for each in similar} | errors.ruled_out
    matches = [*similar, *(each for each in nearest if each.bug.pk not in taken)]
    return replace(errors, matches=matches[:limit]) if nearest else errors


def _matches(results: Results, viewer: Viewer, limit: int) -> list[Match]:
    hits = results.hits[:limit]
    bugs = summaries_of({bug_id for hit in hits for bug_id in (hit.bug_id, hit.found_id)}, viewer)
    return [
        Match(
            bugs[hit.bug_id],
            Confidence.WEAK,
            hit.score,
            through_duplicate=bugs.get(hit.found_id) if hit.found_id != hit.bug_id else None,
        )
        for hit in hits
        if hit.bug_id in bugs
    ]

"""Answers a text as words or as an error, so that the person never has to choose."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from kb.logs.parsed_log import ParsedLog
from kb.models.visibility import Viewer
from kb.report.previews import Preview
from kb.search.matches import Answer, Confidence, Match, MatchVerdict
from kb.search.summaries import summaries_of
from kb.search.words.plain_errors import is_an_error, may_be_an_error
from kb.search.words.previews import previews_of
from kb.search.words.prose import cleaned, is_all_quoted, reads_as_words
from kb.search.words.results import Results, search

ErrorMatcher = Callable[[str, Viewer, int, datetime | None], Answer]

LONGEST_QUESTION = 1000
# A preview reads all of a bug's texts, so only the first matches get one.
PREVIEWED = 10
_LONGEST_LETTER = 10_000
_SHORT_ERROR = 200


@dataclass(frozen=True, kw_only=True)
class WordsAnswer(Answer):
    results: Results
    previews: dict[int, Preview]  # By the bug's id.


def answer(
    text: str, viewer: Viewer, limit: int, as_of: datetime | None, match_errors: ErrorMatcher
) -> Answer:
    """Answers with a search by words if a person wrote the text, and otherwise with `match_errors`."""
    clean_text = cleaned(text) if len(text) <= _LONGEST_LETTER else ""
    words = clean_text[:LONGEST_QUESTION]
    if not reads_as_words(words):
        return _with_nearest(match_errors(text, viewer, limit, as_of), clean_text, viewer, limit, as_of)

    results = search(words, viewer, as_of)
    if words != clean_text or may_be_an_error(words, results, viewer):
        errors = match_errors(text, viewer, limit, as_of)
        # A long letter may quote its error further down.
        if is_an_error(words, errors, results, viewer) or (
            words != clean_text and not reads_as_words(clean_text)
        ):
            return errors
    matches = _matches(results, viewer, limit)
    previews = previews_of([each.bug for each in matches[:PREVIEWED]], results.hits, results.query, viewer)
    return WordsAnswer(clean_text.split("\n"), matches, is_lookup=True, results=results, previews=previews)


def answer_output(
    log: ParsedLog, errors: Answer, viewer: Viewer, limit: int, as_of: datetime | None
) -> Answer:
    """Answers a file or a pipe, given the matcher's answer in `errors`.

    A short one may hold a question. But a program may have printed it, so any error that it holds is answered
    as one.
    """
    text = log.lines.kept_text().rstrip() if log.is_short_paste else ""
    if not 0 < len(text) <= LONGEST_QUESTION or errors.verdict == MatchVerdict.KNOWN:
        return errors
    clean_text = cleaned(text)
    if any(failure.is_error for failure in log.failures) and not is_all_quoted(clean_text):
        return _with_nearest(errors, clean_text, viewer, limit, as_of)
    return answer(text, viewer, limit, as_of, lambda *_: errors)


def _with_nearest(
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

"""Answers a text as an error or as words, so that the person never has to choose.

Every entrance that takes one text calls `match`.
"""

from datetime import datetime

from kb.logs.parsed_log import ParsedLog
from kb.models.visibility import Viewer
from kb.search.base import Base
from kb.search.matcher import Matcher
from kb.search.matches import Answer, MatchVerdict
from kb.search.words.plain_errors import is_an_error, may_be_an_error
from kb.search.words.prose import cleaned, is_all_quoted, reads_as_words
from kb.search.words.results import search
from kb.search.words.word_matches import LONGEST_QUESTION, with_nearest, words_answer

_LONGEST_LETTER = 10_000


def match(
    text: str, viewer: Viewer, limit: int = 10, as_of: datetime | None = None, *, errors: Answer | None = None
) -> Answer:
    """Answers any text: an error, a log, an id or plain words.

    `errors` is the matcher's answer to it, if the caller has that already.
    """
    clean_text = cleaned(text) if len(text) <= _LONGEST_LETTER else ""
    words = clean_text[:LONGEST_QUESTION]
    if not reads_as_words(words):
        errors = errors or match_errors(text, viewer, limit, as_of)
        return with_nearest(errors, clean_text, viewer, limit, as_of)

    # It reads as words, but some errors are plain sentences. The search's results help to tell.
    results = search(words, viewer, as_of)
    is_cut = words != clean_text
    if is_cut or may_be_an_error(words, results, viewer):
        errors = errors or match_errors(text, viewer, limit, as_of)
        # A long letter may quote its error further down.
        if is_an_error(words, errors, results, viewer) or (is_cut and not reads_as_words(clean_text)):
            return errors
    return words_answer(clean_text, results, viewer, limit)


def match_errors(text: str, viewer: Viewer, limit: int = 10, as_of: datetime | None = None) -> Answer:
    """Answers a text that a program printed, with no search by words."""
    matcher = Matcher(Base(viewer, as_of))
    return matcher.answer([matcher.read([text])], limit)


def match_output(text: str, viewer: Viewer, limit: int = 10) -> Answer:
    """Answers a text that was handed over as a log."""
    matcher = Matcher(Base(viewer))
    log = matcher.read([text])
    return answer_output(log, matcher.answer([log], limit), viewer, limit, None)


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
        return with_nearest(errors, clean_text, viewer, limit, as_of)
    return match(text, viewer, limit, as_of, errors=errors)

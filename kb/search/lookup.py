"""Answers a paste. Every entrance that takes one text calls `match`."""

from datetime import datetime

from kb.models.visibility import Viewer
from kb.search.base import Base
from kb.search.matcher import Matcher
from kb.search.matches import Answer
from kb.search.words import routing


def match(text: str, viewer: Viewer, limit: int = 10, as_of: datetime | None = None) -> Answer:
    """Answers any text: an error, a log, an id or plain words. `routing` tells which it is."""
    return routing.answer(text, viewer, limit, as_of, match_errors)


def match_output(text: str, viewer: Viewer, limit: int = 10) -> Answer:
    """Answers a text that was handed over as a log. Only a short one without a failure can be a question."""
    matcher = Matcher(Base(viewer))
    log = matcher.read([text])
    return routing.answer_output(log, matcher.answer([log], limit), viewer, limit, None)


def match_errors(text: str, viewer: Viewer, limit: int = 10, as_of: datetime | None = None) -> Answer:
    """Answers a text that a program printed, with no search by words."""
    matcher = Matcher(Base(viewer, as_of))
    return matcher.answer([matcher.read([text])], limit)

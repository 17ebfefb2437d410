"""Tries a bug, as an editor would save it, against a log. The judgement is that of real matching."""

from collections.abc import Sequence

from kb.logs.reader import read_lines
from kb.models import Bug
from kb.models.visibility import Viewer
from kb.records import Record, SymptomRecord
from kb.search.base import Base
from kb.search.decide.same_error import says_the_same
from kb.search.decide.statements import Statement
from kb.search.matcher import Matcher
from kb.search.matches import Confidence, MatchedLine


def lines_showing(
    log: str, bug: Bug, symptoms: Sequence[SymptomRecord], viewer: Viewer
) -> tuple[MatchedLine, ...]:
    """The lines by which the log would be known as this bug, if these were its symptoms."""
    draft = Record(id=bug.external_id, title=bug.title, body=bug.body, created=bug.created, symptoms=symptoms)
    matcher = Matcher(Base(viewer, drafts={bug.pk: draft}))
    for match in matcher.answer([matcher.read([log])]).every_match:
        if match.confidence == Confidence.KNOWN and bug in (match.bug, match.through_duplicate):
            return match.lines
    return ()


def is_same_error(one: str, other: str, viewer: Viewer) -> bool:
    """Whether two texts are the same error, as `kb.search.decide.same_error` judges it."""
    rarity = Base(viewer).rarity
    return says_the_same(Statement(read_lines(one), rarity), Statement(read_lines(other), rarity))

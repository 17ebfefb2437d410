import pytest
from django.contrib.auth.models import AnonymousUser

from kb.search.lookup import match
from kb.search.symptom_check import lines_showing


@pytest.fixture
def ask(db):
    return lambda text, viewer=None, limit=10: match(text, viewer or AnonymousUser(), limit)


@pytest.fixture
def known(ask):
    """The ids of the bugs that a text is known to be."""
    return lambda *args: [each.bug.external_id for each in ask(*args).matches if each.confidence == "known"]


@pytest.fixture
def shows(add_bug):
    """The lines by which a log would be known, if a new bug had this symptom."""
    bug = add_bug(id="draft")
    return lambda log, symptom: lines_showing(log, bug, [symptom], AnonymousUser())

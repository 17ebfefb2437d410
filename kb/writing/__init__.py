"""The one writer. Whatever stores a bug comes through here, so it is redacted, indexed and in the history."""

from kb.writing.advisories import store_advisory
from kb.writing.history import Author
from kb.writing.parts import records_of
from kb.writing.removing import merge, remove
from kb.writing.writer import Outcome, Stored, VerificationAlteredError, edit, store

__all__ = [
    "Author",
    "Outcome",
    "Stored",
    "VerificationAlteredError",
    "edit",
    "merge",
    "records_of",
    "remove",
    "store",
    "store_advisory",
]

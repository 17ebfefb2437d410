"""The tables, with one module for each subject.

`bugs`, `catalog`, `fixes`, `verification` and `history` hold what is on record, which `kb.writing` writes.
`search`, `words` and `browsing` hold what is derived from that. `visibility` has the rule for restricted
records.

The modules without tables serve the database itself: `locking`, `sqlite_queue` and `write_priority` order the
writers, and `prepared` and `inserting` spare the ORM's time on hot paths.
"""

from kb.models import (  # noqa: F401
    browsing,
    deliveries,
    discussion,
    last_change,
    release_notes,
    runs,
    search,
    submissions,
    trackers,
    watches,
    words,
)
from kb.models.accounts import User
from kb.models.bugs import AffectedVersion, Bug, BugLink, Comment, Symptom
from kb.models.catalog import Platform, Product, Release
from kb.models.fixes import BugErratum, BugFix, Erratum, Fix
from kb.models.history import Change
from kb.models.verification import Verification

__all__ = [
    "AffectedVersion",
    "Bug",
    "BugErratum",
    "BugFix",
    "BugLink",
    "Change",
    "Comment",
    "Erratum",
    "Fix",
    "Platform",
    "Product",
    "Release",
    "Symptom",
    "User",
    "Verification",
]
